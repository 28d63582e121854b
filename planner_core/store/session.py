"""The reads and writes of one transaction. They return records, never a connection."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache
from typing import Any, TypeVar, cast

from duckdb import DuckDBPyConnection

from planner_core.catalog import Catalog
from planner_core.errors import WorkspaceError
from planner_core.flows import Flow, Review
from planner_core.flows.names import folded
from planner_core.hashing import canonical
from planner_core.planners import ModelCall
from planner_core.planners.cache import Kept
from planner_core.planners.draft import Draft
from planner_core.records import Record
from planner_core.store.ledger import Ledger, stamp
from planner_core.store.telemetry import Telemetry, measure

AnyRecord = TypeVar("AnyRecord", bound=Record)


@dataclass(frozen=True)
class Session:
    _connection: DuckDBPyConnection

    @property
    def ledger(self) -> Ledger:
        return Ledger(self._connection)

    def telemetry(self, since: datetime | None, tenant: str | None) -> Telemetry:
        return measure(self._connection, since, tenant)

    def add_draft(self, draft: Draft, calls: Sequence[ModelCall]) -> None:
        self._insert(
            "INSERT INTO drafts",
            id=draft.id,
            time=stamp(draft.at),
            author=draft.author,
            tenant=draft.tenant,
            goal=draft.goal,
            planner=draft.planner,
            fallback=draft.is_fallback,
            cached=draft.cached,
            model=calls[0].model if calls else None,
            catalog_version=draft.capability_map_version,
            plans=len(draft.plans),
            uncovered=list(draft.uncovered),
            decline_reasons=[decline.reason for decline in draft.declines],
            milliseconds=draft.milliseconds,
            prompt_tokens=_total(call.prompt_tokens for call in calls),
            answer_tokens=_total(call.answer_tokens for call in calls),
            body=draft.to_json(),
        )

    def update_draft(self, draft: Draft) -> None:
        self._connection.execute("UPDATE drafts SET body = ? WHERE id = ?", [draft.to_json(), draft.id])

    def draft(self, id: str) -> Draft | None:
        return next(iter(self._records(Draft, "drafts WHERE id = ?", id)), None)

    def drafts(self, limit: int) -> list[Draft]:
        return self._records(Draft, "drafts ORDER BY time DESC LIMIT ?", limit)

    def keep(self, key: str, answer: Kept, forget_before: datetime) -> None:
        self._connection.execute("DELETE FROM cache WHERE time < ? AND key != ?", [stamp(forget_before), key])
        self._insert("INSERT OR REPLACE INTO cache", key=key, time=stamp(datetime.now(UTC)), body=answer.to_json())

    def kept(self, key: str, since: datetime) -> Kept | None:
        return next(iter(self._records(Kept, "cache WHERE key = ? AND time >= ?", key, stamp(since))), None)

    def save_review(self, review: Review) -> None:
        self._insert(
            "INSERT OR REPLACE INTO reviews",
            id=review.id,
            key=folded(review.name),
            tenant=review.definition.tenant,
            state=review.state,
            submitted=stamp(review.events[0].at),
            updated=stamp(review.events[-1].at),
            body=review.to_json(),
        )

    def review(self, name: str) -> Review | None:
        """The open review of a flow, else its last."""
        return next(iter(self.reviews_of(name, 1)), None)

    def reviews_of(self, name: str, limit: int | None = None) -> list[Review]:
        order = "state IN ('submitted', 'changes requested') DESC, updated DESC"
        return self._records(Review, f"reviews WHERE key = ? ORDER BY {order} LIMIT ?", folded(name), limit)

    def open_reviews(self) -> list[Review]:
        return self._records(Review, "reviews WHERE state IN ('submitted', 'changes requested') ORDER BY submitted")

    def closed_reviews(self, limit: int) -> list[Review]:
        return self._records(
            Review, "reviews WHERE state IN ('approved', 'rejected') ORDER BY updated DESC LIMIT ?", limit
        )

    def names(self) -> list[str]:
        """Every name that a plan was ever submitted under, folded."""
        return [key for (key,) in self._connection.execute("SELECT DISTINCT key FROM reviews ORDER BY key").fetchall()]

    def add_flow(self, flow: Flow) -> None:
        """It becomes the live version."""
        self._connection.execute("UPDATE flows SET live = false WHERE key = ? AND live", [folded(flow.name)])
        self._insert(
            "INSERT INTO flows",
            key=folded(flow.name),
            version=flow.version,
            tenant=flow.tenant,
            time=stamp(flow.approvals[-1].at),
            live=True,
            triggers=[folded(trigger.wording) for trigger in flow.triggers],
            body=canonical(flow.document),
        )

    def versions(self, name: str) -> list[Flow]:
        """Oldest first."""
        return self._records(Flow, "flows WHERE key = ? ORDER BY version", folded(name))

    def live_flows(self, tenant: str | None = None, limit: int | None = None) -> list[Flow]:
        """Newest first."""
        return self._records(
            Flow, "flows WHERE live AND ($1 IS NULL OR tenant = $1) ORDER BY time DESC LIMIT $2", tenant, limit
        )

    def triggered(self, tenant: str, wording: str) -> Flow | None:
        found = self._records(
            Flow, "flows WHERE live AND tenant = ? AND list_contains(triggers, ?)", tenant, folded(wording)
        )
        return next(iter(found), None)

    def set_catalog(self, catalog: Catalog) -> None:
        body = canonical(catalog.model_dump(exclude_defaults=True))
        self._connection.execute("INSERT INTO catalogs SELECT count(*) + 1, ? FROM catalogs", [body])

    def catalog(self, imports_ago: int = 0) -> Catalog | None:
        return next(iter(self._records(Catalog, "catalogs ORDER BY seq DESC LIMIT 1 OFFSET ?", imports_ago)), None)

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


def _total(counts: Iterable[int | None]) -> int | None:
    """Unknown if no count is known."""
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
