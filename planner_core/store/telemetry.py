"""What planning has cost and how it has gone, as DataFrames."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from planner_core.store.ledger import stamp
from planner_core.store.tables import Tables

if TYPE_CHECKING:
    from pandas import DataFrame

RECENT = 200


@dataclass(frozen=True)
class Telemetry:
    totals: DataFrame
    """One row: drafts, how many had a plan, median and p95 milliseconds, and tokens."""
    planners: DataFrame
    """The same for each planner that answered, with `no plan`, `cache` and `fallback` apart."""
    days: DataFrame
    declines: DataFrame
    uncovered: DataFrame
    reviews: DataFrame
    drafts: DataFrame
    """The most recent."""


_DRAFTS = """
    WITH chosen AS (
        SELECT *
        FROM drafts WHERE time >= $1 AND ($2 IS NULL OR tenant = $2))
"""
_MEASURES = """
    count(*) AS drafts, count(*) FILTER (plans > 0) AS planned, quantile_disc(milliseconds, 0.5) AS median_ms,
    quantile_disc(milliseconds, 0.95) AS p95_ms, sum(prompt_tokens + answer_tokens)::BIGINT AS tokens
"""
_QUERIES = {
    "totals": f"SELECT {_MEASURES} FROM chosen",
    "planners": f"SELECT answered_by, {_MEASURES} FROM chosen GROUP BY ALL ORDER BY drafts DESC, answered_by",
    "days": "SELECT time::DATE AS day, answered_by, count(*) AS drafts FROM chosen GROUP BY ALL ORDER BY ALL",
    "declines": """
        SELECT reason, count(*) AS times, arg_max(id, time) AS draft
        FROM (SELECT id, time, unnest(decline_reasons) AS reason FROM chosen)
        GROUP BY ALL ORDER BY times DESC, reason""",
    "uncovered": f"""
        SELECT min(text) AS instruction, count(*) AS times, arg_max(id, time) AS draft
        FROM (SELECT id, time, unnest(uncovered).instruction AS text FROM chosen)
        GROUP BY lower(text) ORDER BY times DESC, max(time) DESC LIMIT {RECENT}""",
    "reviews": """
        SELECT state, count(*) AS reviews FROM reviews WHERE submitted >= $1 AND ($2 IS NULL OR tenant = $2)
        GROUP BY ALL ORDER BY ALL""",
    "drafts": f"""
        SELECT id AS draft, time, goal, answered_by, plans, milliseconds, prompt_tokens + answer_tokens AS tokens,
            author, tenant, model, catalog_version
        FROM chosen ORDER BY time DESC LIMIT {RECENT}""",
}


class Measures(Tables):
    def telemetry(self, since: datetime | None, tenant: str | None) -> Telemetry:
        parameters = [stamp(since or datetime.fromtimestamp(0, UTC)), tenant]
        return Telemetry(
            **{name: self._connection.execute(_DRAFTS + sql, parameters).df() for name, sql in _QUERIES.items()}
        )
