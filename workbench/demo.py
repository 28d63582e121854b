"""Fills a workspace by using it: every draft, review and run in it is real, on the samples and with their policies."""

import re
from collections.abc import Callable

from planner_core import Case, Workspace
from planner_core.catalog import Example
from planner_core.errors import RefusedError

AUTHOR, REVIEWER = "Demo author", "Demo reviewer"

_REFUND = "refund-with-approval"
_REFUND_GOAL = "Refund the latest charge on the order. If the total is above 500, ask a manager for approval first."
_REFUND_PLAN = """input orderId: string
order = lookup_order(orderId=context.orderId)
ask = request_manager_approval(reason="Refund", orderId=context.orderId, amount=order.total) if order.total > 500
refund = refund_charge(chargeId=order.latestChargeId, amount=order.total)
    if order.total > 0 and (order.total <= 500 or ask.approved)"""
_OTHER_GOALS = (
    *(f"Generate an invoice for order {order}." for order in ("ORD-700", "ORD-704", "ORD-705")),
    "Put order ORD-77 on hold and send the customer a gift card.",
    "Send a gift card to the customer of order ORD-710.",
    "Book a courier to collect the laptop.",
)


def fill(workspace: Workspace, progress: Callable[[str], None] = lambda _: None) -> None:
    workspace.add_policies(workspace.sample_policies, by=REVIEWER)
    for example in workspace.catalog.requests:
        progress(example.title)
        _take_through(workspace, example)
    progress("A refund, and a change to it")
    _refund(workspace)
    progress("Other requests")
    for goal in _OTHER_GOALS:
        workspace.draft(goal, by=AUTHOR)


def _take_through(workspace: Workspace, example: Example) -> None:
    """As far as it can go. A plan that cannot be approved is sent back with the reason."""
    draft = workspace.draft(example.goal, example.context, by=AUTHOR)
    if not draft.recommended:
        return
    ref, name = draft.ref(draft.recommended.plan), re.sub(r"\W+", "-", example.title.lower().replace("'", ""))
    ref = workspace.make_safer(ref, by=AUTHOR).ref if workspace.safer(ref) else ref
    workspace.submit(workspace.with_slots(ref), name, by=AUTHOR)
    try:
        workspace.approve(name, by=REVIEWER)
    except RefusedError as obstacle:
        workspace.request_changes(name, by=REVIEWER, comment=obstacle.message.replace("`", ""))
        return
    answer = workspace.draft(example.goal, example.context, by=AUTHOR)
    workspace.run(name, {**example.context, **answer.slots}, by=AUTHOR)


def _refund(workspace: Workspace) -> None:
    draft = workspace.draft(_REFUND_GOAL, by=AUTHOR)
    first = workspace.edit(draft.ref(), _REFUND_PLAN, by=AUTHOR)
    workspace.submit(first, _REFUND, by=AUTHOR)
    order = {"total": 500, "latestChargeId": "ch_500a"}
    case = Case(context={"orderId": "ORD-500"}, outputs={"order": order, "ask": {"approved": False}})
    workspace.save_case(first, case, "A refund of exactly 500", by=REVIEWER)
    workspace.approve(_REFUND, by=REVIEWER)
    for id in ("ORD-500", "ORD-912"):
        workspace.run(_REFUND, {"orderId": id}, by=AUTHOR)
    stricter = workspace.edit(first.ref, _REFUND_PLAN.replace("> 500", ">= 500").replace("<= 500", "< 500"), by=AUTHOR)
    workspace.submit(
        stricter, _REFUND, by=AUTHOR, waive="The limit is now strict.", comment="500 itself needs a manager."
    )
