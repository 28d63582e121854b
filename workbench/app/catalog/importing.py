"""Importing a file: what was understood, where it goes in the catalog, and what is used of it."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import partial

import streamlit as st

from planner_core.catalog import Catalog
from planner_core.catalog.formats import read_upload, write_catalog
from planner_core.catalog.imported import Imported, Operation, shortened
from planner_core.catalog.recipe import CatalogSource
from planner_core.catalog.sheets import TEMPLATE
from planner_core.errors import RefusedError
from planner_core.render import html
from planner_core.render.catalogs import source_sentence
from planner_core.render.words import counted
from planner_core.workspace.cataloguing import CatalogUpdate
from workbench.app import session
from workbench.app.catalog.updates import confirm, notes
from workbench.app.parts import explained, show

_NEW = ""


@st.dialog("Import a file", width="large")
def dialog(source: str | None = None) -> None:
    """`source` is the one to update, where that is known already."""
    file = st.file_uploader("OpenAPI or Swagger, a list of MCP, OpenAI, Anthropic or ACM tools, a sheet, or a catalog")
    if not file:
        with st.container(horizontal=True, vertical_alignment="center"):
            st.caption("No such file? Fill in a template. Python is imported with `plandesk catalog import`.")
            for label, suffix in (("Excel template", ".xlsx"), ("CSV template", ".csv")):
                download(label, TEMPLATE, f"capabilities{suffix}")
        return
    with explained():
        # Read once, not again at each choice that follows.
        if st.session_state.get("imported", ("",))[0] != file.file_id:
            with st.spinner("Reading…"):
                st.session_state["imported"] = file.file_id, read_upload(file.getvalue(), file.name)
        _offer(st.session_state["imported"][1], file.file_id, source)


def download(label: str, catalog: Catalog, name: str) -> None:
    content = partial(write_catalog, catalog, name[name.rindex(".") :])
    st.download_button(label, content, name, on_click="ignore", type="tertiary", icon=":material/download:")


def _offer(imported: Imported, key: str, name: str | None) -> None:
    workspace = session.workspace()
    recipe = workspace.recipe
    with suppress(RefusedError):
        name = name or (earlier.name if (earlier := recipe.earlier(imported)) else None)
    if recipe.sources:
        names = [_NEW, *(source.name for source in recipe.sources)]
        name = st.selectbox(
            "Import it as",
            names,
            names.index(name if name in names else _NEW),
            lambda one: f"A new edition of {one}" if one else "A new source, beside the others",
            key=f"as-{key}",
        )
    old = recipe.source(name) if name else None
    only, namespace = choice(imported.catalog, imported.operations, old, f"{key}-{name}")
    name = name or recipe.free_name(imported, namespace)
    confirm(partial(workspace.import_catalog, imported, source=name, namespace=namespace, only=only), "Import", _read)


def choice(
    offered: Catalog, operations: Mapping[str, Operation], old: CatalogSource | None, key: str
) -> tuple[Sequence[str] | None, str]:
    """What to use of a source, or None if that stays as it is, and its namespace."""
    tags = dict.fromkeys(f"tag:{tag}" for one in operations.values() for tag in one.tags)

    def label(id: str) -> str:
        if id in tags:
            return f"All that are tagged {id.removeprefix('tag:')}"
        return f"{id} · {shortened(offered.by_id[id].description, 70)}".strip(" ·")

    was = [id for id in (old and old.chosen) or () if id in offered.by_id]
    with st.container(horizontal=True):
        placeholder = f"All {len(offered.by_id):,}. Type to pick only some."
        only = st.multiselect("Use", [*offered.by_id, *tags], was, label, key=f"only-{key}", placeholder=placeholder)
        hint = (
            "With the namespace `billing`, `refund` becomes `billing.refund`, and cannot clash with another source's."
        )
        namespace = st.text_input(
            "Namespace", old.namespace if old else "", key=f"in-{key}", placeholder="None", help=hint, width=200
        )
    return None if only == was and was else only or ["*"], namespace.strip()


def _read(update: CatalogUpdate) -> None:
    if source := update.source:
        unknown = sum(one.effect == "unknown" for one in source.capabilities)
        advice = f"The effect of {counted(unknown, 'capability')} is unknown. Confirm it afterwards, under Lint."
        show(html.notice("success", source_sentence(source), advice if unknown else ""), *notes(source.report))
        with st.expander("A look at the first few", type="compact"):
            show(html.tag("div", *map(html.capability, source.capabilities[:5]), kind="cards listed"))
