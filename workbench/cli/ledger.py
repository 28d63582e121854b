"""Commands that read the ledger."""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.command import Commands, Desk

if TYPE_CHECKING:
    pass


def ledger(
    desk: Desk,
    subject: Annotated[str | None, typer.Argument(help="A draft's id or a flow's name.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many of the newest entries.")] = 50,
) -> None:
    """List the newest entries."""
    entries = desk.workspace.ledger(subject, limit)
    rows = [(entry.seq, f"{entry.at:%Y-%m-%d %H:%M:%S}", entry.kind, entry.subject, entry.actor) for entry in entries]
    desk.answer(
        {"entries": entries}, lambda out: out.table(["No.", "UTC", "Kind", "Subject", "By"], rows, "No entries.")
    )


COMMANDS: Commands = {"ledger list": ledger}
