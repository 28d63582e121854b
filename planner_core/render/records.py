"""Drafts, decisions and flows in sentences."""

from collections.abc import Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from planner_core.flows import Event, Flow
from planner_core.render.words import listed

if TYPE_CHECKING:
    from planner_core.planners.draft import Draft

ANSWERERS = {
    "rules": "Approved flow",
    "model": "Model",
    "offline": "Offline planner",
    "cache": "Cache",
    "fallback": "Fallback",
    "no plan": "No plan",
}
_PLANNERS = {"rules": "an approved flow", "model": "the model", "offline": "the offline planner"}


def when(at: datetime, *, exact: bool = False) -> str:
    return f"{at.day} {at:%b %Y, %H:%M}{f':{at:%S}' * exact} UTC"


def plan_name(id: str) -> str:
    """`plan-a.2` as "Plan A, revision 2"."""
    root, _, revision = id.partition(".")
    maker, _, letter = root.rpartition("-")
    name = (
        "Fallback plan" if letter == "fallback" else f"Plan {letter.upper()}" + f" of the {maker}" * (maker != "plan")
    )
    return f"{name}, revision {revision}" if revision else name


def origin(draft: Draft) -> str:
    """Who made the plans, and why any planner before it did not."""
    declines = [f"No plan from {_planner(one.planner)}: {one.detail} ({one.reason})" for one in draft.declines]
    if not draft.plans:
        return " ".join(declines) or "No approved flow has this wording as its trigger."
    how = ", as a fallback" if draft.is_fallback else ", from the cache" if draft.cached else ""
    return " ".join([*declines, f"Answered by {_planner(draft.planner)}{how}."])


def signer(event: Event) -> str:
    return f"{event.by} ({event.identity})"


def signers(events: Sequence[Event]) -> str:
    return listed(list(map(signer, events)))


def said(event: Event) -> str:
    """The end of a sentence about it."""
    return f": “{event.comment}”" if event.comment else "."


def event_sentence(event: Event) -> str:
    return f"{event.action.capitalize()} by {signer(event)} on {when(event.at)}{said(event)}"


def approval_sentence(flow: Flow) -> str:
    return f"Approved by {signers(flow.approvals)} on {when(flow.approvals[-1].at)}."


def verdict(flow: Flow) -> str:
    approvers, at = signers(flow.approvals), when(flow.approvals[-1].at)
    return f"The signature holds: this is {flow.ref}, exactly as {approvers} approved it on {at}."


def _planner(name: str) -> str:
    return _PLANNERS.get(name, f"the planner “{name}”")
