"""What a page needs to know: the workspace, who is acting, and the way to other pages."""

from __future__ import annotations

from typing import NoReturn
from urllib.parse import quote, unquote

import streamlit as st

from planner_core import Workspace
from planner_core.errors import InputError
from planner_core.flows.names import MAX_NAME

_COOKIE = "plandesk_acting_as"
_served: list[Workspace] = []


def use(workspace: Workspace) -> None:
    _served[:] = [workspace]


def workspace() -> Workspace:
    if not _served:
        use(Workspace())
    return _served[0]


def ask_who() -> None:
    """The name is kept in a cookie, not the URL, so that it survives a reload and never travels with a link."""
    st.session_state.setdefault("who", unquote(str(st.context.cookies.get(_COOKIE, "")))[:MAX_NAME])
    if given := st.session_state.pop("named", None):
        st.session_state["who"] = given
    with st.container(width=230, gap=None):
        name = st.text_input(
            "Acting as",
            key="who",
            max_chars=MAX_NAME,
            placeholder="Your name",
            icon=":material/person:",
            help="There is no login, so records show this name as unverified.",
        )
        cookie = f"{_COOKIE}={quote(name, safe='')}; path=/; SameSite=Strict"
        st.html(f'<script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)


def remember(name: str) -> None:
    """A name that was given elsewhere on the page fills the field when it is next drawn."""
    st.session_state["named"] = name


def maybe_who() -> str | None:
    return str(st.session_state.get("who", "")).strip() or None


def who() -> str:
    if not (name := maybe_who()):
        raise InputError("Say who you are first.", "Enter your name under “Acting as”, at the top of the page.")
    return name


def name_field() -> str:
    """Asked here only if the page does not know yet, since a dialog hides the page's own field."""
    return maybe_who() or st.text_input("Your name", max_chars=MAX_NAME)


def link(page: str, label: str, icon: str | None = None, **parameters: str) -> None:
    """`label` is Markdown, so it holds no user's text."""
    target = st.session_state["pages"][page]
    st.page_link(target, label=label, icon=f":material/{icon or 'arrow_forward'}:", query_params=parameters)


def go(page: str, **parameters: str) -> NoReturn:
    st.switch_page(st.session_state["pages"][page], query_params=parameters)
