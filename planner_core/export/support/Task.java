package plandesk;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import plandesk.Terms.Check;
import plandesk.Terms.Term;

/** One step of a flow, put together from parts that each say one thing about it. */
final class Task {
    interface Part extends Consumer<Task> {}

    /** An earlier step that a policy may be reading, with the inputs that it may read of it. */
    record Earlier(String capability, String step, List<String> inputs) {}

    record Policy(String name, Term rule, List<Earlier> earlier) {}

    final String id, capability;
    final Map<String, Term> inputs = new LinkedHashMap<>();
    final List<Policy> policies = new ArrayList<>();
    List<String> waitsFor = List.of(), sameList = List.of(), needs = List.of();
    Term list, guard = Terms.constant(true);
    Check takes;

    Task(String id, String capability, Part... parts) {
        this.id = id;
        this.capability = capability;
        for (Part part : parts) part.accept(this);
    }

    static Part waitsFor(String... steps) { return task -> task.waitsFor = List.of(steps); }
    static Part forEach(Term list) { return task -> task.list = list; }
    static Part sameList(String... steps) { return task -> task.sameList = List.of(steps); }
    static Part when(Term guard) { return task -> task.guard = guard; }
    static Part needs(String... steps) { return task -> task.needs = List.of(steps); }
    static Part input(String name, Term value) { return task -> task.inputs.put(name, value); }
    static Part takes(Check type) { return task -> task.takes = type; }

    static Part policy(String name, Term rule, Earlier... earlier) {
        return task -> task.policies.add(new Policy(name, rule, List.of(earlier)));
    }

    static Earlier earlier(String capability, String step, String... inputs) {
        return new Earlier(capability, step, List.of(inputs));
    }
}
