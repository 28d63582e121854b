"""Stored flows, and which version of each is live."""

from __future__ import annotations

from planner_core.flows import Flow
from planner_core.flows.names import folded
from planner_core.hashing import canonical
from planner_core.store.ledger import stamp
from planner_core.store.triggers import Triggers


class Flows(Triggers):
    def add_flow(self, flow: Flow) -> None:
        """It becomes the live version."""
        self._connection.execute("UPDATE flows SET live = false WHERE key = ? AND live", [folded(flow.name)])
        self._insert(
            "INSERT INTO flows",
            key=folded(flow.name),
            version=flow.version,
            tenant=flow.tenant,
            time=stamp(flow.approvals[-1].at),
            live=True,
            body=canonical(flow.document),
        )
        self.add_triggers(flow)

    def versions(self, name: str) -> list[Flow]:
        """Oldest first."""
        return self._records(Flow, "flows WHERE key = ? ORDER BY version", folded(name))

    def live_flows(self, tenant: str | None = None, limit: int | None = None) -> list[Flow]:
        """Newest first."""
        return self._records(
            Flow, "flows WHERE live AND ($1 IS NULL OR tenant = $1) ORDER BY time DESC LIMIT $2", tenant, limit
        )
