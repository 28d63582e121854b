"""The interpreter, over symbolic values: for each step, the condition under which it runs, is skipped or fails."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import product

from planner_core.analysis.solver.bounds import Bounds
from planner_core.analysis.solver.expressions import SymbolicScope
from planner_core.analysis.solver.terms import Term, Truth, both, either, identity, no, pick, total
from planner_core.analysis.solver.values import Entry, Fields, Items, Lack, Symbolic, certain, choice, flag, when
from planner_core.analysis.solver.world import World
from planner_core.catalog import Capability, Catalog
from planner_core.language import Binary, Expression, Ref, Step, needed, refs
from planner_core.plan import Plan, Policy

_ERRORS = (Lack.WRONG, Lack.ABSENT)


@dataclass(frozen=True)
class SymbolicStep:
    blocked: Truth
    has_list: Truth
    failed: Truth
    ran: Truth
    """For some item, if it loops."""
    turns: Sequence[SymbolicTurn]

    @cached_property
    def ends_as(self) -> dict[bool, Truth]:
        """That it ran, and that it was skipped."""
        whole = no(either(self.blocked, self.failed))
        return {True: both(whole, self.ran), False: both(whole, no(self.ran))}

    @cached_property
    def results(self) -> Items:
        return Items(self._entries, stand_in=self._stand_in if self.turns else None)

    def _entries(self) -> list[Entry]:
        return [Entry(turn.done, turn.output, turn.copies) for turn in self.turns]

    def _stand_in(self) -> tuple[Truth, Items]:
        first, most = self.turns[0], total(pick(turn.live, turn.copies, 0) for turn in self.turns)
        built = tuple((identity(turn.done), identity(turn.copies)) for turn in self.turns)
        return first.world.stand_in((first.key, built), first.capability.gives, self.ran, most)


@dataclass(eq=False)
class SymbolicRun:
    world: World
    plan: Plan
    catalog: Catalog
    policies: Sequence[Policy] = ()
    keys: Mapping[str, Hashable] = field(default_factory=dict)
    """By step. Steps with the same key, in this run or another, get the same output."""
    with_failures: bool = False
    """Whether a capability may fail. That only keeps steps from running, so a proof can do without it."""
    steps: dict[str, SymbolicStep] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        for step in self.plan.graph.order:
            self.steps[step.id] = self._settle(step)

    @property
    def turns(self) -> list[SymbolicTurn]:
        return [turn for step in self.steps.values() for turn in step.turns]

    @classmethod
    def alone(cls, plan: Plan, catalog: Catalog, policies: Sequence[Policy], seconds: float) -> SymbolicRun:
        return cls(World(plan.inputs, Bounds.of([plan], policies), seconds), plan, catalog, policies)

    @cached_property
    def asked(self) -> set[str]:
        """The steps whose policy decision a guard reads."""
        return {ref.name for step in self.plan.steps for ref in step.refs if ref.source == "policy"}

    @cached_property
    def errs(self) -> Truth:
        """Some step meets a value that is missing or of the wrong type."""
        return either(*(turn.in_error for turn in self.turns))

    @cached_property
    def goes_well(self) -> Truth:
        return no(either(*(step.failed for step in self.steps.values())))

    def outside(self, step: Step) -> SymbolicTurn:
        """What a step sees before its loop."""
        return SymbolicTurn(self.world, self, step, True)

    def _settle(self, step: Step) -> SymbolicStep:
        self.world.time_left()
        blocked = either(
            *(truth for name in step.waits_for for one in [self.steps[name]] for truth in (one.blocked, one.failed))
        )
        turns, has_list, no_list = [SymbolicTurn(self.world, self, step, no(blocked))], True, False
        if step.loop:
            over = (
                self.outside(step)
                .value(step.loop.over)
                .map(lambda form: form if isinstance(form, Items) else Lack.WRONG)
            )
            has_list, no_list = no(over.is_(*Lack)), both(no(blocked), over.is_(*_ERRORS))
            turns = [
                SymbolicTurn(self.world, self, step, both(no(blocked), entry.live), index, entry.value, entry.copies)
                for index, entry in enumerate(_entries(over))
            ]
        failed = either(no_list, *(turn.failed for turn in turns))
        return SymbolicStep(blocked, has_list, failed, either(*(turn.done for turn in turns)), turns)


@dataclass(eq=False)
class SymbolicTurn(SymbolicScope):
    """A step, or one item of its loop."""

    run: SymbolicRun
    step: Step
    live: Truth
    """The run comes to it."""
    index: int | None = None
    item: Symbolic | None = None
    copies: Term = 1

    @property
    def capability(self) -> Capability:
        return self.run.catalog.by_id[self.step.capability]

    @cached_property
    def guard(self) -> Symbolic:
        return self.truth(self.step.guard) if self.step.guard else certain(True)

    @cached_property
    def inputs(self) -> dict[str, Symbolic]:
        return {name: self.value(value) for name, value in self.step.bindings}

    @cached_property
    def readiness(self) -> Symbolic:
        """True where its inputs are whole, and otherwise the first lack."""
        takes = self.capability.takes
        state = when(
            both(*(self.fits(value, takes.at([name])) for name, value in self.inputs.items())), True, Lack.WRONG
        )
        for value in reversed(self.inputs.values()):
            if (lacking := value.is_(*Lack)) is not False:
                state = choice([*((value.is_(lack), lack) for lack in Lack), (no(lacking), state)])
        needs = {ref.name: None for _, value in self.step.bindings for ref in needed(value) if ref.source == "step"}
        return when(both(*map(self.ran, needs)), state, Lack.UNKNOWN)

    @cached_property
    def wanted(self) -> Truth:
        """The plan would make the call, if the policies let it."""
        return both(self.live, self.guard.is_(True), self.readiness.is_(True))

    @cached_property
    def policies(self) -> list[Policy]:
        return [policy for policy in self.run.policies if policy.applies_to(self.capability)]

    @cached_property
    def allowed(self) -> Truth:
        return both(self.readiness.is_(True), *map(self.allows, self.policies)) if self.policies else True

    @cached_property
    def called(self) -> Truth:
        return both(self.wanted, self.allowed)

    @cached_property
    def fails(self) -> Truth:
        return self.run.with_failures and self.world.fails(self.key)

    @cached_property
    def done(self) -> Truth:
        return both(self.called, no(self.fails))

    @cached_property
    def in_error(self) -> Truth:
        unready = both(self.guard.is_(True), self.readiness.is_(*_ERRORS))
        return both(self.live, either(self.guard.is_(*_ERRORS), unready))

    @cached_property
    def failed(self) -> Truth:
        return either(self.in_error, both(self.wanted, either(no(self.allowed), self.fails)))

    @cached_property
    def output(self) -> Symbolic:
        return self.world.output((self.key, self.index), self.capability.gives)

    def allows(self, policy: Policy, instead: Mapping[str, Symbolic] | None = None) -> Truth:
        """`instead` replaces some of its inputs."""
        inputs = {name: value.known for name, value in self.inputs.items()} | dict(instead or {})
        return _AnyCalls(self.world, self, inputs).truth(policy.condition).is_(True)

    def read(self, ref: Ref) -> Symbolic:
        match ref.source:
            case "context":
                return _given(self, self.run.plan, ref)
            case "item":
                return self.item.at(ref.path) if self.item else certain(Lack.ABSENT)
            case "policy":
                return flag(self._decision(ref.name))
        turns = self._turns(ref.name)
        whole = self.run.plan.by_id[ref.name].loop and not self._paired(ref.name)
        output = certain(self.run.steps[ref.name].results) if whole else turns[0].output
        return when(self.ran(ref.name), output.at(ref.path), Lack.UNKNOWN)

    def ran(self, step: str) -> Truth:
        """Only for use where this turn is live, which spares repeating that a step with no conditions was."""
        turns = self._turns(step)
        if self.run.plan.by_id[step].loop and not self._paired(step):
            return self.run.steps[step].ran
        return both(turns[0].guard.is_(True), no(turns[0].readiness.is_(Lack.UNKNOWN)))

    @property
    def key(self) -> Hashable:
        return self.run.keys.get(self.step.id, self.step.id)

    def _decision(self, step: str) -> Truth:
        if step == self.step.id:
            return self.allowed
        return both(self.run.steps[step].has_list, *(either(no(one.live), one.allowed) for one in self._turns(step)))

    def earlier(self, capability: str) -> list[tuple[Truth, SymbolicTurn | None]]:
        """Each call of `capability` that this one may have waited for, and last that there was none."""
        graph = self.run.plan.graph
        before = graph.before(self.step)
        calls = [(turn.done, turn) for one in before if one.capability == capability for turn in self._turns(one.id)]
        return [*calls, (no(either(*(truth for truth, _ in calls))), None)]

    def _turns(self, step: str) -> Sequence[SymbolicTurn]:
        turns = self.run.steps[step].turns
        return turns[self.index : self.index + 1] if self.index is not None and self._paired(step) else turns

    def _paired(self, step: str) -> bool:
        return self.index is not None and self.step.shares_loop(self.run.plan.by_id[step])


@dataclass(eq=False)
class _AnyCalls(SymbolicScope):
    """Each answer that a rule gives with some choice of earlier calls, so here several options can hold at once."""

    turn: SymbolicTurn
    inputs: Mapping[str, Symbolic]

    def _value(self, node: Expression) -> Symbolic:
        # Parts that read different capabilities choose apart, so their choices add up and do not multiply.
        match node:
            case Binary("and" | "or", left, right) if self._named(left).keys().isdisjoint(self._named(right)):
                return self._connect(node)
        named, ways = self._named(node), []
        for picks in product(*map(self.turn.earlier, named)):
            calls = {name: turn for name, (_, turn) in zip(named, picks, strict=True) if turn}
            answer = _PolicyScope(self.world, self.turn.run.plan, self.inputs, calls).truth(node)
            ways.append((both(*(truth for truth, _ in picks)), answer))
        return choice(ways)

    def _named(self, node: Expression) -> dict[str, None]:
        return {
            ref.name: None for ref in refs(node) if ref.source == "step" and ref.name in self.turn.run.catalog.by_id
        }


@dataclass(eq=False)
class _PolicyScope(SymbolicScope):
    plan: Plan
    inputs: Mapping[str, Symbolic]
    calls: Mapping[str, SymbolicTurn]

    def read(self, ref: Ref) -> Symbolic:
        if ref.source == "context":
            return _given(self, self.plan, ref)
        if ref.source == "policy":
            return certain(Lack.ABSENT)
        if ref.name in self.inputs:
            return self.inputs[ref.name].at(ref.path)
        if not (call := self.calls.get(ref.name)):
            return certain(Lack.UNKNOWN)
        gives = call.capability.gives
        names = [field.name for field in gives.fields if not ref.path or field.name == ref.path[0]]
        known = {name: value.known for name, value in call.inputs.items()} | {n: call.output.at([n]) for n in names}
        return certain(Fields.of(known)).at(ref.path)

    def ran(self, step: str) -> Truth:
        return step in self.calls


def _given(scope: SymbolicScope, plan: Plan, ref: Ref) -> Symbolic:
    """The world's type for it is wider than this plan's, where another plan declares it otherwise."""
    value = scope.world.context.at(ref.name).at(ref.path)
    if (shape := plan.inputs.get(ref.name)) is None or shape == scope.world.inputs[ref.name]:
        return value
    return when(either(value.is_(*Lack, None), scope.fits(value, shape.at(ref.path))), value, Lack.WRONG)


def _entries(over: Symbolic) -> Iterator[Entry]:
    """The entries of whichever list it is."""
    lists = [(truth, form.entries) for truth, form in over.options if isinstance(form, Items)]
    for at in range(max((len(entries) for _, entries in lists), default=0)):
        here = [(truth, entries[at]) for truth, entries in lists if at < len(entries)]
        if len(here) == 1:
            yield Entry(both(here[0][0], here[0][1].live), here[0][1].value, here[0][1].copies)
        else:
            live = either(*(both(truth, entry.live) for truth, entry in here))
            copies = total(pick(truth, entry.copies, 0) for truth, entry in here)
            yield Entry(live, choice((truth, entry.value) for truth, entry in here), copies)


def calls_among(turns: Iterable[SymbolicTurn]) -> Term:
    return total(pick(turn.called, turn.copies, 0) for turn in turns)
