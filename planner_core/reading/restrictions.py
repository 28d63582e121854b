"""Words that narrow an action without an "if": a part, an "only", a time, or a prohibition that names some cases."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from planner_core.reading.clauses import STOPS, Clause
from planner_core.reading.conditions import limits
from planner_core.reading.english import FUNCTION_WORDS, NEGATIONS, RELATIVE_DAYS, Words, listed, stem, terms
from planner_core.reading.idioms import tells, without_speech
from planner_core.reading.profiles import Profile
from planner_core.reading.reader import Reading

if TYPE_CHECKING:
    from planner_core.reading.index import Index

_PART = re.compile(
    r"\b(half|a (third|quarter|fifth|portion|part) of|part of|partial(ly)?|most of|pro-rata|prorated?)\b"
)
_DELAY = re.compile(
    rf"((on|next|this) )?({'|'.join(sorted(RELATIVE_DAYS - {'today', 'yesterday'}))})\b(?!'s)|next (week|month)\b(?!'s)"
    r"|(in|after) (an?|\d+|two|three) (minute|hour|day|week|month)s?\b|at (the )?(end of|midnight|\d[\d:]* ?[ap]m)"
)
_VAGUE = listed(
    "anything anyone anybody time now today moment again more else all automatically ever one stage point either"
)


@dataclass(frozen=True)
class Action:
    """What a step does, as far as these checks need to know."""

    profile: Profile
    given: Collection[str]
    """The inputs that have a value."""
    words: Words
    """The terms of those values, and of the look-ups behind them."""


def unkept(reading: Reading, index: Index, clause: Clause, action: Action) -> Iterator[range]:
    """Each part, "only" or time of an instruction that its step takes no account of."""
    profile = action.profile
    if profile.capability.effect not in ("write", "irreversible"):
        return
    spoken = without_speech("tell", reading.tokens[clause.first : clause.stop]) if profile.message else clause.span
    span = clause.span[: min(len(spoken), 60)]
    given = [slot for slot in profile.inputs if slot.label in action.given]
    for at in span:
        rest = " ".join(reading.words(range(at, min(at + 5, span.stop))))
        if found := _PART.match(rest):
            kept = profile.message or any(slot.shape.type in ("number", "integer") for slot in given)
        elif (found := _DELAY.match(rest)) and not {
            "from",
            "since",
            "last",
            "of",
            "for",
            "by",
            "on",
            "next",
            "this",
        }.intersection(reading.words(range(max(at - 1, 0), at))):
            kept = any(slot.sort in ("date", "time") or slot.shape.enum or "days" in slot.about for slot in given)
        elif found := re.match(r"(only|just) (the|her|his|their|its) \w+", rest):
            kept = profile.message or _is_known(index, reading.tokens[at + 2].terms, action)
        else:
            continue
        if not kept:
            yield range(at, at + len(found[0].split()))


def is_partial(reading: Reading, clause: Clause) -> bool:
    return bool(_PART.search(reading.quote(clause.span).lower()))


def narrowed(reading: Reading, index: Index, prohibition: Clause, action: Action) -> Clause | None:
    """The cases that a prohibition names, as a condition: "high-risk accounts" of "never refund high-risk accounts"."""
    places = [
        at for at in prohibition.span if stem(reading.tokens[at].word) != stem(prohibition.verb.partition(" ")[0])
    ]
    said = tuple(term for term in reading.terms(tuple(places)) if term not in _VAGUE)
    if _is_known(index, said, action) and not reading.limits_in(prohibition):
        return None
    small = FUNCTION_WORDS - NEGATIONS
    first = next((at for at in places if reading.tokens[at].word not in small), prohibition.first)
    # The "over" of "never refund over $500" is a small word, and says which way the limit goes.
    first = min((first, *(limit.start for limit in limits(reading.tokens, prohibition.span))))
    return reading.condition(range(first, prohibition.stop))


def spares(reading: Reading, clause: Clause, action: Clause) -> bool:
    """Whether it holds an action back in some case without naming it: "if it is large, leave it", "skip it if so"."""
    if clause.kind != "excluded" or len(clause.provisos) != 1 or "always" in action.cues:
        return False
    stops = bool(STOPS.match(" ".join(reading.words(clause.span))))
    if stops and action.first > clause.first:
        return not action.is_apart(clause)
    is_bare = stops or clause.verb == "leave" or _VAGUE.issuperset(reading.terms(clause.span))
    return is_bare and not action.provisos and not tells(action.verb)


def is_about_another(reading: Reading, prohibition: Clause, action: Action) -> bool:
    """Whether it names an id or a choice that the step does not have: "do not ship ORD-2" says nothing of ORD-1."""
    tokens = [reading.tokens[at] for at in prohibition.span]
    ids = [token.word for token in tokens if token.sort in ("code", "email", "channel", "phone")]
    choices = {term for slot in action.profile.inputs for choice in slot.shape.enum for term in terms(str(choice))}
    named = [*ids, *choices.intersection(reading.terms(prohibition.span))]
    return bool(named) and not set(named).intersection(action.words)


def _is_known(index: Index, said: Words, action: Action) -> bool:
    return all(index.meanings.nearest(term, action.profile.vocabulary + action.words) >= 0.7 for term in said)
