"""Any two plans: their changes in sentences, and one merged graph."""

import streamlit as st

from planner_core.flows.names import draft_of
from planner_core.render import html
from planner_core.render.records import plan_name, when
from planner_core.render.words import counted
from planner_core.workspace.sources import Source
from workbench.app import session
from workbench.app.parts import changes_in_full, empty, heading, show


def page() -> None:
    linked = [st.query_params.get(side) for side in ("before", "after")]
    choices = _choices()
    choices |= {ref: ref for ref in linked if ref and ref not in choices}
    if len(choices) < 2:
        empty("Nothing to compare yet", "Draft a request first. Any two plans can then be compared here.")
        return
    refs = list(choices)
    siblings = draft_of(refs[0]) == draft_of(refs[1]) != ""
    before, after = refs[:2] if siblings and not any(linked) else linked
    left, middle, right = st.columns([10, 1, 10], vertical_alignment="bottom")
    picked = [
        column.selectbox(
            label,
            refs,
            refs.index(ref) if ref else None,
            choices.__getitem__,
            key=f"{label}-{ref}",
            placeholder="Choose a plan",
        )
        for column, label, ref in ((left, "From", before), (right, "To", after))
    ]
    if middle.button("Swap", type="tertiary", width="stretch"):
        picked = [after, before]
    if picked != linked:
        st.query_params.from_dict({side: ref for side, ref in zip(("before", "after"), picked, strict=True) if ref})
    if picked != [before, after]:
        st.rerun()
    if not before or not after:
        show(html.notice("info", "Choose two plans.", "They can be of one draft or of two, in review, or approved."))
        return

    changes = session.workspace().diff(before, after)
    heading(counted(len(changes.diff.changes), "change") if changes.diff else "No change")
    changes_in_full(changes, "diff")


def _start(goal: str) -> str:
    goal = " ".join(goal.split())
    return goal[:48].rsplit(maxsplit=1)[0] + "…" if len(goal) > 48 else goal


def _choices() -> dict[str, str]:
    workspace = session.workspace()
    drafts = {
        draft.ref(plan): " · ".join([plan_name(plan.id), _start(draft.goal), draft.planner, when(draft.at, exact=True)])
        for draft in workspace.drafts(30)
        for plan in draft.every_plan.values()
    }
    waiting = {Source.of(review).ref: f"{review.name} · in review" for review in workspace.reviews()}
    versions = {
        flow.ref: f"{flow.name} · version {flow.version} ({history.state(flow)})"
        for history in [*(workspace.history(flow.name) for flow in workspace.flows()), *workspace.stopped_flows()]
        for flow in reversed(history.versions)
    }
    return drafts | waiting | versions
