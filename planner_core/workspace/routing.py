"""Which approved flow answers a request, and which requests a flow may claim."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from planner_core.analysis.examination import examine
from planner_core.analysis.inputs import declared
from planner_core.catalog import Catalog
from planner_core.errors import InputError, RefusedError, suggest
from planner_core.findings import errors
from planner_core.flows import Definition, Trigger
from planner_core.flows.collisions import shared_request
from planner_core.flows.matcher import Match
from planner_core.flows.near import NearMiss, near_misses
from planner_core.flows.slots import Offer, Offers
from planner_core.flows.templates import checked, read_trigger
from planner_core.flows.triggers import escaped
from planner_core.language.grammar import NAME
from planner_core.plan import Plan
from planner_core.planners.rules import RulePlanner
from planner_core.request import DEFAULT_TENANT, Request
from planner_core.store import Session
from planner_core.workspace.sources import PlanLike, Source
from planner_core.workspace.tracing import Tracing


class Routing(Tracing):
    def match(self, goal: str, tenant: str | None = None) -> Match | None:
        """The live flow with a trigger that matches all of `goal`, and what its slots read. Nothing is stored."""
        if (found := self._match(goal, tenant)) and (drift := found.flow.drift(*self._catalog_and_policies())):
            raise RefusedError(f"`{found.flow.ref}` would answer it, but needs a new review. {' '.join(drift)}")
        return found

    def _match(self, goal: str, tenant: str | None) -> Match | None:
        request = Request(goal, tenant=DEFAULT_TENANT if tenant is None else tenant)
        with self._store.read() as session:
            return session.match(request.goal, request.tenant)

    def near_misses(self, goal: str, tenant: str | None = None) -> tuple[NearMiss, ...]:
        request = Request(goal, tenant=DEFAULT_TENANT if tenant is None else tenant)
        with self._store.read() as session:
            nearest = session.triggers_near(request.goal, request.tenant)
        return near_misses(request.goal, nearest)

    def slots(self, plan: PlanLike) -> list[Offer]:
        """The values of the plan that stand in its request, each of which can become an input of the flow."""
        source = self.source(plan)
        return self._offers(source.goal, source, self.catalog).all

    def with_slots(
        self,
        plan: PlanLike,
        slots: Iterable[str] | Mapping[str, str] | None = None,
        *,
        suggested: bool = False,
        also: Sequence[str] = (),
        own: bool = True,
    ) -> Source:
        """The plan with values of its request as inputs, and its triggers as templates, ready to submit.

        `slots` names the values, by their text or the name that is offered: by default, or as well with `suggested`,
        all that have no caution. A mapping renames them. `also` are further triggers, and without `own` the only ones.
        Nothing is stored.
        """
        source, catalog, also = self.source(plan), self.catalog, _texts(also)
        # A plan that was written by hand has no request, so its first wording stands for one.
        goal = source.goal or next((Request(text).goal for text in also), "")
        offers = self._offers(goal, source, catalog)
        named = _named(offers.all, slots or ())
        wanted = {offer.name: "" for offer in offers.suggested if suggested or slots is None} | named
        chosen = _renamed([offer for offer in offers.all if offer.name in wanted], wanted, source.plan)
        slotted = offers.plan(chosen)
        kept = _own_triggers(source) if own else ()
        known = {slot.name: slot for slot in (*(s for one in kept for s in one.slots), *(one.slot for one in chosen))}
        written = (*kept, *(read_trigger(text, slotted, known) for text in also))
        triggers = checked([offers.trigger(trigger, chosen) for trigger in written], slotted, known.values())
        return replace(source, plan=slotted if chosen else source.plan, triggers=triggers)

    def _offers(self, goal: str, source: Source, catalog: Catalog) -> Offers:
        """A value is not suggested if a policy holds only because it is fixed."""
        offers, policies = Offers(goal, declared(source.plan, source.context, catalog), catalog), self.policies

        def broken(*chosen: Offer) -> list[str]:
            plan = offers.plan(chosen)
            valid = policies and not errors(self._validate(replace(source, plan=plan), catalog))
            return [one.policy.name for one in examine(plan, catalog, policies).proofs if one.blocks] if valid else []

        already = broken()
        for at, offer in enumerate(offers.all):
            if not offer.caution and (name := next((one for one in broken(offer) if one not in already), None)):
                offers.all[at] = replace(
                    offer, caution=f"With another value, the plan could break the policy “{name}”."
                )
        return offers

    @property
    def _rules(self) -> RulePlanner:
        return RulePlanner(self._match)


def triggers_for(source: Source, triggers: Sequence[str] | None) -> tuple[Trigger, ...]:
    """Those that were written, else the source's own."""
    own = _own_triggers(source)
    if triggers is None:
        return checked(own, source.plan)
    known = {slot.name: slot for trigger in own for slot in trigger.slots}
    written = [read_trigger(text, source.plan, known) for text in _texts(triggers)]
    return checked(written, source.plan, known.values())


def refuse_collisions(definition: Definition, session: Session) -> None:
    for trigger in definition.triggers:
        for name, other in session.rivals(definition, trigger):
            if request := shared_request(trigger, other):
                by = f", by its trigger “{other.wording}”" * bool(other.slots)
                raise RefusedError(
                    f"The flow `{name}` already answers “{request if trigger.slots else trigger.wording}”{by}.",
                    f"Submit this as the next version of `{name}`, or without the trigger “{trigger.wording}”.",
                )


def _own_triggers(source: Source) -> tuple[Trigger, ...]:
    if source.triggers is not None:
        return source.triggers
    if source.definition:
        return source.definition.triggers
    return (Trigger(wording=escaped(source.goal.strip())),) if source.goal else ()


def _texts(given: Iterable[str]) -> list[str]:
    """One text is not a list of its letters."""
    return [given] if isinstance(given, str) else list(given)


def _named(offers: Sequence[Offer], slots: Iterable[str] | Mapping[str, str]) -> dict[str, str]:
    """The name that was offered for each, and the one that is wanted in its place, if any."""
    known = {offer.name.casefold(): offer for offer in offers} | {offer.text.casefold(): offer for offer in offers}
    named = {}
    for text, name in (slots if isinstance(slots, Mapping) else dict.fromkeys(_texts(slots), "")).items():
        if not (offer := known.get(text.strip().casefold())):
            fix = suggest(text, (one.text for one in offers), "A slot is a value that the request and the plan share.")
            raise InputError(f"`{text[:80]}` cannot become a slot.", fix)
        named[offer.name] = name.strip()
    return named


def _renamed(offers: Sequence[Offer], names: Mapping[str, str], plan: Plan) -> list[Offer]:
    taken, renamed = {*plan.inputs, *plan.context_names}, []
    for offer in offers:
        name = names[offer.name] or offer.name
        if not re.fullmatch(NAME, name) or name in taken:
            why = "is already an input" if name in taken else "cannot name an input"
            raise InputError(f"`{name[:80]}` {why}.", "Choose another name, of letters, digits and underscores.")
        taken.add(name)
        renamed.append(replace(offer, slot=offer.slot.model_copy(update={"name": name})))
    return renamed
