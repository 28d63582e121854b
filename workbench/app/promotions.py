"""Drafts that recur, and the flows that could answer them."""

import streamlit as st

from planner_core.flows.names import MAX_NAME
from planner_core.plan import Plan
from planner_core.planners.recurrence import Promotion
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.sentences import Narrator
from planner_core.render.triggers import NOTHING_RECURS, cost_sentence, trigger_html
from planner_core.request import DEFAULT_TENANT
from workbench.app import session
from workbench.app.parts import explained, flash, show

_ABOUT = "These plans are drafted again and again. Once approved as a flow, each is answered at once, with no model."


def promotions(tenant: str | None = None) -> None:
    found = session.workspace().promotions(tenant)
    show(tag("div", _ABOUT if found else NOTHING_RECURS, kind="quiet"))
    if not found:
        session.link("Draft", "Draft a plan")
    for promotion in found:
        with st.container(border=True), explained():
            _promotion(promotion)


def _promotion(promotion: Promotion) -> None:
    workspace = session.workspace()
    tenant = html.chip(promotion.tenant) if promotion.tenant != DEFAULT_TENANT else None
    show(tag("div", tag("strong", cost_sentence(promotion)), tenant, kind="head"), trigger_html(*promotion.triggers))
    with st.expander("What it would do", type="compact"):
        show(
            html.story(Narrator(Plan.parse(promotion.plan), workspace.catalog)),
            html.pairs([("Asked as", tag("div", *(tag("div", goal, kind="typed") for goal in promotion.examples)))]),
        )
    if promotion.review:
        session.link("Review", "Already in review", flow=promotion.review)
        return
    refusal = workspace.refusal("author", promotion.tenant)
    with st.form(f"promote-{promotion.id}", border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        name = st.text_input("Flow name", promotion.name, MAX_NAME, width=360)
        clicked = st.form_submit_button(
            "Propose as a flow", type="primary", disabled=bool(refusal), help=refusal.fix if refusal else None
        )
    if clicked:
        review = workspace.promote(promotion.id, by=session.who(), name=name)
        flash("success", "Submitted for review.", "Send this page's address to whoever should decide on it.")
        session.go("Review", flow=review.name)
