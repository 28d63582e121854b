"""Commands that put a plan up for review with its slots and triggers, and that show what a request would match."""

from shlex import quote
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
from workbench.cli.reviews import Comment, tell_review

if TYPE_CHECKING:
    from workbench.cli.terminal import Terminal


def submit(
    desk: Desk,
    plan: PlanArgument,
    name: Annotated[str, typer.Option(metavar="FLOW", help="The flow that it is to be the next version of.")],
    who: Who,
    context: ContextOption = None,
    tenant: TenantOption = None,
    slot: Annotated[
        list[str] | None,
        typer.Option(metavar="[NAME=]VALUE", help="A value of the request that becomes an input. See `slots`."),
    ] = None,
    suggested: Annotated[bool, typer.Option("--suggested-slots", help="Take all that `slots` suggests.")] = False,
    trigger: Annotated[
        list[str] | None,
        typer.Option(help="A further wording that it answers, or a template: 'Refund {orderId:ORD-#}'."),
    ] = None,
    no_trigger: Annotated[
        bool, typer.Option("--no-trigger", help="It answers no wording but those given with --trigger.")
    ] = False,
    waive: Annotated[str, typer.Option(metavar="REASON", help="Why uncovered instructions may be left out.")] = "",
    comment: Comment = "",
) -> None:
    """Put a plan up for review."""
    workspace = desk.workspace
    source = workspace.source(desk.plan(plan), context_of(context), tenant)
    if slot or suggested or trigger or no_trigger:
        chosen = dict(map(_renamed, slot or ()))
        source = workspace.with_slots(source, chosen, suggested=suggested, also=trigger or (), own=not no_trigger)
    review = workspace.submit(source, name, by=who, waive=waive, comment=comment)
    tell_review(desk, review)
    if not (desk.as_json or slot or suggested or no_trigger) and (
        values := [offer.text for offer in workspace.slots(source) if not offer.caution]
    ):
        options = " ".join(f"--slot {quote(value)}" for value in values)
        desk.answer(None, lambda out: out.say(f"To let one approval serve other values, submit again with {options}"))


def _renamed(option: str) -> tuple[str, str]:
    name, equals, value = option.partition("=")
    return (value, name) if equals and name.isidentifier() else (option, "")


def slots(desk: Desk, plan: PlanArgument) -> None:
    """List the values of a plan's request that could become inputs of its flow."""
    offers = desk.workspace.slots(desk.plan(plan))
    rows = [(one.text, one.name, one.slot.noun, one.caution or "Suggested.") for one in offers]
    listed = [
        {"text": one.text, **one.slot.model_dump(exclude_defaults=True), "steps": one.steps, "caution": one.caution}
        for one in offers
    ]
    nothing = "The request and the plan share no id, address, number, choice or quoted text."
    desk.answer({"slots": listed}, lambda out: out.table(["Value", "Input", "Would read", "Advice"], rows, nothing))


def match(desk: Desk, text: Annotated[str, typer.Argument(help="A request.")], tenant: TenantOption = None) -> None:
    """Say which approved flow's trigger a request matches, or nearly matches. Nothing is stored or run."""
    from planner_core.render.triggers import near_sentence, trigger_sentence, values_read

    found = desk.workspace.match(text, tenant)
    near = () if found else desk.workspace.near_misses(text, tenant)

    def tell(out: Terminal) -> None:
        if found:
            out.say(f"{found.flow.ref} answers it, by {trigger_sentence(found.trigger)}.", "green")
            if found.values:
                out.say(values_read(found.values))
        else:
            out.say("No approved flow answers it.", "bold")
        for miss in near:
            out.say(f"{near_sentence(miss)} It answers {trigger_sentence(miss.trigger)}.", "yellow")

    report = {"flow": found and found.flow.ref, "slots": found.values if found else {}, "nearMisses": near}
    desk.answer(report, tell, failed=not found)


def promotions(
    desk: Desk, tenant: TenantOption = None, limit: Annotated[int, typer.Option(help="The most to list.")] = 10
) -> None:
    """List the drafts that recur and that no flow answers, costliest first."""
    from planner_core.render.triggers import NOTHING_RECURS, cost_sentence, trigger_sentence

    found = desk.workspace.promotions(tenant, limit)

    def tell(out: Terminal) -> None:
        for one in found:
            out.say(f"{one.id}  {cost_sentence(one)}", "bold")
            out.say("\n".join(f"  {trigger_sentence(trigger)}" for trigger in one.triggers))
            then = f"In review as {one.review}." if one.review else f"plandesk promote {one.id} --as WHO"
            out.say(f"  {then}\n", "dim")
        if not found:
            out.say(NOTHING_RECURS)

    desk.answer({"promotions": found}, tell)


def promote(
    desk: Desk,
    id: Annotated[str, typer.Argument(help="As `promotions` lists it.")],
    who: Who,
    name: Annotated[str | None, typer.Option(metavar="FLOW", help="By default, words of the request.")] = None,
    comment: Comment = "",
) -> None:
    """Propose a flow, with its slots and triggers, for drafts that recur."""
    tell_review(desk, desk.workspace.promote(id, by=who, name=name, comment=comment))


COMMANDS: Commands = {"slots": slots, "submit": submit, "match": match, "promotions": promotions, "promote": promote}
