"""Downloading a flow."""

from __future__ import annotations

from functools import partial

import streamlit as st

from planner_core.export import FORMATS
from planner_core.flows import Flow
from workbench.app import session


def export_buttons(flow: Flow) -> None:
    workspace = session.workspace()
    for format in FORMATS:
        st.download_button(
            f"Download {format.upper()}",
            partial(workspace.export, flow.ref, format, by=session.maybe_who()),
            f"{flow.name}.v{flow.version}.{format}",
            on_click="ignore",
            icon=":material/download:",
        )
