"""One planning run, as it is stored. It holds the context's names and types, never its values."""

from collections import Counter
from datetime import datetime
from functools import cached_property

from planner_core.analysis.coverage import Coverage
from planner_core.catalog import Capability
from planner_core.display import Displayed
from planner_core.errors import InputError, suggest
from planner_core.findings import Finding, errors
from planner_core.flows import Trigger
from planner_core.flows.near import NearMiss
from planner_core.language import Shape
from planner_core.plan import Plan
from planner_core.planners.planner import Question, Reason
from planner_core.records import Record
from planner_core.values import Scalar

FALLBACK = "plan-fallback"


class DraftPlan(Record, Displayed):
    id: str
    text: str
    rationale: str
    findings: tuple[Finding, ...] = ()
    uncovered: tuple[str, ...] = ()
    coverage: Coverage | None = None
    """None for an approved flow, whose reviewer has judged that."""
    breaks: tuple[str, ...] = ()
    """The policies that it was not proved to keep, when it was drafted."""
    edited_from: str | None = None
    editors: tuple[str, ...] = ()
    capabilities: tuple[Capability, ...] = ()
    """What it used of each when it was made, so that it can show itself with no workspace."""

    @cached_property
    def plan(self) -> Plan:
        return Plan.parse(self.text)

    @property
    def is_valid(self) -> bool:
        return not errors(self.findings)


class Recommendation(Record):
    plan: str
    reason: str


class Declined(Record):
    planner: str
    reason: Reason
    detail: str
    invalid: tuple[DraftPlan, ...] = ()


class Draft(Record, Displayed):
    id: str
    at: datetime
    author: str | None
    earlier_authors: tuple[str, ...] = ()
    """Of the drafts that this one revises."""
    goal: str
    tenant: str
    context: dict[str, Shape]
    context_ref: str
    capability_map_version: str
    planner: str
    """The planner that answered, or the last that was asked."""
    plans: tuple[DraftPlan, ...]
    cached: bool = False
    cached_from: str | None = None
    """The draft whose answer it repeats."""
    flow: str | None = None
    """The approved flow that answered, as `name@2`."""
    triggers: tuple[Trigger, ...] | None = None
    """That flow's, so that an edit of its plan is submitted with them."""
    slots: dict[str, Scalar] = {}  # noqa: RUF012
    """What its slots read in the goal."""
    near_misses: tuple[NearMiss, ...] = ()
    recommended: Recommendation | None = None
    edits: tuple[DraftPlan, ...] = ()
    uncovered: tuple[str, ...]
    """What the first plan leaves out."""
    questions: tuple[Question, ...] = ()
    answers: dict[str, str] = {}  # noqa: RUF012
    """To the questions of the drafts that this one revises."""
    notes: tuple[str, ...]
    declines: tuple[Declined, ...]
    milliseconds: int

    @property
    def contributors(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(filter(None, [*self.earlier_authors, self.author])))

    @property
    def is_fallback(self) -> bool:
        return any(plan.id == FALLBACK for plan in self.plans)

    @property
    def every_plan(self) -> dict[str, DraftPlan]:
        invalid = (plan for decline in self.declines for plan in decline.invalid)
        return {plan.id: plan for plan in (*self.plans, *invalid, *self.edits)}

    def __getitem__(self, id: str) -> DraftPlan:
        if id not in self.every_plan:
            raise InputError(f"The draft {self.id} has no `{id}`.", suggest(id, self.every_plan, "Draft it again."))
        return self.every_plan[id]

    def ref(self, plan: DraftPlan | str = "") -> str:
        """How commands and links name one of its plans: by default, the first."""
        id = plan.id if isinstance(plan, DraftPlan) else plan or next(iter(self.every_plan), "plan-a")
        return f"{self.id}/{id}"

    def latest(self, plan: DraftPlan) -> DraftPlan:
        """The newest edit of `plan`, or itself."""
        return next((edit for edit in reversed(self.edits) if _root(edit.id) == _root(plan.id)), plan)

    def edit_id(self, plan: DraftPlan) -> str:
        """The id of the next edit of `plan`: `plan-a.2`, then `plan-a.3`."""
        return f"{_root(plan.id)}.{2 + sum(_root(edit.id) == _root(plan.id) for edit in self.edits)}"

    @property
    def summary(self) -> dict[str, object]:
        """The ledger's `PLANNER_SUMMARY`."""
        return {
            "planner": self.planner,
            "planCount": len(self.plans),
            "planIds": [plan.id for plan in self.plans],
            "planHashes": {plan.id: plan.plan.hash for plan in self.plans},
            "rationale": {plan.id: plan.rationale for plan in self.plans},
            "capabilityCounts": {plan.id: Counter(step.capability for step in plan.plan.steps) for plan in self.plans},
            "contextRef": self.context_ref,
            "capabilityMapVersion": self.capability_map_version,
            "tenant": self.tenant,
            "cached": self.cached,
            "milliseconds": self.milliseconds,
        }


def _root(id: str) -> str:
    return id.partition(".")[0]
