"""Approved flows: exporting and verifying them."""

from collections.abc import Sequence
from pathlib import Path

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey

from planner_core.catalog import Catalog
from planner_core.documents import parse_document, read_bytes
from planner_core.errors import RefusedError
from planner_core.export import Drafted, Packages, export_files
from planner_core.flows import Flow
from planner_core.flows.history import History
from planner_core.flows.names import draft_of
from planner_core.flows.signing import public_pem, read_public_key
from planner_core.plan import Policy
from planner_core.workspace.base import sample_catalog
from planner_core.workspace.finding import find_flow, find_history
from planner_core.workspace.keys import signing_key, stored_key
from planner_core.workspace.versioning import Versioning


class Publishing(Versioning):
    def export(self, ref: str | Flow, format: str = "json", *, by: str | None = None) -> str:
        """The text of the flow's own file. The same version always gives the same bytes."""
        return next(iter(self.export_files(ref, format, by=by).values()))

    def export_files(
        self, ref: str | Flow, format: str = "json", *, by: str | None = None, packages: Packages | None = None
    ) -> dict[str, str]:
        """Text by file name: the flow's own file, then those that an engine needs beside it.

        A flow that needs a new review is given only to someone who spells out its version, as in `NAME@2`.
        """
        ref, insisted = (ref.ref, False) if isinstance(ref, Flow) else (ref, "@" in ref)
        with self._store.read() as session:
            flow = find_flow(session, ref)
            draft = session.draft(draft_of(flow.source))
        who = self._maybe_actor(by, (), flow.tenant)
        if not insisted and (obstacle := self.export_obstacle(flow)):
            raise obstacle
        drafted = Drafted(draft.context_ref, tuple(plan.id for plan in draft.plans)) if draft else None
        files = export_files(flow, format, drafted, packages)
        with self._store.write() as session:
            find_history(session, ref).require_unrevoked(flow)
            Flow.verified(
                flow.document, signing_key(self.folder, session).public_key(), f"The stored flow `{flow.ref}`"
            )
            session.ledger.append("EXPORT", flow.name, who, {"version": flow.version, "format": format})
        return files

    def export_obstacle(self, flow: Flow) -> RefusedError | None:
        if not (drift := _lapses(flow, *self._catalog_and_policies())):
            return None
        return RefusedError(
            f"`{flow.ref}` needs a new review, so it is not fit to deploy. {' '.join(drift[:5])}",
            f"Submit it again. To have the file all the same, name its version: {flow.ref}.",
        )

    def lapsed_flows(self) -> list[Flow]:
        """The live flows that need a new review, since the catalog or a policy has changed."""
        catalog, policies = self._catalog_and_policies()
        return [flow for flow in self.flows() if _lapses(flow, catalog, policies)]

    def verify(self, file: str | Path | bytes, key: str | Path | None = None, name: str = "The file") -> Flow:
        """The flow in a file, if the public key in the file `key`, else the workspace's, signed exactly that.

        Whichever key is trusted, a flow that this workspace has revoked is refused.
        """
        self.refuse_revoked(flow := self._signed(file, key, name))
        return flow

    def _signed(self, file: str | Path | bytes, key: str | Path | None, name: str = "The file") -> Flow:
        if not isinstance(file, bytes):
            file, name = read_bytes(file), str(file)
        return Flow.verified(parse_document(file, name), self.trusted_key(key), name)

    def refuse_revoked(self, flow: Flow) -> None:
        if history := self._history_with(flow):
            history.require_unrevoked(flow)

    def standing(self, flow: Flow) -> str:
        """What this workspace knows against a flow that verifies, if anything. A file alone cannot know it."""
        if not (history := self._history_with(flow)):
            return ""
        if not history.live:
            return "It is no longer in force: no version is live."
        if history.live.version != flow.version:
            return f"It has since been replaced by version {history.live.version}."
        if _lapses(flow, *self._catalog_and_policies()):
            return "The catalog or a policy has since changed, so it needs a new review."
        return ""

    def public_key(self) -> str:
        """As PEM. With it, anyone can verify this workspace's flows."""
        with self._store.write() as session:
            return public_pem(signing_key(self.folder, session).public_key())

    def trusted_key(self, key: str | Path | None) -> Ed25519PublicKey:
        """The public key in the file `key`, else the workspace's."""
        if key:
            return read_public_key(key)
        if own := stored_key(self.folder):
            return own.public_key()
        raise RefusedError(
            f"There is no key to trust: none was given, and the workspace {self.folder} has none.",
            "Give the public key of the workspace that approved the flow. `plandesk key` prints it there.",
        )

    def _history_with(self, flow: Flow) -> History | None:
        """None unless this very version is this workspace's, and not another's flow of the same name."""
        with self._store.read() as session:
            history = session.of_all_tenants.history(flow.name)
        if not history or all(known.signature != flow.signature for known in history.versions):
            return None
        self._maybe_actor(None, (), flow.tenant)
        return history


def _lapses(flow: Flow, catalog: Catalog, policies: Sequence[Policy]) -> list[str]:
    """The samples say nothing of a flow that was made on a catalog file."""
    unrelated = not flow.on_samples and catalog is sample_catalog()
    return flow.policy_drift(policies) if unrelated else flow.drift(catalog, policies)
