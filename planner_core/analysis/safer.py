"""The conditions that make a plan keep to its policies."""

from collections.abc import Callable
from dataclasses import replace

from planner_core.analysis.examination import Examination, examine
from planner_core.analysis.policies import conjunction, mending
from planner_core.language import Expression, Function, Ref
from planner_core.language.tree import operands
from planner_core.plan import Plan, Policy
from planner_core.plan.edits import with_step

type Completer = Callable[[Plan], Plan | None]
"""Declares a plan's inputs, and gives None for one that is not valid."""


def safer(examined: Examination, complete: Completer) -> Plan | None:
    """With each broken policy mended that a condition can mend, and nothing made worse."""
    mended = examined
    for policy in (proof.policy for proof in examined.proofs if proof.verdict == "broken"):
        trial = _guarded(mended, policy, complete)
        trial = trial and _quieted(trial, mended, complete)
        # A condition that nothing meets keeps any policy, and does none of what was asked.
        if trial and _blocking(trial) <= _blocking(mended) - {policy} and trial.never_run <= examined.never_run:
            mended = trial
    return None if mended is examined else mended.plan


def _guarded(examined: Examination, policy: Policy, complete: Completer) -> Examination | None:
    """With the rule in the condition of each step that breaks it."""
    tried: set[str] = set()
    while (proof := next(one for one in examined.proofs if one.policy == policy)).verdict == "broken":
        step = examined.plan.by_id[proof.steps[0]]
        guard = mending(policy, step, examined.plan, examined.catalog)
        if step.id in tried or not (guard and (trial := _with(examined, step.id, guard, complete))):
            return None
        examined = trial
        tried.add(step.id)
    return examined


def _quieted(trial: Examination, before: Examination, complete: Completer) -> Examination | None:
    """A message that tells of a step is held back with it."""
    known = {(one.finding.place.step, one.skipped) for one in before.oddities}
    for one in trial.oddities:
        if one.skipped and (id := one.finding.place.step) and (id, one.skipped) not in known:
            if not (quiet := _with(trial, id, Function("ran", (Ref("step", one.skipped),)), complete)):
                return None
            trial = quiet
    return trial


def _with(examined: Examination, id: str, guard: Expression, complete: Completer) -> Examination | None:
    step = examined.plan.by_id[id]
    mended = replace(step, guard=conjunction(operands(step.guard, "and") + operands(guard, "and")))
    plan = complete(with_step(examined.plan, mended))
    return examine(plan, examined.catalog, examined.policies) if plan else None


def _blocking(examined: Examination) -> set[Policy]:
    return {proof.policy for proof in examined.proofs if proof.blocks}
