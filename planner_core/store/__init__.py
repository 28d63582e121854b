"""All SQL: the workspace's DuckDB file."""

from planner_core.store.database import Store
from planner_core.store.ledger import Entry
from planner_core.store.session import Session

__all__ = ["Entry", "Session", "Store"]
