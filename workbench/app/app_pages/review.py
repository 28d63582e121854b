"""The queue of submissions, and the decision on one."""

from __future__ import annotations

import streamlit as st

from planner_core import PlandeskError
from planner_core.flows import Decision, Review
from planner_core.flows.names import person
from planner_core.render import html
from planner_core.render.graph import draw_diff
from planner_core.render.html import tag
from planner_core.render.records import event_sentence
from planner_core.render.sentences import Narrator
from planner_core.workspace import Source
from workbench.app import session
from workbench.app.parts import empty, flash, heading, paged, plan_in_full, row, show, terms
from workbench.app.viewer import view

_STATES = {"submitted": "changed", "changes requested": "write", "approved": "added", "rejected": "removed"}


def page() -> None:
    if "flow" in st.query_params:
        _review(session.workspace().review(st.query_params["flow"]))
        return
    reviews = session.workspace().reviews(closed=5)
    if not any(review.is_open for review in reviews):
        empty("Nothing is waiting for review", "A plan appears here when someone submits it.")
    for title, is_open in (("Waiting", True), ("Recently decided", False)):
        if group := [review for review in reviews if review.is_open == is_open]:
            heading(title)
        for review in paged(group, 10, title):
            gravest = [
                html.effect(effect)
                for effect, _ in Narrator(review.definition.plan, review.definition.catalog).worst()[:1]
            ]
            head = tag(
                "div", tag("strong", review.name), html.chip(review.state, _STATES[review.state]), *gravest, kind="head"
            )
            about = tag("div", event_sentence(review.events[-1]), kind="quiet line")
            row("Review", [head, tag("div", review.definition.request, kind="line"), about], flow=review.name)


def _review(review: Review) -> None:
    workspace, source = session.workspace(), Source.of(review)
    narrator = source.narrator(workspace.catalog)
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(review.name, html.chip(review.state, _STATES[review.state]))
        if review.state == "approved":
            session.link("Flows", "Open the flow", flow=review.name)
        elif "/" in review.source:
            session.link("Draft", "Edit in its draft", "edit", draft=review.source.partition("/")[0])
        session.link("Review", "The queue", "list")
    facts, decision = st.columns([3, 2], border=True)
    with facts:
        show(
            tag("h6", "The most that it can do"),
            html.worst(narrator),
            tag("h6", "What it is for"),
            terms(review.definition),
        )
    with decision:
        show(tag("h6", "History"), *(tag("div", event_sentence(event), kind="typed") for event in review.events))
        if review.is_open:
            _decide(review)
    if review.is_open and (versions := workspace.versions(review.name)):
        changes = workspace.diff(Source.of(versions[-1]), source)
        heading(f"Changes from version {versions[-1].version}, which is live")
        words, picture = st.columns([5, 6], gap="medium")
        with words:
            dropped = [trigger for trigger in versions[-1].triggers if trigger not in review.definition.triggers]
            show(
                html.changes(changes),
                *(html.notice("warning", "It will no longer answer:", t.wording) for t in dropped),
            )
        with picture:
            view(draw_diff(changes), "live-diff")
    heading("Step by step")
    plan_in_full(narrator, "review", workspace.check(source) if review.is_open else ())


def _decide(review: Review) -> None:
    who = session.maybe_who()
    obstacle = review.obstacle(person(who) if who else "")
    if obstacle:
        show(html.notice("info", obstacle.message, obstacle.fix))
    st.text_area("Comment", key=f"comment-{review.id}", height=70, placeholder="Needed if you ask for changes")
    if review.definition.gaps and not obstacle:
        st.checkbox("I accept that the waived instructions are not carried out", key=f"confirm-{review.revision}")
    # The callback gets the review as it was drawn, so a decision names the revision that was on screen.
    with st.container(horizontal=True):
        st.button("Approve", type="primary", disabled=bool(obstacle), on_click=_send, args=(review, "approved"))
        st.button(
            "Request changes", disabled=review.state != "submitted", on_click=_send, args=(review, "changes requested")
        )
        st.button("Reject", on_click=_send, args=(review, "rejected"))


def _send(review: Review, decision: Decision) -> None:
    workspace, state = session.workspace(), st.session_state
    comment, confirmed = state[f"comment-{review.id}"], state.get(f"confirm-{review.revision}", False)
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
        flash("error", error.message, error.fix)
