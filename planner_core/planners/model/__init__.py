"""The planner that asks a language model."""

from planner_core.planners.model.checkup import Checkup, check_connection
from planner_core.planners.model.planner import ModelPlanner
from planner_core.planners.model.prompt import PROMPT_VERSION

__all__ = ["PROMPT_VERSION", "Checkup", "ModelPlanner", "check_connection"]
