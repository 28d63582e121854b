"""Reading and writing records, for the parts of a session."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeVar, cast

from duckdb import DuckDBPyConnection

from planner_core.errors import WorkspaceError
from planner_core.records import Record

AnyRecord = TypeVar("AnyRecord", bound=Record)


@dataclass(frozen=True)
class Tables:
    _connection: DuckDBPyConnection
    _tenants: tuple[str, ...] | None = None
    """The only tenants whose records may be read. None is all of them."""

    def _insert(self, statement: str, **row: Any) -> None:
        self._connection.execute(
            f"{statement} ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})", [*row.values()]
        )

    def _records(self, kind: type[AnyRecord], source: str, *parameters: object) -> list[AnyRecord]:
        rows = self._connection.execute(f"SELECT body FROM {source}", parameters).fetchall()
        return [cast(AnyRecord, _decoded(kind, body)) for (body,) in rows]


@lru_cache(maxsize=1024)
def _decoded(kind: type[Record], body: str) -> Record:
    """Records are immutable, so a long-lived process parses each plan and catalog once."""
    try:
        return kind.from_json(body)
    except ValueError:
        raise WorkspaceError(
            f"A stored {kind.__name__.lower()} is damaged.", "Restore the workspace from a back-up."
        ) from None
