"""Editing a draft's plan, step by step or as text, with what the change would do beside it."""

from __future__ import annotations

from typing import NoReturn

import streamlit as st

from planner_core import Catalog, Plan
from planner_core.errors import InputError
from planner_core.findings import errors
from planner_core.language import Step
from planner_core.plan.edits import free_id, without_step
from planner_core.planners.draft import Draft, DraftPlan
from planner_core.render import html, tables
from planner_core.render.graph import draw_plan
from planner_core.render.html import tag
from planner_core.render.records import plan_name
from planner_core.render.sentences import Narrator, title
from planner_core.workspace import Source
from planner_core.workspace.editing import before_edit
from workbench.app import session
from workbench.app.examine import verdicts
from workbench.app.parts import explained, flash, heading, progress, show
from workbench.app.step_form import step_form
from workbench.app.viewer import view

_FORM = 'One step a line: `name = capability(input="text", other=step.field) if condition after step`'
_NEW = ""


def editor(draft: Draft, plan: DraftPlan, catalog: Catalog) -> None:
    workspace, ref = session.workspace(), draft.ref(plan)
    with st.container(horizontal=True, vertical_alignment="center"), explained():
        heading(f"Editing {plan_name(plan.id)}")
        if st.button("Undo the last edit", icon=":material/undo:", disabled=not before_edit(draft, plan)):
            _moved_to(workspace.undo(ref, by=session.who()), "The edit is undone.")
        session.link("Draft", "Back to the draft", "arrow_back", draft=draft.id)
    form, effect = st.columns([6, 5], gap="medium", border=True)
    pending = None
    with form:
        names = ["Step by step", "As text", *["By instruction"] * bool(workspace.settings.model)]
        tabs = st.tabs(
            names, default=names[bool(plan.plan.unreadable)], key="how", on_change="rerun", bind="query-params"
        )
        for tab, way in zip(tabs, (_by_step, _as_text, _by_instruction), strict=False):
            with tab, explained():
                pending = way(draft, plan, catalog.for_tenant(draft.tenant)) if tab.open else pending
        changed = pending is not None and pending.text != plan.text
        who = session.name_field()
        with explained():
            if st.button("Save as a new revision", type="primary") and pending:
                if not changed:
                    raise InputError("Nothing has changed, so there is nothing to save.")
                saved = workspace.edit(ref, pending.text, by=who)
                session.remember(who)
                _moved_to(saved, "Your edit is saved as a new revision.")
    with effect:
        _effect(Source.of_draft(draft, plan), pending if changed else None, catalog)


def _moved_to(source: Source, message: str) -> NoReturn:
    flash("success", message)
    st.query_params["edit"] = source.ref.partition("/")[2]
    st.rerun()


def _by_step(draft: Draft, shown: DraftPlan, catalog: Catalog) -> Plan | None:
    plan, key = shown.plan, f"step-{draft.id}-{shown.id}"
    narrator, ids = Narrator(plan, catalog), [*dict.fromkeys(step.id for step in plan.graph.order), _NEW]
    last = st.session_state.get("edited_step")
    with st.container(horizontal=True, vertical_alignment="bottom"):
        id = st.selectbox(
            "Step",
            ids,
            ids.index(last) if last in ids else 0,
            lambda id: narrator.title(id) if id else "Add a step…",
            key,
        )
        st.session_state["edited_step"] = id or None
        if id and st.toggle("Remove it", key=f"{key}-{id}-remove"):
            return without_step(plan, id)
    if id:
        return step_form(plan, plan.by_id[id], catalog, f"{key}-{id}")
    if added := st.selectbox(
        "What it does", catalog.by_id, None, lambda id: title(catalog.by_id[id]), placeholder="Type part of its name"
    ):
        return step_form(plan, Step(free_id(plan, added), added), catalog, f"{key}-new-{added}")
    return None


def _as_text(draft: Draft, plan: DraftPlan, catalog: Catalog) -> Plan:
    show(tag("div", html.prose(_FORM), kind="quiet"))
    key = f"plan-text-{draft.id}-{plan.id}"
    text = st.text_area(
        "Plan text", plan.text, height=260, key=key, label_visibility="collapsed", persist_state="session"
    )
    st.button("Check", size="small")
    if id := st.selectbox("Look up a capability", catalog.by_id, None, placeholder="Type part of its name"):
        one = catalog.by_id[id]
        st.code(
            f"step = {id}({', '.join(f'{field.name}=…' for field in one.inputs)})", language="python", wrap_lines=True
        )
        show(tag("div", one.description), tag("h6", "It takes"), html.fields(one.inputs, inputs=True, as_code=True))
        show(tag("h6", "It gives"), html.fields(one.outputs, as_code=True))
    return Plan.parse(text)


def _by_instruction(draft: Draft, plan: DraftPlan, _: Catalog) -> None:
    with st.form("revise", border=False):
        instruction = st.text_input("Say what to change", placeholder="Make the limit 300")
        if st.form_submit_button("Revise"):
            with progress() as tell:
                new = session.workspace().revise(draft.ref(plan), instruction, by=session.who(), progress=tell)
            flash("success", "The revision is saved in its draft.", "This is all that changed.")
            session.go("Compare", before=draft.ref(plan), after=new.ref)


def _effect(saved: Source, pending: Plan | None, catalog: Catalog) -> None:
    workspace = session.workspace()
    source = workspace.revised(saved, pending) if pending else saved
    findings, narrator = workspace.validate(source), source.narrator(catalog)
    show(
        tag("h6", "With your change, which is not saved yet" if pending else "As it is saved"),
        html.findings(findings, narrator),
    )
    if not errors(findings):
        verdicts(source)
        if pending and not errors(workspace.validate(saved)):
            show(tables.differences(workspace.diff(saved, source)))
    show(html.request(saved.goal, source.coverage, narrator))
    view(draw_plan(narrator, {finding.place.step for finding in errors(findings)}), "edited", tallest=440)
