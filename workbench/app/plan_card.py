"""One plan of a draft: what it does, what is wrong with it, and the ways on from it."""

import streamlit as st

from planner_core.catalog import Catalog
from planner_core.findings import errors
from planner_core.planners.draft import Draft, DraftPlan
from planner_core.render import html, tables
from planner_core.render.html import tag
from planner_core.render.records import plan_name
from planner_core.render.sentences import Narrator
from planner_core.render.terms import given
from planner_core.render.words import counted
from planner_core.workspace import Source
from workbench.app import session, submit_dialog
from workbench.app.examine import every_path, examine, verdicts
from workbench.app.parts import explained, flash, heading, plan_in_full, show


def plan_card(draft: Draft, plan: DraftPlan, catalog: Catalog, other: DraftPlan | None) -> None:
    """Beside an `other` plan it is narrow, and leaves dry runs to the page that it has alone."""
    source, narrator = Source.of_draft(draft, plan), Narrator(plan.plan, catalog)
    findings = session.workspace().validate(source)
    valid = not errors(findings)
    advice = draft.recommended if valid and other and draft.recommended and draft.recommended.plan == plan.id else None
    with st.container(horizontal=True, vertical_alignment="center"):
        state = html.chip(counted(len(plan.plan.steps), "step")) if valid else html.chip("needs mending", "removed")
        heading(plan_name(plan.id), html.chip("recommended", "added") if advice else state)
        _ways_on(draft, plan, other, valid=valid)
    reason = advice and tag("div", f"Recommended: {advice.reason[0].lower()}{advice.reason[1:]}", kind="quiet")
    show(
        tag("div", html.prose(plan.rationale), reason, kind="rationale" if other else ""),
        html.request(draft.goal, plan.coverage, narrator),
        html.pairs(inputs) if (inputs := given(plan.plan)) else None,
        html.notice("error", "The catalog has changed since this was drafted.")
        if plan.is_valid and not valid
        else None,
        html.gaps(source.gaps, "Edit the plan, or waive this when you submit."),
    )
    if valid:
        verdicts(source)
        _safer(source)
    plan_in_full(narrator, key := f"{draft.id}-{plan.id}", findings, wide=other is None)
    if valid and other:
        with st.expander("Every path", type="compact", key=f"paths-{key}", on_change="rerun") as paths:
            if paths.open:
                every_path(source)
        session.link("Draft", "Try cases on this plan", "science", draft=draft.id, plan=plan.id)
    elif valid:
        examine(source, key, draft.slots)


def _ways_on(draft: Draft, plan: DraftPlan, other: DraftPlan | None, *, valid: bool) -> None:
    if against := plan.edited_from or (other and other.id):
        before, after = (against, plan.id) if plan.edited_from else sorted([against, plan.id])
        label = "Changes" if plan.edited_from else "Compare"
        session.link("Compare", label, "difference", before=draft.ref(before), after=draft.ref(after))
    may = session.workspace().may("author", draft.tenant)
    if st.button("Edit", key=f"edit-{plan.id}", size="small", disabled=not may):
        session.go("Draft", draft=draft.id, edit=plan.id)
    if draft.flow and not plan.edited_from:
        session.link("Flows", "Open the flow", "verified", flow=draft.flow)
    elif st.button("Submit", key=f"submit-{plan.id}", type="primary", size="small", disabled=not (valid and may)):
        submit_dialog.submit(draft, plan)


def _safer(source: Source) -> None:
    workspace = session.workspace()
    if not (safer := workspace.safer(source)):
        return
    with st.container(border=True), explained():
        changes = workspace.diff(source, safer)
        show(
            tag("h6", "A safer plan"),
            html.changes(changes),
            tables.differences(changes, ("This plan", "The safer plan")),
        )
        if st.button("Use the safer plan", key=f"safer-{source.ref}", size="small"):
            workspace.make_safer(source.ref, by=session.who())
            flash("success", "The safer plan is saved as a new revision.")
            st.rerun()
