"""Giving a capability its inputs, from the text, the context, earlier calls, or a look-up that is added for it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import compress

import numpy as np

from planner_core.planners.offline import named
from planner_core.planners.offline.calls import Call, Calls, Source, sources
from planner_core.planners.offline.choices import choice_offers, truth_offers
from planner_core.planners.offline.priors import RULED_OUT, prior
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import PRIOR, Features, Table, chances
from planner_core.planners.offline.spelled import Spelled
from planner_core.reading import Clause
from planner_core.reading.profiles import Profile
from planner_core.reading.slots import ADDRESSES, Slot
from planner_core.reading.tokens import pattern_of, prefix_of

_DEEPEST = 3
"""Look-ups that one input may go through: the ticket, its order, and that order's customer."""
_MOST_INPUTS = 24
_MOST_EARLIER = 8
_MOST_LOOK_UPS = 4
_SURE_OF_A_WORD = 0.35


@dataclass(frozen=True)
class Setting:
    """What a call is bound in: its clause, the calls before it, and the list that it loops over."""

    clause: Clause
    calls: Calls = ()
    loop: Source | None = None
    serving: tuple[Profile, ...] = ()
    """For a look-up, the capabilities that it is being added for."""


class Binder:
    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.bind = cache(self._bind)
        self._spelled = cache(lambda clause: Spelled(scene, clause))
        self._choices = cache(lambda clause, profile, slot: list(choice_offers(scene, clause, profile, slot)))
        self._suppliers = cache(self._suppliers_of)
        self._features: dict[tuple[Clause, Slot, Slot | None, Profile | None], Features] = {}

    def offers(self, setting: Setting, profile: Profile, slot: Slot) -> tuple[list[Source], list[Table]]:
        """Every value that `slot` could take, and tables that hold their features in the same order."""
        spelled, table = self._spelled(setting.clause).offers(profile, slot)
        others = list(self._others(setting, profile, slot))
        taken = {at: name for call in setting.calls for name, source in call.bound.items() for at in source.span}
        offers = [*spelled, *(source for source, _ in others)]
        names = [taken.get(source.span.start) if source.span else None for source in offers]
        used = np.array([name is not None for name in names])
        alike = np.array(
            [self.scene.meanings.overlap(slot.name, Slot(slot.shape, (name,)).name) if name else 0 for name in names]
        )
        shared: Features = {
            "required": slot.required,
            f"takes {slot.shape.type}": 1,
            f"wants {slot.sort}": 1,
            "wants a name": bool({"name", "title"}.intersection(slot.name)),
            "wants a kind": bool({"type", "category", "method", "mode", "style", "level"}.intersection(slot.name)),
            "wants a year": "year" in slot.name,
            "only input": len(profile.inputs) == 1,
            "first input": slot is profile.inputs[0],
            "effect known": profile.capability.effect != "unknown",
            "for a look-up": bool(setting.serving),
            "a target": slot.role > 0,
        }
        priors = np.array([prior(self.scene, setting.clause, profile, slot, offer) for offer in offers])
        priors = priors + np.array([_as_rows(setting, slot, offer) for offer in offers])
        cut = len(spelled)
        return offers, [
            part.plus({**shared, "taken": used[rows], "taken as the same": alike[rows], PRIOR: priors[rows]})
            for part, rows in ((table, slice(cut)), (Table.of([row for _, row in others]), slice(cut, None)))
        ]

    def _bind(self, setting: Setting, profile: Profile) -> Call:
        """The surest binding is made first, and the other inputs choose among what it leaves."""
        left: dict[Slot, list[tuple[float, Source]]] = {}
        for slot in sorted(profile.inputs, key=lambda slot: not slot.required)[:_MOST_INPUTS]:
            offers, tables = self.offers(setting, profile, slot)
            scores = [score for table in tables if table.size for score in self.scene.scorers.binding(table).tolist()]
            priors = np.hstack([table.columns[PRIOR] for table in tables])
            allowed = compress(zip(scores, offers, strict=True), priors > RULED_OUT)
            left[slot] = sorted(allowed, key=lambda pair: -pair[0])[:8]
        bound: dict[str, Source] = {}
        while left := {slot: offers for slot, offers in left.items() if offers}:
            slot = max(left, key=lambda slot: left[slot][0][0] + slot.required)
            offers_left = left.pop(slot)
            best = offers_left[0][1]
            odds = chances([score for score, _ in offers_left])
            chance = sum(odd for odd, (_, other) in zip(odds, offers_left, strict=True) if other.value == best.value)
            if chance >= _least_chance(profile, slot):
                bound[slot.label] = replace(best, chance=chance)
                left = {other: [pair for pair in pairs if not pair[1].clashes(best)] for other, pairs in left.items()}
        ordered = {slot.label: bound[slot.label] for slot in profile.inputs if slot.label in bound}
        per_item = any(is_per_item(source, setting.loop) for source in bound.values())
        return Call(profile, setting.clause, ordered, bool(setting.serving), loop=setting.loop if per_item else None)

    def look_up(self, setting: Setting, helper: Profile, served: tuple[Profile, ...]) -> Call | None:
        """A call to `helper` that could be added, if all that it needs can be had and it is not there already."""
        call = self.bind(replace(setting, serving=served), helper)
        at_hand = (other for other in setting.calls if not (other.guard and other.clause.is_apart(setting.clause)))
        # A look-up that nobody asked for is not made on a loose word of the request.
        if any(self._is_loose(slot, call.bound.get(slot.label)) for slot in helper.inputs):
            return None
        return (
            None if call.missing or any(other.profile is helper and _within(call, other) for other in at_hand) else call
        )

    def _is_loose(self, slot: Slot, source: Source | None) -> bool:
        """Whether it is unsure, one of the catalog's own words such as "account", or an id of another look."""
        if not source or not source.span:
            return False
        reading, token = self.scene.reading, self.scene.reading.tokens[source.span.start]
        is_word = token.sort == "word" and token.text.islower() and not slot.shape.enum
        before = reading.terms(range(max(source.span.start - 1, 0), source.span.start))
        is_unlike = bool(slot.prefix) and token.sort == "code" and prefix_of(token.text) != slot.prefix
        is_unlike = is_unlike and pattern_of(token.text) != slot.pattern
        return (
            source.chance < _SURE_OF_A_WORD
            or (is_word and slot.sort not in ADDRESSES and self.scene.index.names(token.word))
            or (is_unlike and self.scene.meanings.best(before, slot.about) < 0.7)
        )

    def _others(self, setting: Setting, profile: Profile, slot: Slot) -> Iterator[tuple[Source, Features]]:
        scene, clause = self.scene, setting.clause
        if slot.shape.enum:
            yield from self._choices(clause, profile, slot)
        elif slot.shape.type == "boolean":
            yield from truth_offers(scene, clause, profile, slot)
        used = {source.value for source in sources(setting.calls)}
        for source, origin in self._named(setting, profile, slot):
            if fitted := named.fitted_to(scene, source, slot, profile):
                key = (clause, slot, source.slot, source.call.profile if source.call else None)
                own = self._features.get(key) or named.features(scene, clause, fitted, slot, profile)
                self._features[key] = own
                yield fitted, {**own, **origin, "used before": source.value in used}

    def _named(self, setting: Setting, profile: Profile, slot: Slot) -> Iterator[tuple[Source, Features]]:
        scene, clause = self.scene, setting.clause
        for source in scene.context:
            yield source, {"from the context": 1}
        # An item is to its loop what the last output is to the next call.
        latest = {"from an output": 1, "from the last call": 1}
        for source in named.items(setting.loop) if setting.loop else ():
            yield source, latest
        consumed = {source.call.id for source in sources(setting.calls) if source.call}
        for back, call in enumerate(reversed(setting.calls[-_MOST_EARLIER:])):
            if call.loop and (not setting.loop or call.loop.value != setting.loop.value):
                continue
            if call.guard and call.clause.is_apart(clause):
                continue  # It is on the other branch, so it gives nothing here.
            origin = {"from an output": 1, "from the last call": back == 0, "calls back": min(back, 4) / 4}
            origin |= {"from a used call": call.id in consumed, "from the same capability": call.profile is profile}
            for source in named.outputs(scene, call, clause):
                yield source, origin
        if len(setting.serving) >= _DEEPEST or not (slot.required or (slot.sort in ADDRESSES and not setting.serving)):
            return
        for helper in self._suppliers(clause, profile, slot):
            if helper not in setting.serving and (added := self.look_up(setting, helper, (*setting.serving, profile))):
                origin = {
                    "from a look-up": 1,
                    "look-up sure": min((source.chance for source in added.bound.values()), default=0.5),
                    "look-ups added": sum(other not in setting.calls for other in added.suppliers),
                    "look-up uses the clause": any(
                        s.span and s.span.start in clause.span for s in added.bound.values()
                    ),
                    "look-up again": any(other.profile is helper for other in setting.calls),
                }
                for source in named.outputs(scene, added, clause):
                    if self._supplies(source.slot, helper, slot):
                        yield source, origin

    def _suppliers_of(self, clause: Clause, profile: Profile, slot: Slot) -> list[Profile]:
        """The few helpers that are likeliest to give what `slot` takes."""
        said, meanings = self.scene.reading.terms(clause.span), self.scene.meanings
        ranked = []
        for helper in self.scene.helpers:
            if profile.capability.effect == "unknown" and helper not in self.scene.within_reach:
                continue
            outputs = [output for output in helper.outputs if self._supplies(output, helper, slot)]
            if not outputs or helper is profile:
                continue
            asked_for = meanings.best(helper.product, said)
            # What has an effect, or is not needed, is added only where the clause names what it gives.
            if asked_for >= 0.75 or (slot.required and helper.capability.effect == "read"):
                fit = max(meanings.overlap(slot.about, output.about) for output in outputs)
                whose = max(meanings.best(named.marks_of(self.scene, output, slot), said) for output in outputs)
                ranked.append((-fit - asked_for - whose - (helper in self.scene.within_reach), helper.id))
        return [self.scene.index.profiles[id] for _, id in sorted(ranked)[:_MOST_LOOK_UPS]]

    def _supplies(self, output: Slot | None, helper: Profile, slot: Slot) -> bool:
        if not output or not slot.shape.admits(output.shape.type):
            return False
        if slot.sort in ADDRESSES or helper.capability.effect != "read":
            return output.sort == slot.sort and slot.sort in ADDRESSES
        lists_things = not helper.thing and not any(own.shape.type == "array" for own in helper.inputs)
        if slot.shape.type == output.shape.type == "array" and not slot.shape.items and lists_things:
            return True
        if slot.prefix and output.prefix:
            return slot.prefix == output.prefix
        theirs = output.about + (() if output.thing else helper.product)
        return self.scene.meanings.best(slot.thing or slot.name, theirs) >= 0.7


def is_per_item(source: Source, loop: Source | None) -> bool:
    """Whether a value differs from one item of the loop to the next."""
    of_item = source.slot is not None and source.call is None and any(ref.source == "item" for ref in source.refs)
    return loop is not None and (of_item or (source.call is not None and source.call.loop is not None))


def _as_rows(setting: Setting, slot: Slot, source: Source) -> float:
    """A list that a later look-up has reshaped is wanted in its new shape."""
    if slot.shape.type != "array" or not source.call:
        return 0
    later = (call for call in setting.calls if call.only_reads and not call.clause.is_apart(setting.clause))
    reshapers = (call for call in later if any(output.shape.type == "array" for output in call.profile.outputs))
    return -4 * any(given.value == source.value for call in reshapers for given in call.bound.values())


def _within(call: Call, other: Call) -> bool:
    return all(name in other.bound and other.bound[name].value == source.value for name, source in call.bound.items())


def _least_chance(profile: Profile, slot: Slot) -> float:
    """Below this an input is left open. For a call that changes something, a guess is worse than a question."""
    if not slot.required:
        return 0.4
    return 0.3 if profile.capability.effect in ("write", "irreversible") else 0.12
