"""Drafting plans from a request and a catalog, with no language model."""

from planner_core.planners.offline.planner import OfflinePlanner

__all__ = ["OfflinePlanner"]
