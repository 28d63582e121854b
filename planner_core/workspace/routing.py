"""Which approved flow answers a request."""

from __future__ import annotations

from collections.abc import Sequence

from planner_core.errors import RefusedError
from planner_core.flows import Definition, Flow, Trigger
from planner_core.flows.names import folded
from planner_core.planners.rules import RulePlanner
from planner_core.request import DEFAULT_TENANT, Request
from planner_core.store import Session
from planner_core.workspace.sources import Source
from planner_core.workspace.tracing import Tracing


class Routing(Tracing):
    @property
    def _rules(self) -> RulePlanner:
        return RulePlanner(self._triggered)

    def _triggered(self, tenant: str, wording: str) -> Flow | None:
        with self._store.read() as session:
            return session.triggered(tenant, wording)


def triggers_for(source: Source, triggers: Sequence[str] | None) -> tuple[Trigger, ...]:
    if triggers is None and source.triggers is not None:
        return source.triggers
    if triggers is None:
        triggers = (
            [t.wording for t in source.definition.triggers] if source.definition else [source.goal] * bool(source.goal)
        )
    goals = (Request(wording, tenant=source.tenant or DEFAULT_TENANT).goal for wording in triggers)
    wordings = {folded(goal): goal.strip() for goal in goals}
    return tuple(Trigger(wording=wording) for wording in wordings.values())


def refuse_collisions(definition: Definition, session: Session) -> None:
    for trigger in definition.triggers:
        other = session.triggered(definition.tenant, trigger.wording)
        if other and folded(other.name) != folded(definition.name):
            raise RefusedError(
                f"The flow `{other.name}` already answers “{trigger.wording}”.",
                f"Submit this as the next version of `{other.name}`, or without that trigger.",
            )
