"""Running flows, and the record of their runs."""

from planner_core.workspace.publishing import Publishing


class Running(Publishing):
    pass
