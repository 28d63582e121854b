"""Describe a flow, and read the plans drafted for it."""

from __future__ import annotations

import streamlit as st

from planner_core.catalog import Catalog
from planner_core.findings import errors
from planner_core.planners.draft import Draft, DraftPlan
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.records import event_sentence, origin, plan_name, when
from planner_core.render.sentences import Narrator
from planner_core.render.words import counted
from planner_core.workspace import Source
from workbench.app import edit_dialog, session, submit_dialog
from workbench.app.model_panel import model_panel
from workbench.app.parts import given, heading, plan_in_full, row, show
from workbench.app.questions import ask_questions
from workbench.app.request_form import request_form


def page() -> None:
    workspace = session.workspace()
    catalog = workspace.catalog
    id = st.query_params.get("draft") or st.session_state.get("last_draft")
    draft = workspace.get_draft(id) if id else None
    draft = request_form(catalog, draft) or draft
    if draft:
        st.session_state["last_draft"] = draft.id
        if st.query_params.to_dict() != {"draft": draft.id}:
            st.query_params.from_dict({"draft": draft.id})
        _draft(draft, catalog)
    model_panel(draft)
    if recent := [one for one in workspace.drafts(6) if not draft or one.id != draft.id]:
        heading("Recent drafts")
    for one in recent:
        about = f"{when(one.at)} · {counted(len(one.plans), 'plan') if one.plans else 'no plan'}"
        row("Draft", [tag("div", one.goal, kind="line"), tag("div", about, kind="quiet")], draft=one.id)


def _draft(draft: Draft, catalog: Catalog) -> None:
    plans = [draft.latest(plan) for plan in draft.every_plan.values() if not plan.edited_from]
    headline = counted(len(draft.plans), "plan") if draft.plans else "No plan"
    heading(headline, tag("span", "" if draft.declines else origin(draft), kind="quiet"))
    show(
        html.notice("warning", "", origin(draft)) if draft.declines else None,
        *(
            html.notice(
                "warning",
                f"{plan_name(review.source.partition('/')[2])} was sent back.",
                event_sentence(review.events[-1]),
            )
            for review in session.workspace().reviews()
            if review.state == "changes requested" and review.source.startswith(f"{draft.id}/")
        ),
        *(html.notice("info", note) for note in draft.notes),
        None if plans else tag("div", draft.goal, kind="request typed"),
    )
    ask_questions(draft, catalog)
    if not plans:
        session.link("Catalog", "See what the catalog can do, then reword the request")
    for start in range(0, len(plans), 2):
        for column, plan in zip(st.columns(min(2, len(plans)), border=True), plans[start : start + 2], strict=False):
            with column:
                _plan(draft, plan, catalog, other=next((one for one in plans if one is not plan), None))


def _plan(draft: Draft, plan: DraftPlan, catalog: Catalog, other: DraftPlan | None) -> None:
    source = Source.of_draft(draft, plan)
    findings = session.workspace().check(source)
    valid = not errors(findings)
    with st.container(horizontal=True, vertical_alignment="center"):
        state = html.chip(counted(len(plan.plan.steps), "step")) if valid else html.chip("needs mending", "removed")
        advice = (
            draft.recommended if valid and other and draft.recommended and draft.recommended.plan == plan.id else None
        )
        heading(plan_name(plan.id), html.chip("recommended", "added") if advice else state)
        if against := plan.edited_from or (other and other.id):
            before, after = (against, plan.id) if plan.edited_from else sorted([against, plan.id])
            session.link(
                "Compare",
                "Changes" if plan.edited_from else "Compare",
                "difference",
                before=draft.ref(before),
                after=draft.ref(after),
            )
        if st.button("Edit", key=f"edit-{plan.id}", size="small"):
            edit_dialog.edit(draft, plan)
        if st.button("Submit", key=f"submit-{plan.id}", type="primary", size="small", disabled=not valid):
            submit_dialog.submit(draft, plan)
    narrator = Narrator(plan.plan, catalog)
    show(
        tag(
            "div",
            html.prose(plan.rationale),
            advice and tag("div", f"Recommended: {advice.reason[0].lower()}{advice.reason[1:]}", kind="quiet"),
            kind="rationale" if other else "",
        ),
        html.request(draft.goal, plan.coverage, narrator),
        html.pairs(inputs) if (inputs := given(plan.plan)) else None,
        html.notice("error", "The catalog has changed since this was drafted.")
        if plan.is_valid and not valid
        else None,
        html.gaps(source.gaps, "Edit the plan, or waive this when you submit."),
    )
    plan_in_full(narrator, f"{draft.id}-{plan.id}", findings, wide=other is None)
