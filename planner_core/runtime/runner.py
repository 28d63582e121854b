"""The way in: verified flows, run with your handlers."""

import asyncio
import secrets
from collections.abc import Coroutine, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from pathlib import Path
from typing import Any

from planner_core.errors import InputError, RefusedError
from planner_core.flows import Flow
from planner_core.flows.matcher import Match
from planner_core.flows.names import folded, person
from planner_core.hashing import canonical
from planner_core.request import DEFAULT_TENANT
from planner_core.runtime.course import Limits
from planner_core.runtime.decisions import Decision, Verdict
from planner_core.runtime.engine import Engine, InProcess
from planner_core.runtime.handlers import Handlers, HandlerSource
from planner_core.runtime.inputs import checked_context
from planner_core.runtime.run import Job, Run, checked_id
from planner_core.runtime.shelf import FlowSource, Key, Shelf, trusted
from planner_core.runtime.temporal import Temporal


class Overseer:
    """Told of all that a runner does. A workspace refuses and records through one; this one does neither."""

    def admit(self, flow: Flow) -> None:
        """Raises if a flow that verifies may yet not run."""

    def shows(self, flow: Flow) -> bool:
        return True

    def decider(self, flow: Flow, by: str) -> str:
        return person(by)

    def starting(self, job: Job, flow: Flow, *, new: bool) -> None: ...

    def stopped(self, run: Run) -> None: ...

    def decided(self, run: Run, decision: Decision) -> None: ...


class Runner:
    """Runs flows that `key` has signed, and no others. Each method that waits has an async twin, such as `arun`."""

    def __init__(
        self,
        flows: FlowSource | Iterable[FlowSource] = (),
        *,
        key: Key,
        handlers: HandlerSource = None,
        journal: str | Path | None = None,
        limits: Limits | None = None,
        temporal: str | Temporal | None = None,
        overseer: Overseer | None = None,
    ) -> None:
        """`flows` are files or folders of them. With a `journal` folder, or on `temporal`, runs can be resumed."""
        self._key, self._overseer = trusted(key), overseer or Overseer()
        sources = [flows] if isinstance(flows, str | Path | Flow) else flows
        self._shelf = Shelf(sources, self._key, [Path(one) for one in (key, journal) if isinstance(one, str | Path)])
        self._engine: Engine
        if temporal is None:
            folder = None if journal is None else Path(journal).absolute()
            self._engine = InProcess(Handlers(handlers), folder, limits or Limits())
        elif handlers is None and journal is None:
            self._engine = (Temporal(temporal) if isinstance(temporal, str) else temporal).engine(limits or Limits())
        else:
            raise InputError(
                "On Temporal, the workers have the handlers and the server has the journal.",
                "Leave them out here, and give the handlers to `plandesk worker`.",
            )

    @property
    def flows(self) -> list[Flow]:
        """The newest version of each."""
        return list(self._shelf.flows.values())

    def match(self, goal: str, tenant: str = DEFAULT_TENANT) -> Match | None:
        """The flow that answers a goal, and the values in its slots. Nothing runs."""
        return self._shelf.matcher.match(goal, tenant)

    def run(
        self,
        name: str | None = None,
        context: Mapping[str, object] | None = None,
        *,
        goal: str | None = None,
        tenant: str | None = None,
        run_id: str | None = None,
    ) -> Run:
        """Runs the flow of that `name`, or the one that answers `goal`, or the only one.

        A `run_id` that was used before, for the same flow and context, resumes that run and starts no other.
        """
        return wait_for(self.arun(name, context, goal=goal, tenant=tenant, run_id=run_id))

    def resume(self, run_id: str) -> Run:
        """Carries a run on, with the flow and the context that it began with. No finished step is repeated."""
        return wait_for(self.aresume(run_id))

    def decide(
        self, run_id: str, step: str, verdict: Verdict, *, by: str, output: Mapping[str, object] | None = None
    ) -> Run:
        """Records that a step whose outcome is unknown is `done`, has `failed`, or is to be called again: `retry`."""
        return wait_for(self.adecide(run_id, step, verdict, by=by, output=output))

    def look(self, run_id: str) -> Run:
        """A run as it stands. Nothing is called."""
        return wait_for(self.alook(run_id))

    def runs(self, most: int = 20) -> list[Run]:
        """The latest runs of flows that the key has signed, newest first."""
        return wait_for(self.aruns(most))

    async def arun(
        self,
        name: str | None = None,
        context: Mapping[str, object] | None = None,
        *,
        goal: str | None = None,
        tenant: str | None = None,
        run_id: str | None = None,
    ) -> Run:
        if not isinstance(name, str | None):
            raise InputError("The first argument is a flow's name.", "Give values as `context=`, flows to `Runner`.")
        flow, given = self._shelf.choose(name, goal, tenant, {} if context is None else context)
        if run_id is not None and (earlier := await self._engine.job(checked_id(run_id))):
            first = self._flow_of(earlier)
            same = folded(first.name) == folded(flow.name)
            if not same or canonical(checked_context(first, given)) != canonical(earlier.context):
                raise RefusedError(f"The run {run_id} exists, with another flow or context.", "Choose another id.")
            return await self._carry_on(earlier, first, new=False)
        job = Job(run_id or f"run-{secrets.token_hex(6)}", flow.document, checked_context(flow, given))
        return await self._carry_on(job, flow, new=True)

    async def aresume(self, run_id: str) -> Run:
        return await self._carry_on(*await self._find(run_id), new=False)

    async def adecide(
        self, run_id: str, step: str, verdict: Verdict, *, by: str, output: Mapping[str, object] | None = None
    ) -> Run:
        job, flow = await self._find(run_id)
        decision = Decision(step, verdict, self._overseer.decider(flow, by), output)
        run = await self._engine.decide(job, flow, decision)
        self._overseer.decided(run, decision)
        return run

    async def alook(self, run_id: str) -> Run:
        return await self._engine.look(*await self._find(run_id))

    async def aruns(self, most: int = 20) -> list[Run]:
        found = []
        for id in await self._engine.ids(most):
            # Runs under other keys, or of other tenants, can share a folder or a server.
            with suppress(RefusedError):
                found.append(await self._find(id))
        return [await self._engine.look(job, flow) for job, flow in found]

    async def _find(self, run_id: str) -> tuple[Job, Flow]:
        if not (job := await self._engine.job(checked_id(run_id))):
            raise InputError(f"There is no run {run_id}.", "`plandesk runs` lists them.")
        return job, self._flow_of(job)

    def _flow_of(self, job: Job) -> Flow:
        flow = Flow.verified(job.flow, self._key, f"The flow of the run {job.id}")
        if not self._overseer.shows(flow):
            raise RefusedError(f"The run {job.id} is another tenant's.")
        return flow

    async def _carry_on(self, job: Job, flow: Flow, *, new: bool) -> Run:
        self._overseer.admit(flow)
        run = await self._engine.carry_on(
            job, flow, new=new, starting=lambda: self._overseer.starting(job, flow, new=new)
        )
        self._overseer.stopped(run)
        return run


def wait_for[T](work: Coroutine[Any, Any, T]) -> T:
    """Also where an event loop is running, as in Jupyter: the work then gets a loop and a thread of its own."""
    if not _in_event_loop():
        return asyncio.run(work)
    with ThreadPoolExecutor(1) as thread:
        runner = asyncio.Runner()
        loop = thread.submit(runner.get_loop).result()
        task = loop.create_task(work, context=copy_context())
        try:
            return thread.submit(loop.run_until_complete, task).result()
        finally:
            # An interrupted cell must not go on calling handlers behind its user's back.
            loop.call_soon_threadsafe(task.cancel)
            thread.submit(runner.close)


def _in_event_loop() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
