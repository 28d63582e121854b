"""What a page needs to know: the workspace, who is acting, and the way to other pages."""

from contextlib import suppress
from dataclasses import dataclass
from typing import NoReturn
from urllib.parse import quote, unquote

import streamlit as st

from planner_core import Workspace
from planner_core.errors import InputError, PlandeskError, RefusedError
from planner_core.flows.names import MAX_NAME
from planner_core.flows.people import Person
from planner_core.render.html import tag
from planner_core.render.words import listed
from planner_core.request import DEFAULT_TENANT

_COOKIE = "plandesk_acting_as"


@dataclass
class _Served:
    workspace: Workspace | None = None
    with_login: bool = False


_served = _Served()


def use(workspace: Workspace, *, with_login: bool = False) -> None:
    _served.workspace, _served.with_login = workspace, with_login


def _shared() -> Workspace:
    _served.workspace = _served.workspace or Workspace()
    return _served.workspace


def has_login() -> bool:
    """An app that started with a login never runs without one, whatever becomes of the settings."""
    return _served.with_login or bool(_shared().team.login)


def can_sign_in() -> bool:
    return _served.with_login


def workspace() -> Workspace:
    """As this visitor may use it. It is checked on every call, since dialogs and callbacks do not pass the door."""
    if not has_login():
        return _shared()
    if not (can_sign_in() and st.user.get("is_logged_in")):
        raise RefusedError("Sign in to use Plandesk.", "You will come back to this page.")
    view = _shared().signed_in(st.user.to_dict())
    kept: Workspace | None = st.session_state.get("view")
    if not kept or kept.person != view.person:
        st.session_state["view"] = kept = view
    return kept


def cookie(name: str) -> str:
    """As it was when the page was loaded."""
    return unquote(str(st.context.cookies.get(name, "")))


def set_cookie(name: str, value: str, seconds: int | None = None) -> None:
    text = f"{name}={quote(value, safe='')}; path=/; SameSite=Lax" + f"; max-age={seconds}" * (seconds is not None)
    st.html(f'<script>document.cookie = "{text}"</script>', unsafe_allow_javascript=True)


def ask_who() -> None:
    # Whatever is wrong is told at the door.
    with suppress(PlandeskError):
        if person := workspace().person:
            _account(person)
        else:
            _acting_as()


def _account(person: Person) -> None:
    with st.container(horizontal=True, vertical_alignment="center", width="content"):
        roles = listed(person.roles) or "can only read"
        tenants = "" if person.tenants in (None, (DEFAULT_TENANT,)) else f" · {listed(person.tenants or ())}"
        st.html(tag("div", tag("strong", person.name), tag("div", roles, tenants, kind="quiet")), width="content")
        st.button("Sign out", type="tertiary", icon=":material/logout:", on_click=st.logout)


def _acting_as() -> None:
    """The name is kept in a cookie, not the URL, so that it survives a reload and never travels with a link."""
    st.session_state.setdefault("who", cookie(_COOKIE)[:MAX_NAME])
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
        set_cookie(_COOKIE, name)


def remember(name: str) -> None:
    """A name that was given elsewhere on the page fills the field when it is next drawn."""
    st.session_state["named"] = name


def maybe_who() -> str | None:
    if person := workspace().person:
        return person.name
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
