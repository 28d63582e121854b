"""The one workflow. A flow's values travel as JSON in a text, since Temporal's own JSON would round decimals."""

import asyncio
from datetime import timedelta
from typing import Any

from temporalio import workflow
from temporalio.common import RetryPolicy
from temporalio.exceptions import ActivityError, ApplicationError, CancelledError, FailureError

from planner_core.flows import Flow
from planner_core.plan import Call, Done, Failed
from planner_core.runtime.calls import Attempt
from planner_core.runtime.course import Course, Limits
from planner_core.runtime.outcomes import Outcome, Outcomes, Unanswered, dumps, entry, loads, read_entry, unusable
from planner_core.runtime.run import Run

WORKFLOW = "plandesk.flow"
ADMIT = "plandesk.admit"

# Temporal ends a workflow at 51,200 events or 50 MB of history, and refuses a message of 2 MB. A run stops short of
# these with a reason, so that what it did can still be read.
MOST_CALLS = 5_000
MOST_EVENTS = 45_000
MOST_HISTORY = 40_000_000
MOST_BYTES = 1_000_000


def size(text: str) -> int:
    """As it is sent."""
    return len(dumps(text))


# The interpreter is pure, which is all that the sandbox would check.
@workflow.defn(name=WORKFLOW, sandboxed=False)
class FlowWorkflow:
    def __init__(self) -> None:
        self._outcomes: Outcomes = {}
        self._active, self._ended = True, False
        self._bytes = 0

    @workflow.run
    async def run(self, text: str, limits: dict[str, Any], heartbeat: float) -> str:
        self._limits, self._heartbeat = Limits(**limits), timedelta(seconds=heartbeat)
        try:
            await self._follow(loads(text))
        except FailureError, asyncio.CancelledError:
            await self._end()
            raise
        await self._end()
        return self.state()

    @workflow.query
    def state(self) -> str:
        return dumps({"active": self._active, "outcomes": [entry(*one) for one in self._outcomes.items()]})

    @workflow.update
    async def rest(self, again: bool) -> str | None:
        """The state, once the run can go no further. Nothing if it has ended: then the workflow's result says how."""
        self._active |= again and not self._ended
        await workflow.wait_condition(lambda: not self._active)
        return None if self._ended else self.state()

    @workflow.update
    def decide(self, text: str) -> None:
        key, outcome = read_entry(loads(text))
        if self._active or not isinstance(self._outcomes.get(key), Unanswered):
            raise ApplicationError("The run has moved on, so the decision was not taken.", "Look at the run again.")
        del self._outcomes[key]
        if outcome:
            self._outcomes[key] = outcome

    async def _follow(self, job: dict[str, Any]) -> None:
        # Nothing of the flow is read before a worker has verified it.
        await workflow.execute_activity(ADMIT, start_to_close_timeout=3 * self._heartbeat)
        flow = Flow.model_validate(job["flow"])
        while True:
            course = Course(flow, job["context"], self._outcomes, self._limits, self._perform, most_calls=MOST_CALLS)
            await course.follow()
            for step in course.too_many:
                raise ApplicationError(
                    f"`{step}` was not begun: a run on Temporal makes at most {MOST_CALLS:,} calls.",
                    "Split its list, or run the flow in Python. `plandesk runs` shows the steps that ran before it.",
                )
            if Run("", flow, job["context"], self._outcomes).progress.status != "running":
                return
            self._active = False
            await workflow.wait_condition(lambda: self._active)

    async def _end(self) -> None:
        self._active, self._ended = False, True
        await workflow.wait_condition(workflow.all_handlers_finished)

    async def _perform(self, call: Call) -> Attempt:
        seconds = self._limits.seconds(call)
        text = dumps({**entry(call.key, None), "inputs": call.inputs, "mayRetry": call.may_retry, "seconds": seconds})
        if why := _past_limit(text):
            return Failed(f"It was not called: {why}."), False
        try:
            answer = await workflow.execute_activity(
                call.capability,
                text,
                result_type=str,
                summary=call.key[0],
                start_to_close_timeout=timedelta(seconds=seconds) + 3 * self._heartbeat,
                heartbeat_timeout=self._heartbeat,
                # Whether a call may be repeated is not for Temporal to decide.
                retry_policy=RetryPolicy(maximum_attempts=1),
            )
        except ActivityError as error:
            if isinstance(error.cause, CancelledError):
                raise asyncio.CancelledError from None
            if not (isinstance(error.cause, ApplicationError) and error.cause.type == "Outcome"):
                return Unanswered("Its worker was lost before it answered."), True
            answer = error.cause.details[0]
        found = loads(answer)
        outcome = read_entry(found)[1]
        assert outcome
        if (total := self._bytes + size(answer)) > MOST_BYTES:
            return shrunk(call, outcome), found["again"]
        self._bytes = total
        return outcome, found["again"]


def _past_limit(text: str) -> str | None:
    info = workflow.info()
    if size(text) > MOST_BYTES:
        return f"its inputs are over {MOST_BYTES:,} bytes"
    if info.get_current_history_length() > MOST_EVENTS or info.get_current_history_size() > MOST_HISTORY:
        return "the run's history on Temporal is full"
    return None


def shrunk(call: Call, outcome: Outcome) -> Outcome:
    """In place of one for which there is no room."""
    if isinstance(outcome, Done):
        return unusable(call, f"a run on Temporal holds at most {MOST_BYTES:,} bytes of outputs.")
    return type(outcome)("There is no room on Temporal for the reason.")
