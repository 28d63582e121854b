"""Applying a model's changed lines to a plan. A line that it does not name cannot change."""

import re
from collections.abc import Sequence

from planner_core.errors import InputError
from planner_core.language import Input, Line, Step, show_line, show_name
from planner_core.plan import Plan

_REMOVAL = re.compile(r"remove\s+(?![\s=])(.+)", re.S)


def removal(entry: str) -> str | None:
    """The name of the line that `entry` removes, if it removes one."""
    return found[1] if (found := _REMOVAL.fullmatch(entry)) else None


def applied(plan: Plan, lines: Sequence[Line], removed: Sequence[str]) -> Plan:
    """Each of `lines` takes the place of the line of its name, or is added. Raises `InputError` for a wrong removal."""
    if unknown := [name for name in removed if name not in map(_name, plan.lines)]:
        raise InputError(f"The plan has no `{unknown[0][:80]}` to remove.")
    waiting, result = list(lines), []
    for old in plan.lines:
        if new := next((line for line in waiting if _name(line) == _name(old)), None):
            waiting.remove(new)
            result.append(new)
        elif _name(old) not in removed:
            result.append(old)
    inputs = [line for line in waiting if isinstance(line, Input)]
    steps = [line for line in waiting if not isinstance(line, Input)]
    return Plan.parse("\n".join(map(show_line, [*inputs, *result, *steps])))


def is_unchanged(old: Plan, new: Plan) -> bool:
    return (old.hash, old.by_id.keys(), old.inputs.keys()) == (new.hash, new.by_id.keys(), new.inputs.keys())


def _name(line: Line) -> str:
    if isinstance(line, Input):
        return f"input {show_name(line.name)}"
    if isinstance(line, Step):
        return show_name(line.id)
    return show_name(line.finding.place.step) if line.finding.place.step else line.text
