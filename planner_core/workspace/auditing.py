"""Reading the ledger."""

from __future__ import annotations

from planner_core.store import Entry
from planner_core.workspace.base import Base


class Auditing(Base):
    def ledger(self, subject: str | None = None, limit: int | None = None) -> list[Entry]:
        """The newest entries, oldest first. `subject` is a draft's id or a flow's name."""
        with self._store.read() as session:
            return session.ledger.entries(subject, limit)
