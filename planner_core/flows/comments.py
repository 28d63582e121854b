"""Comments on a submission, and where each stands in a later revision."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from planner_core.analysis.diff import Diff, diff
from planner_core.errors import InputError, suggest
from planner_core.flows.events import Event
from planner_core.language import Step
from planner_core.plan import Plan
from planner_core.records import Record


class Comment(Record):
    event: Event
    step: str | None = None
    """Its id in the revision that the event names. With none, the comment is on the whole plan."""


@dataclass(frozen=True)
class Placed:
    """A comment as it stands in today's revision."""

    event: Event
    was: Step | None = None
    """The step as it was when the comment was written."""
    now: Step | None = None
    """The same step today, whatever its id has become. None if it was removed."""
    outdated: bool = False


def step_named(plan: Plan, name: str) -> str:
    """The id of the step that has this id, or this number where the plan is told step by step."""
    numbered = {str(number): step.id for number, step in enumerate(plan.graph.order, 1)}
    if not (id := name if name in plan.by_id else numbered.get(name)):
        raise InputError(
            f"The plan has no step `{name[:80]}`.",
            suggest(name, plan.by_id, f"Or give a number, 1 to {len(numbered)}."),
        )
    return id


def placed(comments: Sequence[Comment], plans: Mapping[str, Plan], now: Plan) -> list[Placed]:
    """`plans` holds the plan of each revision that a comment names."""
    diffs = {revision: diff(plan, now) for revision, plan in plans.items()}
    return [
        Placed(comment.event) if comment.step is None else _followed(comment, comment.step, diffs)
        for comment in comments
    ]


def _followed(comment: Comment, id: str, diffs: Mapping[str, Diff]) -> Placed:
    found = diffs[comment.event.revision]
    was, at = found.before.by_id[id], found.pairs.get(found.before.graph.position[id])
    given = {ref.name for ref in was.refs if ref.source == "context"}
    outdated = any(
        change.before == was or (change.kind == "input" and change.name in given) for change in found.changes
    )
    return Placed(comment.event, was, None if at is None else found.after.steps[at], outdated)
