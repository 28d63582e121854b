"""One capability, and the form that adds what its source does not say."""

from functools import partial
from typing import Any

import streamlit as st

from planner_core.catalog import Capability
from planner_core.catalog.annotations import Annotation, outputs_of
from planner_core.catalog.fields import by_path, declared, innermost, overlaid
from planner_core.catalog.recipe import CatalogSource
from planner_core.documents import parse_document
from planner_core.errors import InputError, suggest
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.sentences import title
from planner_core.render.words import EFFECTS, listed
from workbench.app import session
from workbench.app.catalog.lint import advice
from workbench.app.catalog.updates import confirm, why_fixed
from workbench.app.parts import explained, heading, show, widget_key


def capability(id: str) -> None:
    workspace = session.workspace()
    catalog = workspace.visible_catalog
    if not (one := catalog.by_id.get(id)):
        raise InputError(f"The catalog has no capability `{id[:100]}`.", suggest(id, catalog.by_id))
    source, own = (None, "") if workspace.given_catalog else workspace.recipe.origins.get(id, (None, ""))
    with st.container(horizontal=True, vertical_alignment="center"):
        tenants = [html.chip(f"only for {listed(one.tenants)}")] if one.tenants else []
        heading(title(one), html.effect(one.effect), *tenants, tag("code", id))
        session.link("Catalog", "All capabilities", "list")
    facts, form = st.columns([6, 5], gap="large")
    with facts:
        at = source and source.operations.get(own)
        origin = source and f"From {source.name}" + (f": {at.method} {at.path}" if at else ".")
        flaws = [tag("li", advice(flaw)) for flaw in workspace.lint_catalog() if flaw.capability == id]
        show(
            tag("div", one.description),
            tag("div", origin, kind="quiet") if origin else None,
            *(tag("div", f"“{phrase}”", kind="quiet") for phrase in one.examples),
            html.notice("warning", "To improve", tag("ul", *flaws)) if flaws else None,
            tag("h6", "It takes"),
            html.fields(one.inputs, inputs=True, as_code=True),
            tag("h6", "It gives"),
            html.fields(one.outputs, as_code=True),
        )
    with form:
        if source and not why_fixed():
            _form(one, source, own, widget_key(catalog.version, id))
        else:
            st.caption(why_fixed() or "The samples cannot be annotated. Import a file of your own first.")


@st.fragment
def _form(one: Capability, source: CatalogSource, own: str, key: str) -> None:
    """`key` holds the version, so that the form starts afresh once it is saved."""
    with st.container(border=True), explained():
        show(tag("h6", "Annotate"), tag("div", "This is kept when the source is imported again.", kind="quiet"))
        workspace, earlier = session.workspace(), source.annotations.get(own)
        if earlier and st.toggle("Forget its annotations", key=f"forget-{key}"):
            confirm(partial(workspace.annotate, {one.id: Annotation()}, afresh=True), "Forget them")
            return
        stated = _words(one, source.suggestions[one.id], key)
        changed = {name: value for name, value in stated.items() if value != getattr(one, name)}
        if (annotation := Annotation(**changed, **_fields(one, earlier or Annotation(), key))) != Annotation():
            confirm(partial(workspace.annotate, {one.id: annotation}), "Save")


def _words(one: Capability, guess: str, key: str) -> dict[str, Any]:
    effect = st.segmented_control(
        "Effect",
        list(EFFECTS)[:3],
        default=None if one.effect == "unknown" else one.effect,
        format_func=lambda effect: (
            EFFECTS[effect].capitalize() + " (suggested)" * (one.effect == "unknown" and effect == guess)
        ),
        key=f"effect-{key}",
    )
    description = st.text_area("What it does", one.description, key=f"about-{key}", height="content")
    examples = st.text_area(
        "How people ask for it, one phrase a line", "\n".join(one.examples), key=f"ask-{key}", height=68
    )
    known = session.workspace().visible_catalog.tenants
    tenants = st.multiselect(
        "Only for these tenants", known, one.tenants, key=f"for-{key}", placeholder="Everyone", accept_new_options=True
    )
    return {
        "effect": effect or "unknown",
        "description": description,
        "examples": _lines(examples),
        "tenants": tuple(tenant.strip() for tenant in tenants),
        "idempotent": st.checkbox("Calling it twice is as good as once", one.idempotent, key=f"twice-{key}"),
    }


def _fields(one: Capability, earlier: Annotation, key: str) -> dict[str, Any]:
    names, was = [field.name for field in one.inputs], [field.name for field in one.inputs if field.required]
    was_hidden = [name for name, hidden in earlier.hidden.items() if hidden]
    required = st.multiselect("Inputs that must be given", names, was, key=f"needs-{key}", placeholder="None")
    hidden = st.multiselect(
        "Inputs that the handler supplies", names + was_hidden, was_hidden, key=f"hides-{key}", placeholder="None"
    )
    measurable = [
        f"{side}.{path}"
        for side in ("inputs", "outputs")
        for path, field in by_path(getattr(one, side))
        if innermost(field).type in ("number", "integer", "string", "any") and not field.enum
    ]
    with st.container(horizontal=True):
        paths = st.multiselect("These fields", measurable, key=f"measured-{key}", placeholder="Pick some")
        unit = st.text_input("are counted in", key=f"unit-{key}", placeholder="cents", width=140).strip()
    typed = st.text_area(
        "More outputs, one a line",
        key=f"gives-{key}",
        placeholder="total: number in euros\nstatus: pending|delivered\nitems[].sku: text",
    )
    sample = st.text_area(
        "Or paste a sample response", key=f"sample-{key}", height=68, help="Only its names and types are kept."
    )
    sampled = outputs_of(parse_document(sample, "The sample")) if sample.strip() else ()
    return {
        "required": {name: name in required for name in {*was} ^ {*required}},
        "hidden": {name: name in hidden for name in {*was_hidden} ^ {*hidden}},
        "units": dict.fromkeys(paths, unit) if unit else {},
        "outputs": overlaid(sampled, list(map(declared, _lines(typed)))),
    }


def _lines(text: str) -> tuple[str, ...]:
    return tuple(line.strip() for line in text.splitlines() if line.strip())
