"""Browse the capabilities, or replace them from a file."""

from __future__ import annotations

import streamlit as st

from planner_core.catalog import Catalog, parse_catalog
from planner_core.flows.names import folded
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.words import EFFECTS, counted, listed
from workbench.app import session
from workbench.app.parts import explained, flash, paged, show

_PREVIEW = 8


def page() -> None:
    workspace = session.workspace()
    catalog = workspace.catalog
    with st.container(horizontal=True, vertical_alignment="bottom"):
        wanted = st.text_input(
            "Find a capability", key="find", bind="query-params", icon=":material/search:", live=True
        )
        present = [effect for effect in EFFECTS if any(one.effect == effect for one in catalog.capabilities)]
        effect = st.segmented_control("Effect", present, format_func=lambda one: EFFECTS[one].capitalize())
        if st.button("Import a catalog", icon=":material/upload:", disabled=bool(workspace.given_catalog)):
            _import()
    words = folded(wanted).split()
    found = [
        one
        for one in catalog.capabilities
        if effect in (None, one.effect) and all(word in f"{one.id} {one.description}".casefold() for word in words)
    ]
    with st.container(horizontal=True, vertical_alignment="center"):
        count = counted(len(catalog.capabilities), "capability")
        source = " It was named with --catalog when the app started." if workspace.given_catalog else ""
        show(tag("div", f"{len(found):,} of {count}, in version {catalog.version}.{source}", kind="quiet"))
        shown = paged(found, 50, "catalog")
    if shown:
        show(tag("div", *map(html.capability, shown), kind="cards"))
    else:
        show(
            html.notice(
                "info", "No capability has those words.", "Try fewer, or import a catalog that has what you need."
            )
        )


@st.dialog("Import a catalog", width="medium")
def _import() -> None:
    workspace = session.workspace()
    st.caption("It takes the place of the present catalog. Python modules are imported with `plandesk catalog import`.")
    file, previous = st.file_uploader("A JSON or YAML catalog"), workspace.previous_catalog
    with explained():
        if file:
            _offer(parse_catalog(file.getvalue(), file.name))
        elif previous and st.toggle("Or go back to the previous catalog"):
            _offer(previous)


def _offer(new: Catalog) -> None:
    workspace = session.workspace()
    lost = [f"`{id}`" for id in workspace.catalog.by_id if id not in new.by_id]
    drifted = [
        one.name for one in (*workspace.flows(), *(r.definition for r in workspace.reviews())) if one.catalog_drift(new)
    ]
    rest = len(new.capabilities) - _PREVIEW
    show(
        html.notice("success", f"Read {counted(len(new.capabilities), 'capability')}, version {new.version}."),
        html.notice("warning", f"It lacks {counted(len(lost), 'capability')} that you have now:", _some(lost))
        if lost
        else None,
        html.notice("warning", "These flows would need a new review:", _some(list(dict.fromkeys(drifted))))
        if drifted
        else None,
        *map(html.capability, new.capabilities[:_PREVIEW]),
        tag("div", f"And {rest:,} more.", kind="quiet") if rest > 0 else None,
    )
    if st.button("Use this catalog", type="primary"):
        workspace.import_catalog(new, by=session.maybe_who())
        flash(
            "success",
            f"The catalog is now version {new.version}.",
            "“Import a catalog” can go back to the previous one.",
        )
        st.rerun()


def _some(names: list[str]) -> str:
    return listed(names if len(names) <= _PREVIEW else [*names[:_PREVIEW], f"{len(names) - _PREVIEW:,} more"])
