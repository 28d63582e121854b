"""The drafts of one request."""

from __future__ import annotations

from planner_core.planners.draft import Draft
from planner_core.store.tables import Tables, decoded


class Repeats(Tables):
    def drafts_like(self, draft: Draft, limit: int) -> list[tuple[Draft, str | None, str]]:
        """The last `limit`, oldest first, each with the model that was asked and its catalog's fingerprint."""
        query = (
            "SELECT body, model, catalog_version FROM drafts WHERE goal = ? AND tenant = ? ORDER BY time DESC LIMIT ?"
        )
        return [
            (decoded(Draft, body), *rest)
            for body, *rest in reversed(self._select(query, draft.goal, draft.tenant, limit))
        ]
