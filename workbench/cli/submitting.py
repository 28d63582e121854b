"""The command that puts a plan up for review."""

from __future__ import annotations

from typing import Annotated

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


def submit(
    desk: Desk,
    plan: PlanArgument,
    name: Annotated[str, typer.Option(metavar="FLOW", help="The flow that it is to be the next version of.")],
    who: Who,
    context: ContextOption = None,
    tenant: TenantOption = None,
    trigger: Annotated[
        list[str] | None, typer.Option(help="A wording that it answers, in place of the request's.")
    ] = None,
    no_trigger: Annotated[bool, typer.Option("--no-trigger", help="It answers no wording.")] = False,
    waive: Annotated[str, typer.Option(metavar="REASON", help="Why uncovered instructions may be left out.")] = "",
    comment: Comment = "",
) -> None:
    """Put a plan up for review."""
    review = desk.workspace.submit(
        desk.plan(plan),
        name,
        by=who,
        context=context_of(context),
        tenant=tenant,
        triggers=trigger or ([] if no_trigger else None),
        waive=waive,
        comment=comment,
    )
    tell_review(desk, review)


COMMANDS: Commands = {"submit": submit}
