"""Commands that list, roll back, revoke and verify approved flows."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.command import Commands, Desk, FlowArgument, Who

if TYPE_CHECKING:
    from workbench.cli.terminal import Terminal

Out = Annotated[Path | None, typer.Option(metavar="PATH", help="The file to write. By default, standard output.")]
Reason = Annotated[str, typer.Option("--reason", "--comment", help="Kept with the record.", show_default=False)]


def flows(desk: Desk, flow: Annotated[str | None, typer.Argument(help="List this one's versions.")] = None) -> None:
    """List the approved flows."""
    from planner_core.flows.drift import graded
    from planner_core.render.records import approval_sentence
    from workbench.cli.reports import flow_report

    workspace = desk.workspace
    if not flow:
        states = [(one, "live") for one in workspace.flows()]
        states += [(history.latest, "revoked") for history in workspace.stopped_flows()]
    elif workspace.versions(flow):
        history = workspace.history(flow)
        states = [(one, history.state(one)) for one in history.versions]
    else:
        states = []
    catalog, policies = workspace.catalog, workspace.policies
    found = [(one, state, graded(one, catalog, policies)) for one, state in states]
    rows = [
        (
            one.ref,
            state,
            one.tenant,
            approval_sentence(one),
            " ".join([drift.grade + ":" * bool(drift.reasons), *drift.reasons]),
        )
        for one, state, drift in found
    ]
    desk.answer(
        {
            "flows": [
                {**flow_report(one), "state": state, "grade": drift.grade, "drift": drift.reasons}
                for one, state, drift in found
            ]
        },
        lambda out: out.table(["Flow", "State", "Tenant", "Approval", "Drift"], rows, "No flow has been approved yet."),
    )


def rollback(
    desk: Desk,
    flow: FlowArgument,
    who: Who,
    to: Annotated[
        int | None,
        typer.Option(metavar="VERSION", help="By default, the newest before the live one that is not revoked."),
    ] = None,
    reason: Reason = "",
) -> None:
    """Make an earlier approved version live again."""
    from workbench.cli.reports import flow_report

    live = desk.workspace.rollback(flow, by=who, to=to, comment=reason)

    def tell(out: Terminal) -> None:
        out.say(f"{live.ref} is live again.", "green")
        out.say("Files that were exported earlier do not change. Export it again wherever it is deployed.")

    desk.answer({"state": "live", **flow_report(live)}, tell)


def revoke(
    desk: Desk,
    flow: Annotated[str, typer.Argument(metavar="FLOW[@VERSION]", help="By default, the live version.")],
    who: Who,
    every_version: Annotated[bool, typer.Option("--all", help="Every version of the flow.")] = False,
    reason: Reason = "",
) -> None:
    """Stop a version for good. A copy that runs elsewhere cannot know of it."""
    from planner_core.render.signoff import COPIES, after_revoking

    revoked = desk.workspace.revoke(flow, by=who, comment=reason, every_version=every_version)
    history = desk.workspace.history(flow)

    def tell(out: Terminal) -> None:
        out.say(after_revoking(revoked, history))
        out.say(COPIES, "yellow")

    desk.answer(
        {"revoked": [one.ref for one in revoked], "live": history.live and history.live.ref, "note": COPIES}, tell
    )


def in_force(
    desk: Desk,
    on: Annotated[
        str, typer.Option(metavar="DATE", help="A day in UTC, such as 2026-03-31, or a time: 2026-03-31T14:30+01:00.")
    ],
    flow: Annotated[str | None, typer.Argument(help="By default, every flow.")] = None,
) -> None:
    """Say which version was in force on a date, and who signed it."""
    from planner_core.render.signoff import period_sentence
    from workbench.cli.reports import flow_report

    periods = desk.workspace.in_force(flow, on)
    nothing = f"No {f'version of {flow}' if flow else 'flow'} was in force on {on}."
    desk.answer(
        {"inForce": [{**flow_report(one.flow), "start": one.start, "end": one.end} for one in periods]},
        lambda out: out.say("\n".join(map(period_sentence, periods)) or nothing),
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
    standing = desk.workspace.standing(flow)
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


COMMANDS: Commands = {
    "flows": flows,
    "rollback": rollback,
    "revoke": revoke,
    "in-force": in_force,
    "verify": verify,
    "key": key,
}
