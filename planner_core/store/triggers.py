"""The triggers of stored flows."""

from __future__ import annotations

from planner_core.flows import Flow
from planner_core.flows.names import folded
from planner_core.store.tables import Tables


class Triggers(Tables):
    def add_triggers(self, flow: Flow) -> None:
        for trigger in flow.triggers:
            self._insert(
                "INSERT INTO triggers", key=folded(flow.name), version=flow.version, wording=folded(trigger.wording)
            )

    def triggered(self, tenant: str, wording: str) -> Flow | None:
        source = "flows JOIN triggers USING (key, version) WHERE live AND tenant = ? AND wording = ?"
        return next(iter(self._records(Flow, source, tenant, folded(wording))), None)
