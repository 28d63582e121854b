"""What planning has cost and how it has gone, as DataFrames. No query here reads a record's body."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import TYPE_CHECKING

from planner_core.store.ledger import stamp
from planner_core.store.tables import Tables

if TYPE_CHECKING:
    from pandas import DataFrame

MOST_ROWS, MOST_TOPICS = 200, 300
WAITS = ("Under an hour", "Under a day", "Under a week", "A week or more", "Still waiting", "Never answered")
"""How long a review waited for its first decision."""

COST = """CASE WHEN model IS NULL THEN 0
    ELSE (prompt_tokens * prices.prompt + answer_tokens * prices.answer) / 1e6 END"""
"""Of a draft or a call joined to `prices`. It is NULL if a count or the price is unknown."""


@dataclass(frozen=True)
class Scope:
    """The drafts to measure. None is any."""

    since: datetime | None = None
    until: datetime | None = None
    tenant: str | None = None
    planner: str | None = None
    """Who answered: `rules`, `cache`, `model`, `offline`, `fallback`, `no plan`, or an added planner."""
    model: str | None = None
    catalog_version: str | None = None


@dataclass(frozen=True)
class Price:
    """In dollars for a million tokens."""

    prompt: float
    answer: float


_TESTS = {
    "since": "time >= $since",
    "until": "time < $until",
    "tenant": "tenant = $tenant",
    "tenants": "list_contains($tenants, tenant)",
    "planner": "answered_by = $planner",
    "model": "model = $model",
    "catalog_version": "catalog_version = $catalog_version",
}
_OF_DRAFTS_ALONE = ("planner", "model", "catalog_version")

_SPENT = """
    if(count(tokens) = count(*), coalesce(sum(tokens), 0), NULL)::BIGINT AS tokens,
    if(count(cost) = count(*), coalesce(sum(cost), 0), NULL) AS cost,
    coalesce(sum(tokens), 0)::BIGINT AS known_tokens, coalesce(sum(cost), 0) AS known_cost"""
_SPEED = "quantile_disc(milliseconds, 0.5) AS median_ms, quantile_disc(milliseconds, 0.95) AS p95_ms"
_QUERIES = {
    "totals": f"SELECT count(*) AS drafts, count(*) FILTER (plans > 0) AS planned, {_SPEED}, {_SPENT} FROM priced",
    "planners": f"""
        SELECT answered_by, count(*) AS drafts, {_SPEED}, {_SPENT} FROM priced
        GROUP BY answered_by ORDER BY drafts DESC, answered_by""",
    "days": "SELECT time::DATE AS day, answered_by, count(*) AS drafts FROM chosen GROUP BY ALL ORDER BY ALL",
    "averages": """
        SELECT answered_by, count(*) AS drafts, avg(milliseconds) AS milliseconds, avg(tokens) AS tokens,
            if(count(cost) = count(tokens), avg(cost), NULL) AS cost
        FROM priced WHERE answered_by IN ('rules', 'cache', 'model') GROUP BY ALL""",
    "models": f"""
        SELECT model, count(*) AS calls, count(*) FILTER (purpose = 'revision') AS revision_calls,
            count(*) - count(tokens) AS uncounted_calls, bool_or(prompt IS NOT NULL) AS priced, {_SPENT}
        FROM calls GROUP BY model ORDER BY calls DESC, model""",
    "declines": """
        SELECT reason, count(*) AS drafts
        FROM (SELECT unnest(list_distinct(decline_reasons)) AS reason FROM chosen WHERE len(decline_reasons) > 0)
        GROUP BY ALL ORDER BY drafts DESC, reason""",
    "faults": f"""
        SELECT capability, count(DISTINCT id) AS drafts, arg_max(code, time) AS code, arg_max(message, time) AS message
        FROM (SELECT id, time, unnest(faults, recursive := true) FROM chosen WHERE len(faults) > 0)
        GROUP BY ALL ORDER BY drafts DESC, capability LIMIT {MOST_ROWS}""",
    "topics": f"""
        SELECT topic, arg_max(instruction, time) AS instruction, count(*) AS times
        FROM (SELECT time, unnest(uncovered, recursive := true) FROM chosen WHERE len(uncovered) > 0)
        GROUP BY ALL ORDER BY times DESC, max(time) DESC, topic LIMIT {MOST_TOPICS}""",
    "unstable": f"""
        , planned AS NOT MATERIALIZED (FROM chosen WHERE answered_by NOT IN ('rules', 'cache', 'fallback', 'no plan')),
        worst AS (
            SELECT request, answered_by, count(*) AS drafts FROM planned GROUP BY ALL
            HAVING min(behaviour) != max(behaviour) ORDER BY drafts DESC, request LIMIT {MOST_ROWS})
        SELECT arg_max(goal, time) AS goal, answered_by, drafts, count(DISTINCT behaviour) AS different_plans,
            arg_min(id, behaviour) AS one_draft, arg_max(id, behaviour) AS other_draft, request::TEXT AS request
        FROM planned JOIN worst USING (request, answered_by)
        GROUP BY request, answered_by, drafts ORDER BY drafts DESC, different_plans DESC, goal""",
    "reviews": """
        SELECT count(*) AS reviews, count(*) FILTER (state = 'submitted') AS waiting, count(hours) AS answered,
            quantile_disc(hours, 0.5) AS median_hours, quantile_disc(hours, 0.95) AS p95_hours,
            count(*) FILTER (state = 'approved') AS approved,
            count(*) FILTER (state = 'approved' AND revisions = 1) AS unchanged,
            count(*) FILTER (state = 'rejected') AS rejected
        FROM reviewed""",
    "waits": f"""
        SELECT wait, count(*) AS reviews FROM reviewed GROUP BY wait ORDER BY list_position({list(WAITS)}, wait)""",
    "choices": """
        SELECT plan, count(*) AS submitted, count(*) FILTER (state = 'approved') AS approved FROM reviewed
        WHERE draft IN (SELECT id FROM drafts WHERE plans > 1) AND plan LIKE 'plan-_' GROUP BY ALL ORDER BY plan""",
    "options": """
        SELECT DISTINCT tenant, answered_by AS planner, model, catalog_version FROM chosen""",
}
_LEADS = {
    "day": "time::DATE::TEXT = $day",
    "reason": "list_contains(decline_reasons, $reason)",
    "capability": "list_contains([fault.capability FOR fault IN faults], $capability)",
    "topics": "list_has_any([gap.topic FOR gap IN uncovered], $topics::TEXT[])",
    "request": "request = try_cast($request AS BIGINT)",
    "wait": "id IN (SELECT draft FROM reviewed WHERE wait = $wait)",
    "outcome": "id IN (SELECT draft FROM reviewed WHERE outcome = $outcome)",
    "chosen": "plans > 1 AND id IN (SELECT draft FROM reviewed WHERE plan = $chosen)",
}
LEADS = tuple(_LEADS)


class Measures(Tables):
    def measure(self, name: str, scope: Scope) -> DataFrame:
        return self._frame(_QUERIES[name], scope, {})

    def drafts_behind(self, scope: Scope, leads: Mapping[str, object], limit: int | None) -> DataFrame:
        """Newest first."""
        query = f"""
            SELECT id AS draft, time, goal, answered_by, plans, milliseconds,
                prompt_tokens + answer_tokens AS tokens, {COST} AS cost, author, tenant, model, catalog_version
            FROM (
                SELECT * EXCLUDE (body, uncovered, faults, decline_reasons) FROM chosen
                WHERE {" AND ".join(["true", *(_LEADS[name] for name in leads)])}
                ORDER BY time DESC {"" if limit is None else f"LIMIT {limit:d}"})
            LEFT JOIN prices USING (model) ORDER BY time DESC"""
        return self._frame(query, scope, leads)

    def prices(self) -> dict[str, Price]:
        return {model: Price(*rest) for model, *rest in self._select("FROM prices ORDER BY model")}

    def set_price(self, model: str, price: Price | None) -> None:
        if price:
            self._insert("INSERT OR REPLACE INTO prices", model=model, prompt=price.prompt, answer=price.answer)
        else:
            self._connection.execute("DELETE FROM prices WHERE model = ?", [model])

    def _frame(self, query: str, scope: Scope, more: Mapping[str, object]) -> DataFrame:
        given = {
            name: stamp(value) if isinstance(value, datetime) else value
            for name, value in {**vars(scope), "tenants": self._tenants}.items()
            if value is not None
        }
        every, own, drafted = (
            " AND ".join(["true", *(_TESTS[name] for name in given if name in names)])
            for names in (_TESTS, _TESTS.keys() - _OF_DRAFTS_ALONE, _OF_DRAFTS_ALONE)
        )
        of_draft = f"AND draft IN (SELECT id FROM drafts WHERE {drafted})" * (drafted != "true")
        priced = f"SELECT *, prompt_tokens + answer_tokens AS tokens, {COST} AS cost"
        tables = f"""
            WITH chosen AS NOT MATERIALIZED (FROM drafts WHERE {every}),
            priced AS ({priced} FROM chosen LEFT JOIN prices USING (model)),
            calls AS ({priced} FROM model_calls LEFT JOIN prices USING (model) WHERE {every}),
            reviewed AS (FROM (
                SELECT tenant, state, revisions, submitted AS time, split_part(source, '/', 1) AS draft,
                    split_part(split_part(source, '/', 2), '.', 1) AS plan, epoch(answered - submitted) / 3600 AS hours,
                    {list(WAITS)}[CASE WHEN hours < 1 THEN 1 WHEN hours < 24 THEN 2 WHEN hours < 168 THEN 3
                        WHEN hours >= 168 THEN 4 WHEN state = 'submitted' THEN 5 ELSE 6 END] AS wait,
                    CASE state WHEN 'rejected' THEN 'Rejected' WHEN 'approved'
                        THEN if(revisions = 1, 'Approved unchanged', 'Approved after changes') END AS outcome
                FROM reviews) WHERE {own} {of_draft})"""
        return self._connection.execute(tables + query, {**given, **more}).df()
