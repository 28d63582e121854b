"""Stored drafts, and the cache of the model's answers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from planner_core.planners import ModelCall
from planner_core.planners.cache import Kept
from planner_core.planners.draft import Draft
from planner_core.store.ledger import stamp
from planner_core.store.tables import Tables


class Drafts(Tables):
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


def _total(counts: Iterable[int | None]) -> int | None:
    """Unknown if no count is known."""
    known = [count for count in counts if count is not None]
    return sum(known) if known else None
