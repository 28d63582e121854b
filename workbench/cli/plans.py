"""Commands that draft, show, edit, check and compare plans."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from planner_core.errors import InputError
from workbench.cli.command import (
    ContextOption,
    Desk,
    MaybeWho,
    PlanArgument,
    PlannerOption,
    TenantOption,
    Who,
    context_of,
)

if TYPE_CHECKING:
    from planner_core.planners.draft import Draft
    from workbench.cli.terminal import Terminal


def draft(
    desk: Desk,
    text: Annotated[str, typer.Argument(help="What should happen, in plain words.")],
    context: ContextOption = None,
    plans: Annotated[int, typer.Option(help="The most plans to draft, from 1 to 5.")] = 2,
    planner: PlannerOption = None,
    tenant: TenantOption = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Reuse no earlier draft. None is reused at present.")] = False,
    who: MaybeWho = None,
) -> None:
    """Draft plans for a request."""
    from workbench.cli.terminal import Terminal

    with Terminal(stderr=True).progress("Drafting") as progress:
        made = desk.workspace.draft(
            text, context_of(context), tenant=tenant, plans=plans, planner=planner, by=who, progress=progress
        )
    _give(desk, made)


def answer(
    desk: Desk,
    draft: Annotated[str, typer.Argument(help="The draft's id.")],
    answers: Annotated[list[str], typer.Argument(metavar="NUMBER=ANSWER...", help="A capability, `none`, or a value.")],
    context: ContextOption = None,
    who: MaybeWho = None,
) -> None:
    """Answer a draft's questions, which drafts it again."""
    given = {number: text for number, _, text in (one.partition("=") for one in answers)}
    if wrong := next((one for one in answers if "=" not in one), None):
        raise InputError(f"`{wrong}` does not say which question it answers.", f"Write it like 1={wrong}.")
    _give(desk, desk.workspace.answer(draft, given, context_of(context), by=who))


def _give(desk: Desk, draft: Draft) -> None:
    from workbench.cli.reports import draft_report

    desk.answer(
        draft_report(draft), lambda out: _tell_draft(out, draft), failed=not any(p.is_valid for p in draft.plans)
    )


def _tell_draft(out: Terminal, draft: Draft) -> None:
    from planner_core.render.records import origin

    out.say(f"Draft {draft.id}. {origin(draft)}", "yellow" if draft.declines else "dim")
    for note in draft.notes:
        out.say(note, "dim")
    for plan in draft.every_plan.values():
        out.say(f"\n{draft.ref(plan)}", "bold")
        out.say(plan.rationale, "italic")
        out.say("\n".join(f"  {line}" for line in plan.text.split("\n")), "cyan")
        out.findings(plan.findings)
        out.gaps(plan.uncovered)
        background = [one.text for one in plan.coverage.passages if one.kind == "background"] if plan.coverage else []
        if background:
            out.say(f"Read as background: {' … '.join(background)}", "dim")
    out.gaps(() if draft.plans else draft.uncovered)
    for number, question in enumerate(draft.questions, 1):
        choices = [one.answer for one in question.suggestions] + ["none"] * (question.kind == "instruction")
        out.say(f"\nQuestion {number}: {question.text}", "bold")
        out.say(f"  plandesk answer {draft.id} {number}=" + (" | ".join(choices) or "VALUE"))
    if draft.plans:
        out.say(f"\nNext: plandesk submit {draft.ref()} --name FLOW --as WHO", "dim")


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

    def tell(out: Terminal) -> None:
        for told in changes.story():
            sign, style = {"added": ("+", "green"), "removed": ("-", "red")}.get(told.change.kind, ("~", "blue"))
            out.say(f"{sign} {told}", style)
        if not changes.diff:
            out.say("The plans behave the same.", "green")

    desk.answer(diff_report(changes), tell, failed=bool(changes.diff))
