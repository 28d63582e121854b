"""Describe a flow, and read the plans drafted for it."""

from __future__ import annotations

import streamlit as st

from planner_core.catalog import Catalog
from planner_core.planners.draft import Draft, DraftPlan
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.records import origin, plan_name, when
from planner_core.render.sentences import Narrator
from planner_core.render.words import counted
from planner_core.workspace import Source
from workbench.app import plan_dialogs, session
from workbench.app.parts import heading, plan_in_full, row, show
from workbench.app.request_form import request_form


def page() -> None:
    workspace = session.workspace()
    catalog = workspace.catalog
    draft = workspace.get_draft(st.query_params["draft"]) if "draft" in st.query_params else None
    if made := request_form(catalog, draft):
        draft, st.query_params["draft"] = made, made.id
    if draft:
        _draft(draft, catalog)
    elif recent := workspace.drafts(5):
        heading("Recent drafts")
        for one in recent:
            about = tag(
                "div", f"{when(one.at)} · {counted(len(one.plans), 'plan') if one.plans else 'no plan'}", kind="quiet"
            )
            row("Draft", [tag("div", one.goal, kind="line"), about], draft=one.id)


def _draft(draft: Draft, catalog: Catalog) -> None:
    plans = [draft.latest(plan) for plan in draft.every_plan.values() if not plan.edited_from]
    headline = counted(len(draft.plans), "plan") if draft.plans else "No plan"
    heading(headline, tag("span", "" if draft.declines else origin(draft), kind="quiet"))
    show(
        tag("div", draft.goal, kind="request typed"),
        html.notice("warning", "The first choice of planner gave no plan.", origin(draft)) if draft.declines else None,
        *(html.notice("warning", f"Not covered: “{text}”", "No step carries this out.") for text in draft.uncovered),
        *(html.notice("info", note) for note in draft.notes),
    )
    if not plans:
        session.link("Catalog", "See what the catalog can do, then reword the request")
    for start in range(0, len(plans), 2):
        for column, plan in zip(st.columns(min(2, len(plans)), border=True), plans[start : start + 2], strict=False):
            with column:
                _plan(draft, plan, catalog, other=next((one for one in plans if one is not plan), None))


def _plan(draft: Draft, plan: DraftPlan, catalog: Catalog, other: DraftPlan | None) -> None:
    findings = session.workspace().check(Source.of_draft(draft, plan))
    valid = all(finding.severity != "error" for finding in findings)
    with st.container(horizontal=True, vertical_alignment="center"):
        state = html.chip(counted(len(plan.plan.steps), "step")) if valid else html.chip("needs mending", "removed")
        heading(plan_name(plan.id), state)
        if against := plan.edited_from or (other and other.id):
            before, after = (against, plan.id) if plan.edited_from else sorted([against, plan.id])
            session.link("Compare", "Compare", "difference", before=draft.ref(before), after=draft.ref(after))
        if st.button("Edit", key=f"edit-{plan.id}", icon=":material/edit:"):
            plan_dialogs.edit(draft, plan)
        if st.button("Submit", key=f"submit-{plan.id}", type="primary", icon=":material/send:", disabled=not valid):
            plan_dialogs.submit(draft, plan)
    show(tag("div", html.prose(plan.rationale), kind="rationale"))
    plan_in_full(Narrator(plan.plan, catalog), f"{draft.id}-{plan.id}", findings, wide=other is None)
