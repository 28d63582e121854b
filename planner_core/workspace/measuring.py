"""Telemetry."""

from __future__ import annotations

from datetime import datetime
from importlib import import_module

from planner_core.store.telemetry import Telemetry
from planner_core.workspace.tracing import Tracing


class Measuring(Tracing):
    def telemetry(self, since: datetime | None = None, tenant: str | None = None) -> Telemetry:
        # Loaded before the lock is taken, since it takes a second.
        import_module("pandas")
        with self._store.read() as session:
            return session.telemetry(since, tenant)
