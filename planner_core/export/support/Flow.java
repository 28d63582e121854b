package plandesk;

import java.util.List;
import java.util.Map;

/** An approved Plandesk flow. Its revision is the hash of all that was approved. */
public final class Flow {
    public final String name, tenant, revision, planHash;
    public final int version;
    final List<Trigger> triggers;
    final List<Task> tasks;

    Flow(String name, int version, String tenant, String revision, String planHash, List<Trigger> triggers, List<Task> tasks) {
        this.name = name;
        this.version = version;
        this.tenant = tenant;
        this.revision = revision;
        this.planHash = planHash;
        this.triggers = triggers;
        this.tasks = tasks;
    }

    /** The goal that asks for this flow by name, with all its inputs in the context. */
    public String goal() {
        return "plandesk:" + name + "@" + version;
    }

    /** What the slots read, for each way in which the flow answers a goal. */
    List<Map<String, Object>> readings(String goal, List<Words.Token> tokens) {
        return goal.equals(goal())
                ? List.of(Map.of())
                : triggers.stream().flatMap(trigger -> trigger.readings(tokens).stream()).distinct().toList();
    }
}
