"""How planning has gone, the drafts behind each figure, and the ledger. Only the open view is read."""

from collections.abc import Callable

import streamlit as st

from planner_core.render import html
from planner_core.render.answers import REASONS, answerer, count, duration, money, share, spent
from planner_core.render.frames import rows
from planner_core.render.html import tag
from planner_core.render.records import plan_name, when
from planner_core.store.telemetry import MOST_ROWS
from planner_core.workspace.measuring import Telemetry
from workbench.app import charts
from workbench.app.ledger import ledger
from workbench.app.measures import downloads, filtered, link, panel
from workbench.app.parts import empty, heading, paged, show
from workbench.app.prices import prices
from workbench.app.promotions import promotions

_MOST_DOWNLOADED = 100_000
_LEADS: dict[str, Callable[[str], str]] = {
    "day": "made on {}".format,
    "reason": lambda reason: f"that were declined because {REASONS.get(reason, reason).lower()}",
    "capability": "with an invalid call of {}".format,
    "theme": lambda _: "that ask for one thing that nothing covers",
    "request": lambda _: "of one request",
    "wait": lambda wait: f"whose review's wait was “{wait.lower()}”",
    "outcome": lambda outcome: f"that were {outcome.lower()}",
    "chosen": lambda plan: f"whose {plan_name(plan)} was submitted",
}


def page() -> None:
    views = {
        "Usage": _usage,
        "Cost": _cost,
        "Failures": _failures,
        "Gaps": _gaps,
        "Promotion": _promotion,
        "Reviews": _reviews,
        "Drafts": _drafts,
    }
    names = [*views, "Ledger"]
    view = st.segmented_control(
        "View", names, default="Usage", required=True, key="view", bind="query-params", label_visibility="collapsed"
    )
    if view != "Drafts":
        for name in _LEADS.keys() & st.query_params.keys():
            del st.query_params[name]
    if view == "Ledger":
        ledger()
    elif view == "Promotion":
        _promotion(filtered(only="tenant"))
    else:
        views[view](filtered())


def _usage(measured: Telemetry) -> None:
    if not (totals := rows(measured.totals)[0])["drafts"]:
        empty("No drafts match", "Every draft is recorded here, with who answered it. Draft one, or widen the filters.")
        return
    figures = {
        "Requests": count(totals["drafts"]),
        "Got a plan": share(totals["planned"], totals["drafts"]),
        "Median time": duration(totals["median_ms"] / 1000),
        "Tokens": spent(totals, "tokens"),
        "Cost of drafting": spent(totals, "cost"),
    }
    show(tag("div", *(tag("div", tag("h6", name), tag("b", one)) for name, one in figures.items()), kind="figures"))
    panel(measured, "planners", lambda: charts.by_day(measured.days, link))
    panel(measured, "savings")


def _cost(measured: Telemetry) -> None:
    panel(measured, "speed", 1)
    panel(measured, "cost")
    prices(measured.models["model"].tolist())


def _failures(measured: Telemetry) -> None:
    panel(measured, "declines", 1)
    panel(measured, "faults", 1)
    panel(measured, "unstable")


def _gaps(measured: Telemetry) -> None:
    panel(measured, "uncovered", 1)
    if not measured.uncovered.empty and not measured.is_by_meaning:
        show(tag("div", "These are grouped by the words that they share, since the encoder is off.", kind="quiet"))


def _promotion(measured: Telemetry) -> None:
    heading("Which plans should be promoted?")
    promotions(measured.scope.tenant)


def _reviews(measured: Telemetry) -> None:
    panel(measured, "waits", 1)
    panel(measured, "passes", 1)
    panel(measured, "choices", 2)


def _drafts(measured: Telemetry) -> None:
    leads = {name: st.query_params[name] for name in _LEADS if name in st.query_params}
    found = rows(measured.behind(MOST_ROWS, **leads))
    with st.container(horizontal=True, vertical_alignment="center"):
        title = " ".join(["Drafts", *(_LEADS[name](value) for name, value in leads.items())])
        show(tag("div", tag("h3", title), tag("a", "Show all", href=link({})) if leads else None, kind="head"))
        if found:
            downloads("drafts", lambda: measured.behind(_MOST_DOWNLOADED, **leads), "drafts")
    if not found:
        empty("No drafts match", "Draft one, or widen the filters.")
        return
    if len(found) == MOST_ROWS:
        limits = f"These are the newest {MOST_ROWS}. A download has up to {_MOST_DOWNLOADED:,}."
        show(tag("div", limits, kind="quiet"))
    table = st.container()
    cells = (
        (
            tag("a", one["goal"], href=f"./?draft={one['draft']}", kind="clamp"),
            answerer(one["answered_by"]),
            one["plans"],
            duration(one["milliseconds"] / 1000),
            money(one["cost"]),
            one["author"],
            when(one["time"]),
            tag("a", "Ledger", href=f"./telemetry?view=Ledger&about={one['draft']}"),
        )
        for one in paged(found, 20, "drafts")
    )
    with table:
        headers = ["Request", "Answered by", "Plans", "Took", "Cost", "By", "When", ""]
        show(tag("div", html.table(headers, cells), kind="drafts"))
