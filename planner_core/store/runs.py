"""Stored runs."""

from planner_core.store.tables import Tables


class Runs(Tables):
    pass
