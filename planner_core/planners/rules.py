"""The planner that answers from approved flows, with no model."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from planner_core.flows import Flow
from planner_core.planners.planner import Brief, Candidate, Decline, Proposal


@dataclass(frozen=True)
class RulePlanner:
    triggered: Callable[[str, str], Flow | None]
    """The live flow of a tenant that has a wording as its trigger."""
    name: str = "rules"
    priority: int = 200

    def plan(self, brief: Brief) -> Proposal | Decline | None:
        if not (flow := self.triggered(brief.request.tenant, brief.request.goal)):
            return None
        if drift := flow.drift(brief.catalog, brief.policies):
            return Decline("INVALID_PLAN", f"The approved flow `{flow.ref}` needs a new review. {' '.join(drift)}")
        approvers = " and ".join(approval.by for approval in flow.approvals)
        rationale = f"This is version {flow.version} of the flow “{flow.name}”, approved by {approvers}."
        return Proposal([Candidate(flow.plan, rationale)], uncovered=[gap.instruction for gap in flow.gaps])
