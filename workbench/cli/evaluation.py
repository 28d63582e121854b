"""The command that scores a planner on a file of cases."""

import json
from collections import Counter
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from planner_core.errors import InputError
from workbench.cli.command import Commands, Desk, PlannerOption, TenantOption

if TYPE_CHECKING:
    from workbench.cli.terminal import Terminal


def evaluate(
    desk: Desk,
    cases: Annotated[
        Path, typer.Argument(help="One JSON object a line: an id, a request and, to be scored, its steps.")
    ],
    out: Annotated[
        Path | None, typer.Option(metavar="PREDICTIONS", help="The file to write the predictions to.")
    ] = None,
    planner: PlannerOption = None,
    tenant: TenantOption = None,
) -> None:
    """Run a planner over a file of cases, and score it. Nothing is stored in the workspace."""
    from pydantic.alias_generators import to_camel
    from rich.progress import track

    from workbench.cli.terminal import Terminal

    if out and out.resolve() == cases.resolve():
        raise InputError(f"The predictions would overwrite {cases}.", "Choose another path for --out.")
    bar = partial(track, description="Planning", console=Terminal(stderr=True).console, transient=True)
    done = desk.workspace.evaluate(cases, planner=planner, tenant=tenant, track=bar)
    if out:
        desk.write(out, "".join(json.dumps(prediction) + "\n" for prediction in done.predictions))
    times, declines = sorted(done.milliseconds), Counter(done.declines)
    figures = done.figures | {"median_ms": times[len(times) // 2], "p95_ms": times[len(times) * 95 // 100]}

    def tell(terminal: Terminal) -> None:
        rows = [(name, value) for name, value in figures.items() if value is not None]
        terminal.table(["Figure", "Value"], [*rows, *((f"declined: {why}", count) for why, count in declines.items())])
        if unscored := len(times) - int(done.figures["cases"] or 0):
            terminal.say(f"{unscored} of the cases give no right `steps`, and were planned but not scored.")

    report = {to_camel(name): value for name, value in figures.items()}
    desk.answer({**report, "predictions": len(times), "declines": declines}, tell)


COMMANDS: Commands = {"eval": evaluate}
