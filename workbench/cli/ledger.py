"""Commands that read and check the ledger, and that back a workspace up."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from planner_core.errors import InputError, suggest
from workbench.cli.command import Commands, ContextOption, Desk, MaybeWho, context_of
from workbench.cli.flows import Out, deliver

if TYPE_CHECKING:
    from workbench.cli.terminal import Terminal


def ledger(
    desk: Desk,
    subject: Annotated[str | None, typer.Argument(help="A draft's id or a flow's name.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many of the newest entries.")] = 50,
    kind: Annotated[list[str] | None, typer.Option(help="Only this kind, such as APPROVED. May be repeated.")] = None,
    before: Annotated[int | None, typer.Option(min=1, max=2**62, help="Only entries before this number.")] = None,
) -> None:
    """List the newest entries."""
    from planner_core.render.entries import KINDS, what_happened

    kinds = [name.upper() for name in kind or ()]
    if unknown := next((name for name in kinds if name not in KINDS), None):
        raise InputError(f"No entry is of the kind `{unknown[:80]}`.", suggest(unknown, KINDS, ", ".join(KINDS)))
    entries = desk.workspace.ledger(subject, limit, kinds, before)
    rows = (
        (one.seq, f"{one.at:%Y-%m-%d %H:%M}", one.actor, one.subject, what_happened(one.kind, one.body))
        for one in entries
    )
    desk.answer({"entries": entries}, lambda out: out.table(["No.", "UTC", "By", "About", "What"], rows, "No entries."))


def verify(
    desk: Desk,
    flows: Annotated[list[Path] | None, typer.Argument(help="Exported flows to hold the ledger against.")] = None,
    head: Annotated[list[str] | None, typer.Option(metavar="HASH", help="A hash that was noted earlier.")] = None,
    key: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The public key. By default the workspace's.")
    ] = None,
) -> None:
    """Check the chain, and name the first entry that was changed or removed."""
    from workbench.cli.terminal import Terminal

    with Terminal(stderr=True).progress("Checking the ledger.") as progress:
        found = desk.workspace.verify_ledger(flows or (), head or (), key, progress)

    def tell(out: Terminal) -> None:
        out.say(found, "green" if found.holds else "bold red")
        if found.holds and found.entries:
            out.say(f"Keep this elsewhere, to check against later with --head: {found.head}")

    report = {"entries": found.entries, "head": found.head, "vouchedFor": found.vouched_for, "problems": found.problems}
    desk.answer({"verified": found.holds, **report}, tell, failed=not found.holds)


def bundle(desk: Desk, draft: Annotated[str, typer.Argument(help="The draft's id.")], out: Out = None) -> None:
    """Write all that a draft's plans came from, without context values."""
    deliver(desk, desk.workspace.bundle(draft), out, {"draft": draft})


def replay(desk: Desk, file: Path, context: ContextOption = None) -> None:
    """Derive a bundle's plans again, with no model and no workspace."""
    found = desk.workspace.replay(file, context_of(context))

    def tell(out: Terminal) -> None:
        out.say(found, "green" if found.outcome == "same" else "bold red")
        for plan in found.plans:
            sides = {"": plan.derived} if plan.same else {", as recorded": plan.recorded, ", now": plan.derived}
            for side, text in sides.items():
                out.say(f"\n{plan.id}{side}", "bold")
                out.say(text or "There is no such plan.")
        out.say(f"\nTo tie it to its workspace, run there: plandesk ledger verify --head {found.hash}", "dim")

    desk.answer(found, tell, failed=found.outcome != "same")


def backup(desk: Desk, file: Annotated[Path, typer.Argument(help="The ZIP file to write.")]) -> None:
    """Write the records, the private signing key, the settings and the runs to one file. The app may be running."""
    made = desk.workspace.backup(file)
    report = {"file": made.file, "entries": made.entries, "holdsKey": made.holds_key, "runs": made.runs}
    desk.answer(report, lambda out: out.say(made))


def restore(desk: Desk, file: Annotated[Path, typer.Argument(help="A back-up.")], by: MaybeWho = None) -> None:
    """Put a back-up in place. What was there is kept in a folder inside the workspace."""
    done = desk.workspace.restore(file, by=by)
    report = {"entries": done.entries, "setAside": done.set_aside, "warnings": done.warnings}
    desk.answer(report, lambda out: out.say(done, "yellow" if done.warnings else "green"))


COMMANDS: Commands = {
    "ledger list": ledger,
    "ledger verify": verify,
    "ledger bundle": bundle,
    "ledger replay": replay,
    "backup": backup,
    "restore": restore,
}
