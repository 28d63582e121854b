"""A diff of outcomes in sentences, beside the diff of steps."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from planner_core.analysis.cases import Fact, Trial, signature
from planner_core.display import Displayed
from planner_core.hashing import canonical
from planner_core.language import walk
from planner_core.plan import Call, Plan
from planner_core.render.changes import ChangeNarrator
from planner_core.render.sentences import Narrator
from planner_core.render.trials import Act, ToldTrial, does, tell_facts, when
from planner_core.render.words import listed

if TYPE_CHECKING:
    from planner_core.analysis.outcomes import Difference, Outcomes


@dataclass(frozen=True)
class ToldDifference:
    difference: Difference
    facts: list[str]
    was: list[Act]
    now: list[Act]
    """What each plan does that the other does not."""
    shared: list[Act]
    """What follows on those steps in both."""
    alone: bool = False

    def __str__(self) -> str:
        both = f" In both: {does(self.shared)}" if self.shared else ""
        sides = f"Was: {only(self.was, self.now)} Now: {only(self.now, self.was)}"
        return f"{when(self.facts, alone=self.alone)}. {sides}{both}"


@dataclass(frozen=True)
class Comparison(ChangeNarrator, Displayed):
    solve: Callable[[], Outcomes | None] = field(default=lambda: None, repr=False)
    """Gives None where a plan is not valid, and so has no outcomes."""

    @cached_property
    def outcomes(self) -> Outcomes | None:
        return self.solve()

    @cached_property
    def differences(self) -> list[ToldDifference]:
        told = map(self._tell, self.outcomes.differences if self.outcomes else ())
        distinct = {str(one): one for one in told}.values()
        alone = len(distinct) == 1 and not (self.outcomes and self.outcomes.undecided)
        return [replace(one, alone=alone) for one in distinct]

    @property
    def remark(self) -> str:
        """What the differences alone do not say."""
        if not self.outcomes:
            return "Outcomes are not compared, since one of the plans is not valid."
        if self.outcomes.undecided:
            return f"Whether they differ in any {'other ' * bool(self.differences)}way is unknown."
        return "" if self.differences else "They do the same in every case."

    def __str__(self) -> str:
        cases = [*map(str, self.differences), self.remark] if self.diff else []
        return "\n".join([super().__str__(), *cases]).strip()

    def _tell(self, difference: Difference) -> ToldDifference:
        sides = (difference.before, difference.after, self.old), (difference.after, difference.before, self.new)
        own = [_own_calls(trial, other) for trial, other, _ in sides]
        involved = {call.capability for side in own for group in side.values() for call in group}
        acts, facts, shared = [], [], list[Act]()
        for (trial, _, narrator), calls, theirs in zip(sides, own, reversed(own), strict=True):
            told, steps = ToldTrial(trial, narrator), narrator.plan.by_id
            unlike = [call for group in theirs.values() for call in group]
            made = [told.act(steps[id], group, _changed(group[0], unlike)) for id, group in calls.items()]
            failed = [id for id, state in trial.progress.steps.items() if state.status == "failed"]
            acts.append(made + [told.failure(steps[id]) for id in failed if id not in trial.case.failures])
            suspects = (id for id in self._reached(narrator.plan) if steps[id].capability in involved)
            touched = _with_waiters(narrator.plan, {*failed, *calls, *suspects})
            facts += _reasons(trial, narrator, touched)
            alike = {narrator.name(id) for id in touched - calls.keys()}
            shared = [act for act in told.acts if act.effect and act.title in alike]
        return ToldDifference(difference, list(dict.fromkeys(facts)), acts[0], acts[1], shared)

    def _reached(self, plan: Plan) -> set[str]:
        """The steps that a change can affect. Any other does the same in both plans, and so explains no difference."""
        changed = {id(step) for change in self.diff.changes for step in (change.before, change.after)}
        retyped = any(change.kind == "input" for change in self.diff.changes)
        return _with_waiters(plan, {step.id for step in plan.steps if retyped or id(step) in changed})


def _with_waiters(plan: Plan, steps: set[str]) -> set[str]:
    places = {plan.graph.position[id] for id in steps}
    return steps | {step.id for step, before in zip(plan.steps, plan.graph.ancestors, strict=True) if before & places}


def only(acts: list[Act], others: list[Act]) -> str:
    """What one plan does and the other does not."""
    if acts or not (missing := [act.title for act in others if act.effect]):
        return does(acts) if acts else "The run does not fail."
    return f"{listed(missing)} {'does' if len(missing) == 1 else 'do'} not happen."


def _own_calls(trial: Trial, other: Trial) -> dict[str, list[Call]]:
    """By step, the calls of `trial` that `other` does not make."""
    shared, own = other.outcome, dict[str, list[Call]]()
    for call in trial.calls:
        shared[key := signature(call)] -= 1
        if shared[key] < 0:
            own.setdefault(call.key[0], []).append(call)
    return own


def _changed(call: Call, others: list[Call]) -> list[str]:
    """The inputs in which the other plan's call of the same capability differs."""
    like = next((other for other in others if other.capability == call.capability), call)
    return [name for name in call.inputs | like.inputs if _given(call, name) != _given(like, name)]


def _given(call: Call, name: str) -> str:
    return canonical([call.inputs[name]] if name in call.inputs else [])


def _reasons(trial: Trial, narrator: Narrator, steps: set[str]) -> list[str]:
    """The facts that bear on `steps`."""
    facts = tell_facts(filter(_decides, trial.about(narrator.plan, steps).facts), narrator)
    return facts + [f"{narrator.name(id)} fails" for id in trial.case.failures]


def _decides(fact: Fact) -> bool:
    """A text that is only passed on was made up by the solver, and explains nothing."""
    tested = fact.step.guard and fact.subject in walk(fact.step.guard)
    return bool(tested) or not all(isinstance(value, str) for value in fact.values)
