"""Describe a flow, and read the plans drafted for it."""

from collections.abc import Iterator

import streamlit as st
from markupsafe import Markup

from planner_core.catalog import Catalog
from planner_core.flows import Review
from planner_core.flows.names import draft_of, plan_of
from planner_core.planners.draft import Draft, DraftPlan
from planner_core.render import html, tables
from planner_core.render.html import tag
from planner_core.render.records import event_sentence, origin, plan_name, when
from planner_core.render.repeats import repeat_sentence
from planner_core.render.sentences import Narrator
from planner_core.render.signoff import comment_place
from planner_core.render.triggers import near_html
from planner_core.render.words import counted, times
from planner_core.workspace import Source
from workbench.app import session
from workbench.app.editor import editor
from workbench.app.model_panel import model_panel
from workbench.app.parts import heading, row, show
from workbench.app.plan_card import plan_card
from workbench.app.questions import ask_questions
from workbench.app.request_form import request_form


def page() -> None:
    workspace, link = session.workspace(), st.query_params
    catalog, id = workspace.catalog, link.get("draft") or st.session_state.get("last_draft")
    draft = workspace.get_draft(id) if id else None
    if draft and "edit" in link:
        editor(draft, draft[link["edit"]], catalog)
        return
    draft = request_form(catalog, draft) or draft
    if draft:
        st.session_state["last_draft"] = draft.id
        if link.get("draft") != draft.id:
            link.from_dict({"draft": draft.id})
        _draft(draft, catalog, draft.latest(draft[link["plan"]]) if "plan" in link else None)
        _history(draft)
    model_panel(draft)
    if recent := [one for one in workspace.drafts(6) if not draft or one.id != draft.id]:
        heading("Recent drafts")
    for one in recent:
        about = f"{when(one.at)} · {counted(len(one.plans), 'plan') if one.plans else 'no plan'}"
        row("Draft", [tag("div", one.goal, kind="line"), tag("div", about, kind="quiet")], draft=one.id)


def _draft(draft: Draft, catalog: Catalog, alone: DraftPlan | None) -> None:
    plans = [alone] if alone else [draft.latest(plan) for plan in draft.every_plan.values() if not plan.edited_from]
    with st.container(horizontal=True, vertical_alignment="center"):
        headline = counted(len(draft.plans), "plan") if draft.plans else "No plan"
        heading(headline, tag("span", "" if draft.declines else origin(draft), kind="quiet"))
        if alone and len(draft.plans) > 1:
            session.link("Draft", "Show all of them", "view_column", draft=draft.id)
    sent_back = (
        html.notice("warning", f"{plan_name(plan_of(review.source))} was sent back.", *_remarks(review))
        for review in session.workspace().reviews()
        if review.state == "changes requested" and draft_of(review.source) == draft.id
    )
    show(
        html.notice("warning", "", origin(draft)) if draft.declines else None,
        *sent_back,
        *(html.notice("info", note) for note in draft.notes),
        None if plans else tag("div", draft.goal, kind="request typed"),
    )
    for miss in draft.near_misses:
        show(near_html(miss))
        session.link("Flows", "Open that flow", flow=miss.flow)
    ask_questions(draft, catalog)
    if not plans:
        session.link("Catalog", "See what the catalog can do, then reword the request")
    for other in plans[1:]:
        _disagreement(draft, plans[0], other)
    for start in range(0, len(plans), 2):
        for column, plan in zip(st.columns(min(2, len(plans)), border=True), plans[start : start + 2], strict=False):
            with column:
                plan_card(draft, plan, catalog, other=next((one for one in plans if one is not plan), None))


def _remarks(review: Review) -> Iterator[Markup]:
    narrator = Narrator(review.definition.plan, review.definition.catalog)
    yield tag("span", event_sentence(review.events[-1]))
    for one in session.workspace().comments(review):
        yield tag("span", f"{comment_place(one, narrator)}, {one.event.by}: “{one.event.comment}”")


def _disagreement(draft: Draft, one: DraftPlan, other: DraftPlan) -> None:
    if not (one.is_valid and other.is_valid):
        return
    changes = session.workspace().diff(Source.of_draft(draft, one), Source.of_draft(draft, other))
    if not changes.differences:
        return
    names = plan_name(one.id), plan_name(other.id)
    with st.container(border=True):
        show(tag("h6", "The plans disagree. Which is right?"), tables.differences(changes, names))
        with st.container(horizontal=True):
            for plan, name in zip((one, other), names, strict=True):
                if st.button(f"{name} is right", key=f"right-{other.id}-{plan.id}", size="small"):
                    session.go("Draft", draft=draft.id, plan=plan.id)


def _history(draft: Draft) -> None:
    if len(repeats := session.workspace().drafts_like(draft.id)) < 2:
        return
    with st.expander(f"This request has been drafted {times(len(repeats))}", type="compact"):
        for one in reversed(repeats):
            with st.container(horizontal=True, vertical_alignment="center"):
                show(tag("div", tag("span", when(one.draft.at), kind="quiet"), " ", repeat_sentence(one)))
                if one.draft.id != draft.id:
                    session.link("Draft", "Open", draft=one.draft.id)
                    if one.draft.plans and draft.plans:
                        session.link("Compare", "Compare", "difference", before=one.draft.ref(), after=draft.ref())
