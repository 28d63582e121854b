"""Stored reviews."""

from __future__ import annotations

from planner_core.flows import Review
from planner_core.flows.names import folded
from planner_core.store.ledger import stamp
from planner_core.store.tables import Tables


class Reviews(Tables):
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
