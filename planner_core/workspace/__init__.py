"""The operations that every front end calls."""

from planner_core.workspace.cataloguing import Cataloguing
from planner_core.workspace.evaluating import Evaluating
from planner_core.workspace.governing import Governing
from planner_core.workspace.measuring import Measuring
from planner_core.workspace.promoting import Promoting
from planner_core.workspace.reporting import Reporting
from planner_core.workspace.running import Running
from planner_core.workspace.sources import Source

__all__ = ["Source", "Workspace"]


class Workspace(Governing, Evaluating, Promoting, Reporting, Running, Measuring, Cataloguing):
    """A folder of drafts, reviews, flows and their ledger. Any number of processes may use it at once."""
