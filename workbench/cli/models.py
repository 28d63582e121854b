"""Commands that show what passes between Plandesk and the model."""

from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.command import Commands, Desk

if TYPE_CHECKING:
    from workbench.cli.terminal import Terminal


def doctor(desk: Desk) -> None:
    """Check the workspace, the catalog and the connection to the model, and say what to fix."""
    from planner_core.render.words import counted

    workspace = desk.workspace
    catalog, flows, model = workspace.catalog, workspace.flows(), workspace.check_model()
    drifted = [flow.ref for flow in workspace.lapsed_flows()]

    def tell(out: Terminal) -> None:
        out.say(f"Workspace: {workspace.folder}, with {counted(len(flows), 'flow')}.")
        out.say(f"Catalog: version {catalog.version}, with {counted(len(catalog.capabilities), 'capability')}.")
        if drifted:
            out.say(f"These flows need a new review: {', '.join(drifted)}.", "yellow")
        out.say(f"Model: {model.summary}", "green" if model.ok else "red")

    report = {"workspace": str(workspace.folder), "catalogVersion": catalog.version, "driftedFlows": drifted}
    desk.answer({"ok": model.ok, **report, "model": model}, tell, failed=not model.ok)


def sent(desk: Desk, draft: Annotated[str, typer.Argument(help="The draft's id.")]) -> None:
    """Show exactly what was sent to the model for a draft, and what it answered."""
    calls = desk.workspace.exchanges(draft)

    def tell(out: Terminal) -> None:
        for number, call in enumerate(calls, 1):
            for role, text in [*((one["role"], one["content"]) for one in call.messages), ("answer", call.answer)]:
                out.say(f"Call {number} to {call.model}: {role}", "bold")
                out.say(text)
        if not calls:
            out.say("Nothing was sent to a model for this draft.")

    desk.answer({"calls": calls}, tell)


COMMANDS: Commands = {"sent": sent, "doctor": doctor}
