"""The schema, as the named steps in `schema/`. Append only: a step that was released never changes."""

from pathlib import Path

from duckdb import DuckDBPyConnection

from planner_core.errors import WorkspaceError

# `body` is the whole record as JSON. The typed columns repeat what queries filter and sum, which is several times
# faster. Times are UTC. The big tables have no index, since the workspace lock already makes each write exclusive.
MIGRATIONS = {
    path.stem: path.read_text(encoding="utf-8") for path in sorted(Path(__file__).with_name("schema").glob("*.sql"))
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
