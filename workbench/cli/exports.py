"""The command that writes a flow to a file."""

from __future__ import annotations

from typing import Annotated

import typer

from workbench.cli.command import Commands, Desk, MaybeWho
from workbench.cli.flows import Out, deliver


def export(
    desk: Desk,
    flow: Annotated[str, typer.Argument(metavar="FLOW[@VERSION]")],
    format: Annotated[str | None, typer.Option(help="json or yaml. By default, as PATH ends, else json.")] = None,
    out: Out = None,
    who: MaybeWho = None,
) -> None:
    """Write an approved flow as a signed file."""
    format = (format or ("yaml" if out and out.suffix.lower() in (".yaml", ".yml") else "json")).lower()
    deliver(desk, desk.workspace.export(flow, format, by=who), out, {"flow": flow, "format": format})


COMMANDS: Commands = {"export": export}
