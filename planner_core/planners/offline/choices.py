"""The choices of a field, and the truth values, that a request names."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from planner_core.language import Literal
from planner_core.planners.offline.calls import Source
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Features
from planner_core.planners.offline.spelled import lead_of, placing
from planner_core.reading import Clause
from planner_core.reading.english import FUNCTION_WORDS, NEGATIONS, PREPOSITIONS, acts, split_words, stem, verb_of
from planner_core.reading.slots import Slot
from planner_core.reading.tokens import Token
from planner_core.values import Scalar

_ALIKE = 0.7
_MOST_CHOICES = 60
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
    found = []
    for choice in slot.shape.enum[:_MOST_CHOICES]:
        for at in places:
            if named := _named(scene, choice, tokens[at : at + 4]):
                found.append(Source(Literal(choice), range(at, at + named[0]), chance=named[1]))
    # "High" names HIGH, and so is no sign of MEDIUM, which it is a little like.
    return [
        source
        for source in found
        if not any(o.clashes(source) and (o.chance, len(o.span)) > (source.chance, len(source.span)) for o in found)
    ]


def _named(scene: Scene, choice: Scalar, tokens: Sequence[Token]) -> tuple[int, float] | None:
    """How many of the first tokens name the choice, and how surely."""
    words = split_words(str(choice))
    if not words or tokens[0].sort in ("mark", "bullet", "email", "channel", "url"):
        return None
    for length in range(1, len(tokens) + 1):
        written = "".join(part for token in tokens[:length] for part in split_words(token.text))
        # "US" is a region, and "us" is not.
        if "".join(words) in (written, _SPANS.get(written)) and (
            written not in FUNCTION_WORDS or tokens[0].text == choice
        ):
            return length, 1.0
    words = tuple(word for word in words if word not in PREPOSITIONS) or words
    said = [token.word.removesuffix("'s") for token in tokens[: len(words)] if token.sort == "word"]
    if len(said) < len(words) or (len(words) == 1 and not tokens[0].terms):
        return None
    if acts(verb_of(said[0])) & {"read", "create", "tell", "move", "update"} and stem(said[0]) != stem(words[0]):
        return None  # Such verbs have many synonyms, and "get" does not name a service called "search".
    sureness = min(
        float(ours == theirs) if {ours, theirs} & FUNCTION_WORDS else scene.meanings.like(ours, theirs)
        for ours, theirs in zip(said, words, strict=True)
    )
    return (len(words), sureness * 0.95) if sureness >= _ALIKE else None


def choice_offers(scene: Scene, clause: Clause, slot: Slot) -> Iterator[tuple[Source, Features]]:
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
        around = reading.terms(range(max(0, at - 3), min(len(reading.tokens), source.span.stop + 2)))
        features = {
            **placing(reading, clause, at),
            "a choice": 1,
            "choice named": source.chance,
            "choice labelled": scene.meanings.best(slot.name, around),
            "role": slot.role * ((lead_of(reading, at) == "to") - (lead_of(reading, at) == "from")),
        }
        yield source, features


def truth_offers(scene: Scene, clause: Clause, slot: Slot) -> Iterator[tuple[Source, Features]]:
    """True or false, where the verb switches something or the clause names the input."""
    reading, verb = scene.reading, scene.queries[clause].verb if clause in scene.queries else clause.verb
    way = acts(verb) & {"enable", "disable"}
    if len(way) == 1 and {"enable", "enabled", "active", "on", "state", "value"}.intersection(split_words(slot.label)):
        yield (
            Source(Literal("enable" in way)),
            {"a choice": 1, "choice named": 1, "in the clause": 1, "in the sentence": 1},
        )
        return
    span = reading.whole(clause)
    named = scene.meanings.overlap(slot.name[-2:], reading.terms(span))
    if named >= 0.5:
        at = max(span, key=lambda at: scene.meanings.best(reading.tokens[at].terms, slot.name[-1:]))
        before = set(reading.words(range(max(span.start, at - 4), at)))
        denied = bool(before & (NEGATIONS | {"without", "excluding", "exclude", "non"}))
        yield Source(Literal(not denied)), {**placing(reading, clause, at), "a truth": 1, "choice named": named}
