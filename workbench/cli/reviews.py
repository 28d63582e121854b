"""Commands that read a submission, comment on it and decide on it."""

from shlex import quote
from typing import TYPE_CHECKING, Annotated

import typer

from workbench.cli.command import Commands, Desk, FlowArgument, MaybeWho, Who

if TYPE_CHECKING:
    from planner_core.flows import Definition, Review
    from workbench.cli.reports import Report
    from workbench.cli.terminal import Terminal

Revision = Annotated[
    str | None, typer.Option(metavar="HASH", help="The revision that you read. Needed once a submission has changed.")
]
Comment = Annotated[str, typer.Option(help="Kept with the record.", show_default=False)]


def reviews(
    desk: Desk, flow: Annotated[str | None, typer.Argument(help="Show this one in full.")] = None, who: MaybeWho = None
) -> None:
    """List what is waiting for review, gravest and oldest first, or read one submission.

    With --as, it shows what has changed since that person last read it.
    """
    from planner_core.flows.review import SHORT_HASH
    from planner_core.flows.risk import approvers_needed, gravest
    from planner_core.render.signoff import waited

    if flow:
        review = desk.workspace.review(flow)
        tell_review(desk, review, desk.workspace.baselines(review, by=who))
        return
    waiting, team = desk.workspace.reviews(), desk.workspace.team
    rows = [
        (
            review.name,
            f"{len(review.approvals(team))} of {approvers_needed(review.definition, team)}"
            if review.state == "submitted"
            else "sent back",
            gravest(review.definition),
            waited(review.submission.at),
            review.revision[:SHORT_HASH],
        )
        for review in waiting
    ]
    headers = ["Flow", "Approvals", "Effect", "Waited", "Revision"]
    desk.answer(
        {"reviews": [_report(desk, review) for review in waiting]},
        lambda out: out.table(headers, rows, "Nothing is waiting for review."),
    )


def approve(
    desk: Desk,
    flow: FlowArgument,
    who: Who,
    revision: Revision = None,
    comment: Comment = "",
    confirm_waivers: Annotated[bool, typer.Option("--confirm-waivers", help="Accept what the author waived.")] = False,
) -> None:
    """Approve a submission. The last approval that it needs freezes it as the flow's next version."""
    from planner_core.flows import Review
    from workbench.cli.reports import flow_report

    result = desk.workspace.approve(flow, by=who, revision=revision, comment=comment, confirm_waivers=confirm_waivers)
    if isinstance(result, Review):
        tell_review(desk, result)
        return

    def tell(out: Terminal) -> None:
        out.say(f"Approved: {result.ref} is live.", "green")
        out.say(f"Next: plandesk export {quote(result.name)} --format yaml --out PATH", "dim")

    desk.answer({"state": "approved", **flow_report(result)}, tell)


def request_changes(desk: Desk, flow: FlowArgument, who: Who, comment: Comment, revision: Revision = None) -> None:
    """Send a submission back to its author."""
    tell_review(desk, desk.workspace.request_changes(flow, by=who, comment=comment, revision=revision))


def reject(desk: Desk, flow: FlowArgument, who: Who, revision: Revision = None, comment: Comment = "") -> None:
    """Close a submission without approving it."""
    tell_review(desk, desk.workspace.reject(flow, by=who, comment=comment, revision=revision))


def withdraw(desk: Desk, flow: FlowArgument, who: Who, comment: Comment = "") -> None:
    """Take your own submission out of the queue."""
    tell_review(desk, desk.workspace.withdraw(flow, by=who, comment=comment))


def comment(
    desk: Desk,
    flow: FlowArgument,
    text: str,
    who: Who,
    step: Annotated[str | None, typer.Option(help="The step's id or number. By default, the whole plan.")] = None,
    revision: Annotated[str | None, typer.Option(metavar="HASH", help="The revision that you read.")] = None,
) -> None:
    """Comment on a submission, or on one of its steps."""
    review = desk.workspace.comment(flow, text, by=who, step=step, revision=revision)
    desk.answer(_report(desk, review), lambda out: _tell_comments(desk, out, review))


def tell_review(desk: Desk, review: Review, baselines: dict[str, Definition] | None = None) -> None:
    """With `baselines`, it is told in full."""
    from planner_core.flows.review import SHORT_HASH
    from planner_core.render.signoff import tally
    from planner_core.render.triggers import trigger_sentence

    definition, short, team = review.definition, review.revision[:SHORT_HASH], desk.workspace.team

    def tell(out: Terminal) -> None:
        out.say(f"{review.name}: {review.state}, at revision {short}.", "bold")
        if review.previous and review.events[-1].action == "submitted":
            out.say(f"It takes the place of revision {review.previous.revision[:SHORT_HASH]}.", "yellow")
        if baselines is not None:
            _tell_in_full(desk, out, review, baselines)
        for trigger in definition.triggers if review.is_open else ():
            out.say(f"Answers: {trigger_sentence(trigger)}")
        for gap in definition.gaps:
            state = (
                f"waived: {gap.waiver}" if gap.waiver else "blocks approval until it is planned or waived with --waive"
            )
            out.say(f"Not covered: {gap.instruction} ({state})", "yellow")
        if review.state != "submitted":
            return
        out.say(tally(review, team))
        if team.login:
            out.say(f"Next, a reviewer signs in at {team.login.url}/review", "dim")
        else:
            out.say(f"Next, as someone else: plandesk approve {quote(review.name)} --revision {short} --as WHO", "dim")

    desk.answer(_report(desk, review), tell)


def _tell_in_full(desk: Desk, out: Terminal, review: Review, baselines: dict[str, Definition]) -> None:
    from planner_core.render.signoff import other_changes, review_history
    from planner_core.workspace import Source

    workspace, definition, source = desk.workspace, review.definition, Source.of(review)
    out.say(f"Request: {definition.request or 'none; the plan was written by hand'}")
    out.say(f"Tenant: {definition.tenant}")
    for name, kind in definition.plan.input_types.items():
        out.say(f"It is given {name}: {kind}")
    out.story(source.narrator(workspace.catalog))
    out.findings(workspace.examine(source).findings)
    for title, was in baselines.items():
        out.say(f"Changes from {title}:", "bold")
        out.changes(workspace.changes(was, review))
        for change in other_changes(was, definition):
            out.say(f"~ {change}", "blue")
    _tell_comments(desk, out, review)
    out.say("\n".join(review_history(review, workspace.team)), "dim")


def _tell_comments(desk: Desk, out: Terminal, review: Review) -> None:
    from planner_core.render.records import signer
    from planner_core.render.signoff import comment_place
    from planner_core.workspace import Source

    narrator = Source.of(review).narrator(desk.workspace.catalog)
    for one in desk.workspace.comments(review):
        place = comment_place(one, narrator) + " (outdated)" * one.outdated
        out.say(f"{place}, {signer(one.event)}: “{one.event.comment}”", "dim" if one.outdated else "")


def _report(desk: Desk, review: Review) -> Report:
    from planner_core.flows.risk import approvers_needed, gravest
    from workbench.cli.reports import review_report

    team = desk.workspace.team
    return review_report(review) | {
        "effect": gravest(review.definition),
        "approvals": review.approvals(team),
        "approversNeeded": approvers_needed(review.definition, team),
        "comments": [
            {**dict(one.event), "step": one.now and one.now.id, "outdated": one.outdated}
            for one in desk.workspace.comments(review)
        ],
    }


COMMANDS: Commands = {
    "reviews": reviews,
    "comment": comment,
    "approve": approve,
    "request-changes": request_changes,
    "reject": reject,
    "withdraw": withdraw,
}
