"""Telemetry's filters, which live in the address, and the panel that answers one question."""

from collections.abc import Callable, Mapping
from datetime import UTC, datetime, timedelta
from functools import partial
from typing import TYPE_CHECKING
from urllib.parse import urlencode

import streamlit as st
from markupsafe import Markup

from planner_core.render import html
from planner_core.render.answers import QUESTIONS, Row, answerer
from planner_core.render.frames import FORMATS, as_file
from planner_core.render.html import tag
from planner_core.workspace.measuring import Telemetry
from workbench.app import charts, session
from workbench.app.parts import show

if TYPE_CHECKING:
    from pandas import DataFrame

_PERIODS = {"1": "Last 24 hours", "7": "Last 7 days", "30": "Last 30 days", "90": "Last 90 days", "365": "Last year"}
_FILTERS = {"tenant": "Tenant", "planner": "Answered by", "model": "Model", "catalog_version": "Catalog version"}
_SHOWN = 10


def filtered(only: str | None = None) -> Telemetry:
    """Draws the filters. A value in the address that no draft has stays chosen, and so finds nothing."""
    workspace = session.workspace()
    options = workspace.telemetry().options
    with st.container(horizontal=True):
        days = None if only else _pick("days", "Period", [*_PERIODS], lambda n: _PERIODS.get(n, "All time"), "All time")
        given = {
            name: _pick(name, label, options[name], answerer if name == "planner" else str, "All")
            for name, label in _FILTERS.items()
            if only in (None, name)
        }
    since = datetime.now(UTC) - timedelta(int(days)) if days and days in _PERIODS else None
    return workspace.telemetry(since, until=None, **given)


def _pick(name: str, label: str, options: list[str], shown: Callable[[str], str], every: str) -> str | None:
    def keep() -> None:
        if chosen := st.session_state[f"filter-{name}"]:
            st.query_params[name] = chosen
        else:
            st.query_params.pop(name, None)

    st.session_state[f"filter-{name}"] = chosen = st.query_params.get(name) or None
    choices = list(dict.fromkeys([*options, *filter(None, [chosen])]))
    return st.selectbox(label, choices, None, shown, key=f"filter-{name}", placeholder=every, on_change=keep)


def link(lead: Mapping[str, str]) -> str:
    """To the drafts behind a figure, under the present filters."""
    kept = {name: st.query_params[name] for name in ("days", *_FILTERS) if name in st.query_params}
    return f"./telemetry?{urlencode({'view': 'Drafts', **kept, **lead})}"


def panel(measured: Telemetry, name: str, chart: Callable[[], None] | int | None = None) -> None:
    """`chart` draws one, or is the column whose cells label bars."""
    question = QUESTIONS[name]
    answer = question.answer(measured.__getitem__)
    with st.container(border=True):
        with st.container(horizontal=True, vertical_alignment="center"):
            show(tag("h3", question.text))
            if answer.rows:
                downloads(question.tables[0], lambda: measured[question.tables[0]], name)
        show(tag("div", answer.sentence))
        if not (rows := answer.rows[:_SHOWN]):
            return
        picture, figures = st.columns(2, gap="large") if chart else (st.empty(), st.container())
        with picture:
            if isinstance(chart, int):
                charts.bars(rows, chart, link)
            elif chart:
                chart()
        with figures:
            more = f"These are the first {_SHOWN}. The download has {len(answer.rows):,}."
            show(
                html.table(answer.headers, ([_first(row), *row.cells[1:]] for row in rows)),
                tag("div", more, kind="quiet") if len(answer.rows) > _SHOWN else None,
            )


def _first(row: Row) -> Markup:
    sides = dict(zip(("before", "after"), row.compare, strict=False))
    note = tag("a", "Compare two of its plans", href=f"./compare?{urlencode(sides)}") if sides else html.prose(row.note)
    own = tag("a", row.cells[0], href=link(row.lead), kind="clamp")
    return own + tag("div", note, kind="quiet") if note else own


def downloads(name: str, table: Callable[[], DataFrame], key: str) -> None:
    """The file is made only when it is asked for."""

    def made(format: str) -> bytes:
        return as_file(table(), format)

    for (format, mime), label in zip(FORMATS.items(), ("CSV", "Parquet"), strict=True):
        st.download_button(
            label,
            partial(made, format),
            f"{name}.{format}",
            mime,
            key=f"{key}-{format}",
            on_click="ignore",
            type="tertiary",
            icon=":material/download:",
        )
