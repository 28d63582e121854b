"""Downloading a flow, as a signed file or for an engine."""

from collections.abc import Callable
from functools import partial

import streamlit as st

from planner_core.export import Packages, archive, export_files
from planner_core.flows import Flow
from planner_core.render import html
from workbench.app import session
from workbench.app.parts import explained, show, widget_key

_NEXORAS = {"0.3": Packages(), "0.5, untested": Packages(nexora="me.virul.nexora")}


def export_buttons(flow: Flow) -> None:
    if not (obstacle := session.workspace().export_obstacle(flow)):
        _buttons(flow, flow)
        return
    with st.popover("Download", icon=":material/download:"):
        show(html.notice("warning", obstacle.message))
        if st.checkbox(f"Give me version {flow.version} all the same", key=widget_key("insist", flow.ref)):
            _buttons(flow, flow.ref)


def _buttons(flow: Flow, asked: Flow | str) -> None:
    export = partial(session.workspace().export, asked, by=session.maybe_who())
    for format in ("json", "yaml"):
        _button(f"Download {format.upper()}", partial(export, format), f"{flow.name}.v{flow.version}.{format}")
    with st.popover("For an engine", icon=":material/settings:"):
        st.caption("Each download holds the flow and the code that runs it as it was approved. Give it to a developer.")
        _engine_button(flow, asked, "ACM")
        version = st.radio("Nexora's version", list(_NEXORAS), horizontal=True)
        _engine_button(flow, asked, "Nexora", _NEXORAS[version])


def _engine_button(flow: Flow, asked: Flow | str, engine: str, packages: Packages | None = None) -> None:
    format = engine.lower()
    export = partial(session.workspace().export_files, asked, format, by=session.maybe_who(), packages=packages)
    with explained():
        # A refusal takes the button's place: once a download has begun, nothing can be shown.
        export_files(flow, format)
        _button(f"Download for {engine}", lambda: archive(export()), f"{flow.name}.v{flow.version}.{format}.zip")


def _button(label: str, content: Callable[[], str | bytes], name: str) -> None:
    st.download_button(label, content, name, on_click="ignore", icon=":material/download:")
