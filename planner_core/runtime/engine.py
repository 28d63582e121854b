"""Where a run takes place, and the engine that runs it in this process."""

import asyncio
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from planner_core.errors import InputError
from planner_core.flows import Flow
from planner_core.plan import Call
from planner_core.runtime.calls import Attempt, attempt
from planner_core.runtime.course import Course, Limits
from planner_core.runtime.decisions import Decision
from planner_core.runtime.handlers import Handlers
from planner_core.runtime.journal import Journal, run_ids
from planner_core.runtime.outcomes import Outcome, entry
from planner_core.runtime.run import Job, Run


class Engine(Protocol):
    """Each `flow` is its job's, verified."""

    async def ids(self, most: int) -> list[str]:
        """Newest first."""

    async def job(self, id: str) -> Job | None: ...

    async def look(self, job: Job, flow: Flow) -> Run: ...

    async def carry_on(self, job: Job, flow: Flow, *, new: bool, starting: Callable[[], None]) -> Run:
        """As far as the run can go. `starting` is called once nothing stands in its way, and before any step."""

    async def decide(self, job: Job, flow: Flow, decision: Decision) -> Run: ...


@dataclass(frozen=True)
class InProcess:
    handlers: Handlers
    folder: Path | None
    limits: Limits

    async def ids(self, most: int) -> list[str]:
        return run_ids(self._kept())[:most]

    async def job(self, id: str) -> Job | None:
        return Journal(self._kept(), id).job()

    async def look(self, job: Job, flow: Flow) -> Run:
        journal = Journal(self._kept(), job.id)
        active = journal.is_held()
        return Run(job.id, flow, job.context, journal.outcomes(), active)

    async def carry_on(self, job: Job, flow: Flow, *, new: bool, starting: Callable[[], None]) -> Run:
        handlers = self.handlers.for_flow(flow)
        journal = self.folder and Journal(self.folder, job.id)

        async def perform(call: Call) -> Attempt:
            return await attempt(handlers[call.capability], call, job.id, self.limits.seconds(call))

        async def record(call: Call, outcome: Outcome) -> None:
            if journal:
                journal.append(entry(call.key, outcome))
                # A power cut may lose the last lines, which is harmless only for a call that is safe to repeat.
                if not call.may_retry:
                    await asyncio.to_thread(journal.sync)

        with journal.held(job if new else None) if journal else nullcontext():
            outcomes = journal.outcomes() if journal else {}
            starting()
            await Course(flow, job.context, outcomes, self.limits, perform, record).follow()
        return Run(job.id, flow, job.context, outcomes)

    async def decide(self, job: Job, flow: Flow, decision: Decision) -> Run:
        journal = Journal(self._kept(), job.id)
        with journal.held():
            settled = decision.on(Run(job.id, flow, job.context, journal.outcomes()))
            journal.append(entry(*settled) | {"by": decision.by})
            journal.sync()
            return Run(job.id, flow, job.context, journal.outcomes())

    def _kept(self) -> Path:
        if not self.folder:
            raise InputError("This runner keeps no record of its runs.", "Give it a folder for them: `journal=`.")
        return self.folder
