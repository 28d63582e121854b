package plandesk;

import com.nexora.api.NexoraEngine;
import com.nexora.core.capability.*;
import com.nexora.core.execution.*;
import com.nexora.spi.*;
import java.util.*;

/** Runs the jobs on Nexora itself. Its steps' results do not tell a blocked step from a skipped one. */
public class DriveNexora extends Drive {
    public static void main(String[] arguments) throws Exception {
        new DriveNexora().everyJob();
    }

    @Override
    Map<String, Object> run(Flow flow, Map<String, Object> context, List<Map<String, Object>> answers) throws Exception {
        List<Object> calls = Collections.synchronizedList(new ArrayList<>());
        Capability capability = request -> {
            calls.add(List.of(request.stepId(), request.capabilityId(), request.inputs()));
            String[] key = request.idempotencyKey().split("-");
            Map<String, Object> answer = answer(answers, request.stepId(), key.length > 5 ? Integer.parseInt(key[5]) : 0);
            if (!answer.containsKey("fails")) return CapabilityResult.success(Optional.ofNullable(answer.get("output")));
            if (calls.size() % 2 == 0) throw new IllegalStateException("It was made to fail.");
            return CapabilityResult.failure("TEST", "It was made to fail.");
        };
        NexoraPlugin plugin = new NexoraPlugin() {
            public PluginDescriptor descriptor() { return new PluginDescriptor("test", "1.0.0", "", null, null); }
            public List<CapabilityProvider> capabilityProviders() { return List.of(); }
            public void shutdown() {}

            public void initialize(PluginContext given) {
                flow.tasks.stream().map(task -> task.capability).distinct().forEach(id ->
                        given.capabilityRegistry().register(new CapabilityDescriptor(id, "", null, null, false, false), capability));
            }
        };
        context.replaceAll((name, value) -> value == null ? Optional.empty() : value);
        try (NexoraEngine engine = NexoraEngine.builder().withPlugin(plugin).withPlugin(new PlandeskPlugin(intent -> "default", flow)).build()) {
            ExecutionResult result = engine.execute(flow.goal(), context).get();
            Map<String, String> steps = new HashMap<>(), reasons = new HashMap<>();
            String status = result.status() == ExecutionStatus.COMPLETED ? "succeeded" : "failed";
            for (StepResult step : result.stepResults()) {
                CapabilityResult ended = step.capabilityResult();
                if ("NOTHING_RAN".equals(ended.failureCode())) status = "nothing ran";
                if (step.stepId().equals("plandesk.finish")) continue;
                steps.put(step.stepId(), ended.succeeded() ? "ran" : ended.status() == ResultStatus.SKIPPED ? "skipped" : "failed");
                reasons.put(step.stepId(), ended.failureMessage());
            }
            return Map.of("status", status, "steps", steps, "reasons", reasons, "calls", calls);
        }
    }
}
