"""The `plandesk` command. The library loads only when a command runs, so that help is instant."""

from __future__ import annotations

import io
import sys
from typing import Annotated

import typer

from workbench.cli import catalogs, drafts, evaluation, flows, models, plans, records, reviews
from workbench.cli.command import Action, CatalogOption, Desk, WorkspaceOption, command

PortOption = Annotated[int | None, typer.Option(min=1, max=65535, help="By default 8501, or the next that is free.")]
BrowserOption = Annotated[bool, typer.Option(help="Open the app in a browser.")]

app = typer.Typer(add_completion=False, pretty_exceptions_show_locals=False, rich_markup_mode=None)


@app.callback(invoke_without_command=True)
def root(
    context: typer.Context,
    workspace: WorkspaceOption = None,
    catalog: CatalogOption = None,
    port: PortOption = None,
    browser: BrowserOption = True,
) -> None:
    """Describe a flow, compare drafted plans, approve one, and export it. With no command, opens the app.

    Exit status: 0 fine; 1 errors found, a difference, no plan or a refused action; 2 bad usage or unreadable input.
    """
    if not context.invoked_subcommand:
        command(_open_app)(workspace=workspace, catalog=catalog, as_json=False, port=port, browser=browser)
    elif workspace or catalog or port:
        raise typer.BadParameter(f"Options go after the command's name: plandesk {context.invoked_subcommand} --...")


def _open_app(desk: Desk, port: int | None, browser: bool) -> None:
    from workbench.app.server import serve

    serve(desk.workspace, port, browser=browser)


_COMMANDS: tuple[Action, ...] = (
    *(drafts.draft, drafts.answer, drafts.side_by_side),
    *(plans.show, plans.edit, plans.revise, plans.check, plans.diff),
    *(reviews.submit, reviews.reviews, reviews.approve, reviews.request_changes, reviews.reject),
    *(flows.flows, flows.export, flows.verify, flows.key),
    *(records.telemetry, models.sent, models.doctor),
)
_GROUPS: dict[str, tuple[str, dict[str, Action]]] = {
    "catalog": (
        "See or replace the capabilities.",
        {"list": catalogs.list_, "import": catalogs.import_, "restore": catalogs.restore},
    ),
    "ledger": ("Read the record of all that was done.", {"list": records.ledger}),
}

for action in _COMMANDS:
    app.command()(command(action))
app.command("eval")(command(evaluation.evaluate))
for name, (about, functions) in _GROUPS.items():
    app.add_typer(group := typer.Typer(no_args_is_help=True), name=name, help=about)
    for verb, action in functions.items():
        group.command(verb)(command(action))


def main() -> None:
    # A terminal that cannot show a character gets a stand-in for it, not a crash.
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")
    app(prog_name="plandesk")
