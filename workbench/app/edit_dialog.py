"""Editing a draft's plan."""

from __future__ import annotations

import streamlit as st

from planner_core import Catalog, Plan
from planner_core.findings import errors
from planner_core.planners.draft import Draft, DraftPlan
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.workspace import Source
from workbench.app import session
from workbench.app.parts import explained, flash, progress, show

_FORM = 'One step a line: `name = capability(input="text", other=step.field) if condition after step`'


@st.dialog("Edit the plan", width="large")
def edit(draft: Draft, plan: DraftPlan) -> None:
    workspace = session.workspace()
    editor, reference = st.columns([2, 1], gap="medium")
    with reference, explained():
        if workspace.settings.model:
            _by_instruction(draft, plan)
        _reference(workspace.catalog.for_tenant(draft.tenant))
    with editor, explained():
        show(tag("div", html.prose(_FORM), kind="quiet"))
        text = st.text_area(
            "Plan text", plan.text, height=260, key=f"plan-text-{draft.id}-{plan.id}", label_visibility="collapsed"
        )
        who = session.name_field()
        with st.container(horizontal=True):
            save, checked = st.button("Save as a new revision", type="primary"), st.button("Check")
        if save:
            workspace.edit(draft.ref(plan), text, by=who)
            session.remember(who)
            flash("success", "Your edit is saved as a new revision.", "“Changes” compares it with the one before.")
            st.rerun()
        edited = workspace.revised(Source.of_draft(draft, plan), Plan.parse(text))
        findings, narrator = workspace.check(edited), edited.narrator(workspace.catalog)
        show(
            html.notice("success", "The plan was valid when you checked.")
            if checked and not errors(findings)
            else None,
            html.findings(findings, narrator),
            html.request(draft.goal, edited.coverage, narrator),
        )
        if errors(findings):
            st.code(text, language="python", line_numbers=True, wrap_lines=True)


def _by_instruction(draft: Draft, plan: DraftPlan) -> None:
    with st.form("revise", border=False):
        instruction = st.text_input("Or say what to change", placeholder="Make the limit 300")
        if st.form_submit_button("Revise"):
            with explained(), progress() as tell:
                new = session.workspace().revise(draft.ref(plan), instruction, by=session.who(), progress=tell)
                flash("success", "The revision is saved in its draft.", "This is all that changed.")
                session.go("Compare", before=draft.ref(plan), after=new.ref)


def _reference(catalog: Catalog) -> None:
    if id := st.selectbox("Look up a capability", catalog.by_id, None, placeholder="Type part of its name"):
        one = catalog.by_id[id]
        inputs = ", ".join(f"{field.name}=…" for field in one.inputs)
        st.code(f"step = {id}({inputs})", language="python", wrap_lines=True)
        show(tag("div", one.description), tag("h6", "It takes"), html.fields(one.inputs, inputs=True, as_code=True))
        show(tag("h6", "It gives"), html.fields(one.outputs, as_code=True))
