package plandesk;

import static plandesk.Terms.UNKNOWN;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.IntStream;
import plandesk.Values.Wrong;

/** Plandesk's run rules. Given what has happened so far, it decides what a step does, and calls nothing itself. */
final class Run {
    /** In the order in which one item's status speaks for a whole loop. */
    enum Status { READY, FAILED, RAN, SKIPPED, BLOCKED }

    /** What became of a step, or of one item of its loop. */
    static final class Turn {
        volatile Status status;
        String reason;
        Map<String, Object> inputs;
        Object output;
        boolean allowed;

        Turn end(Status status, String reason) {
            this.reason = reason;
            this.status = status;
            return this;
        }

        void ran(Object raw) {
            try {
                output = Values.toValue(raw);
                end(Status.RAN, "");
            } catch (Wrong error) {
                end(Status.FAILED, "Its output cannot be read. " + error.getMessage());
            }
        }
    }

    /** A step's turns. One with none, such as a loop over an empty list, has the outcome `otherwise`. */
    record State(List<Turn> turns, Turn otherwise) {
        State(Status status, String reason) {
            this(List.of(), new Turn().end(status, reason));
        }

        Turn outcome() {
            return turns.stream().reduce((one, other) -> other.status.compareTo(one.status) < 0 ? other : one).orElse(otherwise);
        }
    }

    final Map<String, State> states = new ConcurrentHashMap<>();
    private final Object context;

    Run(Map<String, ?> context) {
        this.context = Values.toValue(context);
    }

    /** Every step that `task` waits for must have ended. */
    State decide(Task task) {
        State state = stateOf(task);
        states.put(task.id, state);
        return state;
    }

    private State stateOf(Task task) {
        for (String step : task.waitsFor) {
            if (!List.of(Status.RAN, Status.SKIPPED).contains(states.get(step).outcome().status)) {
                return new State(Status.BLOCKED, "It waits for `" + step + "`, which did not finish.");
            }
        }
        if (task.list == null) return new State(List.of(new Scope(task, -1, null).turn()), null);
        try {
            Object list = task.list.in(new Scope(task, -1, null));
            if (list == UNKNOWN) return new State(Status.SKIPPED, "Its list comes from a step that was skipped.");
            if (!(list instanceof List<?> items)) throw Terms.wrong(task.list, list, "a list");
            Turn empty = new Turn().end(Status.SKIPPED, "Its list is empty.");
            empty.allowed = true;
            return new State(IntStream.range(0, items.size()).mapToObj(at -> new Scope(task, at, items.get(at)).turn()).toList(), empty);
        } catch (Wrong error) {
            return new State(Status.FAILED, error.getMessage());
        }
    }

    /** What one step sees, for one item if it loops. */
    final class Scope {
        private final Task task;
        private final int index;
        private Task.Policy denial;
        final Object item;
        /** While a policy is tried, one earlier call of each capability that it names. */
        Map<String, Object> calls;

        Scope(Task task, int index, Object item) {
            this.task = task;
            this.index = index;
            this.item = item;
        }

        @SuppressWarnings("unchecked")
        Turn turn() {
            Turn turn = new Turn();
            denial = task.policies.stream().filter(policy -> !allows(policy)).findFirst().orElse(null);
            turn.allowed = denial == null;
            try {
                Object held = Terms.truth(task.guard, this);
                if (held == UNKNOWN) return turn.end(Status.SKIPPED, "Its condition reads a skipped step.");
                if (held.equals(false)) return turn.end(Status.SKIPPED, "Its condition is false.");
                if (!(inputs() instanceof Map<?, ?> inputs)) return turn.end(Status.SKIPPED, "An input needs the output of a skipped step.");
                if (denial != null) return turn.end(Status.FAILED, "The policy \"" + denial.name() + "\" does not allow it.");
                turn.inputs = (Map<String, Object>) inputs;
                return turn.end(Status.READY, "");
            } catch (Wrong error) {
                return turn.end(Status.FAILED, error.getMessage());
            }
        }

        Object context() {
            return context;
        }

        Object inputs() {
            if (task.needs.stream().anyMatch(step -> ran(step).isEmpty())) return UNKNOWN;
            Map<String, Object> inputs = new LinkedHashMap<>();
            for (String name : task.inputs.keySet()) {
                inputs.put(name, task.inputs.get(name).in(this));
                if (inputs.get(name) == UNKNOWN) return UNKNOWN;
            }
            String why = task.takes.misfit(inputs);
            if (why != null) throw new Wrong("The call " + why + ".");
            return inputs;
        }

        List<Object> outputs(String step) {
            return ran(step).stream().map(turn -> turn.output).toList();
        }

        boolean allowed(String step) {
            if (step.equals(task.id)) return denial == null;
            return turns(step).isEmpty() ? states.get(step).otherwise.allowed : turns(step).stream().allMatch(turn -> turn.allowed);
        }

        private List<Turn> ran(String step) {
            return turns(step).stream().filter(turn -> turn.status == Status.RAN).toList();
        }

        private List<Turn> turns(String step) {
            List<Turn> turns = states.get(step).turns;
            return index >= 0 && task.sameList.contains(step) ? turns.subList(index, index + 1) : turns;
        }

        /** Only true allows. Where several earlier calls are of one capability, the rule must hold with one of them. */
        private boolean allows(Task.Policy policy) {
            Map<String, List<Object>> earlier = new HashMap<>();
            for (Task.Earlier step : policy.earlier()) {
                for (Turn turn : ran(step.step())) {
                    Map<Object, Object> values = new HashMap<>(turn.output instanceof Map<?, ?> output ? output : Map.of());
                    step.inputs().forEach(name -> values.put(name, turn.inputs.get(name)));
                    earlier.computeIfAbsent(step.capability(), capability -> new ArrayList<>()).add(values);
                }
            }
            calls = new HashMap<>();
            return holds(policy, new ArrayList<>(earlier.entrySet()));
        }

        private boolean holds(Task.Policy policy, List<Map.Entry<String, List<Object>>> open) {
            if (!open.isEmpty()) {
                return open.get(0).getValue().stream().anyMatch(call -> {
                    calls.put(open.get(0).getKey(), call);
                    return holds(policy, open.subList(1, open.size()));
                });
            }
            try {
                return inputs() != UNKNOWN && Terms.truth(policy.rule(), this).equals(true);
            } catch (Wrong error) {
                return false;
            }
        }
    }
}
