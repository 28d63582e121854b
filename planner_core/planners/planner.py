"""What a planner is given, and what it answers."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

from planner_core.analysis.validation import validate
from planner_core.catalog import Catalog
from planner_core.findings import Finding
from planner_core.flows.matcher import Match
from planner_core.plan import Plan, Policy
from planner_core.records import Record
from planner_core.request import Request
from planner_core.settings import STEP_LIMIT

type Reason = Literal[
    "INVALID_PLAN", "NOT_COVERED", "REJECTED", "UNAVAILABLE", "NETWORK", "REFUSED", "TRUNCATED", "EMPTY", "CLIENT_ERROR"
]


@dataclass(frozen=True)
class Precedent:
    """The wording behind an approved flow, and its plan."""

    goal: str
    plan: Plan


NONE_OF_THESE = ""
"""The answer that an instruction means none of the capabilities offered. It then stays uncovered."""


class Suggestion(Record):
    answer: str
    """What to put in `Brief.answers` to choose it: a capability's id, or one of an input's choices."""
    description: str = ""


class Question(Record):
    """Something that a planner is unsure of. The plans stand without an answer, and an answer revises them."""

    id: str
    """Its key in `Brief.answers`. It stays the same while the request's text does."""
    kind: Literal["instruction", "value"]
    text: str
    """The question, as a sentence."""
    start: int
    end: int
    """With `start`, the place in the request's text of the instruction that it is about."""
    suggestions: tuple[Suggestion, ...] = ()
    """For an instruction, its three likeliest capabilities; `NONE_OF_THESE` is always an answer too.
    For a value, the choices, if the input has any."""
    chosen: str | None = None
    """For an instruction, the capability that the first plan uses for it, if any."""
    input: str | None = None
    """For a value, the plan's `input` that stands in for it until it is answered."""


@dataclass(frozen=True)
class Brief:
    request: Request
    catalog: Catalog
    """Only what the request's tenant may use."""
    count: int = 2
    """The most plans that are wanted."""
    step_limit: int = STEP_LIMIT
    precedents: Sequence[Precedent] = ()
    policies: Sequence[Policy] = ()
    """Standing rules that the plans will be held to."""
    fresh: bool = False
    """No earlier answer may be reused."""
    progress: Callable[[str], None] = lambda _: None
    """Tells the waiting user what is happening."""
    answers: Mapping[str, str] = field(default_factory=dict)
    """Answers to an earlier draft's questions, by `Question.id`. One that does not fit is asked again."""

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
    fault: Reason | None = None
    """Why the answer could not be used."""
    finds: dict[str, tuple[str, ...]] = {}  # noqa: RUF012
    """On the first call after a second search: the capabilities that it found for each gap."""


@dataclass(frozen=True)
class Proposal:
    candidates: Sequence[Candidate]
    """Best first."""
    uncovered: Sequence[str] = ()
    """The instructions that no step carries out, in the request's own words."""
    notes: Sequence[str] = ()
    """What the user should know of how these plans were made."""
    calls: Sequence[ModelCall] = ()
    questions: Sequence[Question] = ()
    cached_from: str | None = None
    """The draft whose answer this repeats."""
    match: Match | None = None
    """The approved flow that answers, and what its slots read."""


@dataclass(frozen=True)
class Decline:
    reason: Reason
    detail: str
    """The cause and its fix, for the user."""
    uncovered: Sequence[str] = ()
    invalid: Sequence[Candidate] = ()
    """Plans that did not pass, kept so that they can be seen and mended."""
    calls: Sequence[ModelCall] = ()
    questions: Sequence[Question] = ()


class Planner(Protocol):
    """The planner of highest priority is asked first: approved flows are 200, the model 100, the offline planner 0."""

    @property
    def name(self) -> str: ...

    @property
    def priority(self) -> int: ...

    def plan(self, brief: Brief) -> Proposal | Decline | None:
        """Never runs a capability. None passes a request that is not meant for this planner."""
