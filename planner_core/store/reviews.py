"""Stored reviews, every revision of them, and who has read which."""

from planner_core.flows import Definition, Review
from planner_core.flows.names import folded
from planner_core.store.ledger import stamp
from planner_core.store.tables import Tables


class Reviews(Tables):
    def save_review(self, review: Review) -> None:
        answers = (event.at for event in review.events if event.action not in ("submitted", "withdrawn"))
        self._insert(
            "INSERT OR REPLACE INTO reviews",
            id=review.id,
            key=folded(review.name),
            name=review.name,
            tenant=review.definition.tenant,
            state=review.state,
            source=review.source,
            revisions=len({event.revision for event in review.events}),
            submitted=stamp(review.events[0].at),
            answered=next(map(stamp, answers), None),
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
            Review, "reviews WHERE state IN ('approved', 'rejected', 'withdrawn') ORDER BY updated DESC LIMIT ?", limit
        )

    def names(self) -> list[str]:
        """Every name that a plan was ever submitted under, folded."""
        return [key for (key,) in self._select("SELECT DISTINCT key FROM reviews ORDER BY key")]

    def add_revision(self, definition: Definition) -> None:
        self._insert(
            "INSERT OR IGNORE INTO revisions",
            revision=definition.revision,
            tenant=definition.tenant,
            body=definition.to_json(),
        )

    def revision(self, revision: str) -> Definition | None:
        return next(iter(self._records(Definition, "revisions WHERE revision = ?", revision)), None)

    def add_reading(self, review: str, person: str, revision: str) -> None:
        self._connection.execute(
            "INSERT INTO readings SELECT count(*), ?, ?, ? FROM readings", [review, folded(person), revision]
        )

    def readings(self, review: str, person: str) -> list[str]:
        """The revisions that a person has seen, the latest first."""
        query = "SELECT revision FROM readings WHERE review = ? AND person = ? ORDER BY seq DESC"
        return [revision for (revision,) in self._select(query, review, folded(person))]
