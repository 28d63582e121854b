"""Browse the capabilities, import and annotate them, and see what misleads planners."""

from collections.abc import Callable

import streamlit as st

from planner_core.catalog import Capability
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.words import EFFECTS, counted
from workbench.app import session
from workbench.app.catalog import annotating, importing, lint, sources
from workbench.app.catalog.updates import change_button
from workbench.app.parts import explained, paged, show
from workbench.app.policies import policies_tab

_PAGE = 20


def page() -> None:
    if "capability" in st.query_params:
        annotating.capability(st.query_params["capability"])
        return
    tabs: dict[str, Callable[[], None]] = {
        "Capabilities": _browse,
        "Sources": sources.tab,
        "Lint": lint.tab,
        "Policies": policies_tab,
    }
    for tab, draw in zip(
        st.tabs(list(tabs), key="tab", on_change="rerun", bind="query-params"), tabs.values(), strict=True
    ):
        if tab.open:
            with tab, explained():
                draw()


def _browse() -> None:
    workspace = session.workspace()
    catalog = workspace.visible_catalog
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = st.text_input(
            "Find a capability", key="find", bind="query-params", icon=":material/search:", live=True
        )
        effects = {one.effect for one in catalog.capabilities}
        present = [effect for effect in EFFECTS if effect in effects]
        effect = st.segmented_control("Effect", present, format_func=lambda one: EFFECTS[one].capitalize())
        if change_button("Import a file", "upload"):
            importing.dialog()
    words = wanted.casefold().split()
    found = [one for one in catalog.capabilities if effect in (None, one.effect) and _has(one, words)]
    found.sort(key=lambda one: not all(word in one.id.casefold() for word in words))
    with st.container(horizontal=True, vertical_alignment="center"):
        count = counted(len(catalog.capabilities), "capability")
        source = " It was named with --catalog when the app started." if workspace.given_catalog else ""
        show(tag("div", f"{len(found):,} of {count}, in version {catalog.version}.{source}", kind="quiet"))
        shown = paged(found, _PAGE, "catalog")
    if not shown:
        show(html.notice("info", "No capability has those words.", "Try fewer, or import a file that has it."))
    with st.container(gap="xsmall"):
        for one in shown:
            with st.container(horizontal=True, vertical_alignment="center"):
                st.html(tag("div", html.capability(one), kind="stack listed"))
                session.link("Catalog", "Open", capability=one.id)


def _has(one: Capability, words: list[str]) -> bool:
    text = " ".join([one.id, one.description, *one.examples]).casefold() if words else ""
    return all(word in text for word in words)
