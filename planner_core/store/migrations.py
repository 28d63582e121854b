"""The schema, as named steps. Append only: a step that was released never changes."""

from __future__ import annotations

from duckdb import DuckDBPyConnection

from planner_core.errors import WorkspaceError

# `body` is the whole record as JSON. The typed columns repeat what queries filter and sum, which is several times
# faster. Times are UTC. The big tables have no index, since the workspace lock already makes each write exclusive.
MIGRATIONS = {
    "001_first_schema": """
        CREATE TABLE ledger (
            seq BIGINT NOT NULL, time TIMESTAMP NOT NULL, kind TEXT NOT NULL, actor TEXT, subject TEXT NOT NULL,
            body TEXT NOT NULL, hash TEXT NOT NULL);
        CREATE TABLE drafts (
            id TEXT NOT NULL, time TIMESTAMP NOT NULL, author TEXT, tenant TEXT NOT NULL, goal TEXT NOT NULL,
            planner TEXT NOT NULL, fallback BOOLEAN NOT NULL, cached BOOLEAN NOT NULL, model TEXT,
            catalog_version TEXT NOT NULL,
            plans INTEGER NOT NULL, uncovered TEXT[] NOT NULL, decline_reasons TEXT[] NOT NULL,
            milliseconds INTEGER NOT NULL, prompt_tokens BIGINT, answer_tokens BIGINT, body TEXT NOT NULL);
        CREATE TABLE reviews (
            id TEXT PRIMARY KEY, key TEXT NOT NULL, tenant TEXT NOT NULL, state TEXT NOT NULL,
            submitted TIMESTAMP NOT NULL, updated TIMESTAMP NOT NULL, body TEXT NOT NULL);
        CREATE TABLE flows (
            key TEXT, version INTEGER, tenant TEXT NOT NULL, time TIMESTAMP NOT NULL, live BOOLEAN NOT NULL,
            triggers TEXT[] NOT NULL, body TEXT NOT NULL, PRIMARY KEY (key, version));
        CREATE TABLE cache (key TEXT PRIMARY KEY, time TIMESTAMP NOT NULL, body TEXT NOT NULL);
        CREATE TABLE catalogs (seq INTEGER PRIMARY KEY, body TEXT NOT NULL);
    """,
}


def migrate(connection: DuckDBPyConnection) -> None:
    """Runs in the caller's transaction, so a migration is whole or absent."""
    connection.execute("CREATE TABLE IF NOT EXISTS migrations (name TEXT PRIMARY KEY)")
    applied = {name for (name,) in connection.execute("SELECT name FROM migrations").fetchall()}
    if applied - MIGRATIONS.keys():
        raise WorkspaceError("This workspace was written by a newer Plandesk.", "Upgrade Plandesk to open it.")
    for name, statements in MIGRATIONS.items():
        if name not in applied:
            connection.execute(statements)
            connection.execute("INSERT INTO migrations VALUES (?)", [name])
