"""The cases in which two plans do different things, given the same context and the same answers to the same calls."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice

from planner_core.analysis.cases import Trial
from planner_core.analysis.diff import Diff
from planner_core.analysis.diff import diff as find_changes
from planner_core.analysis.examination import Examination
from planner_core.analysis.solver import TIME_LIMIT, OutOfTimeError, Search, SymbolicRun, SymbolicTurn, World
from planner_core.analysis.solver.bounds import Bounds
from planner_core.analysis.solver.goals import tests_of
from planner_core.analysis.solver.run import calls_among
from planner_core.analysis.solver.terms import Model, Term, Truth, both, either, holds, identity, no, pick, total
from planner_core.analysis.solver.witness import witness
from planner_core.catalog import Capability, Catalog
from planner_core.language import Expression, Step
from planner_core.language.shapes import common
from planner_core.plan.behaviour import normal

MOST_CASES = 20


@dataclass(frozen=True)
class Difference:
    before: Trial
    after: Trial


@dataclass(frozen=True)
class Outcomes:
    differences: tuple[Difference, ...] = ()
    undecided: bool = False
    """There may be a kind of difference that is not shown."""


@lru_cache(maxsize=64)
def outcomes_between(first: Examination, second: Examination, seconds: float = TIME_LIMIT) -> Outcomes:
    """Policies count only where a guard reads their decision, so that a denial hides no change."""
    diff, reads = find_changes(first.plan, second.plan), first.plan.reads_policies or second.plan.reads_policies
    policies = [side.policies if reads else () for side in (first, second)]
    if not diff and policies[0] == policies[1]:
        return Outcomes()
    inputs = diff.before.inputs | diff.after.inputs
    inputs |= {name: common([shape, inputs[name]]) for name, shape in diff.before.inputs.items()}
    plans, catalog = (first.plan, second.plan), _joined(first.catalog, second.catalog)
    world = World(inputs, Bounds.of(plans, [*policies[0], *policies[1]]), seconds)
    search, found, sure = Search(world), list[Difference](), False
    with suppress(OutOfTimeError):
        sides = zip(plans, policies, _keys(diff), strict=True)
        old, new = (SymbolicRun(world, plan, catalog, own, keys) for plan, own, keys in sides)
        for difference in islice(_differences(old, new, diff, search), MOST_CASES):
            found.append(difference)
        mixed_up = not found and search.possible(_crossed(old, new))
        sure = len(found) < MOST_CASES and not (mixed_up or search.undecided)
    return Outcomes(tuple(found), not sure)


def _differences(old: SymbolicRun, new: SymbolicRun, diff: Diff, search: Search) -> Iterator[Difference]:
    models: list[Model] = []
    for runs, goal, wishes in _goals(old, new, diff):
        if any(holds(model, goal) for model in models):
            continue
        well = [run.goes_well for run in (old, new)]
        if (model := search.find(goal, wishes=[*well, *wishes], like=next(iter(models), None))) is None:
            continue
        models.append(model)
        before, after = (witness(run, model, shown) for run, shown in zip(runs, _rebound(diff), strict=True))
        if before and after and _end(before) != _end(after):
            yield Difference(before, after)
        else:
            search.undecided += 1


def _crossed(old: SymbolicRun, new: SymbolicRun) -> Truth:
    """That unlike calls were given one answer, which is read. That the plans then agree shows nothing."""
    read = {run.keys[id] for run in (old, new) for step in run.plan.steps for id in step.reads}
    theirs = defaultdict(list)
    for turn in new.turns:
        theirs[turn.key, turn.index].append(turn)
    pairs = ((one, other) for one in old.turns if one.key in read for other in theirs[one.key, one.index])
    return either(*(both(one.called, other.called, no(_same_inputs(one, other))) for one, other in pairs))


def _joined(one: Catalog, other: Catalog) -> Catalog:
    """A frozen plan holds only what it uses of a capability, and the world must answer what either plan reads."""

    def joined(id: str) -> Capability:
        sides = [catalog.by_id[id] for catalog in (one, other) if id in catalog.by_id]
        takes, gives = common(side.takes for side in sides), common(side.gives for side in sides)
        return sides[-1].model_copy(update={"inputs": takes.fields, "outputs": gives.fields})

    return Catalog(capabilities=tuple(map(joined, one.by_id | other.by_id)))


def _end(trial: Trial) -> object:
    return trial.outcome, trial.progress.status == "failed"


def _goals(
    old: SymbolicRun, new: SymbolicRun, diff: Diff
) -> Iterator[tuple[tuple[SymbolicRun, SymbolicRun], Truth, list[Truth]]]:
    """First the two sides of each limit that has moved, then each way in which a step's calls can differ."""
    runs, plain = (old, new), _surpluses(old, new)
    differs = either(*(truth for kinds in plain.values() for truth in kinds))
    tests = [
        [test for step in run.steps.values() for turn in step.turns[:1] for test in tests_of(turn)] for run in runs
    ]
    shared = set.intersection(*({identity(test.answers[0]) for test in side} for side in tests))
    for test in (test for side in reversed(tests) for test in side if identity(test.answers[0]) not in shared):
        moved = either(
            *(kinds[0] for (_, capability, _), kinds in plain.items() if capability == test.turn.step.capability)
        )
        # With a second item in its loop, that one could be what makes the difference.
        alone = both(test.turn.live, *(no(turn.live) for turn in test.turn.run.steps[test.turn.step.id].turns[1:2]))
        yield from ((runs, both(moved, alone, point, test.decides), []) for point in test.edge)
    yield from ((runs, truth, []) for kinds in plain.values() for truth in kinds)
    yield from ((runs, both(one.goes_well, no(other.goes_well)), [no(differs)]) for one, other in (runs, runs[::-1]))
    if _reordered(diff):
        failing = replace(old, with_failures=True), replace(new, with_failures=True)
        for key, kinds in _surpluses(*failing).items():
            yield failing, both(either(*kinds), no(either(*plain.get(key, ())))), [no(differs)]


def _surpluses(old: SymbolicRun, new: SymbolicRun) -> dict[tuple[int, str, str], tuple[Truth, Truth]]:
    """For each step of each plan: that it makes a call that the other has no like of, or makes it with other values."""
    sides, found = [old.turns, new.turns], dict[tuple[int, str, str], tuple[Truth, Truth]]()
    twins = {(turn.key, turn.index): turn for turn in sides[1]}
    # Calls that are built alike cancel out, which in a small change is nearly all of them.
    settled = {
        one
        for turn in sides[0]
        if (twin := twins.get((turn.key, turn.index))) and _is_twin(turn, twin)
        for one in (turn, twins.pop((turn.key, turn.index)))
    }
    sides = [[turn for turn in side if turn not in settled] for side in sides]
    for at, side in enumerate(sides):
        for capability in dict.fromkeys(turn.step.capability for turn in side):
            ours, theirs = ([one for one in sides[of] if one.step.capability == capability] for of in (at, 1 - at))
            surplus = calls_among(ours) - calls_among(theirs)
            for turn in ours:
                extra = both(turn.called, _like(turn, ours) > _like(turn, theirs))
                added, altered = found.get(key := (at, capability, turn.step.id), (False, False))
                found[key] = either(added, both(extra, surplus > 0)), either(altered, both(extra, surplus == 0))
    return found


def _is_twin(one: SymbolicTurn, other: SymbolicTurn) -> bool:
    built = [(identity(turn.called), identity(turn.copies)) for turn in (one, other)]
    return one.capability is other.capability and built[0] == built[1] and _same_inputs(one, other) is True


def _like(turn: SymbolicTurn, among: Sequence[SymbolicTurn]) -> Term:
    return total(pick(both(one.called, _same_inputs(turn, one)), one.copies, 0) for one in among)


def _same_inputs(one: SymbolicTurn, other: SymbolicTurn) -> Truth:
    if one.inputs.keys() != other.inputs.keys():
        return False
    return both(*(one.alike(value.known, other.inputs[name].known) for name, value in one.inputs.items()))


def _keys(diff: Diff) -> tuple[dict[str, Hashable], dict[str, Hashable]]:
    """Steps get the same answer if they make the same call or, failing that, are one step in both plans."""
    before, after = diff.before, diff.after
    old: dict[str, Hashable] = {step.id: ("before", step.id) for step in before.steps}
    new: dict[str, Hashable] = {step.id: ("after", step.id) for step in after.steps}
    makers = defaultdict(list)
    for step in before.steps:
        makers[_call(step, old)].append(step)
    was = {after.steps[b].id: before.steps[a] for a, b in diff.pairs.items()}
    for step in after.graph.order:
        alike, own = makers[_call(step, new)], was.get(step.id)
        twin = own if own and (own in alike or not alike) else next(iter(alike), None)
        if twin and twin.capability == step.capability:
            new[step.id] = old[twin.id]
    calls = {_call(step, new): new[step.id] for step in reversed(after.steps)}
    for step in before.graph.order:
        if old[step.id] not in new.values():
            old[step.id] = calls.get(_call(step, old), old[step.id])
    return old, new


def _call(step: Step, keys: dict[str, Hashable]) -> Step:
    return replace(normal(replace(step, guard=None, after=()), lambda id: str(keys[id])), id="")


def _reordered(diff: Diff) -> bool:
    """Whether a failure could stop a step in one plan and not in the other."""
    old, new = diff.before.graph.ancestors, diff.after.graph.ancestors
    return (
        len(diff.pairs) != len(old)
        or len(old) != len(new)
        or any(
            {diff.pairs[at] for at in old[a]} != new[b]
            or diff.before.steps[a].capability != diff.after.steps[b].capability
            for a, b in diff.pairs.items()
        )
    )


def _rebound(diff: Diff) -> list[dict[str, list[Expression]]]:
    """In each plan, the bindings that have changed. Their values explain a difference as a guard's do."""
    shown: list[dict[str, list[Expression]]] = [{}, {}]
    for change in diff.changes:
        for side, step in zip(shown, (change.before, change.after), strict=True):
            if change.kind == "binding" and step and change.name in step.inputs:
                side.setdefault(step.id, []).append(step.inputs[change.name])
    return shown
