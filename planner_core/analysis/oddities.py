"""What is odd about a plan's paths: valid, but seldom what its author meant."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import chain, combinations

from planner_core.analysis.cases import Trial
from planner_core.analysis.solver import TIME_LIMIT, OutOfTimeError, Search, SymbolicRun, SymbolicTurn
from planner_core.analysis.solver.terms import Model, Truth, both, either, holds, no
from planner_core.analysis.solver.witness import witness
from planner_core.catalog import Catalog
from planner_core.findings import Finding, Place
from planner_core.language import Ref, Step, refs
from planner_core.plan import Plan, Policy

_ADDRESSED = re.compile(r"to|cc|recipients?|channel|body|text|message|subject|content|html", re.I)


@dataclass(frozen=True)
class Oddity:
    finding: Finding
    example: Trial | None = None
    skipped: str = ""
    """The step without which a message goes out."""


def oddities(
    plan: Plan, catalog: Catalog, policies: Sequence[Policy] = (), seconds: float = TIME_LIMIT
) -> list[Oddity]:
    """For a valid plan. Policies count only where a guard reads their decision: a denial has a finding of its own."""
    found, sure = list[Oddity](), False
    with suppress(OutOfTimeError):
        run = SymbolicRun.alone(plan, catalog, policies if plan.reads_policies else (), seconds)
        look = _Look(run, Search(run.world))
        for oddity in chain(look.dead_steps(), look.idle_guards(), look.gaps(), look.stray_messages(), look.doubles()):
            found.append(oddity)
        sure = not look.search.undecided
    if not sure:
        message = "Not every path of this plan could be examined, so what it does on those is unknown."
        fix = "Simpler conditions help: no product or quotient of two values, and no text put together to be tested."
        found.append(Oddity(Finding(code="PATHS_UNKNOWN", severity="warning", message=message, fix=fix)))
    return found


@dataclass
class _Look:
    run: SymbolicRun
    search: Search
    dead: set[str] = field(default_factory=set)

    def dead_steps(self) -> Iterator[Oddity]:
        for step in self.run.plan.graph.order:
            if self.search.possible(self._wanted(step)) is False:
                if self.dead.isdisjoint(step.reads):
                    fix = "Its condition, or the steps that it needs, cannot all be met. Correct them, or remove it."
                    yield _oddity("NEVER_RUNS", step, f"`{step.id}` can never run.", fix)
                self.dead.add(step.id)

    def idle_guards(self) -> Iterator[Oddity]:
        for step in self._guarded():
            turns = self.run.steps[step.id].turns
            stops = either(*(both(turn.live, no(turn.guard.is_(True))) for turn in turns))
            if not any(ref.source == "policy" for ref in step.refs) and self.search.possible(stops) is False:
                message = f"The condition of `{step.id}` is always true, so it holds nothing back."
                yield _oddity("ALWAYS_TRUE", step, message, "Correct the condition, or remove it.")

    def gaps(self) -> Iterator[Oddity]:
        """Steps that test the same value and exclude each other are an if and its else."""
        testers: dict[tuple[Ref, object], list[SymbolicTurn]] = {}
        for step in self._guarded():
            for ref in dict.fromkeys(refs(step.guard) if step.guard else ()):
                testers.setdefault((ref, step.loop and step.loop.over), []).extend(self.run.steps[step.id].turns[:1])
        told: set[str] = set()
        for turns in testers.values():
            if not told.isdisjoint(turn.step.id for turn in turns) or len(turns) < 2:
                continue
            silent = both(*(both(turn.live, no(turn.wanted), no(turn.in_error)) for turn in turns))
            pairs = combinations(turns, 2) if self.search.possible(silent) else ()
            pair = next((pair for pair in pairs if self._exclusive(pair[0].wanted, pair[1].wanted)), None)
            if pair and (example := self._unanswered(silent, either(*(turn.wanted for turn in turns)))):
                told |= {turn.step.id for turn in turns}
                message = f"There is a case in which neither `{pair[0].step.id}` nor `{pair[1].step.id}` runs."
                fix = "If something must happen then, widen one of their conditions, or add a step for it."
                yield _oddity(
                    "NEITHER_RUNS",
                    pair[1].step,
                    message,
                    fix,
                    example.about(self.run.plan, [turn.step.id for turn in turns]),
                )

    def stray_messages(self) -> Iterator[Oddity]:
        actions = [step for step in self.run.plan.steps if self._acts(step) and step.id not in self.dead]
        for message in filter(self._is_message, actions):
            earlier = [step for step in actions[: actions.index(message)] if not self._is_message(step)]
            followed = [step for step in actions if step.id in message.after and not self._is_message(step)]
            if not (message.after or message.guard or any(step.id in message.reads for step in actions)):
                followed = earlier[-1:]
            for step in (step for step in followed if step.id not in message.reads):
                sent = both(self._wanted(message), self.run.steps[step.id].ends_as[False])
                if example := self._unanswered(sent, self._wanted(step), followed if message.after else earlier):
                    text = f"`{message.id}` still goes out when `{step.id}` is skipped."
                    fix = f"If it tells of that step, add the condition that `{step.id}` ran."
                    example = example.about(self.run.plan, [message.id, step.id])
                    yield replace(_oddity("SENT_ANYWAY", message, text, fix, example), skipped=step.id)

    def doubles(self) -> Iterator[Oddity]:
        """Under one and the same guard, it is validation that finds them."""
        makers: dict[object, list[Step]] = {}
        for step in self.run.plan.graph.order:
            capability = self.run.catalog.by_id[step.capability]
            if not capability.may_be_irreversible or capability.idempotent:
                continue
            twins = makers.setdefault((step.capability, frozenset(step.bindings), step.loop), [])
            for twin in (twin for twin in twins if twin.guard != step.guard):
                turns = zip(self.run.steps[twin.id].turns, self.run.steps[step.id].turns, strict=True)
                if example := self._example(either(*(both(one.wanted, other.wanted) for one, other in turns))):
                    text = f"There is a case in which `{twin.id}` and `{step.id}` both run: the same call, twice."
                    fix = f"If once is meant, the second also needs the condition `not ran({twin.id})`."
                    yield _oddity("RUNS_TWICE", step, text, fix, example.about(self.run.plan, [twin.id, step.id]))
                    break
            twins.append(step)

    def _example(self, goal: Truth) -> Trial | None:
        model = self.search.find(goal, wishes=[self.run.goes_well])
        return None if model is None else self._confirmed(model)

    def _confirmed(self, model: Model) -> Trial | None:
        example = witness(self.run, model)
        self.search.undecided += example is None
        return example

    def _unanswered(self, goal: Truth, branch: Truth, others: list[Step] | None = None) -> Trial | None:
        """A case of `goal` in which no step runs that is an alternative to `branch`."""
        rest = [self._wanted(step) for step in (self._guarded() if others is None else others) if self._acts(step)]
        while (model := self.search.find(goal, self.run.goes_well)) is not None:
            instead = [truth for truth in rest if holds(model, truth) and self._exclusive(truth, branch)]
            if not instead:
                return self._confirmed(model)
            goal = both(goal, no(either(*instead)))
        return None

    def _exclusive(self, one: Truth, other: Truth) -> bool:
        return self.search.possible(one, other) is False

    def _guarded(self) -> list[Step]:
        return [step for step in self.run.plan.graph.order if step.guard and step.id not in self.dead]

    def _wanted(self, step: Step) -> Truth:
        return either(*(turn.wanted for turn in self.run.steps[step.id].turns))

    def _acts(self, step: Step) -> bool:
        return self.run.catalog.by_id[step.capability].effect != "read"

    def _is_message(self, step: Step) -> bool:
        return any(map(_ADDRESSED.fullmatch, step.inputs))


def _oddity(code: str, step: Step, message: str, fix: str, example: Trial | None = None) -> Oddity:
    place = Place(line=step.line, step=step.id)
    return Oddity(Finding(code=code, severity="warning", message=message, fix=fix, place=place), example)
