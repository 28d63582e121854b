"""Approving, sending back or rejecting the submission that is on screen."""

from __future__ import annotations

import streamlit as st

from planner_core import Catalog, PlandeskError
from planner_core.flows import Decision, Review
from planner_core.render import html
from planner_core.render.html import tag
from workbench.app import session
from workbench.app.parts import flash, show


def decide(review: Review, catalog: Catalog) -> None:
    who = session.maybe_who()
    obstacle = session.workspace().obstacle(review, by=who)
    show(
        tag("h6", f"Your decision, as {who}" if who else "Your decision"),
        html.notice("info", obstacle.message, obstacle.fix) if obstacle else None,
        st.session_state.pop("refusal", None),
    )
    if not who:
        st.text_input(
            "Your name", key="decider", on_change=lambda: session.remember(st.session_state["decider"]), width=300
        )
    st.text_area("Comment", key=f"comment-{review.id}", height=70, placeholder="Needed if you ask for changes")
    if review.definition.gaps and not obstacle:
        st.checkbox("I accept that the waived instructions are not carried out", key=f"confirm-{review.revision}")
    # The callback gets the review as it was drawn, so a decision names the revision that was on screen.
    with st.container(horizontal=True):
        st.button("Approve", type="primary", disabled=bool(obstacle), on_click=_send, args=(review, "approved"))
        st.button(
            "Request changes", disabled=review.state != "submitted", on_click=_send, args=(review, "changes requested")
        )
        with st.popover("Reject"):
            st.button("Yes, reject it", on_click=_send, args=(review, "rejected"))


def _send(review: Review, decision: Decision) -> None:
    workspace, state = session.workspace(), st.session_state
    comment, confirmed = state[f"comment-{review.id}"], state.get(f"confirm-{review.revision}", False)
    if typed := state.get("decider"):
        state["who"] = session.maybe_who() or typed
    try:
        if decision == "approved":
            flow = workspace.approve(
                review.name, by=session.who(), revision=review.revision, comment=comment, confirm_waivers=confirmed
            )
            flash("success", f"Approved. Version {flow.version} of {flow.name} is frozen, signed and live.")
        else:
            turn_down = workspace.reject if decision == "rejected" else workspace.request_changes
            turn_down(review.name, by=session.who(), revision=review.revision, comment=comment)
            flash("success", f"{decision.capitalize()}.", "The author sees your decision on this page.")
        state[f"comment-{review.id}"] = ""
    except PlandeskError as error:
        if workspace.review(review.name).is_open:
            state["refusal"] = html.notice("error", error.message, error.fix)
        else:
            flash("error", error.message, error.fix)
