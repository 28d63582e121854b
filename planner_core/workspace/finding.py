"""From a name that someone typed to the review or flow that it means."""

from planner_core.errors import InputError, RefusedError, suggest
from planner_core.flows import Flow, Review
from planner_core.flows.history import History
from planner_core.flows.names import flow_name
from planner_core.store import Session


def find_review(session: Session, name: str) -> Review:
    if not (review := session.review(flow_name(name))):
        if draft := session.draft(name):
            raise InputError(f"`{name}` is a draft.", f"Name one of its plans, such as `{draft.ref()}`.")
        fix = suggest(name, session.names(), "A flow is made by submitting a plan and approving it.")
        raise InputError(f"This workspace has no flow `{name}`.", fix)
    return review


def find_history(session: Session, ref: str) -> History:
    """Of the flow that `NAME` or `NAME@2` names."""
    name = ref.partition("@")[0]
    if not (history := session.history(flow_name(name))):
        review = find_review(session, name)
        raise RefusedError(
            f"`{review.name}` has not been approved ({review.state}).", "Only an approved plan is a flow."
        )
    return history


def find_flow(session: Session, ref: str) -> Flow:
    return version_in(find_history(session, ref), ref)


def version_in(history: History, ref: str) -> Flow:
    """`NAME` is the live version, and `NAME@2` the second, live or not."""
    _, at, number = ref.partition("@")
    return history.version(number) if at else history.require_live()
