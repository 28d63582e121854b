"""The submissions that wait, gravest and oldest first."""

from markupsafe import Markup

from planner_core import Catalog
from planner_core.flows import Review
from planner_core.flows.review import SHORT_HASH
from planner_core.flows.risk import approvers_needed, gravest
from planner_core.plan import Policy
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.records import event_sentence
from planner_core.render.signoff import waited
from planner_core.render.words import counted
from planner_core.request import DEFAULT_TENANT
from planner_core.settings import Team
from workbench.app import session
from workbench.app.parts import empty, heading, paged, row

_TONES = {"submitted": "changed", "changes requested": "write", "rejected": "removed"}


def state_chip(review: Review) -> Markup:
    """An approval alone would pass for a flow that is in force."""
    if review.version:
        history = session.workspace().history(review.name)
        state = history.state(history.version(review.version))
        tone = {"live": "added", "revoked": "removed"}.get(state, "")
        return html.chip(
            f"approved as version {review.version}, {'which is live' if state == 'live' else f'since {state}'}", tone
        )
    return html.chip(review.state, _TONES.get(review.state, ""))


def queue() -> None:
    workspace = session.workspace()
    reviews, catalog, team = workspace.reviews(closed=5), workspace.catalog, workspace.team
    policies = workspace.policies
    groups = {
        "Waiting for a decision": [review for review in reviews if review.state == "submitted"],
        "Sent back to their authors": [review for review in reviews if review.state == "changes requested"],
        "Recently closed": [review for review in reviews if not review.is_open],
    }
    if not any(review.is_open for review in reviews):
        empty("Nothing is waiting for review", "A plan appears here when someone submits it.")
    for title, group in groups.items():
        if group:
            ordered = group[0].state == "submitted" and len(group) > 1
            heading(title, *[tag("span", "Gravest first, then oldest.", kind="quiet")] * ordered)
        for review in paged(group, 10, title):
            head = tag("div", tag("strong", review.name), *_chips(review, catalog, policies, team), kind="head")
            wait = f"Waiting for {waited(review.submission.at)}. " * (review.state == "submitted")
            about = tag("div", wait, event_sentence(review.events[-1]), kind="quiet line")
            which = {} if review.is_open else {"revision": review.revision[:SHORT_HASH]}
            row("Review", [head, tag("div", review.definition.request, kind="line"), about], flow=review.name, **which)


def _chips(review: Review, catalog: Catalog, policies: tuple[Policy, ...], team: Team) -> list[Markup]:
    signed, who = review.definition, session.maybe_who()
    chips = [html.effect(gravest(signed))]
    if signed.tenant != DEFAULT_TENANT:
        chips.append(html.chip(signed.tenant))
    if not review.is_open:
        return [state_chip(review), *chips]
    if review.state == "submitted":
        needed = counted(approvers_needed(signed, team), "approval")
        chips.append(html.chip(f"{len(review.approvals(team))} of {needed}", "changed"))
    if who and review.is_author(who):
        chips.append(html.chip("yours"))
    elif who and review.has_approved(who, team):
        chips.append(html.chip("you have approved", "added"))
    return chips + [html.chip(label, "removed") for label, _ in review.blockers(catalog, policies)]
