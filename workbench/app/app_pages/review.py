"""The queue of submissions, and one of them in full."""

import streamlit as st

from planner_core.flows import Definition, Review
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.signoff import other_changes, review_history, tally
from planner_core.render.terms import terms
from planner_core.render.words import listed
from planner_core.workspace import Source
from workbench.app import session
from workbench.app.comments import comments
from workbench.app.decision import OPENED, decide
from workbench.app.examine import examine, verdicts
from workbench.app.parts import changes_in_full, heading, link_to_draft, plan_in_full, show
from workbench.app.reporting import report_button
from workbench.app.review_queue import queue, state_chip


def page() -> None:
    if "flow" in st.query_params:
        _review(session.workspace().review(st.query_params["flow"], st.query_params.get("revision")))
    else:
        st.session_state.pop(OPENED, None)
        queue()


def _review(review: Review) -> None:
    workspace, source = session.workspace(), Source.of(review)
    catalog = workspace.catalog
    narrator = source.narrator(catalog)
    if not review.is_open:
        # Someone else closed it first, so there is no decision box to say it in.
        show(st.session_state.pop("refusal", None))
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(review.name, state_chip(review))
        report_button(source, review.name)
        if review.version:
            session.link("Flows", "Open the flow", flow=f"{review.name}@{review.version}")
        else:
            link_to_draft(review.source)
        session.link("Review", "The queue", "list")
    facts, history = st.columns(2, border=True)
    with facts:
        show(tag("h6", "The most that it can do"), html.worst(narrator))
        show(tag("h6", "What it is for"), terms(review.definition, narrator, review.coverage))
    with history:
        verdicts(source)
        _progress(review)
    for title, was in workspace.baselines(review, by=session.maybe_who()).items():
        _changes(f"Changes from {title}", was, review)
    heading("Step by step")
    # Drift is told once, where the decision is made, and not again as each of its effects.
    plan_in_full(
        narrator,
        "review",
        workspace.validate(source) if review.is_open and not review.definition.catalog_drift(catalog) else (),
    )
    heading("Case by case")
    examine(source, "review")
    comments(review, narrator)
    if review.is_open:
        with st.container(border=True):
            decide(review)


def _progress(review: Review) -> None:
    team = session.workspace().team
    unchecked = team.login and review.is_open and review.submission.identity == "unverified"
    doubt = "It was submitted outside the app, so nobody checked the name. Make sure that you know who wrote it."
    show(
        tag("h6", "Who signs"),
        tag("div", tally(review, team)) if review.state == "submitted" else None,
        tag("div", f"Written by {listed(review.authors)}, who cannot approve it."),
        html.notice("warning", "", doubt) if unchecked else None,
        tag("h6", "History"),
        *(tag("div", line, kind="typed") for line in review_history(review, team)),
    )
    if review.is_open:
        st.caption("Read the plan below. The decision is made at its end.")


def _changes(title: str, was: Definition, review: Review) -> None:
    heading(title)
    changes = session.workspace().changes(was, review)
    others = other_changes(was, review.definition)
    changes_in_full(changes, title, *[html.notice("warning", "Beside the steps", *others)] * bool(others))
