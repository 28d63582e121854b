"""Approved flows: their versions, their files, and whether a file is what was approved."""

from __future__ import annotations

import streamlit as st

from planner_core.flows import Flow
from planner_core.flows.names import folded
from planner_core.flows.review import SHORT_HASH
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.records import event_sentence, verdict
from planner_core.render.words import listed
from planner_core.workspace import Source
from workbench.app import session
from workbench.app.drift import drift_chip, drift_notice
from workbench.app.exports import export_buttons
from workbench.app.parts import empty, explained, heading, link_to_draft, paged, plan_in_full, row, show, terms


def page() -> None:
    workspace = session.workspace()
    if "flow" in st.query_params:
        _flow(workspace.flow(st.query_params["flow"]))
        return
    if not (flows := workspace.flows()):
        empty(
            "No flow is approved yet",
            "A plan becomes a flow when a second person approves it.",
            "Review",
            "See the queue",
        )
        return
    policies = workspace.policies
    listing, side = st.columns([2, 1], gap="medium")
    with listing:
        wanted = folded(
            st.text_input("Find a flow", placeholder="A name, or words of its request", icon=":material/search:")
        )
        found, catalog = [flow for flow in flows if wanted in folded(f"{flow.name} {flow.request}")], workspace.catalog
        if not found:
            st.caption("No flow has those words. Try fewer.")
        for flow in paged(found, 10, "flows"):
            state = drift_chip(flow, catalog, policies)
            head = tag("div", tag("strong", flow.name), html.chip(f"version {flow.version}"), state, kind="head")
            about = tag("div", event_sentence(flow.approvals[-1]), kind="quiet line")
            row("Flows", [head, tag("div", flow.request, kind="line"), about], flow=flow.name)
    with side, st.container(border=True):
        _verify()


def _flow(flow: Flow) -> None:
    workspace = session.workspace()
    versions, catalog, policies = workspace.versions(flow.name), workspace.catalog, workspace.policies
    narrator = Source.of(flow).narrator(catalog)
    live = flow.version == versions[-1].version
    with st.container(horizontal=True, vertical_alignment="center"):
        state = drift_chip(flow, catalog, policies)
        heading(flow.name, html.chip(f"version {flow.version}"), state if live else html.chip("replaced"))
        export_buttons(flow)
        link_to_draft(flow.source)
        session.link("Flows", "All flows", "list")
    if live:
        drift_notice(flow, catalog, policies)
    facts, side = st.columns([3, 2], border=True)
    with facts:
        show(
            tag("h6", "The most that it can do"),
            html.worst(narrator),
            tag("h6", "What it is for"),
            terms(flow, narrator),
        )
        approvals = (tag("div", event_sentence(event), kind="typed") for event in flow.approvals)
        show(tag("h6", "Who signed"), tag("div", f"Written by {listed(flow.authors)}."), *approvals)
        with st.container(horizontal=True):
            session.link("Review", "Its review", "fact_check", flow=flow.name, revision=flow.revision[:SHORT_HASH])
            for other in versions[-8:]:
                if other.version != flow.version:
                    session.link("Flows", f"Version {other.version}", "history", flow=other.ref)
            if flow.version > 1:
                session.link(
                    "Compare", "What changed", "difference", before=versions[flow.version - 2].ref, after=flow.ref
                )
    with side:
        _verify()
    heading("Step by step")
    plan_in_full(narrator, "flow")


def _verify() -> None:
    workspace = session.workspace()
    show(
        tag("h6", "Verify a flow file"), tag("div", "Is it exactly what was approved in this workspace?", kind="quiet")
    )
    if file := st.file_uploader("Flow file", label_visibility="collapsed"):
        with explained():
            flow = workspace.verify(file.getvalue(), name=file.name)
            standing = workspace.standing(flow)
            show(html.notice("warning" if standing else "success", f"Verified. {standing}", verdict(flow)))
    hint = "With it, `plandesk verify FILE --key plandesk.pub` checks a flow on any machine."
    st.download_button(
        "Public key",
        workspace.public_key,
        "plandesk.pub",
        help=hint,
        on_click="ignore",
        type="tertiary",
        icon=":material/key:",
    )
