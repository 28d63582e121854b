"""Commands that submit a plan and decide on it."""

from __future__ import annotations

from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.command import (
    Commands,
    Desk,
    FlowArgument,
    Who,
)

if TYPE_CHECKING:
    from planner_core.flows import Review
    from workbench.cli.terminal import Terminal

Revision = Annotated[
    str | None, typer.Option(metavar="HASH", help="The revision that you read. Needed once a submission has changed.")
]
Comment = Annotated[str, typer.Option(help="Kept with the record.", show_default=False)]


def reviews(desk: Desk, flow: Annotated[str | None, typer.Argument(help="Show this one in full.")] = None) -> None:
    """List what is waiting for review, or read one submission."""
    from planner_core.flows.review import SHORT_HASH
    from workbench.cli.reports import review_report

    if flow:
        tell_review(desk, desk.workspace.review(flow), in_full=True)
        return
    waiting = desk.workspace.reviews()
    rows = [(review.name, review.state, ", ".join(review.authors), review.revision[:SHORT_HASH]) for review in waiting]
    desk.answer(
        {"reviews": list(map(review_report, waiting))},
        lambda out: out.table(["Flow", "State", "Authors", "Revision"], rows, "Nothing is waiting for review."),
    )


def approve(
    desk: Desk,
    flow: FlowArgument,
    who: Who,
    revision: Revision = None,
    comment: Comment = "",
    confirm_waivers: Annotated[bool, typer.Option("--confirm-waivers", help="Accept what the author waived.")] = False,
) -> None:
    """Approve a submission, which freezes it as the flow's next version."""
    from workbench.cli.reports import flow_report

    frozen = desk.workspace.approve(flow, by=who, revision=revision, comment=comment, confirm_waivers=confirm_waivers)

    def tell(out: Terminal) -> None:
        out.say(f"Approved: {frozen.ref} is live.", "green")
        out.say(f"Next: plandesk export {quote(frozen.name)} --format yaml --out PATH", "dim")

    desk.answer({"state": "approved", **flow_report(frozen)}, tell)


def request_changes(desk: Desk, flow: FlowArgument, who: Who, comment: Comment, revision: Revision = None) -> None:
    """Send a submission back to its author."""
    tell_review(desk, desk.workspace.request_changes(flow, by=who, comment=comment, revision=revision))


def reject(desk: Desk, flow: FlowArgument, who: Who, revision: Revision = None, comment: Comment = "") -> None:
    """Close a submission without approving it."""
    tell_review(desk, desk.workspace.reject(flow, by=who, comment=comment, revision=revision))


def tell_review(desk: Desk, review: Review, *, in_full: bool = False) -> None:
    from planner_core.flows.review import SHORT_HASH
    from planner_core.render.records import event_sentence
    from planner_core.workspace import Source
    from workbench.cli.reports import review_report

    definition, short = review.definition, review.revision[:SHORT_HASH]

    def tell(out: Terminal) -> None:
        out.say(f"{review.name}: {review.state}, at revision {short}.", "bold")
        if review.previous and review.state == "submitted":
            out.say(f"It takes the place of revision {review.previous.revision[:SHORT_HASH]}.", "yellow")
        if in_full:
            out.say(f"Request: {definition.request or 'none; the plan was written by hand'}")
            out.say(f"Tenant: {definition.tenant}")
            for name, kind in definition.plan.input_types.items():
                out.say(f"It is given {name}: {kind}")
            out.story(Source.of(review).narrator(desk.workspace.catalog))
            out.say("\n".join(map(event_sentence, review.events)), "dim")
        for trigger in definition.triggers if review.is_open else ():
            out.say(f"Answers: {trigger.wording}")
        for gap in definition.gaps:
            state = (
                f"waived: {gap.waiver}" if gap.waiver else "blocks approval until it is planned or waived with --waive"
            )
            out.say(f"Not covered: {gap.instruction} ({state})", "yellow")
        if review.state == "submitted":
            out.say(f"Next, as someone else: plandesk approve {quote(review.name)} --revision {short} --as WHO", "dim")

    desk.answer(review_report(review), tell)


COMMANDS: Commands = {"reviews": reviews, "approve": approve, "request-changes": request_changes, "reject": reject}
