"""The comments on a submission, by step, and the form that adds one."""

from collections import defaultdict

import streamlit as st
from markupsafe import Markup

from planner_core import PlandeskError
from planner_core.flows import Review
from planner_core.flows.comments import Placed
from planner_core.flows.events import MAX_COMMENT
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.records import signer, when
from planner_core.render.sentences import Narrator
from planner_core.render.signoff import comment_place
from workbench.app import session
from workbench.app.parts import heading, show


def comments(review: Review, narrator: Narrator) -> None:
    workspace = session.workspace()
    threads: dict[str, list[Placed]] = defaultdict(list)
    for comment in workspace.comments(review):
        threads[comment_place(comment, narrator)].append(comment)
    may_add = review.is_open and workspace.may_do("commented", review.definition.tenant)
    if not (threads or may_add):
        return
    heading("Comments")
    written, form = st.columns([6, 5], gap="medium")
    with written:
        show(
            *(tag("div", tag("strong", place), *map(_comment, each), kind="thread") for place, each in threads.items())
        )
        if not threads:
            st.caption("None yet. A comment on a step stays with it in later revisions, and is marked if it changes.")
    if may_add:
        with form:
            _form(review, narrator)


def _comment(comment: Placed) -> Markup:
    event = comment.event
    mark = html.chip("outdated: the step has changed since", "write") if comment.outdated and comment.now else None
    gone = html.chip("outdated", "write") if comment.outdated and not comment.now else None
    head = tag("div", tag("span", f"{signer(event)}, {when(event.at)}", kind="quiet"), mark, gone, kind="head")
    return tag("div", head, tag("div", event.comment, kind="typed"), kind="comment" + " outdated" * comment.outdated)


def _form(review: Review, narrator: Narrator) -> None:
    steps = {f"{number}. {told.title}": told.step.id for number, told in enumerate(narrator.story(), 1)}
    with st.form("comment", border=False):
        st.selectbox("About", ["The whole plan", *steps], key=f"about-{review.revision}")
        st.text_area("Your comment", key=f"remark-{review.id}", height=80, max_chars=MAX_COMMENT)
        st.form_submit_button("Add comment", on_click=_send, args=(review, steps))
    show(st.session_state.pop("comment refused", None))


def _send(review: Review, steps: dict[str, str]) -> None:
    state = st.session_state
    text, step = state[f"remark-{review.id}"], steps.get(state[f"about-{review.revision}"])
    try:
        session.workspace().comment(review.name, text, by=session.who(), step=step, revision=review.revision)
        state[f"remark-{review.id}"] = ""
    except PlandeskError as error:
        state["comment refused"] = html.notice("error", error.message, error.fix)
