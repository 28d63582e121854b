"""Editing a draft's plan, step by step or as text, with what the change would do beside it."""

from contextlib import suppress
from functools import partial
from typing import NoReturn

import streamlit as st

from planner_core import Catalog, Plan
from planner_core.errors import InputError
from planner_core.findings import errors
from planner_core.flows.names import plan_of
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
from workbench.app.unsaved import Unsaved, unsaved
from workbench.app.viewer import view

_FORM = 'One step a line: `name = capability(input="text", other=step.field) if condition after step`'
_NEW = ""


def editor(draft: Draft, plan: DraftPlan, catalog: Catalog) -> None:
    workspace, ref, own = session.workspace(), draft.ref(plan), catalog.for_tenant(draft.tenant)
    work = unsaved(ref, plan.plan)
    with st.container(horizontal=True, vertical_alignment="center"), explained():
        heading(f"Editing {plan_name(plan.id)}")
        if st.button("Undo the last edit", icon=":material/undo:", disabled=not before_edit(draft, plan)):
            _moved_to(workspace.undo(ref, by=session.who()), work, "The edit is undone.")
        session.link("Draft", "Back to the draft", "arrow_back", draft=draft.id)
    form, effect = st.columns([6, 5], gap="medium", border=True)
    with form:
        ways = {"Step by step": partial(_by_step, work, ref, own), "As text": partial(_as_text, work, ref, own)}
        ways |= {"By instruction": partial(_by_instruction, ref)} if workspace.settings.model else {}
        first = list(ways)[bool(work.latest.unreadable)]
        tabs, whole = st.tabs(list(ways), default=first, key="how", on_change="rerun", bind="query-params"), False
        for tab, way in ((tab, way) for tab, way in zip(tabs, ways.values(), strict=True) if tab.open):
            with tab, explained():
                way()
                whole = True
        changed, who = work.latest.text != plan.plan.text, session.name_field()
        with explained():
            with st.container(horizontal=True):
                save = st.button("Save as a new revision", type="primary")
                st.button("Discard the changes", on_click=work.reset, args=(plan.plan,), disabled=not changed)
            if save and whole:
                if not changed:
                    raise InputError("Nothing has changed, so there is nothing to save.")
                saved = workspace.edit(ref, work.latest.text, by=who)
                work.reset(plan.plan)
                session.remember(who)
                _moved_to(saved, work, "Your edit is saved as a new revision.")
    with effect:
        _effect(Source.of_draft(draft, plan), work.latest if changed else None, catalog)


def _moved_to(source: Source, work: Unsaved, message: str) -> NoReturn:
    flash("success", message)
    unsaved(source.ref, source.plan).step = work.step or None
    st.query_params["edit"] = plan_of(source.ref)
    st.rerun()


def _key(work: Unsaved, name: str) -> str:
    """Of a tab's first field. If that is not on screen, the tab is being opened, and starts from the latest."""
    if f"{name}-{work.turn}" not in st.session_state:
        work.settle()
    return f"{name}-{work.turn}"


def _by_step(work: Unsaved, ref: str, catalog: Catalog) -> None:
    key = _key(work, f"step-{ref}")
    plan, narrator = work.start, Narrator(work.start, catalog)
    names = {step.id: narrator.title(step.id) for step in plan.graph.order} | {_NEW: "Add a step…"}
    with st.container(horizontal=True, vertical_alignment="bottom"):
        at = list(names).index(work.step) if work.step in names else 0
        id = st.selectbox(
            "Step", names, at, names.__getitem__, key, on_change=lambda: work.settle(st.session_state[key])
        )
        removed = id and st.toggle("Remove it", key=f"{key}-remove")
    if id:
        work.latest = without_step(plan, id) if removed else step_form(plan, plan.by_id[id], catalog, f"{key}-form")
        return
    hint = "Type part of its name"
    added = st.selectbox(
        "What it does", catalog.by_id, None, lambda id: title(catalog.by_id[id]), f"{key}-new", placeholder=hint
    )
    work.latest = step_form(plan, Step(free_id(plan, added), added), catalog, f"{key}-{added}") if added else plan


def _as_text(work: Unsaved, ref: str, catalog: Catalog) -> None:
    def typed() -> None:
        with suppress(InputError):
            work.latest = Plan.parse(st.session_state[key])

    key = _key(work, f"plan-text-{ref}")
    show(tag("div", html.prose(_FORM), kind="quiet"))
    text = st.text_area("Plan text", work.start.text, 260, key=key, on_change=typed, label_visibility="collapsed")
    st.button("Check", size="small")
    if id := st.selectbox("Look up a capability", catalog.by_id, None, placeholder="Type part of its name"):
        one = catalog.by_id[id]
        st.code(
            f"step = {id}({', '.join(f'{field.name}=…' for field in one.inputs)})", language="python", wrap_lines=True
        )
        show(tag("div", one.description), tag("h6", "It takes"), html.fields(one.inputs, inputs=True, as_code=True))
        show(tag("h6", "It gives"), html.fields(one.outputs, as_code=True))
    work.latest = Plan.parse(text)


def _by_instruction(ref: str) -> None:
    with st.form("revise", border=False):
        instruction = st.text_input("Say what to change", placeholder="Make the limit 300")
        if st.form_submit_button("Revise"):
            with progress() as tell:
                new = session.workspace().revise(ref, instruction, by=session.who(), progress=tell)
            flash("success", "The revision is saved in its draft.", "This is all that changed.")
            session.go("Compare", before=ref, after=new.ref)


def _effect(saved: Source, pending: Plan | None, catalog: Catalog) -> None:
    workspace = session.workspace()
    source = workspace.revised(saved, pending) if pending else saved
    findings, narrator = workspace.validate(source), source.narrator(catalog)
    show(
        tag("h6", "With your changes, which are not saved yet" if pending else "As it is saved"),
        html.findings(findings, narrator),
    )
    if not errors(findings):
        verdicts(source)
        if pending and not errors(workspace.validate(saved)):
            show(tables.differences(workspace.diff(saved, source)))
    show(html.request(saved.goal, source.coverage, narrator))
    view(draw_plan(narrator, {finding.place.step for finding in errors(findings)}), "edited", tallest=440)
