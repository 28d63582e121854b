"""The run rules. Given what has happened so far, it decides what runs next, and calls nothing itself."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from planner_core.catalog import Catalog
from planner_core.errors import InputError, RefusedError
from planner_core.language import (
    ANY,
    UNKNOWN,
    EvaluationError,
    Ref,
    Shape,
    Step,
    Unknown,
    evaluate,
    needed,
    refs,
    show,
    truth,
)
from planner_core.plan.paths import pick
from planner_core.plan.plan import Plan
from planner_core.plan.policies import Known, Policy
from planner_core.values import Value, to_value

type CallKey = tuple[str, int | None]
"""A step's id, and the item's position if the step loops."""

type Status = Literal["waiting", "ready", "ran", "skipped", "failed", "blocked"]


@dataclass(frozen=True)
class Done:
    output: object


@dataclass(frozen=True)
class Failed:
    error: str


type Result = Done | Failed


@dataclass(frozen=True)
class Call:
    key: CallKey
    capability: str
    inputs: dict[str, Value]
    may_retry: bool


@dataclass(frozen=True)
class Turn:
    """What became of a step, or of one item of its loop."""

    status: Status
    reason: str = ""
    call: Call | None = None
    output: Value = None


@dataclass(frozen=True)
class StepState:
    status: Status
    reason: str = ""
    turns: tuple[Turn, ...] = ()


@dataclass(frozen=True)
class Progress:
    steps: dict[str, StepState]

    @property
    def ready(self) -> list[Call]:
        """The calls that may start, all at once. One stays here until its result is given."""
        return [
            turn.call for state in self.steps.values() for turn in state.turns if turn.call and turn.status == "ready"
        ]

    @property
    def status(self) -> Literal["running", "succeeded", "failed", "nothing ran"]:
        seen = {state.status for state in self.steps.values()}
        if "ready" in seen:
            return "running"
        return "failed" if "failed" in seen else "succeeded" if "ran" in seen else "nothing ran"


def advance(
    plan: Plan,
    catalog: Catalog,
    context: Mapping[str, object],
    results: Mapping[CallKey, Result],
    policies: Sequence[Policy] = (),
) -> Progress:
    """The state of a run of a valid plan. It depends only on the arguments, so a run can be resumed or replayed."""
    return Interpreter(plan, catalog, context, policies).advance(results)


class Interpreter:
    """`advance` for a run whose results only grow. What is settled for good is worked out once."""

    def __init__(
        self, plan: Plan, catalog: Catalog, context: Mapping[str, object], policies: Sequence[Policy] = ()
    ) -> None:
        _refuse_malformed(plan, catalog)
        inputs = Shape(type="object", fields=tuple(shape.named(name) for name, shape in plan.inputs.items()))
        self._run = _Run(plan, catalog, Known({name: to_value(v) for name, v in context.items()}, inputs), {}, policies)
        self._open = list(plan.graph.order)

    def advance(self, results: Mapping[CallKey, Result]) -> Progress:
        run, still_open = self._run, {}
        run.results = results
        for step in self._open:
            state = run.states[step.id] = run.settle(step)
            # Which step a blocked one names can change until all that it waits for have ended.
            if state.status == "ready" or any(name in still_open for name in step.waits_for):
                still_open[step.id] = step
        self._open = list(still_open.values())
        return Progress(dict(run.states))


def _refuse_malformed(plan: Plan, catalog: Catalog) -> None:
    if (
        plan.unreadable
        or plan.graph.cycles
        or len(plan.by_id) < len(plan.steps)
        or any(s.capability not in catalog.by_id or s.id in s.waits_for for s in plan.steps)
        or any(name not in plan.by_id for step in plan.steps for name in step.waits_for)
    ):
        raise RefusedError("The plan is not valid, so it cannot run.", "Check it, and mend what is found.")


@dataclass
class _Run:
    plan: Plan
    catalog: Catalog
    context: Known
    results: Mapping[CallKey, Result]
    policies: Sequence[Policy]
    states: dict[str, StepState] = field(default_factory=dict)
    scopes: dict[str, list[_Scope]] = field(default_factory=dict)

    def settle(self, step: Step) -> StepState:
        before = {self.states[name].status: name for name in reversed(step.waits_for)}
        if stopped := before.get("failed") or before.get("blocked"):
            return StepState("blocked", f"It waits for `{stopped}`, which did not finish.")
        if "waiting" in before or "ready" in before:
            return StepState("waiting")
        scope = _Scope(self, step)
        if not step.loop:
            self.scopes[step.id] = [scope]
            turn = scope.turn()
            return StepState(turn.status, turn.reason, (turn,))
        try:
            items = evaluate(step.loop.over, scope)
            if items is UNKNOWN:
                return StepState("skipped", "Its list comes from a step that was skipped.")
            if not isinstance(items, list):
                raise EvaluationError(f"`{show(step.loop.over)}` is not a list.")
        except EvaluationError as error:
            return StepState("failed", error.message)
        self.scopes[step.id] = [replace(scope, index=index, item=item) for index, item in enumerate(items)]
        turns = tuple(each.turn() for each in self.scopes[step.id])
        for status in ("ready", "failed", "ran", "skipped"):
            if found := next((turn for turn in turns if turn.status == status), None):
                return StepState(found.status, found.reason, turns)
        return StepState("skipped", "Its list is empty.")


@dataclass(frozen=True)
class _Scope:
    """What one step sees, for one item if it loops."""

    run: _Run
    step: Step
    index: int | None = None
    item: Value = None

    def turn(self) -> Turn:
        step = self.step
        try:
            if step.guard and (held := truth(step.guard, self)) is not True:
                return Turn(
                    "skipped", "Its condition is false." if held is False else "Its condition reads a skipped step."
                )
            inputs = self.inputs()
        except EvaluationError as error:
            return Turn("failed", error.message)
        if inputs is UNKNOWN:
            return Turn("skipped", "An input needs the output of a skipped step.")
        if policy := self.denial():
            return Turn("failed", f"The policy “{policy.name}” does not allow it.")
        capability = self.run.catalog.by_id[step.capability]
        call = Call((step.id, self.index), step.capability, inputs, may_retry=capability.idempotent)
        match self.run.results.get(call.key):
            case Failed(reason):
                return Turn("failed", reason, call)
            case Done(output):
                try:
                    return Turn("ran", call=call, output=to_value(output))
                except InputError as error:
                    return Turn("failed", f"Its output cannot be read. {error.message}", call)
        return Turn("ready", call=call)

    def inputs(self) -> dict[str, Value] | Unknown:
        needs = (ref for _, value in self.step.bindings for ref in needed(value) if ref.source == "step")
        if any(self.output(ref.name) is UNKNOWN for ref in needs):
            return UNKNOWN
        inputs = {}
        for name, expression in self.step.bindings:
            if (value := evaluate(expression, self)) is UNKNOWN:
                return UNKNOWN
            inputs[name] = value
        if why := self.run.catalog.by_id[self.step.capability].takes.misfit(inputs):
            raise EvaluationError(f"The call to `{self.step.capability}` {why}.")
        return inputs

    def denial(self) -> Policy | None:
        """The first policy that does not allow this call."""
        capability = self.run.catalog.by_id[self.step.capability]
        if not (policies := [policy for policy in self.run.policies if policy.applies_to(capability)]):
            return None
        try:
            inputs = self.inputs()
        except EvaluationError:
            inputs = UNKNOWN
        if inputs is UNKNOWN:
            return policies[0]
        earlier: dict[str, list[Known]] = {}
        for id, call in self.earlier_calls({ref.name for policy in policies for ref in refs(policy.condition)}):
            earlier.setdefault(id, []).append(call)
        given = Known(inputs, capability.takes)
        return next((policy for policy in policies if not policy.allows(given, self.run.context, earlier)), None)

    def earlier_calls(self, of: set[str]) -> Iterator[tuple[str, Known]]:
        for step in self.run.plan.graph.before(self.step):
            capability = self.run.catalog.by_id[step.capability]
            if capability.id not in of:
                continue
            for turn in self.turns(step.id):
                if turn.call and turn.status == "ran":
                    outputs = turn.output if isinstance(turn.output, dict) else {}
                    # An input never stands in for a declared output that is missing.
                    inputs = {k: v for k, v in turn.call.inputs.items() if not capability.gives.field(k)}
                    yield capability.id, Known(outputs | inputs, capability.recalled)

    def read(self, ref: Ref) -> Value | Unknown:
        match ref.source:
            case "context":
                return pick(ref, self.run.context.values, self.run.context.shape, (ref.name, *ref.path))
            case "item":
                return pick(ref, self.item, ANY, ref.path)
            case "policy":
                return self.allowed(ref.name)
        if (output := self.output(ref.name)) is UNKNOWN:
            return UNKNOWN
        shape = self.run.catalog.by_id[self.run.plan.by_id[ref.name].capability].gives
        return pick(ref, output, Shape(type="array", items=shape) if self.sees_list(ref.name) else shape, ref.path)

    def ran(self, step: str) -> bool:
        return any(turn.status == "ran" for turn in self.turns(step))

    def allowed(self, step: str) -> bool:
        if step == self.step.id:
            return not self.denial()
        if (scopes := self.run.scopes.get(step)) is None:
            return False
        return not any(scope.denial() for scope in self.seen(step, scopes))

    def output(self, step: str) -> Value | Unknown:
        outputs = [turn.output for turn in self.turns(step) if turn.status == "ran"]
        return UNKNOWN if not outputs else outputs if self.sees_list(step) else outputs[0]

    def turns(self, step: str) -> Sequence[Turn]:
        return self.seen(step, self.run.states[step].turns)

    def seen[T](self, step: str, by_item: Sequence[T]) -> Sequence[T]:
        return by_item[self.index : self.index + 1] if self.index is not None and self.paired(step) else by_item

    def paired(self, step: str) -> bool:
        return self.index is not None and self.step.shares_loop(self.run.plan.by_id[step])

    def sees_list(self, step: str) -> bool:
        return self.run.plan.by_id[step].loop is not None and not self.paired(step)
