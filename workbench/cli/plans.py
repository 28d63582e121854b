"""Commands that show, change, check and compare plans."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.command import (
    Commands,
    ContextOption,
    Desk,
    PlanArgument,
    TenantOption,
    Who,
    context_of,
)

if TYPE_CHECKING:
    from workbench.cli.terminal import Terminal


def show(
    desk: Desk, plan: PlanArgument, text: Annotated[bool, typer.Option("--text", help="Only its lines.")] = False
) -> None:
    """Say what a plan does, step by step."""
    from workbench.cli.reports import plan_report

    source = desk.workspace.source(desk.plan(plan))
    unread = [line.finding for line in source.plan.unreadable]

    def tell(out: Terminal) -> None:
        if text:
            out.say(source.plan.text)
        elif source.plan.lines:
            out.story(source.narrator(desk.workspace.catalog))
            out.findings(unread)
        else:
            out.say("The plan is empty.")

    desk.answer(
        {"ref": source.ref, **plan_report(source.plan), "findings": unread}, tell, failed=bool(unread) and not text
    )


def edit(
    desk: Desk,
    plan: Annotated[str, typer.Argument(metavar="DRAFT/plan-a")],
    file: Annotated[Path, typer.Argument(help="A .plan file with the new text.")],
    who: Who,
) -> None:
    """Store a file as a new revision of a draft's plan."""
    from planner_core.documents import read_text

    edited = desk.workspace.edit(plan, read_text(file), by=who)
    _report_findings(desk, edited.ref, f"Stored as {edited.ref}.")


def safer(desk: Desk, plan: Annotated[str, typer.Argument(metavar="DRAFT/plan-a")], who: Who) -> None:
    """Store a new revision with the conditions that keep a draft's plan to the policies."""
    made = desk.workspace.make_safer(plan, by=who)
    _report_findings(desk, made.ref, f"Stored as {made.ref}.")


def revise(
    desk: Desk,
    plan: Annotated[str, typer.Argument(metavar="DRAFT/plan-a")],
    instruction: Annotated[str, typer.Argument(help='What to change, such as "make the limit 300".')],
    who: Who,
) -> None:
    """Have the model change a draft's plan, and show what changed."""
    from planner_core.flows.names import plan_of
    from workbench.cli.reports import diff_report, plan_report
    from workbench.cli.terminal import Terminal

    with Terminal(stderr=True).progress("Revising") as progress:
        new = desk.workspace.revise(plan, instruction, by=who, progress=progress)
    changes, findings = desk.workspace.diff(plan, new), desk.workspace.check(new)
    uncovered = [gap.instruction for gap in new.gaps]
    rationale = desk.workspace.get_draft(new.ref)[plan_of(new.ref)].rationale

    def tell(out: Terminal) -> None:
        out.say(f"Stored as {new.ref}. {rationale}", "bold")
        out.changes(changes)
        out.findings(findings)
        out.gaps(uncovered)

    about = {"ref": new.ref, "rationale": rationale, "findings": findings, "uncovered": uncovered}
    desk.answer({**about, **plan_report(new.plan), **diff_report(changes)}, tell)


def check(desk: Desk, plan: PlanArgument, context: ContextOption = None, tenant: TenantOption = None) -> None:
    """List every problem of a plan."""
    _report_findings(desk, plan, context=context, tenant=tenant)


def _report_findings(
    desk: Desk, plan: str, first: str = "", context: str | None = None, tenant: str | None = None
) -> None:
    from planner_core.findings import errors
    from planner_core.render.words import counted

    findings = desk.workspace.check(desk.plan(plan), context_of(context), tenant)
    wrong = len(errors(findings))

    def tell(out: Terminal) -> None:
        out.findings(findings)
        verdict = f"The plan has {counted(wrong, 'error')}." if wrong else "The plan is valid."
        out.say(f"{first} {verdict}".strip(), "red" if wrong else "green")

    desk.answer({"ref": plan, "findings": findings}, tell, failed=bool(wrong))


def diff(desk: Desk, before: PlanArgument, after: PlanArgument, context: ContextOption = None) -> None:
    """Say what the second plan does differently. Names and listing order do not count."""
    from workbench.cli.reports import diff_report

    changes = desk.workspace.diff(desk.plan(before), desk.plan(after), context_of(context))

    desk.answer(diff_report(changes), lambda out: out.changes(changes), failed=bool(changes.diff))


COMMANDS: Commands = {"show": show, "edit": edit, "safer": safer, "revise": revise, "check": check, "diff": diff}
