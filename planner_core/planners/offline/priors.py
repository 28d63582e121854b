"""What the examples are too few to teach about binding the inputs of capabilities whose effects are declared."""

from __future__ import annotations

from planner_core.planners.offline.calls import Source
from planner_core.planners.offline.named import marks_of
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.spelled import ADDRESSES, lead_of
from planner_core.reading import Clause
from planner_core.reading.idioms import without_speech
from planner_core.reading.profiles import Profile, Slot

_STRONG = 4.0
"""In log odds."""


def prior(scene: Scene, clause: Clause, profile: Profile, slot: Slot, source: Source) -> float:
    """What to add to the fitted score of `source` as the value of `slot`."""
    if profile.capability.effect == "unknown":
        return 0
    if slot.sort == "url" and profile.message:
        return _STRONG * _is_attached(scene, clause, source)
    if slot.sort in ADDRESSES:
        return _STRONG * _is_addressed(scene, clause, profile, slot, source)
    if slot.shape.type in ("number", "integer") and source.slot:
        # An amount is taken from elsewhere only if the clause says which.
        said = scene.reading.terms(clause.span)
        spelled = any(scene.reading.tokens[at].sort in ("number", "money", "percent") for at in clause.span)
        if source.call and (spelled or scene.meanings.best(source.slot.name, said) < 0.7):
            return -_STRONG
    return 0


def _is_attached(scene: Scene, clause: Clause, source: Source) -> int:
    """A file goes with a message if the clause names it or points at it."""
    if not source.call or not source.slot:
        return 0
    reading = scene.reading
    words = reading.words((clause.head or clause).span)
    said = tuple(
        term for token in without_speech("tell", reading.tokens[clause.first : clause.stop]) for term in token.terms
    )
    named = scene.meanings.best(source.call.profile.product + source.slot.name[:-1], said)
    pointed = words[1:2] == ["it"] or words[1:3] in (["them", "to"], ["that", "to"]) or clause.form == "participle"
    return 1 if named >= 0.75 or (pointed and not source.call.implied) else 0


def _is_addressed(scene: Scene, clause: Clause, profile: Profile, slot: Slot, source: Source) -> float:
    """1 for the address that the clause names for this input, and -1 for one that is meant for something else."""
    reading = scene.reading
    receives = slot.role > 0 or profile.message is not None
    if source.span:
        home = reading.clause_at[source.span.start]
        if home is clause:
            return 0.5 * (slot.required and profile.message is not None and reading.words(source.span)[0] != "cc")
        later = home is not None and home.kind == "instruction" and home.first > clause.first
        return -1 if later and home is not None and not home.head and home.sentence != clause.sentence else 0
    if not source.slot or not slot.required:
        return 0
    spoken = without_speech("tell", reading.tokens[clause.first : clause.stop]) if profile.message else None
    places = range(clause.first + 1, clause.first + len(spoken)) if spoken else clause.span
    marks = marks_of(scene, source.slot, slot)
    if source.call and not marks:
        marks = source.call.profile.product
    for at in places:
        if reading.tokens[at].word == "whoever" and source.call:
            return receives
        if scene.meanings.best(reading.tokens[at].terms, marks) >= 0.75:
            after_to = "to" in (lead_of(reading, at), lead_of(reading, at - 1))
            if profile.message or sum(other.sort == slot.sort for other in profile.inputs) > 1:
                return 1 if profile.message or after_to == receives else -1
    return 0
