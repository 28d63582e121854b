"""A plan, what it means, and the one interpreter of it."""

from planner_core.plan.interpreter import Call, Done, Failed, Progress, Result, StepState, advance
from planner_core.plan.plan import Plan
from planner_core.plan.policies import Policy

__all__ = ["Call", "Done", "Failed", "Plan", "Policy", "Progress", "Result", "StepState", "advance"]
