"""The planner that answers from approved flows, with no model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from planner_core.errors import RefusedError
from planner_core.flows import Flow
from planner_core.flows.matcher import Match, Matcher
from planner_core.planners.planner import Brief, Candidate, Decline, Proposal
from planner_core.render.triggers import still_needed, values_read
from planner_core.render.words import listed


@dataclass(frozen=True)
class RulePlanner:
    match: Callable[[str, str], Match | None]
    """Of a goal, among a tenant's live flows."""
    name: str = "rules"
    priority: int = 200

    @classmethod
    def of(cls, flows: Sequence[Flow]) -> RulePlanner:
        return cls(Matcher(flows).match)

    def plan(self, brief: Brief) -> Proposal | Decline | None:
        try:
            if not (match := self.match(brief.request.goal, brief.request.tenant)):
                return None
            flow, context = match.flow, match.context(brief.request.context)
        except RefusedError as error:
            return Decline("INVALID_PLAN", str(error))
        if drift := flow.drift(brief.catalog, brief.policies):
            return Decline("INVALID_PLAN", f"The approved flow `{flow.ref}` needs a new review. {' '.join(drift)}")
        approvers = listed([approval.by for approval in flow.approvals])
        rationale = f"This is version {flow.version} of the flow “{flow.name}”, approved by {approvers}."
        notes = [
            values_read(match.values),
            still_needed([name for name in flow.plan.input_types if name not in context]),
        ]
        uncovered = [gap.instruction for gap in flow.gaps]
        return Proposal([Candidate(flow.plan, rationale)], uncovered, list(filter(None, notes)), match=match)
