"""A run: what it was asked to do, and what has come of it."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

from planner_core.errors import InputError
from planner_core.flows import Flow
from planner_core.plan import Call, Progress, advance
from planner_core.plan.interpreter import Status, Turn
from planner_core.runtime.outcomes import Outcomes, Unanswered, label, results_of
from planner_core.values import Value

type RunStatus = Literal["succeeded", "failed", "nothing ran", "running", "stopped", "needs a decision"]
type StepStatus = Literal["ran", "skipped", "failed", "blocked", "waiting", "running", "unknown"]

RUN_ID = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.@-]{0,99}")


@dataclass(frozen=True)
class Job:
    """All that a run starts from. Whoever reads it back verifies the flow again."""

    id: str
    flow: Value
    context: dict[str, Value] = field(repr=False)


@dataclass(frozen=True)
class CallReport:
    label: str
    status: StepStatus
    reason: str
    inputs: dict[str, Value] | None
    output: Value


@dataclass(frozen=True)
class StepReport:
    capability: str
    status: StepStatus
    reason: str
    calls: tuple[CallReport, ...] = field(repr=False)
    """One, or one for each item of its loop. None until the step is reached."""


@dataclass(frozen=True, repr=False)
class Run:
    id: str
    flow: Flow
    context: dict[str, Value]
    outcomes: Outcomes
    active: bool = False
    """Whether some process is at work on it now."""

    @cached_property
    def progress(self) -> Progress:
        flow = self.flow
        return advance(flow.plan, flow.catalog, self.context, results_of(self.outcomes), flow.policies)

    @cached_property
    def unanswered(self) -> list[Call]:
        """The calls that were made, and of which nobody knows whether they took effect."""
        return [] if self.active else [call for call in self.progress.ready if call.key in self.outcomes]

    @property
    def undecided(self) -> list[str]:
        """Those that are not safe to repeat, and so wait for a person."""
        return [label(call.key) for call in self.unanswered if not call.may_retry]

    @property
    def status(self) -> RunStatus:
        if (status := self.progress.status) != "running" or self.active:
            return status
        return "needs a decision" if self.undecided else "stopped"

    @property
    def succeeded(self) -> bool:
        return self.status == "succeeded"

    def __bool__(self) -> bool:
        """So that `if runner.run(...)` cannot take a failure for a success."""
        return self.succeeded

    @cached_property
    def steps(self) -> dict[str, StepReport]:
        found = {}
        for id, state in self.progress.steps.items():
            step = self.flow.plan.by_id[id]
            calls = tuple(self._call(label((id, at if step.loop else None)), one) for at, one in enumerate(state.turns))
            begun = next((call for call in calls if call.status in ("unknown", "running")), None)
            status, reason = (begun.status, begun.reason) if begun else (_resting(state.status), state.reason)
            if step.loop and calls and status != "waiting":
                tally = Counter(call.status for call in calls)
                reason = f"Items: {', '.join(f'{count:,} {of}' for of, count in tally.items())}. {reason}".strip()
            found[id] = StepReport(step.capability, status, reason, calls)
        return found

    def _call(self, name: str, turn: Turn) -> CallReport:
        status, reason = _resting(turn.status), turn.reason
        if turn.call and isinstance(outcome := self.outcomes.get(turn.call.key), Unanswered):
            status, reason = ("running", "") if self.active else ("unknown", outcome.reason)
        return CallReport(name, status, reason, turn.call.inputs if turn.call else None, turn.output)

    @property
    def outputs(self) -> dict[str, Value]:
        """Of each step that ran. A loop's is the list for the items that ran."""
        return {
            id: outputs if self.flow.plan.by_id[id].loop else outputs[0]
            for id, step in self.steps.items()
            if step.status == "ran"
            for outputs in [[call.output for call in step.calls if call.status == "ran"]]
        }

    @property
    def headline(self) -> str:
        told = {"nothing ran": "ran no step", "running": "is running", "stopped": "stopped before its end"}
        return f"The run {self.id} of {self.flow.ref} {told.get(self.status, self.status)}."

    def __repr__(self) -> str:
        lines = (f"  {id}: {step.status}. {step.reason}".rstrip() for id, step in self.steps.items())
        return "\n".join([self.headline, *lines])


def _resting(status: Status) -> StepStatus:
    return "waiting" if status == "ready" else status


def checked_id(id: str) -> str:
    if not RUN_ID.fullmatch(id):
        raise InputError(
            f"`{id[:100]}` cannot name a run.",
            "Use up to 100 letters, digits and `_ . @ -`, the first a letter or digit.",
        )
    return id
