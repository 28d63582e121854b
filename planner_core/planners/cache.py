"""Answering a request again with the valid plans that a costly planner gave for it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from planner_core.findings import errors
from planner_core.hashing import digest
from planner_core.plan import Plan
from planner_core.planners.planner import Brief, Candidate, Decline, Planner, Proposal
from planner_core.records import Record


class Kept(Record):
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
    keep: Callable[[str, Kept], None]

    @property
    def name(self) -> str:
        return self.planner.name

    @property
    def priority(self) -> int:
        return self.planner.priority

    def plan(self, brief: Brief) -> Proposal | Decline | None:
        key = self._key(brief)
        if not brief.fresh and (kept := self.recall(key)):
            candidates = [Candidate(Plan.parse(text), rationale) for text, rationale in kept.plans]
            return Proposal(candidates, kept.uncovered, kept.notes, cached=True)
        answer = self.planner.plan(brief)
        if isinstance(answer, Proposal):
            valid = [(one.plan.text, one.rationale) for one in answer.candidates if not errors(brief.check(one.plan))]
            if valid:
                self.keep(key, Kept(plans=tuple(valid), uncovered=tuple(answer.uncovered), notes=tuple(answer.notes)))
        return answer

    def _key(self, brief: Brief) -> str:
        """The context counts by its names and types alone, since the model sees no more of it."""
        request, precedents = brief.request, [(one.goal, one.plan.text) for one in brief.precedents]
        asked = [request.goal, request.tenant, request.shapes, brief.count, brief.step_limit, brief.answers]
        return digest([self.setup, asked, brief.catalog.fingerprint, brief.policies, precedents])
