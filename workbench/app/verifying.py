"""Checking that a flow file is what was approved here."""

import streamlit as st

from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.records import verdict
from workbench.app import session
from workbench.app.parts import explained, show


def verify_panel() -> None:
    workspace = session.workspace()
    show(
        tag("h6", "Verify a flow file"), tag("div", "Is it exactly what was approved in this workspace?", kind="quiet")
    )
    if file := st.file_uploader("Flow file", label_visibility="collapsed"):
        with explained():
            flow = workspace.verify(file.getvalue(), name=file.name)
            standing = workspace.standing(flow)
            show(html.notice("warning" if standing else "success", f"Verified. {standing}", verdict(flow)))
    hint = "With it, `plandesk verify FILE --key plandesk.pub` checks a flow on any machine."
    st.download_button(
        "Public key",
        workspace.public_key,
        "plandesk.pub",
        help=hint,
        on_click="ignore",
        type="tertiary",
        icon=":material/key:",
    )
