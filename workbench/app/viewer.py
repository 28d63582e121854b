"""The graph viewer: pan, zoom, and a drawer for the step that is clicked."""

from pathlib import Path

import streamlit as st

from planner_core.language import Step, show_line
from planner_core.render import html
from planner_core.render.graph import Drawing
from planner_core.render.html import tag
from planner_core.render.sentences import Narrator
from planner_core.render.sheets import stylesheet

_ASSETS = Path(__file__).with_name("assets")
_SOURCES = {kind: (_ASSETS / f"viewer.{kind}").read_text(encoding="utf-8") for kind in ("html", "css", "js")}
_STYLES = stylesheet("graph") + _SOURCES["css"]


@st.fragment
def view(drawing: Drawing, key: str, tallest: int = 640) -> None:
    """As tall as the graph needs, up to `tallest` pixels."""
    viewer = st.components.v2.component("plan_viewer", html=_SOURCES["html"], css=_STYLES, js=_SOURCES["js"])
    titles = {node: narrator.title(step) for node, (narrator, step) in drawing.steps.items()}
    data = {"svg": drawing.svg, "titles": titles, "tallest": tallest}
    clicked = viewer(key=f"graph-{key}", data=data, on_step_change=lambda: None).get("step")
    if clicked in drawing.steps:
        _open_step(*drawing.steps[clicked])


@st.dialog("Step", position="right", width=480)
def _open_step(narrator: Narrator, step: Step) -> None:
    told = narrator.tell(step)
    st.html(
        tag(
            "div",
            tag("div", tag("h3", narrator.title(step)), html.effect(told.effect), kind="head"),
            tag("div", told.description),
            tag("h6", "In this plan"),
            html.step(told),
            tag("h6", "It gives"),
            html.fields(narrator.capability(step).outputs),
            tag("h6", "Its line"),
            kind="stack",
        )
    )
    st.code(show_line(step), language="python", wrap_lines=True)
