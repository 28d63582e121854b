"""Editing a draft's plan, and submitting it."""

from __future__ import annotations

from dataclasses import replace

import streamlit as st

from planner_core import Plan
from planner_core.findings import errors
from planner_core.flows.names import MAX_NAME
from planner_core.planners.draft import Draft, DraftPlan
from planner_core.render import html
from planner_core.render.records import plan_name
from planner_core.workspace import Source
from workbench.app import session
from workbench.app.parts import explained, flash, show


def _name_field() -> str:
    """Asked here only if the page does not know yet, since a dialog hides the page's own field."""
    return session.maybe_who() or st.text_input("Your name", max_chars=MAX_NAME)


@st.dialog("Edit the plan", width="large")
def edit(draft: Draft, plan: DraftPlan) -> None:
    st.caption('One step a line: `name = capability(input="text", other=step.field) if condition after step`')
    text = st.text_area("Plan text", plan.text, height=260, key=f"plan-text-{draft.id}-{plan.id}")
    who = _name_field()
    with explained():
        findings = session.workspace().check(replace(Source.of_draft(draft, plan), plan=Plan.parse(text)))
        show(html.findings(findings), None if errors(findings) else html.notice("success", "The plan is valid."))
        with st.container(horizontal=True):
            save = st.button("Save as a new revision", type="primary")
            st.button("Check")
        if save:
            session.workspace().edit(draft.ref(plan), text, by=who)
            session.remember(who)
            flash("success", "Your edit is saved.", f"{plan_name(plan.id)} is kept as it was.")
            st.rerun()


@st.dialog("Submit for review")
def submit(draft: Draft, plan: DraftPlan) -> None:
    workspace, ref = session.workspace(), draft.ref(plan)
    with explained():
        source = workspace.source(ref)
        with st.form("submit", border=False):
            hint = "To propose a new version of a flow, use its name."
            name = st.text_input(
                "Flow name", workspace.name_for(ref), MAX_NAME, placeholder="double-charge-refund", help=hint
            )
            who = _name_field()
            answers = st.checkbox("Once approved, answer this exact request with it", value=True)
            waive = ""
            if source.gaps:
                missing = (f"“{gap.instruction}”" for gap in source.gaps)
                show(
                    html.notice(
                        "warning", "It cannot be approved while this is not covered, unless you waive it:", *missing
                    )
                )
                waive = st.text_input("Why it may be left out")
            comment = st.text_area("A note for the reviewer", height=80)
            if st.form_submit_button("Submit", type="primary"):
                review = workspace.submit(
                    source, name, by=who, triggers=None if answers else [], waive=waive, comment=comment
                )
                session.remember(who)
                flash("success", "Submitted for review.", "Send this page's address to whoever should decide on it.")
                session.go("Review", flow=review.name)
