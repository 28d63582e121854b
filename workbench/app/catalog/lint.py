"""What misleads planners, and confirming the effects that are only suggested."""

from collections import Counter
from functools import partial
from itertools import groupby

import streamlit as st
from markupsafe import Markup

from planner_core.catalog import Effect
from planner_core.catalog.annotations import Annotation
from planner_core.catalog.imported import shortened
from planner_core.catalog.lint import Flaw
from planner_core.render import html
from planner_core.render.html import prose, tag
from planner_core.render.words import EFFECTS, counted
from workbench.app import session
from workbench.app.catalog.updates import change_button, confirm
from workbench.app.parts import explained, paged, row, show

_KINDS = {
    "CREDENTIAL_INPUT": "Credentials",
    "UNKNOWN_EFFECT": "Unknown effect",
    "NO_OUTPUTS": "No outputs",
    "NO_UNIT": "No unit",
    "UNMARKED_REQUIRED": "Required not marked",
    "VAGUE_DESCRIPTION": "Vague",
    "TOO_ALIKE": "Too alike",
}


def tab() -> None:
    workspace = session.workspace()
    if not (flaws := workspace.lint_catalog()):
        show(html.notice("success", "Nothing to improve.", "Every capability says what it does, takes and gives."))
        return
    counts = Counter(flaw.code for flaw in flaws)
    with st.container(horizontal=True, vertical_alignment="center"):
        present = [code for code in _KINDS if counts[code]]
        code = st.container().pills("Show only", present, format_func=lambda one: f"{_KINDS[one]} · {counts[one]:,}")
        if counts["UNKNOWN_EFFECT"] and change_button("Confirm effects", "rule"):
            _effects()
    kept = (flaw for flaw in flaws if code in (None, flaw.code))
    groups = [list(own) for _, own in groupby(kept, lambda flaw: flaw.capability)]
    with st.container(horizontal=True, vertical_alignment="center"):
        told = f"{counted(len(groups), 'capability')} to improve. Those that spoiled the most drafts come first."
        show(tag("div", told, kind="quiet"))
        shown = paged(groups, 15, "lint")
    for own in shown:
        spoiled = html.chip(f"spoiled {counted(own[0].spoiled, 'draft')}", "error") if own[0].spoiled else None
        head = tag("div", tag("strong", own[0].capability), spoiled, kind="head")
        row("Catalog", [tag("div", head, *map(advice, own), kind="stack tight")], capability=own[0].capability)


def advice(flaw: Flaw) -> Markup:
    return tag("div", prose(flaw.message), " ", tag("span", prose(flaw.fix), kind="quiet"))


@st.dialog("Confirm effects", width="large")
def _effects() -> None:
    with explained():
        workspace = session.workspace()
        guesses, known = workspace.suggested_effects(), workspace.catalog.by_id
        if not guesses:
            show(html.notice("info", "No name suggests an effect.", "Open each capability to set it."))
            return
        st.caption("These are guesses from names and HTTP methods. Tick those that you know to be right.")
        counts = Counter(guesses.values())
        effect: Effect = st.segmented_control(
            "Suggested",
            list(counts),
            default=next(iter(counts)),
            required=True,
            format_func=lambda one: f"{EFFECTS[one].capitalize()} · {counts[one]:,}",
        )
        ids = [id for id, guess in guesses.items() if guess == effect]
        table = {"Capability": ids, "Description": [shortened(known[id].description, 200) for id in ids]}
        picked = st.dataframe(table, hide_index=True, on_select="rerun", key=f"effects-{effect}-{len(ids)}", height=330)
        if ticked := {ids[at]: Annotation(effect=effect) for at in picked["selection"]["rows"]}:
            confirm(partial(workspace.annotate, ticked), f"Confirm {len(ticked):,}")
