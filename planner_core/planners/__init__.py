"""The planner chain, and the planners that come with it."""

from planner_core.planners.planner import Brief, Candidate, Decline, ModelCall, Planner, Proposal, Reason

__all__ = ["Brief", "Candidate", "Decline", "ModelCall", "Planner", "Proposal", "Reason"]
