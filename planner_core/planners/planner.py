"""What a planner is given, and what it answers."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from planner_core.analysis.validation import validate
from planner_core.catalog import Catalog
from planner_core.findings import Finding
from planner_core.plan import Plan
from planner_core.records import Record
from planner_core.request import Request
from planner_core.settings import STEP_LIMIT

Reason = Literal[
    "INVALID_PLAN", "NOT_COVERED", "REJECTED", "UNAVAILABLE", "NETWORK", "REFUSED", "TRUNCATED", "EMPTY", "CLIENT_ERROR"
]


@dataclass(frozen=True)
class Precedent:
    """The wording behind an approved flow, and its plan."""

    goal: str
    plan: Plan


@dataclass(frozen=True)
class Brief:
    request: Request
    catalog: Catalog
    """Only what the request's tenant may use."""
    count: int = 2
    """The most plans that are wanted."""
    step_limit: int = STEP_LIMIT
    precedents: Sequence[Precedent] = ()
    progress: Callable[[str], None] = lambda _: None
    """Tells the waiting user what is happening."""

    def check(self, plan: Plan) -> list[Finding]:
        return validate(plan, self.catalog, self.request.shapes, self.request.tenant, self.step_limit)


@dataclass(frozen=True)
class Candidate:
    plan: Plan
    rationale: str


class ModelCall(Record):
    """One exchange with a model, exactly as it was sent and answered."""

    model: str
    messages: tuple[dict[str, str], ...]
    answer: str = ""
    prompt_tokens: int | None = None
    answer_tokens: int | None = None
    milliseconds: int = 0


@dataclass(frozen=True)
class Proposal:
    candidates: Sequence[Candidate]
    """Best first."""
    uncovered: Sequence[str] = ()
    """The instructions that no step carries out, in the request's own words."""
    notes: Sequence[str] = ()
    """What the user should know of how these plans were made."""
    calls: Sequence[ModelCall] = ()


@dataclass(frozen=True)
class Decline:
    reason: Reason
    detail: str
    """The cause and its fix, for the user."""
    uncovered: Sequence[str] = ()
    invalid: Sequence[Candidate] = ()
    """Plans that did not pass, kept so that they can be seen and mended."""
    calls: Sequence[ModelCall] = ()


class Planner(Protocol):
    """The planner of highest priority is asked first: approved flows are 200, the model 100, the offline planner 0."""

    @property
    def name(self) -> str: ...

    @property
    def priority(self) -> int: ...

    def plan(self, brief: Brief) -> Proposal | Decline | None:
        """Never runs a capability. None passes a request that is not meant for this planner."""
