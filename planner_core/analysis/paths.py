"""Every path: a small set of cases in which each step runs and is skipped, and each limit is met from both sides."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

from planner_core.analysis.cases import Trial
from planner_core.analysis.solver import TIME_LIMIT, OutOfTimeError, Search, SymbolicRun
from planner_core.analysis.solver.goals import tests_of
from planner_core.analysis.solver.terms import Model, Truth, both, holds, no
from planner_core.analysis.solver.witness import witness
from planner_core.catalog import Catalog
from planner_core.plan import Plan, Policy


@dataclass(frozen=True)
class PathTable:
    rows: tuple[Trial, ...]
    """Each after the first differs from the first as little as it can."""
    undecided: tuple[str, ...] = ()
    """The steps of which there may be a path that no row shows."""


@dataclass(frozen=True, eq=False)
class _Goal:
    step: str
    ways: Sequence[Truth]
    """It is met in the first way that is possible."""


def path_table(plan: Plan, catalog: Catalog, policies: Sequence[Policy] = (), seconds: float = TIME_LIMIT) -> PathTable:
    """For a valid plan that declares its inputs."""
    rows, models, settled = list[Trial](), list[Model](), set[_Goal]()
    goals = [_Goal(step.id, ()) for step in plan.graph.order]

    def add(model: Model | None) -> bool:
        if model is None or not (row := witness(run, model)):
            search.undecided += model is not None
            return False
        models.append(model)
        rows.append(row)
        return True

    with suppress(OutOfTimeError):
        run = SymbolicRun.alone(plan, catalog, policies, seconds)
        search, goals = Search(run.world), list(_goals(run))
        add(search.find(wishes=[run.goes_well, *_most_done(run)]))
        for goal in goals:
            doubts = search.undecided
            for way in goal.ways:
                met = any(holds(model, way) for model in reversed(models))
                if met or add(search.find(way, wishes=[run.goes_well], like=next(iter(models), None))):
                    break
            settled |= {goal} if search.undecided == doubts else set()
    return PathTable(tuple(rows), tuple(dict.fromkeys(goal.step for goal in goals if goal not in settled)))


def _most_done(run: SymbolicRun) -> Iterator[Truth]:
    """The first row is the one in which the gravest steps run."""
    firsts = [step.turns[0] for step in run.steps.values() if step.turns]
    yield from (turn.done for turn in sorted(firsts, key=lambda turn: not turn.capability.may_be_irreversible))
    for turn in firsts:
        for test in tests_of(turn):
            yield from (both(test.decides, point) for point in test.around[::2])


def _goals(run: SymbolicRun) -> Iterator[_Goal]:
    for id, step in run.steps.items():
        for test in (test for turn in step.turns[:1] for test in tests_of(turn)):
            for truth in (*test.around, *test.answers):
                met = both(test.turn.live, truth)
                yield _Goal(id, [both(met, test.decides, run.goes_well), both(met, test.decides), met])
        yield from (_Goal(id, [both(end, run.goes_well), end]) for end in step.ends_as.values())
        if run.plan.by_id[id].loop and len(step.turns) > 1:
            yield _Goal(id, [both(step.turns[0].done, step.turns[1].done)])
            yield _Goal(id, [both(step.ends_as[False], no(step.turns[0].live), step.has_list)])
    for id, step in run.steps.items():
        for turn in step.turns[:1]:
            yield _Goal(id, [both(turn.wanted, no(turn.allowed))])
        yield _Goal(id, [step.failed])
