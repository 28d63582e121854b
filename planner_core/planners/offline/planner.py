"""The planner that needs no model."""

from __future__ import annotations

from planner_core.planners.planner import Brief, Decline, Proposal
from planner_core.reading import Indexes, read
from planner_core.settings import Settings
from planner_core.values import to_value


class OfflinePlanner:
    """Keep one for long: it holds the encoder and the catalogs' indexes, and threads may share it."""

    name = "offline"
    priority = 0

    def __init__(self, settings: Settings) -> None:
        self.indexes = Indexes(settings)

    def plan(self, brief: Brief) -> Proposal | Decline:
        # These load numpy, which a process that never drafts should not pay for.
        from planner_core.planners.offline.drafting import draft
        from planner_core.planners.offline.scene import Scene
        from planner_core.planners.offline.scorer import fitted

        index = self.indexes.of(brief.catalog, brief.progress)
        values = {name: to_value(value) for name, value in brief.request.context.items()}
        scene = Scene(read(brief.request.goal), index, fitted(encoder=index.meanings.encoder is not None), values)
        return draft(scene, brief, [self.indexes.note] if self.indexes.note else [])
