"""A dry run: the interpreter on values that a person or the solver made up. No handler is called."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, Literal

from planner_core.catalog import Catalog
from planner_core.hashing import canonical
from planner_core.language import Expression, Step
from planner_core.plan import Call, Done, Failed, Plan, Policy, Progress, Result, advance
from planner_core.plan.interpreter import CallKey
from planner_core.records import Record
from planner_core.values import Value

MADE_TO_FAIL = "It was made to fail."


class Case(Record):
    name: str = ""
    context: dict[str, Any] = {}  # noqa: RUF012
    outputs: dict[str, Any] = {}  # noqa: RUF012
    """By step. For a step that loops, a list with an output for each item, or one output for all of them."""
    failures: tuple[str, ...] = ()
    """The steps that are made to fail."""
    expected: dict[str, Literal["ran", "skipped", "failed", "blocked"]] = {}  # noqa: RUF012
    """By step."""

    def result(self, call: Call) -> Result:
        return _Results(self)[call.key]


class Missing(Enum):
    MISSING = "missing"


MISSING = Missing.MISSING


@dataclass(frozen=True)
class Fact:
    """A value that decides a case."""

    step: Step
    subject: Expression
    values: tuple[Value | Missing, ...]
    """One, or in a loop one for each item."""


@dataclass(frozen=True)
class Trial:
    """A case, and what the interpreter did with it."""

    case: Case
    progress: Progress
    facts: tuple[Fact, ...] = ()

    @property
    def calls(self) -> list[Call]:
        return [turn.call for state in self.progress.steps.values() for turn in state.turns if turn.call]

    @property
    def outcome(self) -> Counter[str]:
        """What the world sees of the run. It holds no step's id."""
        return Counter(map(signature, self.calls))

    def about(self, plan: Plan, steps: Iterable[str]) -> Trial:
        """With only the facts that bear on `steps`."""
        places = [plan.graph.position[id] for id in steps]
        bearing = {plan.steps[at].id for place in places for at in (place, *plan.graph.ancestors[place])}
        return replace(self, facts=tuple(fact for fact in self.facts if fact.step.id in bearing))

    @property
    def surprises(self) -> dict[str, str]:
        """The steps that did not end as the case expected, and how they did end."""
        ends = {id: state.status for id, state in self.progress.steps.items()}
        return {id: ends[id] for id, expected in self.case.expected.items() if ends.get(id, expected) != expected}

    @property
    def passes(self) -> bool:
        """It ended as the case expects. A case that expects nothing expects a run that succeeds."""
        return not self.surprises if self.case.expected else self.progress.status == "succeeded"


def signature(call: Call) -> str:
    return canonical([call.capability, call.inputs])


def dry_run(plan: Plan, catalog: Catalog, case: Case, policies: Sequence[Policy] = ()) -> Progress:
    return advance(plan, catalog, case.context, _Results(case), policies)


@dataclass(frozen=True)
class _Results(Mapping[CallKey, Result]):
    """Has a result for any call, so that one pass of the interpreter is the whole run."""

    case: Case

    def __getitem__(self, key: CallKey) -> Result:
        step, index = key
        if step in self.case.failures:
            return Failed(MADE_TO_FAIL)
        output = self.case.outputs.get(step, {})
        if index is not None and isinstance(output, list):
            return Done(output[index] if index < len(output) else {})
        return Done(output)

    def __iter__(self) -> Iterator[CallKey]:
        return iter(())

    def __len__(self) -> int:
        return 0
