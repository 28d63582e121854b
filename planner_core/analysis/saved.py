"""A case that is kept with a flow, and run again on each revision of its plan."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import TypeVar

from planner_core.analysis.cases import Case, Trial
from planner_core.analysis.examination import Examination
from planner_core.analysis.matching import match
from planner_core.plan import Plan
from planner_core.records import Record

Item = TypeVar("Item")


class SavedCase(Record):
    case: Case
    plan: str
    """The text of the plan that it was saved on, whose step ids it uses."""
    calls: tuple[str, ...]
    """What that plan did with it, which is what is expected of later ones."""
    failed: bool
    by: str
    at: datetime

    @classmethod
    def of(cls, trial: Trial, plan: Plan, by: str, at: datetime) -> SavedCase:
        calls, failed = tuple(trial.outcome.elements()), trial.progress.status == "failed"
        return cls(case=trial.case, plan=plan.text, calls=calls, failed=failed, by=by, at=at)

    def run_on(self, examination: Examination) -> Rerun:
        old, new = Plan.parse(self.plan), examination.plan
        pairs = ((old.steps[a], new.steps[b]) for a, b in match(old, new).items())
        ids = {was.id: now.id for was, now in pairs if was.capability == now.capability}

        def renamed(by_step: dict[str, Item]) -> dict[str, Item]:
            return {ids[id]: item for id, item in by_step.items() if id in ids}

        failures = tuple(renamed(dict.fromkeys(self.case.failures)))
        update = {"outputs": renamed(self.case.outputs), "failures": failures, "expected": renamed(self.case.expected)}
        return Rerun(self, examination.dry_run(self.case.model_copy(update=update)))


@dataclass(frozen=True)
class Rerun:
    saved: SavedCase
    trial: Trial

    @property
    def lost(self) -> list[str]:
        """The calls that were expected and not made."""
        return list((Counter(self.saved.calls) - self.trial.outcome).elements())

    @property
    def gained(self) -> list[str]:
        return list((self.trial.outcome - Counter(self.saved.calls)).elements())

    @property
    def passes(self) -> bool:
        return not (self.lost or self.gained) and self.saved.failed == (self.trial.progress.status == "failed")
