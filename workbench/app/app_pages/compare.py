"""Any two plans: their changes in sentences, and one merged graph."""

from __future__ import annotations

import streamlit as st

from planner_core.render import html
from planner_core.render.graph import draw_diff
from planner_core.render.records import plan_name
from planner_core.render.words import counted
from planner_core.workspace.sources import Source
from workbench.app import session
from workbench.app.parts import empty, heading, show
from workbench.app.viewer import view


def page() -> None:
    linked = [st.query_params.get(side) for side in ("before", "after")]
    choices = _choices()
    choices |= {ref: ref for ref in linked if ref and ref not in choices}
    if len(choices) < 2:
        empty("Nothing to compare yet", "Draft a request first. Any two plans can then be compared here.")
        return
    refs = list(choices)
    before = linked[0] or next(ref for ref in refs if ref != linked[1])
    after = linked[1] or next(ref for ref in refs if ref != before)
    left, middle, right = st.columns([10, 1, 10], vertical_alignment="bottom")
    picked = (
        left.selectbox("From", refs, refs.index(before), choices.__getitem__, key=f"before-{before}"),
        right.selectbox("To", refs, refs.index(after), choices.__getitem__, key=f"after-{after}"),
    )
    if middle.button("Swap", type="tertiary", width="stretch"):
        picked = (after, before)
    if list(picked) != linked:
        st.query_params.update(before=picked[0], after=picked[1])
    if picked != (before, after):
        st.rerun()

    changes = session.workspace().diff(before, after)
    words, picture = st.columns([5, 6], gap="medium")
    with words:
        heading(counted(len(changes.diff.changes), "change") if changes.diff else "No change")
        show(html.changes(changes))
        with st.expander("Plan texts", type="compact"):
            for side, plan in (("From", changes.diff.before), ("To", changes.diff.after)):
                st.caption(side)
                st.code(plan.text, language="python", wrap_lines=True)
    with picture:
        view(draw_diff(changes), "diff")


def _start(goal: str) -> str:
    return " ".join(goal[:40].split()) + "…" * (len(goal) > 40)


def _choices() -> dict[str, str]:
    workspace = session.workspace()
    drafts = {
        draft.ref(plan): " · ".join(
            [plan_name(plan.id), _start(draft.goal), draft.planner, f"{draft.at:%d %b %H:%M:%S}"]
        )
        for draft in workspace.drafts(30)
        for plan in draft.every_plan.values()
    }
    waiting = {Source.of(review).ref: f"{review.name} · in review" for review in workspace.reviews()}
    versions = {
        f"{flow.name}@{number}": f"{flow.name} · version {number}{' (live)' * (number == flow.version)}"
        for flow in workspace.flows()
        for number in range(flow.version, 0, -1)
    }
    return drafts | waiting | versions
