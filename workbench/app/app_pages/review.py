"""The queue of submissions, and one of them in full."""

from __future__ import annotations

import streamlit as st

from planner_core.flows import Definition, Review
from planner_core.flows.review import SHORT_HASH
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.records import event_sentence
from planner_core.render.sentences import Narrator
from planner_core.workspace import Source
from workbench.app import session
from workbench.app.decision import decide
from workbench.app.parts import changes_in_full, empty, heading, link_to_draft, paged, plan_in_full, row, show, terms

_STATES = {"submitted": "changed", "changes requested": "write", "approved": "added", "rejected": "removed"}


def page() -> None:
    workspace = session.workspace()
    if "flow" in st.query_params:
        _review(workspace.review(st.query_params["flow"], st.query_params.get("revision")))
        return
    reviews, catalog = workspace.reviews(closed=5), workspace.catalog
    if not any(review.is_open for review in reviews):
        empty("Nothing is waiting for review", "A plan appears here when someone submits it.")
    for title, is_open in (("Waiting", True), ("Recently decided", False)):
        if group := [review for review in reviews if review.is_open == is_open]:
            heading(title)
        for review in paged(group, 10, title):
            signed = review.definition
            chips = [
                html.chip(review.state, _STATES[review.state]),
                *(html.effect(effect) for effect, _ in Narrator(signed.plan, signed.catalog).worst()[:1]),
                html.chip("the catalog has changed", "removed") if is_open and signed.catalog_drift(catalog) else None,
            ]
            head = tag("div", tag("strong", review.name), *chips, kind="head")
            about = tag("div", event_sentence(review.events[-1]), kind="quiet line")
            which = {} if is_open else {"revision": review.revision[:SHORT_HASH]}
            row("Review", [head, tag("div", signed.request, kind="line"), about], flow=review.name, **which)


def _review(review: Review) -> None:
    workspace, source = session.workspace(), Source.of(review)
    catalog, versions = workspace.catalog, workspace.versions(review.name)
    narrator = source.narrator(catalog)
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(review.name, html.chip(review.state, _STATES[review.state]))
        if flow := next((flow for flow in versions if flow.approvals[-1] == review.events[-1]), None):
            session.link("Flows", "Open the flow", flow=flow.ref)
        else:
            link_to_draft(review.source)
        session.link("Review", "The queue", "list")
    facts, history = st.columns([3, 2], border=True)
    with facts:
        show(tag("h6", "The most that it can do"), html.worst(narrator))
        show(tag("h6", "What it is for"), terms(review.definition, narrator, review.coverage))
    with history:
        show(tag("h6", "History"), *(tag("div", event_sentence(event), kind="typed") for event in review.events))
        if review.is_open:
            st.caption("Read the plan below. The decision is made at its end.")
    if review.is_open and review.previous:
        _changes("Changes from the revision before", review.previous, review.definition)
    if review.is_open and versions:
        _changes(f"Changes from version {versions[-1].version}, which is live", versions[-1], review.definition)
    heading("Step by step")
    # Drift is told once, where the decision is made, and not again as each of its effects.
    plan_in_full(
        narrator,
        "review",
        workspace.check(source) if review.is_open and not review.definition.catalog_drift(catalog) else (),
    )
    if review.is_open:
        with st.container(border=True):
            decide(review, catalog)


def _changes(title: str, was: Definition, now: Definition) -> None:
    heading(title)
    changes = session.workspace().diff(Source("", was.plan, definition=was), Source("", now.plan, definition=now))
    dropped = (trigger.wording for trigger in was.triggers if trigger not in now.triggers)
    changes_in_full(changes, title, *(html.notice("warning", "It will no longer answer:", text) for text in dropped))
