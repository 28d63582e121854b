"""The command that reads telemetry."""

from __future__ import annotations

from datetime import UTC, datetime, timedelta
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.command import Commands, Desk, TenantOption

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


COMMANDS: Commands = {"telemetry": telemetry}
