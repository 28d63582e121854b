"""The command that shows the product in use."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from planner_core.errors import InputError, RefusedError
from workbench.cli.command import BrowserOption, Commands, Desk, PortOption

FOLDER = Path(".plandesk-demo")
_MARK = "demo"


def demo(
    desk: Desk,
    port: PortOption = None,
    browser: BrowserOption = True,
    app: Annotated[bool, typer.Option(help="Open the app on it.")] = True,
) -> None:
    """Fill a separate workspace, by default .plandesk-demo, by using the samples, and open it."""
    from planner_core import Settings, Workspace
    from workbench.cli.terminal import Terminal
    from workbench.demo import AUTHOR, REVIEWER, fill

    if desk.catalog:
        raise InputError("The demo uses the sample catalog.", "Leave out --catalog.")
    workspace = Workspace(desk.folder or FOLDER)
    if not (mark := workspace.folder / _MARK).exists():
        if workspace.ledger(limit=1):
            raise RefusedError(
                f"{workspace.folder} is in use, and the demo would add flows and policies to it.",
                "Name a new folder with --workspace.",
            )
        # Filling it asks no model, so that it costs nothing.
        offline = Workspace(workspace.folder, settings=replace(Settings.load(workspace.folder), model=None))
        with Terminal(stderr=True).progress("Filling the demo") as progress:
            fill(offline, progress)
        mark.touch()
    about = {"workspace": str(workspace.folder), "flows": [flow.ref for flow in workspace.flows()]}
    desk.answer(about, lambda out: out.say(f"The demo is in {workspace.folder}. Act as “{AUTHOR}” or “{REVIEWER}”."))
    if app and not desk.as_json:
        from workbench.app.server import serve

        serve(workspace, None, port, browser=browser)


COMMANDS: Commands = {"demo": demo}
