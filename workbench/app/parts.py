"""Pieces that several pages draw. Users' text goes through `show`, never through Markdown, which would fetch images."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Literal
from urllib.parse import quote

import streamlit as st
from markupsafe import Markup

from planner_core.errors import PlandeskError
from planner_core.findings import Finding, errors
from planner_core.flows.names import draft_of
from planner_core.render import html, tables
from planner_core.render.graph import draw_diff, draw_plan
from planner_core.render.html import tag
from planner_core.render.outcomes import Comparison
from planner_core.render.sentences import Narrator
from workbench.app import session
from workbench.app.viewer import view

_UNFRAMED = 12
"""A longer story scrolls in a frame: see page.css."""
_TO_TOP = """<script>document.querySelector("[data-testid=stMain]").scrollTo(0, 0)</script>"""


def show(*parts: Markup | None) -> None:
    if any(parts):
        st.html(tag("div", *parts, kind="stack"))


def heading(text: str, *beside: Markup) -> None:
    show(tag("div", tag("h3", text), *beside, kind="head"))


def as_label(text: str) -> str:
    """For the few widgets whose label must hold a user's text."""
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", text)


def widget_key(*parts: object) -> str:
    """For a key made of users' text. A segmented control whose key has a space in it ignores every click."""
    return quote("-".join(map(str, parts)))


def flash(kind: Literal["success", "error"], headline: str, more: str = "") -> None:
    """Shown once, at the top of the next page that is drawn."""
    st.session_state["flash"] = html.notice(kind, headline, more)


def show_flash() -> None:
    if message := st.session_state.pop("flash", None):
        show(message)
        st.html(_TO_TOP, unsafe_allow_javascript=True)


@contextmanager
def explained(way_back: str | None = None) -> Iterator[None]:
    try:
        yield
    except PlandeskError as error:
        show(html.notice("error", error.message, error.fix))
        if way_back and st.query_params:
            session.link(way_back, f"Back to {way_back}", "arrow_back")


@contextmanager
def progress() -> Iterator[Callable[[str], None]]:
    """A spinner, and a line that says what is happening."""
    with st.spinner("Working…"):
        line = st.empty()

        def tell(text: str) -> None:
            line.html(tag("div", text, kind="quiet"))

        try:
            yield tell
        finally:
            line.empty()


def empty(headline: str, advice: str, page: str = "Draft", label: str = "Draft a plan") -> None:
    with st.container(border=True, horizontal_alignment="center"):
        show(tag("div", tag("h3", headline), tag("div", advice, kind="quiet"), kind="empty"))
        session.link(page, label)
        st.space("small")


def row(page: str, content: Sequence[Markup | None], **parameters: str) -> None:
    """One of a list of things, with a link that opens it."""
    with st.container(border=True, horizontal=True, vertical_alignment="center"):
        st.html(tag("div", *content, kind="row"))
        session.link(page, "Open", **parameters)


def paged[Item](items: Sequence[Item], size: int, key: str) -> Sequence[Item]:
    pages = -(-len(items) // size)
    page = st.pagination(pages, key=f"{key}-{pages}") if pages > 1 else 1
    return items[(page - 1) * size : page * size]


def plan_in_full(narrator: Narrator, key: str, findings: Sequence[Finding] = (), *, wide: bool = True) -> None:
    """Sentences with the graph beside them or, in a narrow column, above them. The text is there on demand."""
    drawing = draw_plan(narrator, {finding.place.step for finding in errors(findings)})
    show(html.findings(findings, narrator))
    if wide:
        words, picture = st.columns([5, 6], gap="medium")
    else:
        picture, words = st.container(), st.container()
    with picture:
        view(drawing, key, tallest=640 if wide else 440)
    with words:
        count = len(narrator.plan.steps)
        more = tag("div", f"Scroll the list to read all {count:,} steps.", kind="quiet") if count > _UNFRAMED else None
        show(html.story(narrator), more)
        with st.expander("Plan text", type="compact"):
            st.code(narrator.plan.text, language="python", wrap_lines=True, line_numbers=True)


def changes_in_full(changes: Comparison, key: str, *more: Markup) -> None:
    if changes.diff:
        show(
            tag("h6", "The cases that end differently"), tables.differences(changes), tag("h6", "The steps that differ")
        )
    words, picture = st.columns([5, 6], gap="medium")
    with words:
        show(html.changes(changes), *more)
        with st.expander("Plan texts", type="compact"):
            for side, plan in (("Was", changes.diff.before), ("Now", changes.diff.after)):
                st.caption(side)
                st.code(plan.text, language="python", wrap_lines=True)
    with picture:
        view(draw_diff(changes), key)


def link_to_draft(source: str) -> None:
    """Where a submitted plan can be edited, if it came from a draft."""
    name, _, version = source.rpartition("@")
    if version.isdigit() and session.workspace().has_name(name):
        link_to_draft(session.workspace().flow(source).source)
    elif draft := draft_of(source):
        session.link("Draft", "Edit in its draft", "edit", draft=draft)
