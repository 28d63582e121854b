"""What a test with no number says of a count: "it is sold out", "they owe us money"."""

from collections.abc import Set

from planner_core.reading.english import Words, acts, listed, senses, verb_of

_NONE = listed("empty full")
_ROOM = listed("room space spaces capacity vacancy vacancies full free available availability left")
_DEBT = listed("owe owes owing behind arrears outstanding unpaid")
_USED_UP = listed("sold run ran booked")
SAID_OF_ANY = _ROOM | _DEBT | _USED_UP | listed("money paid payment payments fully empty clear cleared account")
"""Words that tell which kind of count is meant, and not whose."""


def counts(about: Words, kind: str) -> bool:
    """Whether a value with these terms counts what is `left`, or what is `owed`."""
    return any(senses(kind) & senses(own) - acts(verb_of(own)) for own in about)


def speaks_of(words: Set[str], about: Words) -> bool:
    """Whether the words are about room or debt, and the value counts that."""
    room = bool(words & _ROOM) or ("out" in words and bool(words & _USED_UP))
    return (room and counts(about, "left")) or ((bool(words & _DEBT) or _is_settled(words)) and counts(about, "owed"))


def says_none(words: Set[str]) -> bool:
    """Whether they say that the count is zero, leaving any "not" aside."""
    return bool(words & _NONE) or _is_settled(words) or ("out" in words and bool(words & {"of", *_USED_UP}))


def _is_settled(words: Set[str]) -> bool:
    return "settled" in words or ("paid" in words and bool(words & {"up", "full", "fully"})) or _is_clear(words)


def _is_clear(words: Set[str]) -> bool:
    return bool(words & {"clear", "cleared", "square"} and words & {"account", "balance", "bill", "all"})
