"""The append-only record. Each entry's hash covers the entry and the hash before it."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Literal

from duckdb import DuckDBPyConnection

from planner_core.documents import parse_json
from planner_core.hashing import canonical, digest
from planner_core.values import Value

Kind = Literal[
    "PLANNER_SUMMARY",
    "MODEL_CALL",
    "DECLINE",
    "EDIT",
    "SUBMITTED",
    "CHANGES_REQUESTED",
    "REJECTED",
    "APPROVED",
    "EXPORT",
    "CATALOG",
    "POLICIES",
    "COMMENT",
    "WAIVER",
    "WITHDRAWN",
    "ROLLED_BACK",
    "REVOKED",
    "CASE",
    "RUN",
]


@dataclass(frozen=True)
class Entry:
    seq: int
    at: datetime
    kind: Kind
    actor: str | None
    subject: str
    """The draft, flow or catalog that it is about."""
    body: Value
    hash: str


def stamp(at: datetime) -> datetime:
    """A time as the tables hold it."""
    return at.astimezone(UTC).replace(tzinfo=None)


@dataclass(frozen=True)
class Ledger:
    connection: DuckDBPyConnection

    def append(self, kind: Kind, subject: str, actor: str | None, body: object) -> str:
        """Returns the new head of the chain."""
        head = self.connection.execute("SELECT seq, hash FROM ledger ORDER BY seq DESC LIMIT 1").fetchone()
        seq, previous = head or (0, "")
        row = [seq + 1, stamp(datetime.now(UTC)), kind, actor, subject, canonical(body)]
        hash = digest([previous, *row])
        self.connection.execute("INSERT INTO ledger VALUES (?, ?, ?, ?, ?, ?, ?)", [*row, hash])
        return hash

    def entries(self, subject: str | None = None, limit: int | None = None) -> list[Entry]:
        """The newest `limit` entries, oldest first."""
        rows = self.connection.execute(
            "SELECT * FROM ledger WHERE $1 IS NULL OR lower(subject) = lower($1) ORDER BY seq DESC LIMIT $2",
            [subject, limit],
        ).fetchall()
        return [
            Entry(seq, at.replace(tzinfo=UTC), kind, actor, about, parse_json(body, "A ledger entry"), hash)
            for seq, at, kind, actor, about, body, hash in reversed(rows)
        ]
