"""The planner that needs no model."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import TYPE_CHECKING

from planner_core.analysis.coverage import Coverage, cover
from planner_core.catalog import Catalog
from planner_core.plan import Plan
from planner_core.planners.planner import Brief, Decline, Precedent, Proposal
from planner_core.reading import Indexes
from planner_core.reading.tracing import Trace
from planner_core.settings import Settings
from planner_core.values import to_value

if TYPE_CHECKING:
    from planner_core.reading.index import Index, Taught

_MOST_PRECEDENTS = 20


class OfflinePlanner:
    """Keep one for long: it holds the encoder and the catalogs' indexes, and threads may share it."""

    name = "offline"
    priority = 0

    def __init__(self, settings: Settings) -> None:
        self.indexes = Indexes(settings)
        self._wordings = lru_cache(maxsize=1_000)(_wordings)

    def plan(self, brief: Brief) -> Proposal | Decline:
        """To revise a draft, plan the same request again with `brief.answers` to its questions."""
        # These load numpy, which a process that never drafts should not pay for.
        from planner_core.planners.offline.drafting import draft
        from planner_core.planners.offline.scene import Scene
        from planner_core.planners.offline.scorer import fitted

        index, goal = self.indexes.of(brief.catalog, brief.progress), brief.request.goal
        values = {name: to_value(value) for name, value in brief.request.context.items()}
        scorers = fitted(encoder=index.meanings.encoder is not None)
        scene = Scene(
            index.read(goal, [name for name, value in values.items() if isinstance(value, bool)]),
            index,
            scorers,
            values,
            self._taught(goal, brief.precedents, index),
        )
        return draft(scene, brief, [self.indexes.note] if self.indexes.note else [])

    def cover(self, goal: str, plan: Plan, catalog: Catalog, precedents: Sequence[Precedent] = ()) -> Coverage:
        """How much of `goal` any plan carries out. With the precedents of its draft, it knows the same wordings."""
        index = self.indexes.of(catalog)
        return cover(goal, plan, index, self._taught(goal, precedents, index))

    def _taught(self, goal: str, precedents: Sequence[Precedent], index: Index) -> Taught:
        """The phrases for each capability in the approved flows that share most words with `goal`."""
        words = set(goal.casefold().split())
        nearest = sorted(precedents, key=lambda precedent: -len(words.intersection(precedent.goal.casefold().split())))
        taught = defaultdict(list)
        for precedent in nearest[:_MOST_PRECEDENTS]:
            for id, phrase in self._wordings(precedent, index):
                taught[id].append(phrase)
        return taught


def _wordings(precedent: Precedent, index: Index) -> list[tuple[str, str]]:
    return Trace(index.read(precedent.goal), precedent.plan, index).wordings()
