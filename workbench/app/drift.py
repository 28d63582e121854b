"""How a flow stands against today's catalog and policies."""

from __future__ import annotations

from collections.abc import Sequence

import streamlit as st
from markupsafe import Markup

from planner_core.catalog import Catalog
from planner_core.findings import errors
from planner_core.flows import Flow
from planner_core.plan import Policy
from planner_core.render import html
from workbench.app import session
from workbench.app.parts import explained, show


def drift_chip(flow: Flow, catalog: Catalog, policies: Sequence[Policy]) -> Markup:
    return html.chip("needs a new review", "removed") if flow.drift(catalog, policies) else html.chip("live", "added")


def drift_notice(flow: Flow, catalog: Catalog, policies: Sequence[Policy]) -> None:
    if not (drift := flow.drift(catalog, policies)):
        return
    show(
        html.notice(
            "error", "The catalog has changed, so this flow answers no request until it is reviewed again.", *drift
        )
    )
    if errors(session.workspace().check(flow.plan, tenant=flow.tenant)):
        st.caption("Edit it in its draft to fit the catalog, or go back to the previous catalog on the Catalog page.")
    elif st.button("Submit it again"):
        with explained():
            session.go("Review", flow=session.workspace().submit(flow.ref, flow.name, by=session.who()).name)
