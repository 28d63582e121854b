"""From a submitted plan to a frozen, signed flow."""

from planner_core.flows.definition import Definition, Gap
from planner_core.flows.events import Decision, Event
from planner_core.flows.flow import Flow
from planner_core.flows.review import Review
from planner_core.flows.triggers import Trigger

__all__ = ["Decision", "Definition", "Event", "Flow", "Gap", "Review", "Trigger"]
