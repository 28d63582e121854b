"""The operations that every front end calls."""

from planner_core.workspace.editing import Editing
from planner_core.workspace.evaluating import Evaluating
from planner_core.workspace.publishing import Publishing
from planner_core.workspace.reviewing import Reviewing
from planner_core.workspace.sources import Source

__all__ = ["Source", "Workspace"]


class Workspace(Editing, Evaluating, Reviewing, Publishing):
    """A folder of drafts, reviews, flows and their ledger. Any number of processes may use it at once."""
