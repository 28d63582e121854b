"""Approved flows: finding, exporting and verifying them."""

from __future__ import annotations

from pathlib import Path

from planner_core.documents import parse_document, read_bytes
from planner_core.errors import RefusedError
from planner_core.export import export
from planner_core.flows import Flow
from planner_core.flows.names import person
from planner_core.flows.signing import public_key, public_pem
from planner_core.workspace.base import Base
from planner_core.workspace.keys import signing_key, stored_key
from planner_core.workspace.sources import find_flow, find_review


class Publishing(Base):
    def flow(self, ref: str) -> Flow:
        """`NAME` is the live version, and `NAME@2` the second."""
        with self._store.read() as session:
            return find_flow(session, ref)

    def flows(self) -> list[Flow]:
        """The live version of each flow, newest first."""
        with self._store.read() as session:
            return session.live_flows()

    def versions(self, name: str) -> list[Flow]:
        """Oldest first. A name that is only in review has none."""
        with self._store.read() as session:
            return session.versions(find_review(session, name).name)

    def export(self, ref: str, format: str = "json", *, by: str | None = None) -> str:
        """The text of the flow file. The same version always gives the same bytes."""
        flow = self.flow(ref)
        text = export(flow, format)
        with self._store.write() as session:
            Flow.verified(
                flow.document, signing_key(self.folder, session).public_key(), f"The stored flow `{flow.ref}`"
            )
            session.ledger.append("EXPORT", flow.name, by and person(by), {"version": flow.version, "format": format})
        return text

    def verify(self, file: str | Path | bytes, key: str | Path | None = None, name: str = "The file") -> Flow:
        """The flow in a file, if the public key in the file `key`, else the workspace's, signed exactly that."""
        if not isinstance(file, bytes):
            file, name = read_bytes(Path(file)), str(file)
        document = parse_document(file, name)
        if key:
            return Flow.verified(document, public_key(read_bytes(Path(key)), str(key)), name)
        if own := stored_key(self.folder):
            return Flow.verified(document, own.public_key(), name)
        raise RefusedError(
            f"There is no key to trust: none was given, and the workspace {self.folder} has none.",
            "Give the public key of the workspace that approved the flow. `plandesk key` prints it there.",
        )

    def standing(self, flow: Flow) -> str:
        """What this workspace knows against a flow that verifies, if anything. A file alone cannot know it."""
        with self._store.read() as session:
            versions = session.versions(flow.name)
        if all(known.signature != flow.signature for known in versions):
            return ""
        if versions[-1].version != flow.version:
            return f"It has since been replaced by version {versions[-1].version}."
        return (
            "The catalog has since changed what it uses, so it needs a new review."
            if flow.drift(self.catalog, self.policies)
            else ""
        )

    def public_key(self) -> str:
        """As PEM. With it, anyone can verify this workspace's flows."""
        with self._store.write() as session:
            return public_pem(signing_key(self.folder, session).public_key())
