"""The choices of a field, and the truth values, that a request names."""

import itertools
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from planner_core.language import Literal
from planner_core.planners.offline.calls import Source
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Features
from planner_core.planners.offline.spelled import lead_of, placing
from planner_core.reading import Clause
from planner_core.reading.english import (
    FUNCTION_WORDS,
    NEGATIONS,
    PREPOSITIONS,
    Words,
    acts,
    is_made_from,
    lemmas,
    listed,
    opposed,
    split_words,
    stem,
    switches,
    terms,
    verb_of,
)
from planner_core.reading.meanings import Meanings
from planner_core.reading.profiles import Profile
from planner_core.reading.slots import Slot
from planner_core.values import Scalar

_ALIKE = 0.7
_MOST_CHOICES = 60
_GENERAL = listed("last this next week month year time check full late")
"""Parts of choices that are too common in requests to name one."""
_DENIALS = NEGATIONS | listed("without excluding exclude non drop remove lift")
_SPANS = {"morning": "am", "afternoon": "pm"} | {
    f"{said}{span}{rest}": f"{meant}{span}"
    for span in ("week", "month", "quarter", "year")
    for said, rest, meant in (
        ("", "todate", "this"),
        ("current", "", "this"),
        ("previous", "", "last"),
        ("past", "", "last"),
    )
}


def named_choices(scene: Scene, slot: Slot, places: Sequence[int]) -> list[Source]:
    """Each choice of `slot` that these tokens name, with how surely as its `chance`."""
    tokens = scene.reading.tokens
    found = [
        Source(Literal(choice), range(at, at + length), chance=sureness)
        for at in places
        if tokens[at].sort not in ("mark", "bullet", "email", "channel", "url")
        for choice, length, sureness in _named_by(
            scene.meanings, slot.shape.enum[:_MOST_CHOICES], tuple(token.text for token in tokens[at : at + 4])
        )
    ]
    # "High" names HIGH, and so is no sign of MEDIUM, which it is a little like.
    return [
        source
        for source in found
        if not any(o.clashes(source) and (o.chance, len(o.span)) > (source.chance, len(source.span)) for o in found)
    ]


@lru_cache(maxsize=20_000)
def _named_by(meanings: Meanings, choices: tuple[Scalar, ...], texts: Words) -> list[tuple[Scalar, int, float]]:
    """Each choice that the first of these tokens name, with how many of them do and how surely."""
    written = list(itertools.accumulate("".join(split_words(text)) for text in texts))
    lengths = {_SPANS.get(text, text): at + 1 for at, text in reversed(list(enumerate(written)))}
    said = [text.lower().removesuffix("'s") for text in texts]
    found: list[tuple[Scalar, int, float]] = []
    for choice in choices:
        words = split_words(str(choice))
        length = lengths.get("".join(words), 0) if words else 0
        # "US" is a region, and "us" is not.
        if length and (written[length - 1] not in FUNCTION_WORDS or texts[0] == choice):
            found.append((choice, length, 1.0))
            continue
        words = tuple(word for word in words if word not in PREPOSITIONS)
        if (sureness := _likeness(meanings, said, words)) >= _ALIKE:
            found.append((choice, len(words), sureness * 0.95))
        elif len(words) == 1 and said[0].startswith(f"{words[0]}-") and "ADJ" in lemmas(words[0]):
            found.append((choice, 1, 0.9))  # "High-risk."
        elif _is_short_for(said[0], choice, choices):
            found.append((choice, 1, _ALIKE))
    return found


def _is_short_for(word: str, choice: Scalar, choices: tuple[Scalar, ...]) -> bool:
    """Whether a word is a part of this choice and of no other: "towels" of FRESH_TOWELS, "physio" of PHYSIOTHERAPY."""

    def is_part(other: Scalar) -> bool:
        own = split_words(str(other))
        return any(stem(part) == stem(word) or (not lemmas(word) and part.startswith(word)) for part in own)

    plain = len(word) > 3 and word not in FUNCTION_WORDS and stem(word) not in _GENERAL
    return (
        plain and NEGATIONS.isdisjoint(split_words(str(choice))) and is_part(choice) and sum(map(is_part, choices)) == 1
    )


def _likeness(meanings: Meanings, said: Sequence[str], words: Words) -> float:
    if not words or len(said) < len(words) or (len(words) == 1 and said[0] in FUNCTION_WORDS):
        return 0
    if not all(word.replace("-", "").isalpha() for word in said[: len(words)]):
        return 0
    if acts(verb_of(said[0])) & {"read", "create", "tell", "move", "update"} and stem(said[0]) != stem(words[0]):
        return 0  # Such verbs have many synonyms, and "get" does not name a service called "search".
    pairs = zip(said, words, strict=False)
    return min(
        float(a == b) if {a, b} & FUNCTION_WORDS else max(meanings.like(a, b), 0.75 * is_made_from(b, a))
        for a, b in pairs
    )


def choice_offers(scene: Scene, clause: Clause, profile: Profile, slot: Slot) -> Iterator[tuple[Source, Features]]:
    reading = scene.reading
    reach = range(max(0, clause.first - 80), min(len(reading.tokens), clause.stop + 40))
    homes = reading.clause_at
    places = [at for at in reach if (home := homes[at]) and home.form != "courtesy" and home.kind != "excluded"]
    for source in named_choices(scene, slot, places):
        at, home = source.span.start, homes[source.span.start]
        if (
            home
            and home is not clause
            and ((home.kind == "condition" and not slot.required) or (at == home.first and home.form == "command"))
        ):
            continue
        is_its_name = len(source.span) == 1 and _names_the_call(scene, profile, at)
        if is_its_name and (not slot.required or len(split_words(str(scene.value_of(source)))) > 1):
            continue  # "Place an order" sets no status of "placed", nor "cancel the order" a reason "ordered twice".
        if slot.role > 0 and reading.words(range(max(0, at - 1), at)) == ["off"]:
            continue  # "Move her off premium" names the choice that she is not to have.
        around = reading.terms(range(max(0, at - 3), min(len(reading.tokens), source.span.stop + 2)))
        features = {
            **placing(reading, clause, at),
            "a choice": 1,
            "choice named": source.chance,
            "choice labelled": scene.meanings.best(slot.name, around),
            "role": slot.role * ((lead_of(reading, at) == "to") - (lead_of(reading, at) == "from")),
        }
        yield source, features
    yield from _implied_choice(scene, clause, profile, slot)


def _names_the_call(scene: Scene, profile: Profile, at: int) -> bool:
    return scene.meanings.best(scene.reading.tokens[at].terms, profile.wording.name) == 1


def _implied_choice(scene: Scene, clause: Clause, profile: Profile, slot: Slot) -> Iterator[tuple[Source, Features]]:
    """A required choice that no word names, but that one is much nearer to than to the others: "teeth" to DENTAL."""
    reading = scene.reading
    places = [at for at in clause.span[clause.form == "command" :] if reading.tokens[at].terms]
    places = [at for at in places if not _names_the_call(scene, profile, at)]
    if slot.required and not named_choices(scene, slot, places) and (found := nearest_choice(scene, slot, places)):
        yield (
            found,
            {**placing(reading, clause, found.span.start), "an implied choice": 1, "choice named": found.chance},
        )


def nearest_choice(scene: Scene, slot: Slot, places: Sequence[int]) -> Source | None:
    """The choice that one of these tokens is most like, if no other comes close."""
    tokens, meanings = scene.reading.tokens, scene.meanings
    alike = [
        max(((meanings.best(tokens[at].terms, terms(str(choice))), at) for at in places), default=(0, 0))
        if NEGATIONS.isdisjoint(split_words(str(choice)))
        else (0, 0)
        for choice in slot.shape.enum[:_MOST_CHOICES]
    ]
    (best, at), (second, _), *_ = [*sorted(alike, reverse=True), (0, 0)]
    if best < 0.35 or best - second < 0.2:
        return None
    return Source(Literal(slot.shape.enum[alike.index((best, at))]), range(at, at + 1), chance=min(best, 0.6))


def truth_offers(scene: Scene, clause: Clause, profile: Profile, slot: Slot) -> Iterator[tuple[Source, Features]]:
    """True or false, where the verb switches something or the clause names the input."""
    reading, verb = scene.reading, scene.queries[clause].verb if clause in scene.queries else clause.verb
    # "Roaming off for LN-1", "advert down".
    particles = {reading.tokens[at].word for at in (clause.stop - 1, *clause.span[1:2])}
    way = switches(verb) or bool(particles & {"on", "open"}) - bool(particles & {"down", "off", "shut"})
    if way and (meant := _switched_by(slot)):
        yield (
            Source(Literal(way == meant)),
            {"a choice": 1, "choice named": 1, "in the clause": 1, "in the sentence": 1},
        )
        return
    span = reading.whole(clause)
    named = scene.meanings.overlap(slot.name[-2:], reading.terms(span))
    if named >= 0.5:
        at = max(span, key=lambda at: scene.meanings.best(reading.tokens[at].terms, slot.name[-1:]))
        if profile.has_many_options and {*map(stem, slot.name)}.isdisjoint(map(stem, reading.terms(span))):
            return  # Among so many flags, some are a little like any word.
        before = set(reading.words(range(max(span.start, at - 4), at)))
        denied = bool(before & _DENIALS) or any(opposed(reading.tokens[at].word, own) for own in slot.name)
        yield Source(Literal(not denied)), {**placing(reading, clause, at), "a truth": 1, "choice named": named}


def _switched_by(slot: Slot) -> int:
    """Whether true turns something on (1) or off (-1), where the input is a switch."""
    label, described = split_words(slot.label), re.search(r"true (?:to|=) (\w+)", slot.shape.description.lower())
    if {"enable", "enabled", "active", "on", "state", "value", "visible"}.intersection(label):
        return 1
    verbs = (*(described.groups() if described else ()), *map(verb_of, label))
    return next(filter(None, map(switches, verbs)), 0) if slot.required else 0
