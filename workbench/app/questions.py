"""A draft's questions. One click or entry answers one, and drafts the request again."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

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
    typed = [question for question in draft.questions if question.kind == "value" and not question.suggestions]
    with st.container(border=True):
        edits = "An answer drafts the request again, without the edits that were made. They stay in this draft."
        show(tag("h6", "Questions"), html.notice("warning", "", edits) if draft.edits else None)
        for question in (question for question in draft.questions if question not in typed):
            with _asked(question, catalog):
                _ways_to_answer(draft, question, catalog)
        if typed:
            _fields(draft, typed, catalog)


def _asked(question: Question, catalog: Catalog) -> DeltaGenerator:
    """Gives the place for its answer."""
    asking, answering = st.columns([1, 1], vertical_alignment="center")
    with asking:
        show(tag("div", html.prose(question.text), tag("div", _meanwhile(question, catalog), kind="quiet")))
    return answering


def _fields(draft: Draft, questions: list[Question], catalog: Catalog) -> None:
    """One form, so that going from one field to the next sends nothing."""
    keys = {question.id: f"answer-{draft.id}-{question.id}" for question in questions}

    def send() -> None:
        if answers := {id: text for id, key in keys.items() if (text := st.session_state[key].strip())}:
            _answer(draft, answers)

    with st.form(f"answers-{draft.id}", border=False):
        for question in questions:
            _asked(question, catalog).text_input("Answer", key=keys[question.id], label_visibility="collapsed")
        st.container(horizontal_alignment="right").form_submit_button("Draft with these answers", on_click=send)


def _ways_to_answer(draft: Draft, question: Question, catalog: Catalog) -> None:
    key = f"answer-{draft.id}-{question.id}"
    with st.container(horizontal=True, gap="xsmall"):
        for answer, label, about in _choices(question, catalog):
            st.button(
                as_label(label),
                f"{key}-{answer}",
                as_label(about) or None,
                _answer,
                (draft, {question.id: answer}),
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


def _answer(draft: Draft, answers: dict[str, str]) -> None:
    try:
        context = context_values(st.session_state.get("context", "")) if draft.context else {}
        st.query_params.from_dict(
            {"draft": session.workspace().answer(draft.id, answers, context, by=session.maybe_who()).id}
        )
    except PlandeskError as error:
        flash("error", error.message, error.fix)
