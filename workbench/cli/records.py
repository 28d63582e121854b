"""Commands that read telemetry and the ledger."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.command import Desk, TenantOption

if TYPE_CHECKING:
    from workbench.cli.terminal import Terminal


def telemetry(
    desk: Desk,
    days: Annotated[int | None, typer.Option(min=1, max=36_500, help="Only the last so many days.")] = None,
    tenant: TenantOption = None,
) -> None:
    """Show who answered the requests, how fast, and what nothing covered."""
    from pydantic.alias_generators import to_camel

    measured = desk.workspace.telemetry(datetime.now(UTC) - timedelta(days) if days else None, tenant)
    tables = {name: frame.astype(object).where(frame.notna(), None) for name, frame in vars(measured).items()}

    def tell(out: Terminal) -> None:
        if measured.drafts.empty:
            out.say("There are no drafts yet. Make one with `plandesk draft`.")
        for name in ("planners", "declines", "uncovered", "reviews"):
            if not tables[name].empty:
                out.table([column.replace("_", " ").capitalize() for column in tables[name]], tables[name].to_numpy())
                out.say()

    desk.answer({name: table.rename(columns=to_camel).to_dict("records") for name, table in tables.items()}, tell)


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
