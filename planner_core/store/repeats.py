"""The drafts of one request."""

from __future__ import annotations

from planner_core.planners.draft import Draft
from planner_core.store.drafts import wording
from planner_core.store.tables import Tables, decoded


class Repeats(Tables):
    def drafts_like(self, draft: Draft, limit: int) -> list[tuple[Draft, str | None, str]]:
        """The last `limit`, oldest first, each with the model that was asked and its catalog's fingerprint."""
        query = "SELECT body, model, catalog FROM drafts WHERE wording = ? AND tenant = ? ORDER BY time DESC LIMIT ?"
        found = self._select(query, wording(draft), draft.tenant, limit)
        return [(decoded(Draft, body), model, catalog) for body, model, catalog in reversed(found)]
