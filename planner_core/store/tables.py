"""Reading and writing records, for the parts of a session."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, Self, cast

from duckdb import DuckDBPyConnection

from planner_core.errors import WorkspaceError
from planner_core.records import Record

# These names shadow the tables', so that no query can forget the limit.
_LIMITED = "WITH " + ", ".join(
    f"{table} AS (FROM main.{table} WHERE list_contains(getvariable('tenants'), tenant))"
    for table in ("drafts", "reviews", "revisions", "flows")
)


@dataclass(frozen=True)
class Tables:
    _connection: DuckDBPyConnection
    _tenants: tuple[str, ...] | None = None
    """The only tenants whose records may be read. None is all of them."""

    @property
    def of_all_tenants(self) -> Self:
        """For the checks that must hold across tenants, such as that a name is free. Show nothing read this way."""
        return replace(self, _tenants=None)

    def _select(self, query: str, *parameters: object) -> list[tuple[Any, ...]]:
        """The rows of a query in which drafts, reviews and flows are only what may be read."""
        if self._tenants is not None:
            self._connection.execute("SET VARIABLE tenants = ?::TEXT[]", [list(self._tenants)])
            query = f"{_LIMITED} {query}"
        return self._connection.execute(query, parameters).fetchall()

    def _insert(self, statement: str, **row: Any) -> None:
        self._connection.execute(
            f"{statement} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
        )

    def _records[AnyRecord: Record](self, kind: type[AnyRecord], source: str, *parameters: object) -> list[AnyRecord]:
        rows = self._select(f"SELECT body FROM {source}", *parameters)
        return [decoded(kind, body) for (body,) in rows]


def decoded[AnyRecord: Record](kind: type[AnyRecord], body: str) -> AnyRecord:
    return cast(AnyRecord, _decoded(kind, body))


@lru_cache(maxsize=1024)
def _decoded(kind: type[Record], body: str) -> Record:
    """Records are immutable, so a long-lived process parses each plan and catalog once."""
    try:
        return kind.from_json(body)
    except ValueError:
        raise WorkspaceError(
            f"A stored {kind.__name__.lower()} is damaged.", "Restore the workspace from a back-up."
        ) from None
