"""Commands on the catalog."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from planner_core.errors import RefusedError
from workbench.cli.command import Commands, Desk, MaybeWho, TenantOption

if TYPE_CHECKING:
    from planner_core import Catalog


def list_(desk: Desk, tenant: TenantOption = None) -> None:
    """List the capabilities. With --json, this is a catalog file."""
    catalog = desk.workspace.catalog.for_tenant(tenant) if tenant else desk.workspace.catalog
    capabilities = [
        {"id": one.id, "description": "", "effect": one.effect, "inputs": [], "outputs": []}
        | one.model_dump(exclude_defaults=True)
        for one in catalog.capabilities
    ]
    rows = [(one.id, one.effect, one.description) for one in catalog.capabilities]
    desk.answer(
        {"version": catalog.version, "capabilities": capabilities},
        lambda out: out.table(
            [f"Catalog {catalog.version}", "Effect", "Description"], rows, "This tenant has no capability."
        ),
    )


def import_(
    desk: Desk,
    file: Annotated[Path, typer.Argument(help="A JSON or YAML catalog, or a Python module, which is run.")],
    who: MaybeWho = None,
) -> None:
    """Make a file the workspace's catalog."""
    _use(desk, file, who)


def restore(desk: Desk, who: MaybeWho = None) -> None:
    """Go back to the catalog that the last import replaced."""
    if not (previous := desk.workspace.previous_catalog):
        raise RefusedError("No catalog has been imported, so there is none to go back to.")
    _use(desk, previous, who)


def _use(desk: Desk, source: Path | Catalog, who: str | None) -> None:
    from planner_core.render.words import counted

    catalog = desk.workspace.import_catalog(source, by=who)
    drifted = [flow.ref for flow in desk.workspace.flows() if flow.catalog_drift(catalog)]
    message = f"The catalog is now version {catalog.version}: {counted(len(catalog.capabilities), 'capability')}."
    desk.answer(
        {"version": catalog.version, "capabilities": len(catalog.capabilities), "driftedFlows": drifted},
        lambda out: out.say(message + (f" These flows need a new review: {', '.join(drifted)}." if drifted else "")),
    )


COMMANDS: Commands = {"catalog list": list_, "catalog import": import_, "catalog restore": restore}
