"""Answering a request again with the valid plans that a costly planner gave for it."""

from collections.abc import Callable
from dataclasses import dataclass

from planner_core.hashing import digest
from planner_core.plan import Plan
from planner_core.planners.draft import Draft
from planner_core.planners.planner import Brief, Candidate, Decline, Planner, Proposal
from planner_core.records import Record


class Kept(Record):
    draft: str
    plans: tuple[tuple[str, str], ...]
    """Each plan's text and rationale."""
    uncovered: tuple[str, ...]
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Cached:
    planner: Planner
    setup: object
    """All beside the brief that could change the planner's answer, such as its model and prompt."""
    recall: Callable[[str], Kept | None]

    @property
    def name(self) -> str:
        return self.planner.name

    @property
    def priority(self) -> int:
        return self.planner.priority

    def plan(self, brief: Brief) -> Proposal | Decline | None:
        if brief.fresh or not (kept := self.recall(self.key(brief))):
            return self.planner.plan(brief)
        candidates = [Candidate(Plan.parse(text), rationale) for text, rationale in kept.plans]
        return Proposal(candidates, kept.uncovered, kept.notes, cached_from=kept.draft)

    def worth_keeping(self, draft: Draft) -> Kept | None:
        """Stored by the caller, in the same transaction as the draft."""
        valid = [plan for plan in draft.plans if plan.is_valid]
        if draft.planner != self.name or draft.cached or not valid:
            return None
        shared = tuple(text for text in draft.uncovered if all(text in plan.uncovered for plan in valid))
        plans = tuple((plan.text, plan.rationale) for plan in valid)
        return Kept(draft=draft.id, plans=plans, uncovered=shared, notes=draft.notes)

    def key(self, brief: Brief) -> str:
        """The context counts by its names and types alone, since the model sees no more of it."""
        request, precedents = brief.request, [(one.goal, one.plan.text) for one in brief.precedents]
        asked = [request.goal, request.tenant, request.shapes, brief.count, brief.step_limit, brief.answers]
        return digest([self.setup, asked, brief.catalog.fingerprint, brief.policies, precedents])
