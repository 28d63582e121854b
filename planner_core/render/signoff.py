"""Approvals, comments and a flow's history in sentences."""

from collections.abc import Sequence
from datetime import UTC, datetime

from planner_core.flows import Definition, Flow, Review
from planner_core.flows.comments import Placed
from planner_core.flows.drift import drift
from planner_core.flows.history import History, Period, Turn
from planner_core.flows.risk import approvers_needed
from planner_core.render.records import event_sentence, said, signer, signers, when
from planner_core.render.sentences import Narrator
from planner_core.render.triggers import trigger_sentence
from planner_core.render.words import counted
from planner_core.settings import Team

COPIES = "A copy that was exported and runs elsewhere cannot know of a revocation. Remove it wherever it was deployed."


def tally(review: Review, team: Team) -> str:
    """How far a waiting review has come."""
    given, needed = review.approvals(team), approvers_needed(review.definition, team)
    if not given:
        return f"It needs {counted(needed, 'approval')}, and has none yet."
    return f"It needs {counted(needed, 'approval')}, and has {len(given)}: {signers(given)}."


def review_history(review: Review, team: Team) -> list[str]:
    counts = review.approvals(team)
    return [
        event_sentence(event)
        + " It no longer counts." * (event.action == "approved" and review.is_open and event not in counts)
        for event in review.events
    ]


def waited(since: datetime) -> str:
    minutes = int((datetime.now(UTC) - since).total_seconds()) // 60
    units = (("day", minutes // 1440), ("hour", minutes // 60), ("minute", minutes))
    return next((counted(count, unit) for unit, count in units if count > 0), "under a minute")


def comment_place(comment: Placed, narrator: Narrator) -> str:
    if comment.now:
        return f"On {narrator.name(comment.now.id)}"
    return "On a step that was removed" if comment.was else "On the whole plan"


def other_changes(was: Definition, now: Definition) -> list[str]:
    """What differs in all that an approval binds beside the steps themselves."""
    changes = [f"The request was: “{was.request}”"] if was.request and was.request != now.request else []
    for verb, side, other in (("no longer", was, now), ("now", now, was)):
        kept = {trigger.signature for trigger in other.triggers}
        changes += [
            f"It will {verb} answer {trigger_sentence(one)}." for one in side.triggers if one.signature not in kept
        ]
    changes += [
        f"“{gap.instruction}” is " + (f"now waived: {gap.waiver}" if gap.waiver else "not carried out.")
        for gap in now.gaps
        if gap not in was.gaps
    ]
    old, new = ({policy.name: policy for policy in side.policies} for side in (was, now))
    changes += [f"The policy “{name}” no longer applies." for name in old if name not in new]
    changes += [f"The policy “{name}” is new or has changed." for name in new if old.get(name) != new[name]]
    if was.plan_hash == now.plan_hash:
        return changes + drift(was.plan, was.capabilities, now.catalog, now.policies)
    return changes + [
        f"The effect of `{one.id}` is now {one.effect}, not {before.effect}."
        for one in now.capabilities
        if (before := was.catalog.by_id.get(one.id)) and before.effect != one.effect
    ]


def turn_sentence(turn: Turn, history: History) -> str:
    event, flow = turn.event, history.version(turn.version)
    if event.action == "approved":
        return f"Version {turn.version} was approved by {signers(flow.approvals)} on {when(event.at)}."
    what = "was revoked" if event.action == "revoked" else "was made live again"
    return f"Version {turn.version} {what} by {signer(event)} on {when(event.at)}{said(event)}"


def period_sentence(period: Period) -> str:
    flow, start, end = period.flow, period.start, period.end
    back = f", when {signer(start)} rolled back to it," * (start.action == "rolled back")
    how = "revoked" if end and end.action == "revoked" else "replaced"
    until = f"until it was {how} on {when(end.at)}" if end else "and still is"
    return (
        f"Version {flow.version} of {flow.name} was in force from {when(start.at)}{back} {until}. "
        f"It was signed by {signers(flow.approvals)}."
    )


def after_revoking(flows: Sequence[Flow], history: History) -> str:
    live = f"Version {history.live.version} is still live." if history.live else "No version is live now."
    others = [flow for flow in history.versions if history.state(flow) == "replaced"]
    rest = f" Files of {counted(len(others), 'other version')} still verify and run." * bool(others)
    return f"Revoked: {', '.join(flow.ref for flow in flows)}. {live}{rest}"
