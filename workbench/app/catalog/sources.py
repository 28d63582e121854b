"""The files that the catalog is made of, and its versions."""

from functools import partial
from pathlib import PurePath

import streamlit as st

from planner_core.catalog.recipe import CatalogSource
from planner_core.render import html
from planner_core.render.catalogs import source_sentence
from planner_core.render.html import prose, tag
from planner_core.render.records import when
from planner_core.render.words import counted
from workbench.app import session
from workbench.app.catalog import importing
from workbench.app.catalog.updates import change_button, confirm, notes, why_fixed
from workbench.app.parts import explained, heading, paged, show


def tab() -> None:
    workspace = session.workspace()
    if why := why_fixed():
        show(html.notice("info", why))
        return
    sources = workspace.recipe.sources
    with st.container(horizontal=True, vertical_alignment="center"):
        told = (
            f"The catalog is made of {counted(len(sources), 'source')}. Importing one again leaves the others alone."
            if sources
            else "The catalog is the samples. Import a file of your own to take their place."
        )
        show(tag("div", told, kind="quiet"))
        catalog = workspace.visible_catalog
        for label, name in (("As a sheet", "catalog.xlsx"), ("As YAML", "catalog.yaml")):
            importing.download(label, catalog, name)
        if change_button("Import a file", "upload"):
            importing.dialog()
    for source in sources:
        _source(source)
    _versions()


def _source(source: CatalogSource) -> None:
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            namespace = html.chip(f"namespace {source.namespace}", "info") if source.namespace else None
            origin = f" From {PurePath(source.file).name}." if source.file else ""
            annotated = f" {len(source.annotations):,} annotated." if source.annotations else ""
            show(
                tag("div", tag("strong", source.name), source.title, namespace, kind="head"),
                tag("div", source_sentence(source), origin, annotated, kind="quiet"),
            )
            if change_button("Choose", "checklist", f"choose-{source.name}"):
                _choose(source.name)
            if change_button("Import again", "refresh", f"again-{source.name}"):
                importing.dialog(source.name)
            if change_button("Remove", "delete", f"remove-{source.name}"):
                _remove(source.name)
        if source.report:
            with st.expander("What was changed or skipped", type="compact"):
                show(*notes(source.report))


def _versions() -> None:
    if not (editions := session.workspace().catalog_history()):
        return
    with st.container(horizontal=True, vertical_alignment="center"):
        heading("Versions")
        shown = paged(editions, 15, "editions")
        if editions[0].parent >= 0 and change_button("Undo the last change", "undo"):
            _restore(None)
        if len(editions) > 1 and change_button("Go back to a version", "history"):
            _restore(list(dict.fromkeys(one.version for one in editions[1:])))
    rows = ((prose(one.summary), one.version, f"{one.capabilities:,}", one.by, when(one.at)) for one in shown)
    show(html.table(["Change", "Version", "Capabilities", "By", "When"], rows))


@st.dialog("Choose capabilities", width="large")
def _choose(name: str) -> None:
    with explained():
        workspace = session.workspace()
        source = workspace.recipe.source(name)
        only, namespace = importing.choice(source.offered, source.operations, source, f"choose-{name}")
        confirm(partial(workspace.choose, name, only, namespace=namespace), "Save")


@st.dialog("Remove a source", width="medium")
def _remove(name: str) -> None:
    with explained():
        show(tag("div", prose(f"`{name}` and its annotations leave the catalog. This can be undone.")))
        confirm(partial(session.workspace().remove_source, name), "Remove it")


@st.dialog("Go back", width="medium")
def _restore(versions: list[str] | None) -> None:
    with explained():
        version = st.selectbox("To the version", versions) if versions else None
        change = partial(session.workspace().restore_catalog, version)
        confirm(change, "Go back", lambda update: show(tag("div", f"{update.summary}.")))
