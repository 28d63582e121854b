"""Submitting a draft's plan for review."""

import streamlit as st

from planner_core.flows.names import MAX_NAME, folded
from planner_core.planners.draft import Draft, DraftPlan
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.records import event_sentence, plan_name
from planner_core.render.triggers import offer_label, trigger_html
from planner_core.workspace import Source
from workbench.app import session
from workbench.app.parts import as_label, explained, flash, show

_SLOTS = "A ticked value is read from each request, so that one approval serves them all. The others stay fixed."
_WORDINGS = "Write each with the same values as this request, or with an input's name in braces, as in `{orderId}`."


@st.dialog("Submit for review", width="medium")
def submit(draft: Draft, plan: DraftPlan) -> None:
    workspace, source = session.workspace(), Source.of_draft(draft, plan)
    show(tag("div", tag("strong", plan_name(plan.id)), f" for “{draft.goal}”", kind="clamp"))
    slots, own = [], True
    with explained():
        slots = _choose_slots(source)
        own = st.checkbox("Once approved, answer requests like this with it", value=True)
        if own and (slots or source.triggers):
            show(trigger_html(*workspace.with_slots(source, slots).triggers or (), legend=bool(source.triggers)))
    with explained(), st.form("submit", border=False):
        with st.expander("Other wordings that it answers", type="compact"):
            others = st.text_area("Other wordings, one a line", height=80, help=_WORDINGS)
        usual, hint = workspace.name_for(source), "To propose a new version of a flow, use its name."
        name = st.text_input("Flow name", usual, MAX_NAME, placeholder="double-charge-refund", help=hint)
        who = session.name_field()
        waive = ""
        if source.gaps:
            show(html.gaps(source.gaps, "It cannot be approved like this, unless you waive it."))
            waive = st.text_input("Why it may be left out")
        comment = st.text_area("A note for the reviewer", height=80)
        if st.form_submit_button("Submit", type="primary") and (folded(name) == folded(usual) or _may_use(name)):
            also = [line for line in others.splitlines() if line.strip()]
            slotted = workspace.with_slots(source, slots, also=also, own=own)
            review = workspace.submit(slotted, name, by=who, waive=waive, comment=comment)
            session.remember(who)
            flash("success", "Submitted for review.", "Send this page's address to whoever should decide on it.")
            session.go("Review", flow=review.name)


def _choose_slots(source: Source) -> list[str]:
    if not (offers := session.workspace().slots(source)):
        return []
    show(tag("div", tag("strong", "What may differ next time"), tag("div", _SLOTS, kind="quiet")))
    chosen = []
    with st.container(gap="xsmall"):
        for offer in offers:
            if st.checkbox(as_label(offer_label(offer)), not offer.caution, key=f"slot-{source.ref}-{offer.name}"):
                chosen.append(offer.name)
            if offer.caution:
                show(tag("div", offer.caution, kind="quiet caution"))
    return chosen


def _may_use(name: str) -> bool:
    """A name that another request has takes a second click."""
    workspace = session.workspace()
    if not workspace.has_name(name) or st.session_state.pop("warned_of", None) == name:
        return True
    st.session_state["warned_of"], taken = name, workspace.review(name)
    advice = "Submit again to propose this plan in its place, or choose another name."
    show(
        html.notice(
            "warning", f"“{taken.name}” is taken.", taken.definition.request, event_sentence(taken.events[-1]), advice
        )
    )
    return False
