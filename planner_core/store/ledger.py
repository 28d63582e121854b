"""The append-only record. Each entry's hash covers the entry and the hash before it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from hashlib import sha256
from typing import Any, Literal

from pydantic import AwareDatetime

from planner_core.documents import parse_json
from planner_core.errors import InputError
from planner_core.flows.names import folded
from planner_core.hashing import canonical
from planner_core.store.tables import Tables
from planner_core.values import Value, to_value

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
    "PRICES",
    "RESTORED",
]


ABOUT_NO_TENANT = ("CATALOG", "POLICIES", "PRICES", "RESTORED")
_EPOCH = datetime.fromtimestamp(0, UTC)

# `Entry.true_hash`, as DuckDB works it out.
HASH = """sha256(concat(previous, chr(10), seq, chr(10), epoch_us(time), chr(10), kind, chr(10), actor, chr(10),
    subject, chr(10), tenant, chr(10), body))"""


@dataclass(frozen=True)
class Entry:
    seq: int
    at: AwareDatetime
    kind: Kind
    actor: str | None
    subject: str
    """The draft, flow or catalog that it is about."""
    tenant: str | None
    body: Any
    previous: str
    hash: str

    @property
    def true_hash(self) -> str:
        """What `hash` is, unless the entry was changed."""
        microseconds = (self.at - _EPOCH) // timedelta(microseconds=1)
        fields = (self.previous, self.seq, microseconds, self.kind, self.actor or "", self.subject, self.tenant or "")
        return sha256("\n".join([*map(str, fields), canonical(self.body)]).encode()).hexdigest()


def stamp(at: datetime) -> datetime:
    """A time as the tables hold it."""
    return at.astimezone(UTC).replace(tzinfo=None)


class Ledger(Tables):
    def append(self, kind: Kind, subject: str, actor: str | None, body: object, tenant: str | None = None) -> str:
        """Returns the new head of the chain. By default the tenant is that of the review or draft `subject`."""
        seq, previous = self.head()
        tenant = tenant or (None if kind in ABOUT_NO_TENANT else self._tenant_of(subject))
        entry = Entry(seq + 1, datetime.now(UTC), kind, actor, subject, tenant, to_value(body), previous, "")
        row = [entry.seq, stamp(entry.at), kind, actor, subject, tenant, canonical(entry.body), previous]
        self._connection.execute(
            "INSERT INTO ledger VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", [*row, hash := entry.true_hash]
        )
        return hash

    def head(self) -> tuple[int, str]:
        """The number and hash of the newest entry."""
        rows = self._connection.execute("SELECT seq, hash FROM ledger WHERE seq = (SELECT max(seq) FROM ledger)")
        return next(iter(rows.fetchall()), (0, ""))

    def entries(
        self, subject: str | None = None, limit: int | None = None, kinds: Sequence[str] = (), before: int | None = None
    ) -> list[Entry]:
        """The newest `limit` entries, oldest first. Whoever is kept to some tenants sees only their entries."""
        tests = {
            "lower(subject) = lower(?)": subject,
            "kind IN ?": list(kinds) or None,
            "seq < ?": before,
            "tenant IN ?": self._tenants,
        }
        given = {test: value for test, value in tests.items() if value is not None}
        # The numbers are found first, so that only the bodies that are wanted are read.
        numbers = self._connection.execute(
            f"SELECT seq FROM ledger WHERE {' AND '.join(['true', *given])} ORDER BY seq DESC LIMIT ?",
            [*given.values(), limit],
        ).fetchall()
        rows = self._connection.execute(
            "FROM ledger WHERE seq IN (SELECT unnest(?::BIGINT[])) ORDER BY seq", [[seq for (seq,) in numbers]]
        ).fetchall()
        return [
            Entry(seq, at.replace(tzinfo=UTC), kind, actor, about, tenant, _body(body), previous, hash)
            for seq, at, kind, actor, about, tenant, body, previous, hash in rows
        ]

    def _tenant_of(self, subject: str) -> str | None:
        name = re.split("[/@]", subject)[0]
        for source in ("reviews WHERE key = ? ORDER BY updated DESC", "drafts WHERE id = ?"):
            for (tenant,) in self._connection.execute(
                f"SELECT tenant FROM {source} LIMIT 1", [folded(name)]
            ).fetchall():
                return str(tenant)
        return None


def _body(text: str) -> Value:
    """An entry that is no longer JSON is still listed, with its text."""
    try:
        return parse_json(text, "An entry")
    except InputError:
        return text
