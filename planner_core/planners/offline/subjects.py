"""The values that a condition could be about, and how well its words fit each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from planner_core.language import Literal
from planner_core.planners.offline import named
from planner_core.planners.offline.binding import Binder, Setting
from planner_core.planners.offline.calls import Call, Source
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Features
from planner_core.reading.english import PEOPLE, Words, lemmas, listed, verb_of
from planner_core.reading.slots import Slot
from planner_core.reading.tokens import prefix_of

_EMPTY = listed(
    """come go get add belong mark show turn look seem stand sit say return report find currently now overall ago hand
    actually back theyre anything something everything thing one result set list classify drop fall rise climb end
    run work happen do make give receive take enough sufficient empty else"""
)
_IDS = ("code", "phone", "email")
_COUNTING = ("count", "number")
_MOST_LOOK_UPS = 6


@dataclass(frozen=True, eq=False)
class Subject:
    scene: Scene
    source: Source
    slot: Slot
    nearness: float
    """Higher for what was just given or tested, and below zero for what takes several look-ups."""
    again: bool = False
    """Whether the last test read it, so that "if it is high" may mean it."""

    @cached_property
    def own(self) -> Words:
        """The words for the value itself. "Order" does not tell an order's total from its weight."""
        own = tuple(word for word in self.slot.about if word in self.slot.name or word not in self._owner)
        return tuple(word for word in own if word not in _COUNTING) or own

    @cached_property
    def text(self) -> str:
        return f"{' '.join(self.slot.name)}: {self.slot.shape.description[:120]}"

    @cached_property
    def _owner(self) -> Words:
        if not (call := self.source.call):
            return ()
        given = (s for each in (call, *call.suppliers) for s in each.bound.values())
        words = (word for s in given for word in self.scene.reading.terms(s.span) + (s.slot.name if s.slot else ()))
        prefixes = (slot.prefix for slot in call.profile.inputs if slot.prefix)
        return (*call.profile.wording.name, *call.profile.input_terms, *words, *prefixes)

    @cached_property
    def standing(self) -> Features:
        """What speaks for it, whatever the test says."""
        call, reading = self.source.call, self.scene.reading
        return {
            "nearness": self.nearness,
            "tested before": self.again,
            "of the context": not call,
            "asked for": bool(call and not call.implied),
            "only asked for to be tested": bool(call and not call.implied and call.only_reads),
            "looked up": self.nearness <= 0,
            "named by its step": self.named(reading.terms(call.clause.span)) if call and not call.implied else 0,
        }

    @property
    def is_unasked(self) -> bool:
        """Whether its look-up would be made for this test alone."""
        return bool(self.source.call and self.source.call.implied and self.nearness <= 0)

    def is_beside(self, said: Words) -> bool:
        """Whether they open with a person whom neither the value nor its look-up is about."""
        return bool(said) and said[0] in PEOPLE and self.explains(said[:1]) < 0.5 and self.named(said) < 0.9

    def named(self, said: Words) -> float:
        """How surely some word names the value itself."""
        return self.scene.meanings.best(said, self.own)

    def whole_name(self, said: Words) -> float:
        return self.scene.meanings.overlap(self.slot.name, said)

    def explains(self, said: Words) -> float:
        """How much of what is said is about the value or its owner. Verbs count for less, as they vary most."""
        call = self.source.call
        around = self.slot.about + self._owner + (call.profile.wording.about if call else ())
        weights = [
            0.3 if word in PEOPLE else 1 if "NOUN" in (parts := lemmas(word)) or not parts else 0.5 for word in said
        ]
        found = (weight * self.scene.meanings.nearest(word, around) for weight, word in zip(weights, said, strict=True))
        return sum(found) / sum(weights) if said else 0.0


def said_at(scene: Scene, places: Sequence[int]) -> Words:
    """The terms of some tokens, without those that could be said of any value."""
    tokens, kinds = scene.reading.tokens, scene.index.kinds
    terms = (term for at in places for term in kinds.get(prefix_of(tokens[at].text)) or tokens[at].terms)
    return tuple(dict.fromkeys(scene.index.respelled(term) for term in terms if verb_of(term) not in _EMPTY))


def subjects(binder: Binder, setting: Setting, hints: Words, earlier: Sequence[Source]) -> list[Subject]:
    """What the plan has at hand, and what the look-ups nearest to `hints` would give."""
    again = {source.value for source in earlier}
    return [
        Subject(binder.scene, source, source.slot, nearness + 0.15 * (source.value in again), source.value in again)
        for source, nearness in (*_at_hand(binder.scene, setting), *_looked_up(binder, setting, hints))
        if source.slot
    ]


def of_the_thing(scene: Scene, places: Sequence[int], known: list[Subject]) -> list[Subject]:
    """Where a test names an id that some step takes, only what comes of that id, and the context."""
    tokens = (scene.reading.tokens[at] for at in places)
    ids = {Literal(token.value) for token in tokens if token.sort in _IDS and not token.terms}

    def comes_of_it(call: Call | None) -> bool:
        return call is not None and any(s.value in ids for c in (call, *call.suppliers) for s in c.bound.values())

    if any(comes_of_it(subject.source.call) for subject in known):
        known = [subject for subject in known if not subject.source.call or comes_of_it(subject.source.call)]
    return _of_the_kind(said_at(scene, places), known)


def _of_the_kind(said: Words, known: list[Subject]) -> list[Subject]:
    """In "the order is over 500", only what the look-up of an order gives, and the context."""
    own = [one for one in known if not one.source.call or one.source.call.profile.product == said]
    is_a_value = any(one.whole_name(said) > 0.4 for one in known)
    return own if any(one.source.call for one in own) and not is_a_value and said[0] not in PEOPLE else known


def _at_hand(scene: Scene, setting: Setting) -> Iterator[tuple[Source, float]]:
    given = [] if scene.assumed else scene.context
    yield from ((source, 0.5) for source in (*given, *(named.items(setting.loop) if setting.loop else ())))
    for back, call in enumerate(reversed(setting.calls[-8:])):
        if not call.loop or (setting.loop and call.loop.value == setting.loop.value):
            yield from ((source, 0.3 if back else 0.5) for source in named.outputs(scene, call, setting.clause))


def _looked_up(binder: Binder, setting: Setting, hints: Words) -> Iterator[tuple[Source, float]]:
    scene = binder.scene
    helpers = [helper for helper in scene.helpers if helper.capability.effect == "read"]
    helpers.sort(key=lambda helper: -scene.meanings.overlap(hints, helper.vocabulary + helper.output_choices))
    nearest = helpers[: _MOST_LOOK_UPS // 2]
    helpers.sort(key=lambda helper: helper not in nearest and helper not in scene.within_reach)
    for helper in helpers[:_MOST_LOOK_UPS]:
        if call := binder.look_up(setting, helper, (helper,)):
            added = sum(other not in setting.calls for other in call.suppliers)
            unsure = 1 - min((source.chance for source in call.bound.values()), default=1)
            outputs = named.outputs(scene, replace(call, implied=True), setting.clause)
            yield from ((source, -0.15 * added - 0.3 * unsure) for source in outputs)
