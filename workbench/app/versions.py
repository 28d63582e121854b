"""A flow's versions over time: what was in force when, rolling back and revoking."""

from datetime import UTC, date, datetime

import streamlit as st

from planner_core.flows import Flow
from planner_core.flows.history import History
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.records import approval_sentence
from planner_core.render.signoff import COPIES, after_revoking, other_changes, period_sentence, turn_sentence
from planner_core.render.words import counted
from workbench.app import session
from workbench.app.parts import explained, flash, paged, show


def timeline(history: History) -> None:
    show(tag("h6", "History"))
    turns = paged(history.turns[::-1], 6, "turns")
    show(*(tag("div", turn_sentence(turn, history), kind="typed") for turn in turns))


def in_force_panel(name: str | None) -> None:
    """For one flow, or for all. The date is kept in the address, so that the answer can be sent to someone."""
    show(tag("h6", "What was in force?"))
    day = st.date_input(
        "On this day (UTC)",
        None,
        min_value=date(2020, 1, 1),
        max_value=datetime.now(UTC).date(),
        key="on",
        format="YYYY-MM-DD",
        bind="query-params",
    )
    if isinstance(day, date):
        with explained():
            periods = session.workspace().in_force(name, day)
            told = (tag("div", period_sentence(period)) for period in paged(periods, 6, "periods"))
            show(*told, None if periods else tag("div", "Nothing was in force on that day."))


def version_actions(history: History, flow: Flow) -> None:
    workspace = session.workspace()
    target = flow if history.state(flow) == "replaced" else history.earlier if flow == history.latest else None
    if (
        target
        and workspace.may_do("rolled back", flow.tenant)
        and st.button(f"Roll back to version {target.version}", icon=":material/undo:")
    ):
        _roll_back(history, target)
    if (
        history.state(flow) != "revoked"
        and workspace.may_do("revoked", flow.tenant)
        and st.button("Revoke", icon=":material/block:")
    ):
        _revoke(history, flow)


@st.dialog("Roll back", width="medium")
def _roll_back(history: History, target: Flow) -> None:
    with explained():
        workspace = session.workspace()
        if obstacle := history.obstacle(target, workspace.catalog, workspace.policies, workspace.team):
            raise obstacle
        changes = workspace.diff(history.latest.ref, target.ref)
        show(
            tag("div", tag("strong", f"Version {target.version} will be live again. "), approval_sentence(target)),
            tag("h6", f"What changes from version {history.latest.version}"),
            html.changes(changes),
            *(tag("div", html.prose(change)) for change in other_changes(history.latest, target)),
            tag("div", "Files that were exported earlier do not change.", kind="quiet"),
        )
        with st.form("rollback", border=False):
            who, reason = session.name_field(), st.text_input("Reason")
            if st.form_submit_button("Yes, roll back", type="primary"):
                workspace.rollback(target.name, by=who, to=target.version, comment=reason)
                session.remember(who)
                flash("success", f"Version {target.version} is live again.", "Export it wherever it is deployed.")
                session.go("Flows", flow=target.name)


@st.dialog("Revoke", width="medium")
def _revoke(history: History, flow: Flow) -> None:
    stops = " No version will be live until someone rolls back or approves a plan." * (flow == history.live)
    show(
        tag("strong", f"Version {flow.version} of {flow.name} will be stopped for good."),
        tag("div", f"Here it will not answer requests, be exported, verify or run.{stops}"),
        html.notice("warning", "", COPIES),
    )
    others = len(history.versions) - len(history.revoked) - 1
    with explained(), st.form("revoke", border=False):
        who, reason = session.name_field(), st.text_input("Reason")
        every = bool(others) and st.checkbox(f"Also revoke its {counted(others, 'other version')}")
        if st.form_submit_button("Yes, revoke it", type="primary"):
            workspace = session.workspace()
            revoked = workspace.revoke(flow.name if every else flow.ref, by=who, comment=reason, every_version=every)
            session.remember(who)
            flash("success", after_revoking(revoked, workspace.history(flow.name)), COPIES)
            session.go("Flows", flow=flow.ref)
