"""Driving the interpreter: what it finds ready is started, retried and recorded.

A Temporal workflow runs this too, so it is deterministic: no clock, no chance, no thread and no set's order.
"""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, field
from math import inf

from planner_core.errors import InputError
from planner_core.flows import Flow
from planner_core.plan import Call, Failed
from planner_core.plan.interpreter import Interpreter
from planner_core.runtime.calls import Attempt
from planner_core.runtime.outcomes import Outcome, Outcomes, Unanswered, results_of
from planner_core.values import Value

_YEAR = 365 * 86_400
_LONGEST_PAUSE = 30
_UNDER_WAY = Unanswered("The run stopped before it answered.")


@dataclass(frozen=True)
class Limits:
    timeout: float = 60
    """Seconds for one attempt."""
    timeouts: Mapping[str, float] = field(default_factory=dict)
    """By capability, in place of `timeout`."""
    attempts: int = 3
    """For an idempotent capability. Any other has one."""
    pause: float = 0.2
    """Seconds before the second attempt. It doubles for each that follows."""
    parallel: int = 16
    """How many items of one loop are under way at once."""

    def __post_init__(self) -> None:
        if not all(0 < seconds <= _YEAR for seconds in (self.timeout, *self.timeouts.values())):
            raise InputError("A time limit is not above 0 and within a year.", "Give it in seconds.")
        if min(self.attempts, self.parallel) < 1 or not self.pause >= 0:
            raise InputError("A limit is too low.", "`attempts` and `parallel` are at least 1, and `pause` 0.")

    def seconds(self, call: Call) -> float:
        return self.timeouts.get(call.capability, self.timeout)


class Course:
    """A run from where `outcomes` leave it, as far as it can go. It adds to `outcomes`."""

    def __init__(
        self,
        flow: Flow,
        context: Mapping[str, Value],
        outcomes: Outcomes,
        limits: Limits,
        perform: Callable[[Call], Awaitable[Attempt]],
        record: Callable[[Call, Outcome], Awaitable[None]] | None = None,
        most_calls: float = inf,
    ) -> None:
        """A step that would take the run past `most_calls` is not begun, and is left in `too_many`."""
        self._interpreter = Interpreter(flow.plan, flow.catalog, context, flow.policies)
        self._outcomes, self._results = outcomes, results_of(outcomes)
        self._limits, self._perform, self._record = limits, perform, record
        self._lanes: list[asyncio.Task[None]] = []
        self._calls_left: dict[str, int] = {}
        self._room = most_calls - len(outcomes)
        self.too_many: list[str] = []

    async def follow(self) -> None:
        try:
            self._start_ready()
            # The list grows as steps end.
            for lane in self._lanes:
                await lane
        # Not `finally`, which would also await when Temporal drops a workflow from memory.
        except Exception, asyncio.CancelledError:
            for lane in self._lanes:
                lane.cancel()
            await asyncio.gather(*self._lanes, return_exceptions=True)
            raise

    def _start_ready(self) -> None:
        for step, state in self._interpreter.advance(self._results).steps.items():
            if state.status == "ready" and step not in self._calls_left:
                ready = (turn.call for turn in state.turns if turn.call and turn.status == "ready")
                calls = [call for call in ready if call.may_retry or call.key not in self._outcomes]
                self._calls_left[step], queue = len(calls), iter(calls)
                if (new := sum(call.key not in self._outcomes for call in calls)) > self._room:
                    self.too_many.append(step)
                    continue
                self._room -= new
                self._lanes += [asyncio.create_task(self._lane(queue)) for _ in calls[: self._limits.parallel]]

    async def _lane(self, queue: Iterator[Call]) -> None:
        for call in queue:
            await self._note(call, _UNDER_WAY)
            outcome = await self._outcome(call)
            await self._note(call, outcome)
            if not isinstance(outcome, Unanswered):
                self._results[call.key] = outcome
            self._calls_left[call.key[0]] -= 1
            # Asking after each item would make a loop cost the square of its length.
            if not self._calls_left[call.key[0]]:
                self._start_ready()

    async def _outcome(self, call: Call) -> Outcome:
        outcome, again = await self._perform(call)
        pause = self._limits.pause
        for _ in range(self._limits.attempts - 1 if call.may_retry else 0):
            if not again:
                break
            await asyncio.sleep(pause)
            pause = max(pause, min(2 * pause, _LONGEST_PAUSE))
            latest, again = await self._perform(call)
            # An attempt that gave no answer may yet take effect, though a later one failed.
            if not (isinstance(outcome, Unanswered) and isinstance(latest, Failed)):
                outcome = latest
        return outcome

    async def _note(self, call: Call, outcome: Outcome) -> None:
        if self._record:
            await self._record(call, outcome)
        self._outcomes[call.key] = outcome
