"""Commands that run flows, and that carry on the runs that stopped."""

import shlex
import sys
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from planner_core.errors import InputError, RefusedError, suggest
from workbench.cli.command import Commands, ContextOption, Desk, MaybeWho, Who, context_of

if TYPE_CHECKING:
    from planner_core.runtime import Limits, Run, Runner
    from planner_core.runtime.temporal import Temporal
    from workbench.cli.terminal import Terminal

RunArgument = Annotated[str, typer.Argument(metavar="RUN", help="The run's id.")]
Key = Annotated[Path | None, typer.Option(metavar="FILE", help="The public key to trust. By default the workspace's.")]
HandlersOption = Annotated[
    str | None, typer.Option(metavar="MODULE", help="A .py file or a module's name. A flow on the samples needs none.")
]
Journal = Annotated[
    Path | None,
    typer.Option(metavar="DIR", help="Where runs are kept. By default in the workspace, else in ~/.local/state."),
]
Address = Annotated[str | None, typer.Option(metavar="ADDRESS", help="A Temporal server, as HOST:PORT.")]
Queue = Annotated[str | None, typer.Option(metavar="NAME", help="Temporal's task queue. By default `plandesk`.")]
Timeout = Annotated[
    list[str] | None,
    typer.Option(metavar="[CAPABILITY=]SECONDS", help="The time limit of an attempt, by default 60. May be repeated."),
]

_STYLES = {"ran": "green", "succeeded": "green", "failed": "red", "skipped": "dim"}


@dataclass(frozen=True)
class _Place:
    """The options that every later command on a run needs again."""

    key: Path | None
    journal: Path | None
    temporal: str | None
    queue: str | None

    def runner(self, desk: Desk, **more: Any) -> Runner:
        if self.queue is not None and self.temporal is None:
            raise InputError("--queue is for a run on Temporal.", "Add --temporal ADDRESS.")
        server = None if self.temporal is None else _server(self.temporal, self.queue)
        with redirect_stdout(sys.stderr):
            return desk.workspace.runner(key=self.key, journal=self.journal, temporal=server, **more)


def run(
    desk: Desk,
    file: Annotated[Path, typer.Argument(help="A flow file, a folder of them, or a flow of the workspace.")],
    context: ContextOption = None,
    handlers: HandlersOption = None,
    key: Key = None,
    temporal: Address = None,
    queue: Queue = None,
    goal: Annotated[str | None, typer.Option(metavar="TEXT", help="Run the flow that answers this.")] = None,
    flow: Annotated[str | None, typer.Option(metavar="NAME", help="Which flow of a folder to run.")] = None,
    tenant: Annotated[str | None, typer.Option(help="Whose flows may answer.")] = None,
    run_id: Annotated[str | None, typer.Option(metavar="ID", help="Given again, it resumes that run.")] = None,
    timeout: Timeout = None,
    journal: Journal = None,
    by: MaybeWho = None,
) -> None:
    """Verify a flow and run it."""
    from os.path import lexists

    workspace, given, limits = desk.workspace, context_of(context), _limits(timeout)
    source = workspace.runnable(str(file)) if not lexists(file) and workspace.has_name(str(file)) else file
    place = _Place(key, journal, temporal, queue)
    runner = place.runner(desk, flows=source, handlers=handlers, limits=limits, by=by)
    used = {id for one in runner.flows for id in one.catalog.by_id}
    for name in limits.timeouts.keys() - used:
        raise InputError(f"--timeout names `{name}`, which no flow here uses.", suggest(name, sorted(used)))
    _tell(desk, lambda: runner.run(flow, given, goal=goal, tenant=tenant, run_id=run_id), place, handlers)


def resume(
    desk: Desk,
    run: RunArgument,
    handlers: HandlersOption = None,
    key: Key = None,
    temporal: Address = None,
    queue: Queue = None,
    timeout: Timeout = None,
    journal: Journal = None,
    by: MaybeWho = None,
) -> None:
    """Carry on a run that stopped. No finished step is repeated."""
    place = _Place(key, journal, temporal, queue)
    runner = place.runner(desk, handlers=handlers, limits=_limits(timeout), by=by)
    _tell(desk, lambda: runner.resume(run), place, handlers)


def decide(
    desk: Desk,
    run: RunArgument,
    step: Annotated[str, typer.Argument(help="The step, or an item of its loop, as in refund[2].")],
    verdict: Annotated[Literal["done", "failed", "retry"], typer.Argument(help="retry calls it again.")],
    by: Who,
    output: Annotated[str | None, typer.Option(metavar="JSON", help="What it gave, if later steps read it.")] = None,
    key: Key = None,
    temporal: Address = None,
    queue: Queue = None,
    journal: Journal = None,
) -> None:
    """Say what became of a step whose outcome is unknown."""
    from planner_core.documents import parse_json

    place = _Place(key, journal, temporal, queue)
    given: Any = None if output is None else parse_json(output, "--output")
    _tell(desk, lambda: place.runner(desk).decide(run, step, verdict, by=by, output=given), place, judged=False)


def runs(
    desk: Desk,
    run: Annotated[str | None, typer.Argument(metavar="[RUN]", help="Show this one's steps.")] = None,
    most: Annotated[int, typer.Option(min=1, help="How many to list.")] = 20,
    key: Key = None,
    temporal: Address = None,
    queue: Queue = None,
    journal: Journal = None,
) -> None:
    """List the latest runs, or show one."""
    place = _Place(key, journal, temporal, queue)
    runner = place.runner(desk)
    if run:
        return _tell(desk, lambda: runner.look(run), place, judged=False)
    rows = [(one.id, one.flow.ref, one.status) for one in runner.runs(most)]
    return desk.answer(
        {"runs": [dict(zip(("id", "flow", "status"), row, strict=True)) for row in rows]},
        lambda out: out.table(["Run", "Flow", "Status"], rows, "Nothing has run yet. `plandesk run` runs a flow."),
    )


def worker(
    desk: Desk,
    handlers: HandlersOption = None,
    key: Key = None,
    temporal: Annotated[str, typer.Option(metavar="ADDRESS", help="The server, as HOST:PORT.")] = "127.0.0.1:7233",
    queue: Queue = None,
) -> None:
    """Run flows for a Temporal server, until stopped."""
    import asyncio
    import signal

    server, out = _server(temporal, queue), sys.stdout

    def ready() -> None:
        with redirect_stdout(out):
            said = f"Serving the queue `{server.queue}` at {server.address}. Ctrl+C stops it."
            desk.answer({"address": server.address, "queue": server.queue}, lambda terminal: terminal.say(said))
            out.flush()

    trusted = desk.workspace.trusted_key(key)
    # Asked to end, it lets the calls that are under way finish, as on Ctrl+C.
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    with redirect_stdout(sys.stderr), suppress(KeyboardInterrupt):
        asyncio.run(server.serve(key=trusted, handlers=handlers, admit=desk.workspace.refuse_revoked, ready=ready))


def _server(address: str, queue: str | None) -> Temporal:
    from planner_core.runtime.temporal import QUEUE, Temporal

    return Temporal(address, QUEUE if queue is None else queue)


def _limits(options: list[str] | None) -> Limits:
    from planner_core.runtime import Limits

    try:
        seconds = {name: float(text) for name, _, text in (option.rpartition("=") for option in options or ())}
    except ValueError:
        raise InputError("--timeout is not a number of seconds.", "Write 30, or refund_charge=30.") from None
    return Limits(seconds.pop("", Limits.timeout), seconds)


def _tell(
    desk: Desk, act: Callable[[], Run], place: _Place, handlers: str | None = None, *, judged: bool = True
) -> None:
    # What a handler prints must not end up in the JSON.
    try:
        with redirect_stdout(sys.stderr):
            run = act()
    except KeyboardInterrupt:
        raise RefusedError(
            "Interrupted. On Temporal the run goes on." if place.temporal else "Interrupted. Some steps may have run.",
            "Do not start it again: `plandesk runs` lists it, and `plandesk resume` carries it on.",
        ) from None
    standing = desk.workspace.standing(run.flow) if judged else ""
    options = [f"--{name}={value}" for name, value in {"workspace": desk.folder, **vars(place)}.items() if value]
    needs_handlers = not (run.flow.on_samples or place.temporal)
    again = [f"--handlers={handlers or 'MODULE'}"] if handlers or needs_handlers else []

    def tell(out: Terminal) -> None:
        _steps(out, run)
        if standing:
            out.say(f"About {run.flow.ref}: {standing}", "yellow")
        for step in run.undecided:
            out.say(f"Find out whether `{step}` took effect. Then choose done, failed or retry:")
            out.say(f"  {shlex.join(['plandesk', 'decide', run.id, step])} CHOICE --as NAME {shlex.join(options)}")
        if run.status in ("stopped", "needs a decision"):
            out.say(f"To carry on: {shlex.join(['plandesk', 'resume', run.id, *again, *options])}")

    report = {"id": run.id, "flow": run.flow.ref, "status": run.status, "standing": standing}
    steps = [{"id": id, **vars(step)} for id, step in run.steps.items()]
    desk.answer({**report, "steps": steps, "undecided": run.undecided}, tell, failed=judged and not run.succeeded)


def _steps(out: Terminal, run: Run) -> None:
    from planner_core.hashing import canonical

    for id, step in run.steps.items():
        out.say(f"{step.status:8} {id} ({step.capability})  {step.reason}".rstrip(), _STYLES.get(step.status, "yellow"))
        for call in step.calls:
            if call.status == "unknown":
                out.say(f"{'':8} {call.label} was given {canonical(call.inputs)}")
            elif call.status == "failed" and len(step.calls) > 1:
                out.say(f"{'':8} {call.label}: {call.reason}")
    out.say(run.headline, f"bold {_STYLES.get(run.status, 'yellow')}")


COMMANDS: Commands = {"run": run, "resume": resume, "decide": decide, "runs": runs, "worker": worker}
