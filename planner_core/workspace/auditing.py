"""The ledger: recording a draft in it, reading and verifying it, and bundles of it."""

import re
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

from planner_core.catalog import Catalog
from planner_core.documents import read_text
from planner_core.errors import InputError, WorkspaceError
from planner_core.planners import Brief, ModelCall
from planner_core.planners.basis import Basis, is_repair
from planner_core.planners.draft import Draft
from planner_core.store import Entry, Session
from planner_core.workspace.archiving import Archiving
from planner_core.workspace.bundles import Bundle, basis_in
from planner_core.workspace.keys import stored_key
from planner_core.workspace.publishing import Publishing
from planner_core.workspace.replaying import Replay, replay
from planner_core.workspace.sources import find_draft
from planner_core.workspace.tracing import Tracing
from planner_core.workspace.verification import Verification, verify

_VERIFY = "Run `plandesk ledger verify`."


class Auditing(Tracing, Publishing, Archiving):
    def ledger(
        self, subject: str | None = None, limit: int | None = None, kinds: Sequence[str] = (), before: int | None = None
    ) -> list[Entry]:
        """The newest entries, oldest first. `subject` is a draft's id or a flow's name, `before` an entry's number."""
        with self._store.read() as session:
            return session.ledger.entries(subject, limit, kinds, before)

    def verify_ledger(
        self,
        flows: Sequence[str | Path | bytes] = (),
        heads: Sequence[str] = (),
        key: str | Path | None = None,
        progress: Callable[[str], None] = lambda _: None,
    ) -> Verification:
        """`flows` are exported files, and `heads` hashes that were noted elsewhere. `key` is the files' public key."""
        if wrong := next((head for head in heads if not re.fullmatch("[0-9a-fA-F]{64}", head.strip())), None):
            raise InputError(f"`{wrong[:80]}` is not an entry's hash.", "Give all 64 characters.")
        self._require_folder()
        exports = [self._signed(file, key) for file in flows]
        trusted = self.trusted_key(key) if key or stored_key(self.folder) else None
        return verify(self._store, trusted, exports, [head.strip().lower() for head in heads], progress)

    def bundle(self, draft: str) -> str:
        """The text of a file from which `replay` derives the draft's plans again. It holds no context value."""
        with self._store.read() as session:
            found = find_draft(session, draft)
            entries = [one for id in filter(None, [found.cached_from, found.id]) for one in session.ledger.entries(id)]
            summaries = (one for one in entries if (one.kind, one.subject) == ("PLANNER_SUMMARY", found.id))
            if not (summary := next(summaries, None)):
                raise WorkspaceError(f"The ledger has no entry for the draft {found.id}.", _VERIFY)
            basis = basis_in(summary)
            catalog, policies, precedents = map(session.snapshot, (basis.catalog, basis.policies, basis.precedents))
            name, _, version = (found.flow or "").partition("@")
            flow = next((one for one in session.versions(name) if str(one.version) == version), None)
        parts = {"draft": found, "policies": policies, "precedents": precedents, "flow": flow, "ledger": entries}
        bundle = Bundle.model_validate(parts | {"catalog": Catalog.unpacked(str(catalog)).capabilities})
        if flaw := bundle.flaw():
            raise WorkspaceError(f"The stored draft disagrees with the ledger: {flaw}.", _VERIFY)
        return bundle.text()

    def replay(self, file: str | Path, context: Mapping[str, object] | None = None) -> Replay:
        """Derive a bundle's plans again. No model is asked, and nothing in the workspace is read or changed."""
        return replay(Bundle.checked(read_text(Path(file)), str(file)), self.settings, context)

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
