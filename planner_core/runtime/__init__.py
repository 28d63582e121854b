"""Running a verified flow, in this process or on Temporal. It needs no workspace."""

from planner_core.runtime.calls import OutcomeUnknownError, current_call
from planner_core.runtime.course import Limits
from planner_core.runtime.run import Run
from planner_core.runtime.runner import Runner

__all__ = ["Limits", "OutcomeUnknownError", "Run", "Runner", "current_call"]
