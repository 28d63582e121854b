"""The door: signing in through the workspace's OpenID Connect provider, and coming back to the link that was opened."""

from urllib.parse import parse_qsl, urlencode

import streamlit as st

from planner_core.errors import PlandeskError
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.settings import is_loopback
from workbench.app import session
from workbench.app.parts import show

# The provider always sends people back to the first page, so the link that they came by waits here.
_RETURN = "plandesk_return"


def admit(page: str) -> None:
    """Ends the run, with a way in, unless the visitor may use the workspace."""
    try:
        if not session.has_login():
            if not is_loopback(st.get_option("server.address") or ""):
                raise PlandeskError("Without a login, the app answers only this machine.", "Start it with `plandesk`.")
            return
        if not session.can_sign_in():
            raise PlandeskError("A login was set up after the app started.", "Start it again with `plandesk`.")
    except PlandeskError as error:
        show(html.notice("error", error.message, error.fix))
        st.stop()
    try:
        session.workspace()
    except PlandeskError as error:
        _door(page, error)
        st.stop()
    _come_back()


def _door(page: str, error: PlandeskError) -> None:
    known = bool(st.user.get("is_logged_in"))
    with st.container(border=True, horizontal_alignment="center"):
        show(
            tag(
                "div",
                tag("h3", html.prose(error.message)),
                tag("div", html.prose(error.fix), kind="quiet"),
                kind="empty",
            )
        )
        with st.container(horizontal=True, horizontal_alignment="center"):
            st.button("Sign in again" if known else "Sign in", type="primary", on_click=st.login)
            if known:
                st.button("Sign out", on_click=st.logout)
        # A failed attempt lands on the bare first page, which must not displace the link.
        if st.query_params or page != next(iter(st.session_state["pages"])):
            session.set_cookie(_RETURN, f"{page}?{urlencode(st.query_params.to_dict())}", seconds=900)
        st.space("small")


def _come_back() -> None:
    if not (link := session.cookie(_RETURN)):
        return
    if not st.session_state.get("came_back"):
        st.session_state["came_back"] = True
        page, _, query = link.partition("?")
        if page in st.session_state["pages"] and not st.query_params:
            st.switch_page(st.session_state["pages"][page], query_params=dict(parse_qsl(query)))
    session.set_cookie(_RETURN, "", seconds=0)
