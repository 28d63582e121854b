"""Approved flows: their versions, their files, and whether a file is what was approved."""

import streamlit as st

from planner_core.flows import Flow
from planner_core.flows.history import History
from planner_core.flows.names import folded
from planner_core.flows.review import SHORT_HASH
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.records import approval_sentence, event_sentence
from planner_core.render.signoff import COPIES
from planner_core.render.terms import terms
from planner_core.render.words import listed
from planner_core.workspace import Source
from workbench.app import session
from workbench.app.drift import drift_chip, drift_notice
from workbench.app.examine import examine, verdicts
from workbench.app.exports import export_buttons
from workbench.app.parts import empty, heading, link_to_draft, paged, plan_in_full, row, show
from workbench.app.reporting import report_button
from workbench.app.verifying import verify_panel
from workbench.app.versions import in_force_panel, timeline, version_actions


def page() -> None:
    workspace = session.workspace()
    if ref := st.query_params.get("flow"):
        history, (_, at, number) = workspace.history(ref), ref.partition("@")
        _flow(history, history.version(number) if at else history.latest)
        return
    flows = [(flow, True) for flow in workspace.flows()] + [(one.latest, False) for one in workspace.stopped_flows()]
    if not flows:
        advice = "A plan becomes a flow when a second person approves it."
        empty("No flow is approved yet", advice, "Review", "See the queue")
        return
    listing, side = st.columns([2, 1], gap="medium")
    with listing:
        _list(flows)
    with side:
        with st.container(border=True):
            in_force_panel(None)
        with st.container(border=True):
            verify_panel()


def _list(flows: list[tuple[Flow, bool]]) -> None:
    catalog, policies = session.workspace().catalog, session.workspace().policies
    wanted = folded(
        st.text_input("Find a flow", placeholder="A name, or words of its request", icon=":material/search:")
    )
    if not (found := [(flow, live) for flow, live in flows if wanted in folded(f"{flow.name} {flow.request}")]):
        st.caption("No flow has those words. Try fewer.")
    for flow, live in paged(found, 10, "flows"):
        state = drift_chip(flow, catalog, policies) if live else html.chip("revoked", "removed")
        head = tag("div", tag("strong", flow.name), html.chip(f"version {flow.version}"), state, kind="head")
        about = tag("div", approval_sentence(flow), kind="quiet line")
        row("Flows", [head, tag("div", flow.request, kind="line"), about], flow=flow.name)


def _flow(history: History, flow: Flow) -> None:
    source = Source.of(flow)
    narrator = source.narrator(session.workspace().catalog)
    _header(history, flow)
    facts, side = st.columns([3, 2], border=True)
    with facts:
        show(tag("h6", "The most that it can do"), html.worst(narrator))
        verdicts(source)
        show(tag("h6", "What it is for"), terms(flow, narrator))
    with side:
        show(
            tag("h6", "Who signed"),
            tag("div", f"Written by {listed(flow.authors)}."),
            *(tag("div", event_sentence(event), kind="typed") for event in flow.approvals),
        )
        with st.container(horizontal=True):
            session.link("Review", "Its review", "fact_check", flow=flow.name, revision=flow.revision[:SHORT_HASH])
            if flow.version > 1:
                before = history.version(flow.version - 1).ref
                session.link("Compare", "What changed", "difference", before=before, after=flow.ref)
        timeline(history)
        with st.container(horizontal=True):
            for other in history.versions[max(flow.version - 5, 0) : flow.version + 4]:
                if other.version != flow.version:
                    session.link("Flows", f"Version {other.version}", "history", flow=other.ref)
        with st.container(horizontal=True):
            version_actions(history, flow)
        in_force_panel(flow.name)
    heading("Step by step")
    plan_in_full(narrator, "flow")
    heading("Case by case")
    examine(source, "flow")
    with st.container(border=True):
        verify_panel()


def _header(history: History, flow: Flow) -> None:
    workspace, state = session.workspace(), history.state(flow)
    catalog, policies = workspace.catalog, workspace.policies
    chip = html.chip(state, "removed" * (state == "revoked"))
    with st.container(horizontal=True, vertical_alignment="center"):
        heading(
            flow.name,
            html.chip(f"version {flow.version}"),
            drift_chip(flow, catalog, policies) if state == "live" else chip,
        )
        if state != "revoked":
            export_buttons(flow)
        report_button(Source.of(flow), f"{flow.name}.v{flow.version}")
        link_to_draft(flow.source)
        session.link("Flows", "All flows", "list")
    live = f"Version {history.live.version} is live." if history.live else "No version of this flow is live."
    if state == "live":
        drift_notice(flow, catalog, policies)
    elif state == "revoked":
        show(html.notice("warning", event_sentence(history.revoked[flow.version]), live, COPIES))
    else:
        show(html.notice("info", "This version is not in force.", live))
