package plandesk;

import java.io.PrintStream;
import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.*;

/** Runs the jobs in jobs.txt by the exported run rules, with no engine, and prints what was called. */
@SuppressWarnings("unchecked")
public class Drive {
    public static void main(String[] arguments) throws Exception {
        new Drive().everyJob();
    }

    void everyJob() throws Exception {
        PrintStream out = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        for (var job : (List<Map<String, Object>>) read(Files.readAllLines(Path.of("jobs.txt")).iterator())) {
            Flow flow = (Flow) Class.forName("plandesk." + job.get("flow")).getField("FLOW").get(null);
            Object result = job.get("goal") instanceof String goal
                    ? flow.readings(goal, Words.tokens(goal))
                    : run(flow, (Map<String, Object>) job.get("context"), (List<Map<String, Object>>) job.get("answers"));
            out.println(Values.canonical(Values.toValue(result)));
        }
    }

    Map<String, Object> run(Flow flow, Map<String, Object> context, List<Map<String, Object>> answers) throws Exception {
        Run run = new Run(context);
        List<Object> calls = new ArrayList<>();
        Map<String, String> steps = new HashMap<>(), reasons = new HashMap<>();
        for (Task task : flow.tasks) {
            Run.State state = run.decide(task);
            for (int at = 0; at < state.turns().size(); at++) {
                Run.Turn turn = state.turns().get(at);
                if (turn.status != Run.Status.READY) continue;
                calls.add(List.of(task.id, task.capability, turn.inputs));
                Map<String, Object> answer = answer(answers, task.id, at);
                if (answer.containsKey("fails")) turn.end(Run.Status.FAILED, "It was made to fail.");
                else turn.ran(answer.get("output"));
            }
            steps.put(task.id, state.outcome().status.name().toLowerCase(Locale.ROOT));
            reasons.put(task.id, state.outcome().reason);
        }
        String status = steps.containsValue("failed") ? "failed" : steps.containsValue("ran") ? "succeeded" : "nothing ran";
        return Map.of("status", status, "steps", steps, "reasons", reasons, "calls", calls);
    }

    static Map<String, Object> answer(List<Map<String, Object>> answers, String step, int index) {
        return answers.stream()
                .filter(one -> one.get("step").equals(step) && ((Number) one.get("index")).intValue() == index)
                .findFirst().orElse(Map.of("fails", true));
    }

    /** Java has no JSON reader, so a value is a line with its kind and content, then its items. */
    private static Object read(Iterator<String> lines) {
        String[] line = lines.next().split(" ", 2);
        List<Object> items = new ArrayList<>();
        Map<Object, Object> fields = new HashMap<>();
        switch (line[0]) {
            case "string": return new String(HexFormat.of().parseHex(line[1]), StandardCharsets.UTF_8);
            case "number": return new BigDecimal(line[1]);
            case "boolean": return Boolean.valueOf(line[1]);
            case "array": while (items.size() < Integer.parseInt(line[1])) items.add(read(lines)); return items;
            case "object": while (fields.size() < Integer.parseInt(line[1])) fields.put(read(lines), read(lines)); return fields;
            default: return null;
        }
    }
}
