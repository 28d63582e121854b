"""Commands that list, export and verify approved flows."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import Annotated

import typer

from workbench.cli.command import Commands, Desk

Out = Annotated[Path | None, typer.Option(metavar="PATH", help="The file to write. By default, standard output.")]


def flows(desk: Desk, flow: Annotated[str | None, typer.Argument(help="List this one's versions.")] = None) -> None:
    """List the approved flows."""
    from planner_core.render.records import event_sentence
    from workbench.cli.reports import flow_report

    catalog, policies = desk.workspace.catalog, desk.workspace.policies
    found = [
        (one, one.drift(catalog, policies))
        for one in (desk.workspace.versions(flow) if flow else desk.workspace.flows())
    ]
    rows = [(one.ref, one.tenant, event_sentence(one.approvals[-1]), " ".join(drift) or "none") for one, drift in found]
    desk.answer(
        {"flows": [{**flow_report(one), "drift": drift} for one, drift in found]},
        lambda out: out.table(["Flow", "Tenant", "Approval", "Drift"], rows, "No flow has been approved yet."),
    )


def verify(
    desk: Desk,
    file: Path,
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The public key to trust. By default the workspace's.")
    ] = None,
) -> None:
    """Check that a flow file is exactly what was approved."""
    from planner_core.render.records import verdict
    from workbench.cli.reports import flow_report

    flow = desk.workspace.verify(file, key)
    # With a key of its own, a check does not depend on any workspace.
    standing = "" if key else desk.workspace.standing(flow)
    desk.answer(
        {"verified": True, "standing": standing, **flow_report(flow)},
        lambda out: out.say(f"{verdict(flow)} {standing}".strip(), "yellow" if standing else "green"),
    )


def key(desk: Desk, out: Out = None) -> None:
    """Give the public key with which anyone can verify this workspace's flows."""
    deliver(desk, desk.workspace.public_key(), out, {})


def deliver(desk: Desk, text: str, out: Path | None, about: dict[str, str]) -> None:
    if not out:
        desk.answer({**about, "text": text}, lambda _: sys.stdout.buffer.write(text.encode()))
        return
    desk.write(out, text)
    desk.answer({**about, "out": str(out)}, lambda terminal: terminal.say(f"Wrote {out}.", "green"))


COMMANDS: Commands = {"flows": flows, "verify": verify, "key": key}
