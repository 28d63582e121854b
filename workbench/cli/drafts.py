"""Commands that draft plans for a request."""

from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer

from planner_core.errors import InputError
from workbench.cli.command import (
    Commands,
    ContextOption,
    Desk,
    MaybeWho,
    PlannerOption,
    TenantOption,
    context_of,
)

if TYPE_CHECKING:
    from planner_core.findings import Finding
    from planner_core.planners.draft import Draft
    from workbench.cli.terminal import Terminal


Goal = Annotated[str, typer.Argument(help="What should happen, in plain words.")]


def draft(
    desk: Desk,
    text: Goal,
    context: ContextOption = None,
    plans: Annotated[int, typer.Option(help="The most plans to draft, from 1 to 5.")] = 2,
    planner: PlannerOption = None,
    tenant: TenantOption = None,
    fresh: Annotated[bool, typer.Option("--fresh", help="Ask the model again, even if its answer is cached.")] = False,
    who: MaybeWho = None,
) -> None:
    """Draft plans for a request."""
    from workbench.cli.terminal import Terminal

    with Terminal(stderr=True).progress("Drafting") as progress:
        made = desk.workspace.draft(
            text,
            context_of(context),
            tenant=tenant,
            plans=plans,
            planner=planner,
            fresh=fresh,
            by=who,
            progress=progress,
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


def side_by_side(
    desk: Desk, text: Goal, context: ContextOption = None, tenant: TenantOption = None, who: MaybeWho = None
) -> None:
    """Draft a request with each planner, and say how the others differ from the first."""
    from workbench.cli.reports import diff_report, draft_report

    drafts = desk.workspace.draft_each(text, context_of(context), tenant=tenant, by=who)
    refs = [one.ref() for one in drafts if one.plans and not one.plans[0].plan.unreadable]
    changes = {ref: desk.workspace.diff(refs[0], ref) for ref in refs[1:]}

    def tell(out: Terminal) -> None:
        for one in drafts:
            _tell_plans(out, one)
            out.say()
        for ref, found in changes.items():
            out.say(f"From {refs[0]} to {ref}:", "bold")
            out.changes(found)

    diffs = [{"before": refs[0], "after": ref, **diff_report(found)} for ref, found in changes.items()]
    desk.answer({"drafts": list(map(draft_report, drafts)), "diffs": diffs}, tell, failed=not refs)


def history(desk: Desk, draft: Annotated[str, typer.Argument(help="A draft's id.")]) -> None:
    """List the drafts of the same request: which gave the same plan, and what had changed."""
    from planner_core.render.records import when
    from planner_core.render.repeats import repeat_sentence

    repeats = desk.workspace.drafts_like(draft)
    rows = [(one.draft.id, when(one.draft.at), repeat_sentence(one)) for one in repeats]
    drafts = [
        {"id": one.draft.id, "at": one.draft.at, "result": one.variant, "changed": one.changed} for one in repeats
    ]
    desk.answer({"drafts": drafts}, lambda out: out.table(["Draft", "When", "Against the one before"], rows))


def _give(desk: Desk, draft: Draft) -> None:
    from planner_core.workspace import Source
    from workbench.cli.reports import draft_report

    workspace = desk.workspace
    sources = {plan.id: Source.of_draft(draft, plan) for plan in draft.plans if plan.is_valid}
    found = {id: workspace.examine(source).findings for id, source in sources.items()}
    safer = {id: plan.text for id, source in sources.items() if (plan := workspace.safer(source))}
    desk.answer(
        draft_report(draft, found, safer), lambda out: _tell_draft(out, draft, found, safer), failed=not sources
    )


def _tell_plans(out: Terminal, draft: Draft) -> None:
    from planner_core.render.records import origin
    from planner_core.render.triggers import near_sentence, trigger_sentence

    out.say(f"Draft {draft.id}. {origin(draft)}", "yellow" if draft.declines else "dim")
    for note in draft.notes:
        out.say(note, "dim")
    for miss in draft.near_misses:
        out.say(f"{near_sentence(miss)} It answers {trigger_sentence(miss.trigger)}.", "yellow")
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


def _tell_draft(out: Terminal, draft: Draft, found: dict[str, list[Finding]], safer: dict[str, str]) -> None:
    _tell_plans(out, draft)
    for id, findings in found.items():
        if findings:
            out.say(f"\nOn the paths of {id}:", "bold")
            out.findings(findings)
        if id in safer:
            out.say(f"A condition mends that: plandesk safer {draft.ref(id)} --as WHO")
    for number, question in enumerate(draft.questions, 1):
        choices = [one.answer for one in question.suggestions] + ["none"] * (question.kind == "instruction")
        out.say(f"\nQuestion {number}: {question.text}", "bold")
        out.say(f"  plandesk answer {draft.id} {number}=" + (" | ".join(choices) or "VALUE"))
    if draft.flow:
        out.say(f"\nNext: plandesk try {quote(draft.flow)}", "dim")
    elif draft.recommended:
        if len(draft.plans) > 1:
            out.say(f"\nRecommended: {draft.recommended.plan}. {draft.recommended.reason}")
        out.say(f"\nNext: plandesk submit {draft.ref(draft.recommended.plan)} --name FLOW --as WHO", "dim")


COMMANDS: Commands = {"draft": draft, "answer": answer, "side-by-side": side_by_side, "history": history}
