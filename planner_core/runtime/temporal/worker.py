"""A worker: it trusts its own key and nothing that it is sent, and each capability is an activity of that name."""

import asyncio
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from datetime import timedelta

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PublicKey
from temporalio import activity
from temporalio.client import Client
from temporalio.common import RawValue
from temporalio.exceptions import ApplicationError, ApplicationErrorCategory
from temporalio.worker import Worker

from planner_core.errors import InputError, PlandeskError
from planner_core.flows import Flow
from planner_core.plan import Call, Done, Failed, Plan
from planner_core.runtime.calls import Attempt, Handler, attempt
from planner_core.runtime.handlers import Handlers
from planner_core.runtime.inputs import checked_context
from planner_core.runtime.outcomes import dumps, entry, loads
from planner_core.runtime.temporal import Temporal
from planner_core.runtime.temporal.client import job_of
from planner_core.runtime.temporal.workflow import ADMIT, MOST_BYTES, FlowWorkflow, shrunk, size

_REMEMBERED_RUNS = 1000
_GRACE = timedelta(seconds=30)
_EXPECTED = ApplicationErrorCategory.BENIGN


@dataclass(frozen=True)
class Activities:
    key: Ed25519PublicKey
    handlers: Handlers
    allow: Callable[[Flow], None]
    _admitted: OrderedDict[str | None, dict[str, Handler]] = field(default_factory=OrderedDict)

    @activity.defn(name=ADMIT)
    async def admit(self) -> None:
        try:
            await self._handlers()
        except PlandeskError as error:
            message = f"The worker refused the run. {error.message}"
            raise ApplicationError(message, error.fix, non_retryable=True, category=_EXPECTED) from None

    @activity.defn(dynamic=True)
    async def call(self, arguments: Sequence[RawValue]) -> str:
        order = loads(activity.payload_converter().from_payload(arguments[0].payload, str))
        call = Call((order["step"], order["item"]), activity.info().activity_type, order["inputs"], order["mayRetry"])
        beating = asyncio.create_task(_beat())
        try:
            outcome, again = await self._attempt(call, float(order["seconds"]))
        finally:
            beating.cancel()
        answer = dumps(entry(call.key, outcome) | {"again": again})
        if size(answer) > MOST_BYTES:
            outcome = shrunk(call, outcome)
            answer = dumps(entry(call.key, outcome) | {"again": False})
        if isinstance(outcome, Done):
            return answer
        # As a failure, so that Temporal's own pages show it as one.
        raise ApplicationError("The call did not succeed.", answer, type="Outcome", category=_EXPECTED)

    async def _attempt(self, call: Call, seconds: float) -> Attempt:
        try:
            handler = (await self._handlers())[call.capability]
        except PlandeskError as error:
            return Failed(f"It was not called: its worker refused the run. {error}"), True
        return await attempt(handler, call, activity.info().workflow_id or "", seconds)

    async def _handlers(self) -> dict[str, Handler]:
        """Of this activity's run. Workers can differ in key and handlers, so each checks every run that it meets."""
        info, client = activity.info(), activity.client()
        if found := self._admitted.get(info.workflow_run_id):
            return found
        job = await job_of(client, client.get_workflow_handle(info.workflow_id or "", run_id=info.workflow_run_id))
        if not job:
            raise InputError("The workflow is not a flow's.")
        flow = Flow.verified(job.flow, self.key, "The flow")
        await asyncio.to_thread(self.allow, flow)
        checked_context(flow, job.context)
        found = self._admitted[info.workflow_run_id] = self.handlers.for_flow(flow)
        if len(self._admitted) > _REMEMBERED_RUNS:
            self._admitted.popitem(last=False)
        return found


async def _beat() -> None:
    while silence := activity.info().heartbeat_timeout:
        await asyncio.sleep(silence.total_seconds() / 4)
        activity.heartbeat()


async def serve(client: Client, server: Temporal, activities: Activities, ready: Callable[[], None]) -> None:
    # The parser is built now, since Temporal takes a slow workflow task for a deadlock.
    Plan.parse("a = b()")
    silence = timedelta(seconds=server.heartbeat)
    worker = Worker(
        client,
        task_queue=server.queue,
        workflows=[FlowWorkflow],
        activities=[activities.admit, activities.call],
        graceful_shutdown_timeout=_GRACE,
        sticky_queue_schedule_to_start_timeout=silence / 2,
        max_heartbeat_throttle_interval=silence / 4,
    )
    async with worker:
        ready()
        await asyncio.Future()
