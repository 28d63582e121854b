"""A plan with one step added, changed or removed. The result may be invalid: validation says why."""

import re
from dataclasses import replace
from itertools import count

from planner_core.language import Step
from planner_core.plan.plan import Plan


def with_step(plan: Plan, step: Step) -> Plan:
    """In the place of the step of its id, or at the end."""
    old = plan.by_id.get(step.id)
    return Plan(tuple(step if line is old else line for line in plan.lines) if old else (*plan.lines, step))


def without_step(plan: Plan, id: str) -> Plan:
    """What only came after it keeps its place behind the steps that it waited for. What reads it is left to mend."""
    gone = plan.by_id[id]

    def relinked(step: Step) -> Step:
        after = (name for one in step.after for name in (gone.waits_for if one == id else [one]))
        return replace(step, after=tuple(dict.fromkeys(after)))

    return Plan(tuple(relinked(line) if isinstance(line, Step) else line for line in plan.lines if line is not gone))


def free_id(plan: Plan, capability: str) -> str:
    stem = re.sub(r"\W+", "_", capability).strip("_").lower() or "step"
    taken = {*plan.by_id, *(ref.name for step in plan.steps for ref in step.refs)}
    return next(id for number in count(1) if (id := f"{stem}_{number}" if number > 1 else stem) not in taken)
