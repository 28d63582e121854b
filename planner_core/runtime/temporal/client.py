"""The engine that hands runs to Temporal's workers, and reads back what they did."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from temporalio.api.enums.v1 import TaskQueueType
from temporalio.api.taskqueue.v1 import TaskQueue
from temporalio.api.workflowservice.v1 import DescribeTaskQueueRequest
from temporalio.client import (
    Client,
    WorkflowExecutionStatus,
    WorkflowFailureError,
    WorkflowHandle,
    WorkflowUpdateFailedError,
    WorkflowUpdateRPCTimeoutOrCancelledError,
)
from temporalio.common import WorkflowIDReusePolicy
from temporalio.envconfig import ClientConfig
from temporalio.exceptions import ApplicationError, WorkflowAlreadyStartedError
from temporalio.service import RPCError, RPCStatusCode

from planner_core.errors import InputError, RefusedError
from planner_core.flows import Flow
from planner_core.runtime.course import Limits
from planner_core.runtime.decisions import Decision
from planner_core.runtime.outcomes import dumps, entry, loads, read_entries
from planner_core.runtime.run import RUN_ID, Job, Run
from planner_core.runtime.temporal import Temporal
from planner_core.runtime.temporal.workflow import MOST_BYTES, WORKFLOW, FlowWorkflow, size

Handle = WorkflowHandle[Any, Any]


async def connect(server: Temporal) -> Client:
    try:
        async with asyncio.timeout(server.patience):
            config = ClientConfig.load_client_connect_config()
            config["target_host"] = server.address
            return await Client.connect(**config)
    except (RuntimeError, ValueError, TimeoutError) as error:
        raise InputError(
            f"No Temporal server answers at {server.address}.",
            "Give its address as HOST:PORT. `temporal server start-dev` starts one on this machine.",
        ) from error


async def job_of(client: Client, handle: Handle) -> Job | None:
    """From the first event of the workflow's history, which needs no worker."""
    event = await anext(handle.fetch_history_events(page_size=1))
    started = event.workflow_execution_started_event_attributes
    if started.workflow_type.name != WORKFLOW:
        return None
    found = loads((await client.data_converter.decode(started.input.payloads))[0])
    return Job(handle.id, found["flow"], found["context"])


@dataclass(frozen=True)
class OnTemporal:
    server: Temporal
    limits: Limits

    async def ids(self, most: int) -> list[str]:
        async with self._client() as client:
            found = client.list_workflows(f"WorkflowType = '{WORKFLOW}'", limit=most)
            return [one.id async for one in found if one.task_queue == self.server.queue and RUN_ID.fullmatch(one.id)]

    async def job(self, id: str) -> Job | None:
        async with self._client() as client:
            try:
                return await job_of(client, client.get_workflow_handle(id))
            except RPCError as error:
                if error.status != RPCStatusCode.NOT_FOUND:
                    raise
                return None

    async def look(self, job: Job, flow: Flow) -> Run:
        async with self._client(job) as client:
            handle = client.get_workflow_handle(job.id)
            status = (await handle.describe()).status
            if status == WorkflowExecutionStatus.COMPLETED:
                return _run(job, flow, await handle.result())
            await self._await_worker(client)
            run = _run(job, flow, await handle.query(FlowWorkflow.state, rpc_timeout=timedelta(seconds=30)))
            return replace(run, active=run.active and status == WorkflowExecutionStatus.RUNNING)

    async def carry_on(self, job: Job, flow: Flow, *, new: bool, starting: Callable[[], None]) -> Run:
        async with self._client(job) as client:
            handle = client.get_workflow_handle(job.id)
            if new or (await handle.describe()).status == WorkflowExecutionStatus.RUNNING:
                await self._await_worker(client)
            text = self._order(job)
            starting()
            if new:
                await client.start_workflow(
                    WORKFLOW,
                    args=[text, {**vars(self.limits), "timeouts": dict(self.limits.timeouts)}, self.server.heartbeat],
                    id=job.id,
                    task_queue=self.server.queue,
                    id_reuse_policy=WorkflowIDReusePolicy.REJECT_DUPLICATE,
                    static_summary=flow.ref,
                )
            return _run(job, flow, await _rest(handle, again=not new) or await handle.result())

    async def decide(self, job: Job, flow: Flow, decision: Decision) -> Run:
        settled = decision.on(await self.look(job, flow))
        async with self._client(job) as client:
            text = dumps(entry(*settled) | {"by": decision.by})
            await client.get_workflow_handle(job.id).execute_update(FlowWorkflow.decide, text)
        return await self.look(job, flow)

    def _order(self, job: Job) -> str:
        text = dumps({"flow": job.flow, "context": job.context})
        if size(text) > MOST_BYTES:
            raise InputError(f"The flow and its context are over {MOST_BYTES:,} bytes.", "Run it in Python.")
        return text

    async def _await_worker(self, client: Client) -> None:
        """Else a refund could lie in the queue, and be paid whenever a worker came."""
        request = DescribeTaskQueueRequest(
            namespace=client.namespace,
            task_queue=TaskQueue(name=self.server.queue),
            task_queue_type=TaskQueueType.TASK_QUEUE_TYPE_WORKFLOW,
        )
        for _ in range(1 + int(self.server.patience * 10)):
            if (await client.workflow_service.describe_task_queue(request)).pollers:
                return
            await asyncio.sleep(0.1)
        raise RefusedError(
            f"No worker serves the queue `{self.server.queue}` at {self.server.address}.",
            "Start one with `plandesk worker`.",
        )

    @asynccontextmanager
    async def _client(self, job: Job | None = None) -> AsyncIterator[Client]:
        """Says Temporal's errors in our words."""
        run = f"The run {job.id}" if job else "A run"
        try:
            yield await connect(self.server)
        except WorkflowAlreadyStartedError:
            raise RefusedError(f"The id of {run[0].lower()}{run[1:]} is taken.", "Choose another id.") from None
        except (WorkflowFailureError, WorkflowUpdateFailedError) as error:
            cause: BaseException = error
            while cause.__cause__:
                cause = cause.__cause__
            if isinstance(cause, ApplicationError):
                raise RefusedError(cause.message, *cause.details[:1]) from None
            raise RefusedError(
                f"{run} was ended on Temporal: {cause}.", "`plandesk runs` shows how far it came."
            ) from None
        except (RPCError, WorkflowUpdateRPCTimeoutOrCancelledError) as error:
            if (task := asyncio.current_task()) and task.cancelling():
                raise asyncio.CancelledError from None
            raise InputError(
                f"Temporal at {self.server.address} gave an error: {str(error).rstrip('.')}.",
                f"{run} that has begun goes on there. `plandesk runs` shows it.",
            ) from None


async def _rest(handle: Handle, *, again: bool) -> str | None:
    """Nothing, where the workflow has closed."""
    try:
        return await handle.execute_update(FlowWorkflow.rest, again)
    except WorkflowUpdateFailedError:
        return None
    except RPCError as error:
        if error.status != RPCStatusCode.NOT_FOUND:
            raise
        return None


def _run(job: Job, flow: Flow, text: str) -> Run:
    state = loads(text)
    return Run(job.id, flow, job.context, read_entries(state["outcomes"]), state["active"])
