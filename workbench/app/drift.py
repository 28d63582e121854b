"""How a flow stands against today's catalog and policies."""

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from planner_core.catalog import Catalog
from planner_core.flows import Flow
from planner_core.flows.drift import Grade, graded
from planner_core.plan import Policy
from planner_core.render import html
from planner_core.render.catalogs import GRADE_ADVICE
from workbench.app import session
from workbench.app.parts import explained, show

TONES: dict[Grade, str] = {"broken": "error", "needs a look": "warning", "untouched": "success"}


def drift_chip(flow: Flow, catalog: Catalog, policies: Sequence[Policy]) -> Markup:
    grade = graded(flow, catalog, policies).grade
    return html.chip("live" if grade == "untouched" else grade, TONES[grade])


def drift_notice(flow: Flow, catalog: Catalog, policies: Sequence[Policy]) -> None:
    drift = graded(flow, catalog, policies)
    if drift.grade == "untouched":
        if catalog.version != flow.capability_map_version:
            told = f"The catalog is now version {catalog.version}, and this flow is untouched."
            show(html.tag("div", f"{told} {GRADE_ADVICE[drift.grade]}", kind="quiet"))
        return
    in_catalog, in_policies = flow.catalog_drift(catalog), flow.policy_drift(policies)
    what = (
        "The catalog and the policies have"
        if in_catalog and in_policies
        else "The catalog has"
        if in_catalog
        else "The policies have"
    )
    show(
        html.notice(
            TONES[drift.grade], f"{what} changed what was approved. {GRADE_ADVICE[drift.grade]}", *drift.reasons
        )
    )
    if drift.grade == "broken":
        st.caption("Edit it in its draft to fit the catalog, or undo the change on the Catalog page, under Sources.")
    elif st.button("Submit it again"):
        with explained():
            session.go("Review", flow=session.workspace().submit(flow.ref, flow.name, by=session.who()).name)
