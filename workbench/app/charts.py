"""Telemetry's charts. A bar is a link to the drafts behind it, and the colours suit both themes."""

from collections.abc import Callable, Mapping, Sequence
from datetime import timedelta
from typing import TYPE_CHECKING

import streamlit as st

from planner_core.render.answers import Row, answerer

if TYPE_CHECKING:
    from pandas import DataFrame

type Link = Callable[[Mapping[str, str]], str]

_BLUE, _OTHER = "#4f7df0", "#3aa6b0"
_COLOURS = {
    "rules": "#2f9e63",
    "cache": "#b79df0",
    "model": "#8257d6",
    "offline": _BLUE,
    "fallback": "#dd9a24",
    "no plan": "#8792a5",
    "Approved unchanged": "#2f9e63",
    "Rejected": "#d9594c",
    "Still waiting": "#dd9a24",
}
_ROW = 30


def by_day(days: DataFrame, link: Link) -> None:
    import altair as alt

    present = set(days["answered_by"])
    names = [name for name in dict.fromkeys([*_COLOURS, *sorted(present)]) if name in present]
    colours = alt.Scale(domain=list(map(answerer, names)), range=[_COLOURS.get(name, _OTHER) for name in names])
    # At least a fortnight, so that a first day is not drawn as one wall.
    end = days["day"].max() + timedelta(1)
    span = [day.date().isoformat() for day in (min(days["day"].min(), end - timedelta(14)), end)]
    dates = days["day"].dt.strftime("%Y-%m-%d")
    links = [link({"day": day, "planner": name}) for day, name in zip(dates, days["answered_by"], strict=True)]
    data = days.assign(day=dates, link=links, answered_by=days["answered_by"].map(answerer))
    st.altair_chart(
        alt.Chart(data, height=240)
        .mark_bar()
        .encode(
            alt.X("utcyearmonthdate(day):T", title=None).scale(domain=span).axis(format="%-d %b", tickCount=7),
            alt.Y("drafts:Q", title=None).axis(tickMinStep=1, tickCount=4),
            alt.Color("answered_by:N", title=None, scale=colours).legend(orient="top", symbolType="circle"),
            href="link:N",
            tooltip=[
                alt.Tooltip("utcyearmonthdate(day):T", title="Day"),
                alt.Tooltip("answered_by:N", title="Answered by"),
                alt.Tooltip("drafts:Q", title="Requests", format=","),
            ],
        )
        .properties(usermeta={"embedOptions": {"loader": {"target": "_self"}}})
    )


def bars(rows: Sequence[Row], column: int, link: Link) -> None:
    """One bar a row, labelled with its cell in `column`. Rows go by their place, since two may read alike."""
    import altair as alt
    from pandas import DataFrame

    data = DataFrame(
        {
            "place": range(len(rows)),
            "name": [row.cells[0] for row in rows],
            "label": [row.cells[column] for row in rows],
            "size": [row.size for row in rows],
            "colour": [next((_COLOURS[key] for key in row.lead.values() if key in _COLOURS), _BLUE) for row in rows],
            "link": [link(row.lead) for row in rows],
        }
    )
    widest = alt.Scale(domain=[0, 1.2 * max(data["size"].max(), 1)], nice=False)
    base = alt.Chart(data).encode(alt.Y("place:O", axis=None), href="link:N")
    sized = base.encode(alt.X("size:Q", axis=None, scale=widest))
    ink = "#8792a5"
    st.altair_chart(
        alt.layer(
            sized.mark_bar(cornerRadiusEnd=3, size=16, tooltip=None).encode(alt.Color("colour:N", scale=None)),
            sized.mark_text(align="left", dx=6, color=ink, fontWeight=600, fontSize=13, tooltip=None).encode(
                text="label:N"
            ),
            base.mark_text(align="right", x=0, dx=-10, limit=230, color=ink, fontSize=13, tooltip=None).encode(
                text="name:N"
            ),
            height=alt.Step(_ROW),
        ).properties(usermeta={"embedOptions": {"loader": {"target": "_self"}}})
    )
