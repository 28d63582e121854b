"""Running flows, and the record of their runs. The ledger is told who ran what and how it ended, and no value."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from planner_core.errors import RefusedError, WorkspaceError
from planner_core.flows import Flow
from planner_core.hashing import digest
from planner_core.runtime import Limits, Run, Runner
from planner_core.runtime.decisions import Decision
from planner_core.runtime.handlers import HandlerSource
from planner_core.runtime.journal import personal_folder
from planner_core.runtime.run import Job
from planner_core.runtime.runner import Overseer
from planner_core.runtime.shelf import FlowSource
from planner_core.runtime.temporal import Temporal
from planner_core.store.database import RUNS
from planner_core.workspace.base import Roles
from planner_core.workspace.publishing import Publishing

_ANY_ROLE: Roles = ("author", "reviewer", "admin")


class Running(Publishing):
    def run(
        self,
        flow: str | Path | Flow,
        context: Mapping[str, object] | None = None,
        *,
        handlers: HandlerSource = None,
        by: str | None = None,
    ) -> Run:
        """Runs `NAME`, `NAME@2`, or the flow in a file that is given as a `Path`."""
        source = self.runnable(flow) if isinstance(flow, str) else flow
        return self.runner(source, handlers=handlers, by=by).run(context=context)

    def runnable(self, ref: str) -> Flow:
        """A stored flow, unless it has drifted from what was approved."""
        flow = self.flow(ref)
        if drift := flow.drift(*self._catalog_and_policies()):
            raise RefusedError(f"`{flow.ref}` needs a new review. {' '.join(drift)}", "Submit it again.")
        return flow

    def runner(
        self,
        flows: FlowSource | Iterable[FlowSource] = (),
        *,
        key: str | Path | None = None,
        handlers: HandlerSource = None,
        journal: str | Path | None = None,
        limits: Limits | None = None,
        temporal: str | Temporal | None = None,
        by: str | None = None,
    ) -> Runner:
        """One that refuses what is revoked here, and writes to the ledger. It never creates a workspace."""
        exists = self._store.path.exists()
        if journal is None and temporal is None:
            journal = self.folder / RUNS if exists else personal_folder()
        return Runner(
            flows,
            key=key or self.trusted_key(None),
            handlers=handlers,
            journal=journal,
            limits=limits,
            temporal=temporal,
            overseer=_Recorder(self, by, "python" if temporal is None else "temporal") if exists else None,
        )

    def _record_run(self, flow: Flow, by: str | None, body: dict[str, object]) -> None:
        who = self._maybe_actor(by, _ANY_ROLE, flow.tenant)
        with self._store.write() as session:
            about = {"version": flow.version, "revision": flow.revision, **body}
            session.ledger.append("RUN", flow.name, who, about, flow.tenant)


@dataclass
class _Recorder(Overseer):
    workspace: Running
    by: str | None
    engine: str

    def admit(self, flow: Flow) -> None:
        self.workspace.refuse_revoked(flow)

    def shows(self, flow: Flow) -> bool:
        return self.workspace.may((), flow.tenant)

    def decider(self, flow: Flow, by: str) -> str:
        return self.workspace._actor(by, _ANY_ROLE, flow.tenant)

    def starting(self, job: Job, flow: Flow, *, new: bool) -> None:
        """Before the first step, so that a run that is killed is in the ledger too."""
        body = {"run": job.id, "status": "started" if new else "resumed", "engine": self.engine}
        self.workspace._record_run(flow, self.by, {**body, "contextRef": digest(job.context)})

    def stopped(self, run: Run) -> None:
        # A step's reason is left out: a handler's error can quote a value.
        steps = {id: step.status for id, step in run.steps.items()}
        self._after(run, self.by, {"status": run.status, "steps": steps})

    def decided(self, run: Run, decision: Decision) -> None:
        self._after(run, decision.by, {"status": "decided", "step": decision.step, "verdict": decision.verdict})

    def _after(self, run: Run, by: str | None, body: dict[str, object]) -> None:
        try:
            self.workspace._record_run(run.flow, by, {"run": run.id, **body})
        except WorkspaceError as error:
            raise WorkspaceError(
                f"{run.headline} The ledger could not be told. {error.message}",
                f"{error.fix} Then resume that run, and do not start it again.",
            ) from None
