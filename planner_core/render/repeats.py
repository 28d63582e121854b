"""One of a request's drafts, set against the one before it."""

from typing import TYPE_CHECKING

from planner_core.render.words import listed

if TYPE_CHECKING:
    from planner_core.planners.repeats import Repeat


def repeat_sentence(repeat: Repeat) -> str:
    plan = f"Result {repeat.variant}" if repeat.variant else "No plan"
    if repeat.is_first:
        return f"{plan}."
    since = f"changed: {listed(repeat.changed)}" if repeat.changed else "nothing else changed"
    return f"{plan}, {'the same as' if repeat.same else 'not that of'} the draft before; {since}."
