"""The `plandesk` command. The library loads only when a command runs, so that help is instant."""

import gc
import io
import logging
import sys
from typing import Annotated

import typer

from workbench.cli import (
    catalogs,
    demo,
    drafts,
    evaluation,
    exports,
    flows,
    ledger,
    models,
    plans,
    policies,
    reviews,
    runs,
    submitting,
    telemetry,
    trials,
)
from workbench.cli.command import BrowserOption, CatalogOption, Desk, PortOption, WorkspaceOption, command

HostOption = Annotated[
    str | None, typer.Option(help="The address to listen on. Any but 127.0.0.1 needs a login.", show_default=False)
]

app = typer.Typer(add_completion=False, pretty_exceptions_show_locals=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    workspace: WorkspaceOption = None,
    catalog: CatalogOption = None,
    host: HostOption = None,
    port: PortOption = None,
    browser: BrowserOption = True,
) -> None:
    """Describe a flow, compare drafted plans, approve one, and export it. With no command, opens the app.

    Exit status: 0 fine; 1 errors found, a difference, no plan or a refused action; 2 bad usage or unreadable input.
    """
    if not context.invoked_subcommand:
        command(_open_app)(workspace=workspace, catalog=catalog, as_json=False, host=host, port=port, browser=browser)
    elif workspace or catalog or host or port:
        raise typer.BadParameter(f"Options go after the command's name: plandesk {context.invoked_subcommand} --...")


def _open_app(desk: Desk, host: str | None, port: int | None, browser: bool) -> None:
    from workbench.app.server import serve

    serve(desk.workspace, host, port, browser=browser)


_GROUPS = {
    "prices": "See or set what the models cost.",
    "policies": "See or set the standing rules.",
    "catalog": "See or change the capabilities.",
    "ledger": "Read and check the record of all that was done.",
}


def _add_commands() -> None:
    groups = {"": app}
    for module in (
        demo,
        drafts,
        plans,
        trials,
        submitting,
        reviews,
        flows,
        exports,
        runs,
        catalogs,
        policies,
        telemetry,
        ledger,
        models,
        evaluation,
    ):
        for name, action in module.COMMANDS.items():
            group, _, verb = name.rpartition(" ")
            if group not in groups:
                groups[group] = typer.Typer(no_args_is_help=True)
                app.add_typer(groups[group], name=group, help=_GROUPS[group])
            groups[group].command(verb)(command(action))


_add_commands()


def main() -> None:
    # A command makes many objects and little garbage.
    gc.set_threshold(100_000)
    # A terminal that cannot show a character gets a stand-in for it, not a crash.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    # What the library logs, such as a planner declining, the commands say in their own words.
    logging.getLogger("planner_core").addHandler(logging.NullHandler())
    app(prog_name="plandesk")
