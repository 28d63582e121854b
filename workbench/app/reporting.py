"""Downloading the report of a review or a flow."""

from functools import partial

import streamlit as st

from planner_core.workspace import Source
from workbench.app import session


def report_button(source: Source, name: str) -> None:
    st.download_button(
        "Report",
        partial(session.workspace().report, source),
        f"{name}.html",
        help="One page with the request, the steps, every path and who decided what.",
        on_click="ignore",
        icon=":material/description:",
    )
