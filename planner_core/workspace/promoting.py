"""Turning drafts that recur into flows."""

from planner_core.workspace.reviewing import Reviewing


class Promoting(Reviewing):
    pass
