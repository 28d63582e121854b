"""What drafts have in common once their values are taken out, and the flow that could answer those that recur."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from planner_core.catalog import Catalog
from planner_core.errors import InputError
from planner_core.flows import Trigger
from planner_core.flows.collisions import shared_request
from planner_core.flows.names import MAX_NAME
from planner_core.flows.slots import Offers, rewritten
from planner_core.flows.triggers import escaped
from planner_core.hashing import digest
from planner_core.language import Expression, Literal, Template
from planner_core.plan import Plan
from planner_core.planners.draft import Draft
from planner_core.records import Record
from planner_core.values import Scalar

_NAME_WORDS = 5


class Sample(Record):
    """As much of a draft as a promotion needs."""

    ref: str
    tenant: str
    goal: str
    plan: str
    values: dict[str, Scalar]
    """From the goal, by the input that each would become."""


@dataclass(frozen=True)
class Sketch:
    sample: Sample
    shape: int
    """Of the tenant and the plan, without the request's values or the prose of its messages."""
    variant: int
    """Of the plan with that prose, which a model words anew each time."""
    signature: int
    """Of the request as a template."""

    @classmethod
    def of(cls, draft: Draft, catalog: Catalog) -> Sketch | None:
        """None unless it carries out the whole request, from the request alone, and no flow answers it yet."""
        if draft.flow or draft.answers or not draft.recommended:
            return None
        drafted = draft[draft.recommended.plan]
        if drafted.uncovered or not drafted.is_valid:
            return None
        offers = Offers(draft.goal, drafted.plan, catalog)
        chosen = offers.suggested
        plan, values = offers.plan(chosen), {offer.name: offer.slot.example for offer in chosen}
        try:
            signature = offers.trigger(_exact(draft.goal), chosen).signature
        except InputError:
            # A value is so close to its neighbour that no template can be made. The draft is no worse for that.
            return None
        return cls(
            Sample(ref=draft.ref(drafted), tenant=draft.tenant, goal=draft.goal, plan=drafted.text, values=values),
            shape=_short([draft.tenant, rewritten(plan, _without_prose).hash]),
            variant=_short(plan.hash),
            signature=signature,
        )


@dataclass(frozen=True)
class Wording:
    """The drafts of one shape whose requests differ only in their values."""

    drafts: int
    model_milliseconds: int
    tokens: int | None
    samples: Sequence[Sample]
    """Some of those that got the shape's most usual plan, newest first."""


class Promotion(Record):
    """Drafts that recur, what they cost, and the flow that would have answered them."""

    id: str
    tenant: str
    name: str
    """Suggested for the flow."""
    drafts: int
    model_milliseconds: int
    tokens: int | None
    """None if the model reported none."""
    triggers: tuple[Trigger, ...]
    plan: str
    source: str
    """The drafted plan that it is made from."""
    examples: tuple[str, ...]
    review: str | None = None
    """The name under which it already waits for review."""

    @property
    def cost(self) -> tuple[int, int, int]:
        return self.model_milliseconds, self.tokens or 0, self.drafts

    @classmethod
    def of(cls, id: str, wordings: Sequence[Wording], catalog: Catalog) -> Promotion:
        """Only a value that has been seen to differ becomes a slot."""
        samples = [sample for wording in wordings for sample in wording.samples]
        first = samples[0]
        varied = {name for name, value in first.values.items() if any(one.values.get(name) != value for one in samples)}
        plans: list[Plan] = []
        triggers: list[Trigger] = []
        for sample in (wording.samples[0] for wording in wordings):
            offers = Offers(sample.goal, Plan.parse(sample.plan), catalog)
            chosen = [offer for offer in offers.all if offer.name in varied]
            plans.append(offers.plan(chosen))
            trigger = offers.trigger(_exact(sample.goal), chosen)
            if plans[-1].hash == plans[0].hash and not any(shared_request(trigger, other) for other in triggers):
                triggers.append(trigger)
        counts = [wording.tokens for wording in wordings if wording.tokens is not None]
        return cls(
            id=id,
            tenant=first.tenant,
            name=_name(triggers[0]),
            drafts=sum(wording.drafts for wording in wordings),
            model_milliseconds=sum(wording.model_milliseconds for wording in wordings),
            tokens=sum(counts) if counts else None,
            triggers=tuple(triggers),
            plan=plans[0].text,
            source=first.ref,
            examples=tuple(dict.fromkeys(sample.goal for sample in samples))[:3],
        )


def _exact(goal: str) -> Trigger:
    return Trigger(wording=escaped(goal.strip()))


def _without_prose(node: Expression) -> Expression:
    is_prose = isinstance(node, Literal) and isinstance(node.value, str) and " " in node.value
    return Literal(" ") if is_prose or isinstance(node, Template) else node


def _short(data: object) -> int:
    return int(digest(data)[:12], 16)


def _name(trigger: Trigger) -> str:
    words = re.findall(r"[^\W_]{3,}", trigger.filled(lambda _: "").lower())
    kept = [word for word in words if word not in ("the", "and", "was", "for", "then", "please")]
    return "-".join(kept[:_NAME_WORDS])[: MAX_NAME - 10] or "promoted"
