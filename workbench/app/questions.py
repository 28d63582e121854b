"""A draft's questions. One click or entry answers one, and drafts the request again."""

from __future__ import annotations

import streamlit as st

from planner_core import PlandeskError
from planner_core.catalog import Catalog
from planner_core.planners.draft import Draft
from planner_core.planners.planner import NONE_OF_THESE, Question
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.sentences import title
from workbench.app import session
from workbench.app.parts import as_label, flash, show
from workbench.app.request_form import context_values


def ask_questions(draft: Draft, catalog: Catalog) -> None:
    if not draft.questions:
        return
    with st.container(border=True):
        show(tag("h6", "Questions"))
        for question in draft.questions:
            asking, answering = st.columns([1, 1], vertical_alignment="center")
            with asking:
                show(tag("div", html.prose(question.text), tag("div", _meanwhile(question, catalog), kind="quiet")))
            with answering:
                _ways_to_answer(draft, question, catalog)


def _ways_to_answer(draft: Draft, question: Question, catalog: Catalog) -> None:
    key = f"answer-{draft.id}-{question.id}"
    if question.kind == "value" and not question.suggestions:
        hint, arguments = "Type it and press Enter", (draft, question, key)
        st.text_input(
            "Answer", key=key, on_change=_typed, args=arguments, label_visibility="collapsed", placeholder=hint
        )
        return
    with st.container(horizontal=True, gap="xsmall"):
        for answer, label, about in _choices(question, catalog):
            st.button(
                as_label(label),
                f"{key}-{answer}",
                as_label(about) or None,
                _answer,
                (draft, question, answer),
                size="small",
            )


def _choices(question: Question, catalog: Catalog) -> list[tuple[str, str, str]]:
    if question.kind == "value":
        return [(one.answer, one.answer, "") for one in question.suggestions]
    known = (catalog.by_id[one.answer] for one in question.suggestions if one.answer in catalog.by_id)
    return [*((one.id, title(one), one.description) for one in known), (NONE_OF_THESE, "None of these", "")]


def _meanwhile(question: Question, catalog: Catalog) -> str:
    if question.kind == "value":
        return "Unanswered, it is given each time that the flow runs."
    chosen = catalog.by_id.get(question.chosen or "")
    return f"For now it is read as “{title(chosen)}”." if chosen else "For now no step carries it out."


def _typed(draft: Draft, question: Question, key: str) -> None:
    _answer(draft, question, st.session_state[key])


def _answer(draft: Draft, question: Question, answer: str) -> None:
    try:
        context = context_values(st.session_state.get("context", "")) if draft.context else {}
        st.query_params["draft"] = (
            session.workspace().answer(draft.id, {question.id: answer}, context, by=session.maybe_who()).id
        )
    except PlandeskError as error:
        flash("error", error.message, error.fix)
