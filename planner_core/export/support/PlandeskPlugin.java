package plandesk;

import com.nexora.core.capability.CapabilityRequest;
import com.nexora.core.capability.CapabilityResult;
import com.nexora.core.context.ExecutionContext;
import com.nexora.core.intent.Intent;
import com.nexora.core.plan.InputBinding;
import com.nexora.core.plan.Plan;
import com.nexora.planner.engine.PlannerEngine;
import com.nexora.planner.model.StepDefinition;
import com.nexora.planner.registry.PlanRegistry;
import com.nexora.spi.Capability;
import com.nexora.spi.CapabilityDescriptor;
import com.nexora.spi.CapabilityProvider;
import com.nexora.spi.CapabilityRegistry;
import com.nexora.spi.NexoraPlugin;
import com.nexora.spi.Planner;
import com.nexora.spi.PlannerDescriptor;
import com.nexora.spi.PlannerProvider;
import com.nexora.spi.PlanningContext;
import com.nexora.spi.PlanningException;
import com.nexora.spi.PluginContext;
import com.nexora.spi.PluginDescriptor;
import java.lang.reflect.RecordComponent;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import plandesk.Run.State;
import plandesk.Run.Status;
import plandesk.Run.Turn;

/**
 * A planner that answers with approved flows before any other is asked, and the step definitions that run them.
 *
 * <pre>NexoraEngine.builder().withPlugin(yours).withPlugin(new PlandeskPlugin(intent -&gt; "default", RefundFlow.FLOW))</pre>
 *
 * A step's condition applies Plandesk's run rules, and leaves its inputs in the execution context for its bindings.
 */
public final class PlandeskPlugin implements NexoraPlugin {
    private static final PlannerDescriptor PLANNER = new PlannerDescriptor("plandesk", "Approved flows", 200);
    /** The capability of a step that loops, and of the last step, which says how the run ended. */
    private static final String OWN = "plandesk.flow";
    private static final String FINISH = "plandesk.finish";

    private record Match(Flow flow, Map<String, Object> slots) {}

    private record Work(Capability capability) {}

    private final Function<Intent, String> tenantOf;
    private final List<Flow> flows;
    private volatile CapabilityRegistry registry;

    /** A flow answers only an intent whose `tenantOf` is the tenant that it was approved for. */
    public PlandeskPlugin(Function<Intent, String> tenantOf, Flow... flows) {
        this.tenantOf = tenantOf;
        this.flows = List.of(flows);
    }

    @Override
    public PluginDescriptor descriptor() {
        return new PluginDescriptor("plandesk", "1.0.0", "Approved Plandesk flows", List.of(), null);
    }

    @Override
    public void initialize(PluginContext context) {
        registry = context.capabilityRegistry();
    }

    @Override
    public void shutdown() {}

    @Override
    public List<CapabilityProvider> capabilityProviders() {
        return List.of(new CapabilityProvider() {
            public CapabilityDescriptor descriptor() {
                return new CapabilityDescriptor(OWN, "Only for approved Plandesk flows.", List.of(), List.of(), false, false);
            }

            public Capability create(PluginContext context) {
                return request -> ((Work) request.inputs().get(OWN)).capability.execute(request);
            }
        });
    }

    @Override
    public List<PlannerProvider> plannerProviders() {
        return List.of(new Rules());
    }

    private final class Rules implements Planner, PlannerProvider {
        public PlannerDescriptor descriptor() {
            return PLANNER;
        }

        public Planner create(PluginContext context) {
            return this;
        }

        public boolean canPlan(Intent intent, PlanningContext context) {
            return !matches(intent).isEmpty();
        }

        public Plan plan(Intent intent, PlanningContext context) {
            Flow flow = match(intent).flow;
            List<String> offered = context.availableCapabilities().stream().map(CapabilityDescriptor::id).toList();
            List<String> missing = flow.tasks.stream().map(task -> task.capability).distinct().filter(id -> !offered.contains(id)).toList();
            if (!missing.isEmpty()) throw new PlanningException("The flow " + flow.name + " needs capabilities that are missing: " + missing);
            try {
                start(intent);
            } catch (Values.Wrong error) {
                throw new PlanningException("The context cannot be read. " + error.getMessage());
            }
            PlanRegistry steps = new PlanRegistry();
            flow.tasks.forEach(task -> steps.register(definition(task)));
            steps.register(finish(flow));
            return new PlannerEngine(steps).createPlan(intent);
        }
    }

    private List<Match> matches(Intent intent) {
        List<Words.Token> tokens = Words.tokens(intent.getGoal());
        return flows.stream()
                .filter(flow -> flow.tenant.equals(tenantOf.apply(intent)))
                .flatMap(flow -> flow.readings(intent.getGoal(), tokens).stream().map(slots -> new Match(flow, slots)))
                .toList();
    }

    private Match match(Intent intent) {
        List<Match> found = matches(intent);
        if (found.size() == 1) return found.get(0);
        throw new PlanningException("The goal must have one reading, and has these: " + found.stream().map(one -> one.flow.goal()).toList());
    }

    /** Where the goal and the context disagree, neither wins. */
    private Run start(Intent intent) {
        Map<String, Object> context = new HashMap<>(intent.getContext());
        match(intent).slots.forEach((name, value) -> {
            if (context.containsKey(name) && !Objects.equals(Values.toValue(context.get(name)), value)) {
                throw new PlanningException("The goal gives `" + name + "` one value, and the context another.");
            }
            context.put(name, value);
        });
        return new Run(context);
    }

    /** The execution's run, told how `steps` ended. Nexora keeps an output only for a step that succeeded. */
    private Run runAfter(List<String> steps, ExecutionContext context) {
        synchronized (context) {
            Run run = context.get(OWN, Run.class).orElseGet(() -> start(context.getIntent()));
            context.put(OWN, run);
            for (String step : steps) {
                State state = run.states.get(step);
                Object output = context.getStepOutput(step, null);
                Status status = state == null ? Status.READY : state.outcome().status;
                if (output == null && (status == Status.READY || status == Status.RAN)) {
                    run.states.put(step, new State(Status.FAILED, "Nexora has no output of it."));
                } else if (status == Status.READY) {
                    state.outcome().ran(output);
                }
            }
            return run;
        }
    }

    private StepDefinition definition(Task task) {
        StepDefinition.Builder step = StepDefinition.builder(task.id, task.list == null ? task.capability : OWN);
        task.waitsFor.forEach(step::dependsOn);
        for (String name : task.list == null ? task.inputs.keySet() : List.of(OWN)) {
            step.withInput(name, InputBinding.fromContext("context." + key(task.id, name)));
        }
        return step.withCondition(context -> prepare(task, context)).build();
    }

    /** Whether the step runs. It throws to fail the step. */
    private boolean prepare(Task task, ExecutionContext context) {
        State state = runAfter(task.waitsFor, context).decide(task);
        for (Turn turn : state.turns()) {
            if (turn.status == Status.READY && turn.inputs.containsValue(null)) {
                turn.end(Status.FAILED, "An input is null, which Nexora would leave out of the call.");
            }
        }
        Turn outcome = state.outcome();
        if (outcome.status == Status.FAILED) throw new Values.Wrong(outcome.reason);
        if (outcome.status != Status.READY) return false;
        Map<String, Object> inputs = task.list == null ? inputs(outcome) : Map.of(OWN, new Work(request -> loop(task, state, request)));
        inputs.forEach((name, value) -> context.put(key(task.id, name), value));
        return true;
    }

    /** Nexora's plans cannot grow by the length of a list, so one step makes a call for each item. None is made twice. */
    private CapabilityResult loop(Task task, State state, CapabilityRequest request) {
        synchronized (state) {
            try (ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor()) {
                for (int at = 0; at < state.turns().size(); at++) {
                    Turn turn = state.turns().get(at);
                    String key = request.idempotencyKey() + "-" + at;
                    if (turn.status == Status.READY) threads.execute(() -> call(task, turn, key, request));
                }
            }
        }
        return state.outcome().status == Status.RAN
                ? CapabilityResult.success(state.turns().stream().filter(turn -> turn.status == Status.RAN).map(turn -> Values.toPlain(turn.output)).toList())
                : CapabilityResult.failure("ITEM_FAILED", state.outcome().reason);
    }

    private void call(Task task, Turn turn, String key, CapabilityRequest loop) {
        try {
            Map<String, Object> own = Map.of("capabilityId", task.capability, "idempotencyKey", key, "inputs", inputs(turn));
            CapabilityResult result = registry.find(task.capability).orElseThrow().execute(with(loop, own));
            if (result.succeeded()) turn.ran(result.output());
            else turn.end(Status.FAILED, result.failureMessage());
        } catch (Throwable error) {
            turn.end(Status.FAILED, error.toString());
        }
    }

    /** A request's parts differ between Nexora's versions, and those that are not changed, such as its tenant, must stay. */
    private static CapabilityRequest with(CapabilityRequest request, Map<String, Object> changes) throws ReflectiveOperationException {
        RecordComponent[] parts = CapabilityRequest.class.getRecordComponents();
        Object[] values = new Object[parts.length];
        for (int at = 0; at < parts.length; at++) values[at] = changes.getOrDefault(parts[at].getName(), parts[at].getAccessor().invoke(request));
        return CapabilityRequest.class.getConstructor(Stream.of(parts).map(RecordComponent::getType).toArray(Class[]::new)).newInstance(values);
    }

    /** Nexora calls a run complete even if no step ran, or if an output cannot be read. */
    private StepDefinition finish(Flow flow) {
        List<String> steps = flow.tasks.stream().map(task -> task.id).toList();
        StepDefinition.Builder step = StepDefinition.builder(FINISH, OWN).withInput(OWN, InputBinding.fromContext("context." + FINISH));
        steps.forEach(step::dependsOn);
        return step.withCondition(context -> {
            Run run = runAfter(steps, context);
            Map<Status, List<String>> ended = steps.stream().collect(Collectors.groupingBy(id -> run.states.get(id).outcome().status));
            String failures = ended.getOrDefault(Status.FAILED, List.of()).stream()
                    .map(id -> "`" + id + "`: " + run.states.get(id).outcome().reason)
                    .collect(Collectors.joining(" "));
            CapabilityResult result = !failures.isEmpty() ? CapabilityResult.failure("STEP_FAILED", failures)
                    : !ended.containsKey(Status.RAN) ? CapabilityResult.failure("NOTHING_RAN", "The flow ran no step.")
                    : CapabilityResult.success(Map.of("flow", flow.name, "version", flow.version, "revision", flow.revision));
            context.put(FINISH, new Work(request -> result));
            return true;
        }).build();
    }

    @SuppressWarnings("unchecked")
    private static Map<String, Object> inputs(Turn turn) {
        return (Map<String, Object>) Values.toPlain(turn.inputs);
    }

    private static String key(String step, String input) {
        return OWN + Values.canonical(List.of(step, input));
    }
}
