"""The planner that asks a language model."""

from planner_core.planners.model.planner import ModelPlanner

__all__ = ["ModelPlanner"]
