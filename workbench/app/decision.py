"""Approving, sending back, rejecting or withdrawing the submission that is on screen."""

import streamlit as st

from planner_core import Flow, PlandeskError
from planner_core.flows import Review
from planner_core.flows.events import State
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.signoff import tally
from workbench.app import session
from workbench.app.parts import flash, show

OPENED = "opened"
"""The key of the review's name and revision as they were when the person opened it."""


def decide(review: Review) -> None:
    workspace, who, tenant = session.workspace(), session.maybe_who(), review.definition.tenant
    obstacle, may_decide = workspace.obstacle(review, by=who), workspace.may_do("rejected", tenant)
    may_withdraw = bool(who and review.is_author(who)) and workspace.may_do("withdrawn", tenant)
    show(
        tag("h6", f"Your decision, as {who}" if who else "Your decision"),
        html.notice("info", obstacle.message, obstacle.fix) if obstacle else tag("div", _consequence(review)),
        st.session_state.pop("refusal", None),
    )
    if not (may_decide or may_withdraw):
        return
    if not who:
        st.text_input(
            "Your name", key="decider", on_change=lambda: session.remember(st.session_state["decider"]), width=300
        )
    st.text_area("Reason", key=f"comment-{review.id}", height=70, placeholder="Needed if you ask for changes")
    unread = _was_replaced(review) and not obstacle and not _has_reread(review)
    if review.definition.gaps and not obstacle:
        st.checkbox("I accept that the waived instructions are not carried out", key=f"confirm-{review.revision}")
    with st.container(horizontal=True):
        if may_decide:
            _button("Approve", review, "approved", disabled=bool(obstacle) or unread)
            _button("Request changes", review, "changes requested", disabled=review.state != "submitted")
            with st.popover("Reject"):
                _button("Yes, reject it", review, "rejected")
        if may_withdraw:
            with st.popover("Withdraw"):
                _button("Yes, take it out of the queue", review, "withdrawn")


def _consequence(review: Review) -> str:
    if review.missing(team := session.workspace().team) > 1:
        return f"{tally(review, team)} It does not go live on yours alone."
    return "If you approve, this plan is frozen, signed in your name and live at once."


def _was_replaced(review: Review) -> bool:
    """Any click redraws the page, so a new revision can slip in above someone who is looking at the buttons."""
    opened = st.session_state.get(OPENED)
    if not opened or opened[0] != review.name:
        opened = st.session_state[OPENED] = review.name, review.revision
    return bool(opened[1] != review.revision)


def _has_reread(review: Review) -> bool:
    show(html.notice("warning", "The plan was replaced while you had this page open.", "Its changes are at the top."))
    return st.checkbox("I have read the plan as it is now", key=f"reread-{review.revision}")


def _button(label: str, review: Review, outcome: State, *, disabled: bool = False) -> None:
    """The key and the callback hold the review as it was drawn, so a click names the revision that was on screen."""
    st.button(
        label,
        key=f"{outcome}-{review.revision}",
        type="primary" if outcome == "approved" else "secondary",
        disabled=disabled,
        on_click=_send,
        args=(review, outcome),
    )


def _send(review: Review, outcome: State) -> None:
    state = st.session_state
    try:
        if typed := state.get("decider"):
            state["who"] = session.maybe_who() or typed
        flash("success", *_act(review, outcome, state[f"comment-{review.id}"]))
        state[f"comment-{review.id}"] = ""
        state.pop(OPENED, None)
    except PlandeskError as error:
        state["refusal"] = html.notice("error", error.message, error.fix)


def _act(review: Review, outcome: State, comment: str) -> tuple[str, str]:
    workspace, who, seen = session.workspace(), session.who(), review.revision
    if outcome == "approved":
        confirmed = st.session_state.get(f"confirm-{seen}", False)
        result = workspace.approve(review.name, by=who, revision=seen, comment=comment, confirm_waivers=confirmed)
        if isinstance(result, Flow):
            return f"Approved. Version {result.version} of {result.name} is frozen, signed and live.", ""
        return "Your approval is recorded. The plan is not live yet.", tally(result, workspace.team)
    if outcome == "withdrawn":
        workspace.withdraw(review.name, by=who, revision=seen, comment=comment)
        return "Withdrawn.", "Submit a plan under the same name to take it up again."
    turn_down = workspace.reject if outcome == "rejected" else workspace.request_changes
    turn_down(review.name, by=who, revision=seen, comment=comment)
    return f"{outcome.capitalize()}.", "The author sees your decision on this page."
