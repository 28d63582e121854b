"""How planning has gone, and the drafts behind the figures."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Any

import streamlit as st
from markupsafe import Markup

from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.records import ANSWERERS, when
from planner_core.store.telemetry import Telemetry
from workbench.app import session
from workbench.app.parts import empty, heading, paged, show

if TYPE_CHECKING:
    from pandas import DataFrame

_PERIODS = {"Last day": 1, "Last week": 7, "Last 30 days": 30, "All time": None}
_COLOURS = {
    "rules": "#2f9e63",
    "model": "#8b68d9",
    "offline": "#4f7df0",
    "cache": "#c3aef0",
    "fallback": "#dd9a24",
    "no plan": "#8792a5",
}


def page() -> None:
    period = st.segmented_control(
        "Period", _PERIODS, default="All time", required=True, key="period", bind="query-params"
    )
    days = _PERIODS[period]
    measured = session.workspace().telemetry(datetime.now(UTC) - timedelta(days) if days else None)
    if measured.drafts.empty:
        empty("No drafts in this period", "Every draft is recorded here, with who answered it and how long it took.")
        return
    _totals(measured)
    chart, planners = st.columns([3, 2], border=True)
    with chart:
        heading("Who answers the requests?")
        _by_day(measured.days)
    with planners:
        heading("How fast, and at what cost?")
        rows = (
            (
                _who(one["answered_by"]),
                f"{one['drafts']:,}",
                _time(one["median_ms"]),
                _time(one["p95_ms"]),
                _count(one["tokens"]),
            )
            for one in _rows(measured.planners)
        )
        show(html.table(["Answered by", "Drafts", "Median", "Slowest 5%", "Tokens"], rows))
    missing, failing = st.columns([3, 2], border=True)
    with missing:
        heading("What does nothing cover?")
        _causes(measured.uncovered, "instruction", "Every instruction was covered.")
    with failing:
        heading("Why do planners decline?")
        _causes(measured.declines, "reason", "No planner has declined.")
    heading("Recent drafts")
    recent = (
        (
            _link(one["draft"], one["goal"]),
            _who(one["answered_by"]),
            one["plans"],
            _time(one["milliseconds"]),
            one["author"],
            when(one["time"]),
        )
        for one in paged(_rows(measured.drafts), 20, "drafts")
    )
    show(html.table(["Request", "Answered by", "Plans", "Took", "By", "When"], recent))


def _totals(measured: Telemetry) -> None:
    (totals,), reviews = _rows(measured.totals), {one["state"]: one["reviews"] for one in _rows(measured.reviews)}
    figures = {
        "Drafts": f"{totals['drafts']:,}",
        "Got a plan": f"{totals['planned'] / totals['drafts']:.0%}",
        "Median time": _time(totals["median_ms"]),
        "Waiting for review": f"{reviews.get('submitted', 0):,}",
        "Approved": f"{reviews.get('approved', 0):,}",
    }
    for column, (label, figure) in zip(st.columns(len(figures)), figures.items(), strict=True):
        column.metric(label, figure, border=True)


def _by_day(days: DataFrame) -> None:
    import altair as alt

    names = sorted(set(days["answered_by"]))
    colours = alt.Scale(domain=list(map(_who, names)), range=[_COLOURS.get(name, "#3aa6b0") for name in names])
    # At least a fortnight, so that a first day is not drawn as one wall.
    end = days["day"].max() + timedelta(1)
    span = [day.date().isoformat() for day in (min(days["day"].min(), end - timedelta(14)), end)]
    st.altair_chart(
        alt.Chart(
            days.assign(day=days["day"].dt.strftime("%Y-%m-%d"), answered_by=days["answered_by"].map(_who)), height=210
        )
        .mark_bar()
        .encode(
            alt.X("utcyearmonthdate(day):T", title=None).scale(domain=span).axis(format="%-d %b", tickCount=7),
            alt.Y("drafts:Q", title="Drafts").axis(tickMinStep=1),
            alt.Color("answered_by:N", title="Answered by", scale=colours),
        )
    )


def _causes(frame: DataFrame, column: str, none: str) -> None:
    rows = [(_link(one["draft"], one[column]), f"{one['times']:,}") for one in _rows(frame.head(10))]
    show(html.table([column.capitalize(), "Times"], rows) if rows else tag("div", none, kind="quiet"))


def _rows(frame: DataFrame) -> list[dict[Any, Any]]:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")


def _link(draft: str, text: str) -> Markup:
    return tag("a", text, href=f"./?draft={draft}", kind="clamp")


def _who(planner: str) -> str:
    return ANSWERERS.get(planner, planner)


def _time(milliseconds: int) -> str:
    return f"{milliseconds:,} ms" if milliseconds < 1000 else f"{milliseconds / 1000:.1f} s"


def _count(count: int | None) -> str:
    return "–" if count is None else f"{count:,}"
