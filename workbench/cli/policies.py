"""Commands on the workspace's policies."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from planner_core.errors import RefusedError
from workbench.cli.command import Commands, Desk, MaybeWho

if TYPE_CHECKING:
    from workbench.cli.terminal import Terminal


def list_(desk: Desk) -> None:
    """List the policies. With --json, this is a policy file."""
    policies = desk.workspace.policies
    desk.answer({"policies": [one.model_dump(exclude_none=True) for one in policies]}, lambda out: _tell(desk, out))


def import_(
    desk: Desk,
    file: Annotated[Path, typer.Argument(help="JSON or YAML.")],
    replace: Annotated[bool, typer.Option("--replace", help="Remove the policies that the file lacks.")] = False,
    who: MaybeWho = None,
) -> None:
    """Add a file's policies, each in the place of any of its name."""
    others = [one.name for one in desk.workspace.policies] if replace else []
    desk.workspace.add_policies(file, by=who, replacing=others)
    _changed(desk)


def samples(desk: Desk, who: MaybeWho = None) -> None:
    """Turn on the policies that come with the samples."""
    if not (policies := desk.workspace.sample_policies):
        raise RefusedError("The samples' policies do not fit this catalog.", "Import a file of your own.")
    desk.workspace.add_policies(policies, by=who)
    _changed(desk)


def remove(desk: Desk, name: str, who: MaybeWho = None) -> None:
    """Remove a policy."""
    desk.workspace.remove_policy(name, by=who)
    _changed(desk)


def _changed(desk: Desk) -> None:
    lapsed = [flow.ref for flow in desk.workspace.lapsed_flows()]

    def tell(out: Terminal) -> None:
        _tell(desk, out)
        if lapsed:
            out.say(f"These flows answer no request until they are reviewed again: {', '.join(lapsed)}.", "yellow")

    desk.answer({"policies": desk.workspace.policies, "driftedFlows": lapsed}, tell)


def _tell(desk: Desk, out: Terminal) -> None:
    from planner_core.analysis.policies import faults

    catalog, policies = desk.workspace.catalog, desk.workspace.policies
    rows = [(one.name, " ".join(filter(None, [one.effect, one.capability or "steps"])), one.rule) for one in policies]
    out.table(["Policy", "For", "Rule"], rows, "There are no policies. `plandesk policies samples` turns on a few.")
    for policy in policies:
        for fault in faults(policy, catalog):
            out.say(f"“{policy.name}” no longer fits the catalog. {fault}", "yellow")


COMMANDS: Commands = {
    "policies list": list_,
    "policies import": import_,
    "policies samples": samples,
    "policies remove": remove,
}
