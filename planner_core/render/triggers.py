"""Triggers, slots and near misses, in sentences and HTML."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from markupsafe import Markup

from planner_core.flows import Definition, Trigger
from planner_core.flows.near import NearMiss
from planner_core.flows.slots import Offer
from planner_core.flows.triggers import Hole, escaped, pieces
from planner_core.language import show_value
from planner_core.render.html import notice, tag
from planner_core.render.words import counted, listed
from planner_core.values import Scalar

if TYPE_CHECKING:
    from planner_core.planners.recurrence import Promotion

NOTHING_RECURS = (
    "Nothing recurs yet. A plan is listed here once it has been drafted twice and no approved flow answers it."
)


def trigger_sentence(trigger: Trigger) -> str:
    slots = "; ".join(f"{slot.name} is {slot.noun}" for slot in trigger.slots)
    return f"“{trigger.filled(lambda slot: f'{{{slot.name}}}')}”" + f", where {slots}" * bool(slots)


def trigger_html(*triggers: Trigger, legend: bool = True) -> Markup:
    """The wordings with their slots marked, and below them what each slot reads."""
    slots = dict.fromkeys((slot.name, slot.noun) for trigger in triggers for slot in trigger.slots if legend)
    if len(slots) > len(dict(slots.keys())):
        # One name has two forms, so each trigger needs its own legend.
        return tag("div", *map(trigger_html, triggers), kind="stack")
    wordings = (tag("div", *map(_marked, pieces(trigger.wording)), kind="typed") for trigger in triggers)
    meanings = (tag("div", _marked(Hole(name)), f" is {noun}.", kind="quiet") for name, noun in slots)
    return tag("div", *wordings, *meanings, kind="trigger")


def _marked(piece: str | Hole) -> str:
    return tag("mark", piece.name, kind="slot") if isinstance(piece, Hole) else piece


def offer_label(offer: Offer) -> str:
    return f"In place of “{offer.text}”: {offer.slot.noun}"


def answers(definition: Definition) -> Markup:
    """What a reviewer signs for as the flow's triggers."""
    if definition.triggers == (Trigger(wording=escaped(definition.request.strip())),):
        return tag("div", "This request, word for word.")
    return trigger_html(*definition.triggers) if definition.triggers else tag("div", "No wording.")


def values_read(values: Mapping[str, Scalar]) -> str:
    told = [f"`{name}` is {show_value(value)}" for name, value in values.items()]
    return f"Read from the request: {listed(told)}." if told else ""


def still_needed(names: Sequence[str]) -> str:
    return f"To try or run it, give {listed([f'`{name}`' for name in names])} in the context." if names else ""


def near_sentence(miss: NearMiss) -> str:
    return f"The approved flow “{miss.flow}” is close, but was not used: the request {listed(miss.differences)}."


def cost_sentence(promotion: Promotion) -> str:
    seconds = promotion.model_milliseconds / 1000
    time = f"{seconds:.1f} s" if seconds < 120 else f"{seconds / 60:,.0f} min"
    cost = [f"{time} of model time"] * bool(seconds) + [counted(promotion.tokens or 0, "token")] * bool(
        promotion.tokens
    )
    return f"Drafted {promotion.drafts:,} times, " + (
        f"at a cost of {listed(cost)}." if cost else "with no model call."
    )


def near_html(miss: NearMiss) -> Markup:
    return notice("info", "", tag("span", near_sentence(miss)), trigger_html(miss.trigger))
