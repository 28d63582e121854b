"""Recording a draft in the ledger, and reading the ledger."""

from __future__ import annotations

from collections.abc import Sequence

from planner_core.planners import Brief, ModelCall
from planner_core.planners.basis import Basis
from planner_core.planners.draft import Draft
from planner_core.store import Entry, Session
from planner_core.workspace.tracing import Tracing


class Auditing(Tracing):
    def ledger(
        self, subject: str | None = None, limit: int | None = None, kinds: Sequence[str] = (), before: int | None = None
    ) -> list[Entry]:
        """The newest entries, oldest first. `subject` is a draft's id or a flow's name, `before` an entry's number."""
        with self._store.read() as session:
            return session.ledger.entries(subject, limit, kinds, before)

    def _record_draft(self, session: Session, draft: Draft, calls: Sequence[ModelCall], brief: Brief) -> None:
        encoder = draft.planner == "offline" and not self._offline.indexes.note
        basis, snapshots = Basis.of(draft, brief, shown=bool(calls) or draft.cached, encoder=encoder)
        for fingerprint, content in snapshots.items():
            session.add_snapshot(fingerprint, content)
        session.add_draft(draft, calls, basis.catalog)
        session.add_calls(draft, calls, draft.author, "draft")
        for decline in draft.declines:
            about = decline.model_dump(exclude={"invalid"})
            session.ledger.append("DECLINE", draft.id, draft.author, about, draft.tenant)
        effort = {"modelCalls": len(calls), "repairs": sum(map(is_repair, calls))}
        summary = draft.summary | effort | {"basis": basis.model_dump(exclude_defaults=True)}
        session.ledger.append("PLANNER_SUMMARY", draft.id, draft.author, summary, draft.tenant)


def is_repair(call: ModelCall) -> bool:
    """It carries the model's last answer back to it."""
    return any(message["role"] == "assistant" for message in call.messages)
