"""Submitting a draft's plan for review."""

from __future__ import annotations

import streamlit as st

from planner_core.flows.names import MAX_NAME, folded
from planner_core.planners.draft import Draft, DraftPlan
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.records import event_sentence, plan_name
from planner_core.workspace import Source
from workbench.app import session
from workbench.app.parts import explained, flash, show


@st.dialog("Submit for review")
def submit(draft: Draft, plan: DraftPlan) -> None:
    workspace, source = session.workspace(), Source.of_draft(draft, plan)
    with explained(), st.form("submit", border=False):
        show(tag("div", tag("strong", plan_name(plan.id)), f" for “{draft.goal}”", kind="clamp"))
        usual, hint = workspace.name_for(source), "To propose a new version of a flow, use its name."
        name = st.text_input("Flow name", usual, MAX_NAME, placeholder="double-charge-refund", help=hint)
        who = session.name_field()
        answers = st.checkbox("Once approved, answer this exact request with it", value=True)
        waive = ""
        if source.gaps:
            show(html.gaps(source.gaps, "It cannot be approved like this, unless you waive it."))
            waive = st.text_input("Why it may be left out")
        comment = st.text_area("A note for the reviewer", height=80)
        if st.form_submit_button("Submit", type="primary") and (folded(name) == folded(usual) or _may_use(name)):
            review = workspace.submit(
                source, name, by=who, triggers=None if answers else [], waive=waive, comment=comment
            )
            session.remember(who)
            flash("success", "Submitted for review.", "Send this page's address to whoever should decide on it.")
            session.go("Review", flow=review.name)


def _may_use(name: str) -> bool:
    """A name that another request has takes a second click."""
    workspace = session.workspace()
    if not workspace.has_name(name) or st.session_state.pop("warned_of", None) == name:
        return True
    st.session_state["warned_of"], taken = name, workspace.review(name)
    advice = "Submit again to propose this plan in its place, or choose another name."
    show(
        html.notice(
            "warning", f"“{taken.name}” is taken.", taken.definition.request, event_sentence(taken.events[-1]), advice
        )
    )
    return False
