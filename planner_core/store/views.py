"""Users' own queries, over the documented views.

A query is one SELECT whose tree names only views, and it runs in an engine of its own, which has the file read-only
and can open no other.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer
from typing import TYPE_CHECKING, Any

import duckdb
from duckdb import DuckDBPyConnection

from planner_core.errors import InputError, RefusedError, suggest
from planner_core.store.database import FILE, Store, copy_database, transaction
from planner_core.store.engine import MEMORY, confined, literal
from planner_core.store.telemetry import COST

if TYPE_CHECKING:
    from pandas import DataFrame

Parameters = Sequence[object] | Mapping[str, object] | None

MOST_ROWS = 1_000_000
COPIED_UP_TO = 200_000_000
"""Bytes. A file this small is queried in a copy, which keeps nobody waiting."""
SECONDS_ON_A_COPY, SECONDS_UNDER_LOCK = 60.0, 5.0

_PRICED = "LEFT JOIN stored.prices USING (model) WHERE {visible}"
VIEWS = {
    "drafts": f"""
        SELECT id AS draft, time, tenant, author, goal, answered_by, model, catalog_version, plans, decline_reasons,
            milliseconds, model_calls, prompt_tokens, answer_tokens, {COST} AS cost
        FROM stored.drafts {_PRICED}""",
    "model_calls": f"""
        SELECT draft, time, tenant, model, purpose, milliseconds, prompt_tokens, answer_tokens, {COST} AS cost
        FROM stored.model_calls {_PRICED}""",
    "uncovered": """
        SELECT id AS draft, time, tenant, unnest(uncovered, recursive := true) FROM stored.drafts WHERE {visible}""",
    "faults": """
        SELECT id AS draft, time, tenant, unnest(faults, recursive := true) FROM stored.drafts WHERE {visible}""",
    "reviews": """
        SELECT name AS flow, tenant, state, source, revisions, submitted, answered, updated
        FROM stored.reviews WHERE {visible}""",
    "flows": """
        SELECT body ->> 'name' AS flow, version, tenant, time AS approved, live, body ->> 'request' AS request,
            body ->> 'planHash' AS plan_hash
        FROM stored.flows WHERE {visible}""",
    "ledger": """
        SELECT seq, time, kind, actor, subject, tenant, body, previous, hash FROM stored.ledger WHERE {visible}""",
    "prices": "SELECT model, prompt AS prompt_price, answer AS answer_price FROM stored.prices",
}
_MAKERS = {"range", "generate_series", "unnest", "json_each", "json_tree"}
"""The table functions that only make rows of their arguments."""
_PRYING = {"stats", "json_serialize_plan"}
"""They tell of what lies beneath a view."""


def run_query(store: Store, query: str, parameters: Parameters) -> DataFrame:
    with TemporaryDirectory() as scratch, ExitStack() as lock:
        path, seconds = lock.enter_context(store.held()), SECONDS_UNDER_LOCK
        if path == MEMORY or path.stat().st_size <= COPIED_UP_TO:
            path, seconds = copy_database(path, Path(scratch) / FILE), SECONDS_ON_A_COPY
        with transaction(path):
            pass
        if path != store.path:
            lock.close()
        with confined(path) as engine:
            _show_views(engine, path, store.tenants)
            return _answer(engine, query, parameters, seconds)


def _show_views(engine: DuckDBPyConnection, path: Path, tenants: tuple[str, ...] | None) -> None:
    visible = "true" if tenants is None else f"list_contains([{', '.join(map(literal, tenants))}]::TEXT[], tenant)"
    engine.execute(f"ATTACH {literal(path)} AS stored (TYPE duckdb, READ_ONLY)")
    for name, view in VIEWS.items():
        engine.execute(f"CREATE VIEW {name} AS {view.format(visible=visible)}")
    engine.execute("SET TimeZone = 'UTC'; SET memory_limit = '2GB'; SET lock_configuration = true")


def _answer(engine: DuckDBPyConnection, query: str, parameters: Parameters, seconds: float) -> DataFrame:
    (timer := Timer(seconds, engine.interrupt)).start()
    try:
        _check(engine, query)
        frame: DataFrame = engine.sql(query, params=parameters).limit(MOST_ROWS + 1).df()
    except duckdb.InterruptException:
        raise RefusedError(
            f"The query was stopped after {seconds:g} seconds.", "Ask for less, such as a shorter period."
        ) from None
    except duckdb.Error as error:
        raise InputError(f"The query failed. {str(error).strip()}") from None
    finally:
        timer.cancel()
    if len(frame) > MOST_ROWS:
        raise RefusedError(f"The query gives more than {MOST_ROWS:,} rows.", "Group them, or add a LIMIT.")
    return frame


def _check(engine: DuckDBPyConnection, query: str) -> None:
    if [statement.type for statement in engine.extract_statements(query)] != [duckdb.StatementType.SELECT]:
        raise RefusedError("Only one SELECT statement can be run here.", "Queries read the workspace, and no more.")
    [(text,)] = engine.execute("SELECT json_serialize_sql(?)", [query]).fetchall()
    nodes: list[dict[str, Any]] = []
    try:
        tree = json.loads(text, object_hook=lambda node: nodes.append(node) or node)  # type: ignore[func-returns-value]
    except RecursionError:
        raise InputError("The query is nested too deeply.", "Simplify it.") from None
    if tree["error"]:
        raise RefusedError("Only a plain SELECT statement can be run here.", tree["error_message"])
    own = {entry["key"].lower() for node in nodes for entry in (node.get("cte_map") or {}).get("map", ())}
    for name in _strays(nodes, VIEWS.keys() | own):
        raise RefusedError(f"A query cannot use `{name[:80]}`.", suggest(name, VIEWS))


def _strays(nodes: Sequence[Mapping[str, Any]], known: set[str]) -> Iterator[str]:
    for node in nodes:
        match node:
            case {"type": "BASE_TABLE", "qualified_name": {"path": path}}:
                # A name with a dot in it would be a stored table's, or a file's.
                if (name := ".".join(path)).lower() not in known or not re.fullmatch(r"\w+", name):
                    yield name
            case {"type": "TABLE_FUNCTION", "function": function}:
                if (name := function.get("function_name", "")).lower() not in _MAKERS:
                    yield name
            case {"function_name": name} if name.lower() in _PRYING:
                yield name
            case {"type": "SHOW_REF", "query": None} if node["table_name"] != '"tables"':
                yield "SHOW"
