"""A condition as the tests that it makes: what is compared, how, and with what."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from planner_core.reading.english import AUXILIARIES, NEGATIONS, listed
from planner_core.reading.tokens import NUMERIC, Token, sort_of

OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}

_BEFORE_VALUE = {
    ">": """> over above exceeds exceed exceeded exceeding beyond past passed more_than greater_than higher_than
        larger_than bigger_than longer_than older_than later_than slower_than heavier_than in_excess_of tops
        further_than farther_than dearer_than costlier_than north_of breaches""",
    ">=": ">= ≥ at_least reaches reached hits at_or_above a_minimum_of greater_than_or_equal_to",
    "<": """< under below less_than fewer_than lower_than smaller_than shorter_than younger_than newer_than earlier_than
        cheaper_than lighter_than faster_than short_of sooner_than quicker_than closer_than beneath south_of""",
    "<=": "<= ≤ at_most up_to within at_or_below a_maximum_of less_than_or_equal_to",
    "==": "== = exactly equals equal_to",
    "!=": "!= other_than anything_but",
    "between": "between",
}
_AFTER_VALUE = {
    ">=": "or_more or_above or_higher or_over or_greater or_longer or_older or_better and_above and_over and_up +",
    "<=": "or_less or_fewer or_below or_lower or_under or_shorter and_below and_under",
}
_COMPARISONS = {
    tuple(phrase.split()): operator
    for table in (_BEFORE_VALUE, _AFTER_VALUE)
    for operator, phrases in table.items()
    for phrase in listed(phrases)
}
_DEGREES = {phrase[0]: operator for phrase, operator in _COMPARISONS.items() if phrase[1:] == ("than",)}
_LONGEST = max(map(len, _COMPARISONS))


@dataclass(frozen=True)
class Test:
    __test__ = False

    subject: tuple[int, ...]
    """The tokens that are neither its comparison nor its numbers."""
    operator: str = ""
    numbers: tuple[int, ...] = ()
    against: tuple[int, ...] = ()
    """The tokens after the comparison, which may name another value."""
    negated: bool = False


def has_comparison(words: Sequence[str]) -> bool:
    return any(_comparison(words, at) for at in range(len(words))) and any(map(_is_number, words))


def is_range(words: Sequence[str]) -> bool:
    """Whether they are just "600 to 700"."""
    return len(words) == 3 and words[1] == "to" and _is_number(words[0]) and _is_number(words[2])


def limits(tokens: Sequence[Token], span: range) -> list[range]:
    """Each comparison with a number, such as "over $500"."""
    words = [token.word for token in tokens[span.start : span.stop]]
    found = []
    for at in span:
        if comparison := _comparison(words, at - span.start):
            stop = at + comparison[1]
            if tokens[at].word in ("or", "and") and at > span.start and tokens[at - 1].sort in NUMERIC:
                found.append(range(at - 1, stop))
            elif stop < span.stop and tokens[stop].sort in NUMERIC:
                found.append(range(at, stop + 1))
    return found


def tests(tokens: Sequence[Token], span: range) -> list[list[Test]]:
    """The alternatives that "or" parts, each a list of tests that must all hold."""
    words = [token.word for token in tokens[: span.stop]]
    either: list[list[Test]] = [[]]
    test, at = Test(()), span.start
    while at < span.stop:
        word, length = words[at], 1
        if comparison := _comparison(words, at):
            operator, length = comparison
            # In "has gone over to more than 5", the last comparison is the one that is meant.
            if not test.numbers or not test.operator:
                test = replace(test, operator=operator, against=())
        elif not (test.operator or test.numbers) and _is_recent(words[at : at + 4]):
            test, length = replace(test, operator="<="), 3
        elif not test.operator and test.numbers == (at - 1,) and is_range(words[at - 1 : at + 2]):
            test = replace(test, operator="between")
        elif word == "than" and not test.operator and (parted := [a for a in test.subject if words[a] in _DEGREES]):
            # "It paid more per click than the target."
            rest = tuple(other for other in test.subject if other != parted[-1])
            test = replace(test, subject=rest, operator=_DEGREES[words[parted[-1]]])
        elif (
            word in ("and", "or", "but") or (word == "with" and test.numbers and has_comparison(words[at:]))
        ) and _parts_tests(test, tokens[at + 1 : span.stop], word):
            either[-1].append(test)
            either += [[]] if word == "or" else []
            test = Test(())
        elif tokens[at].sort in NUMERIC:
            test = replace(test, numbers=(*test.numbers, at))
        elif word in NEGATIONS or word in ("don't", "outside", "without"):
            test = replace(test, negated=word == "nor" or not test.negated)
        elif tokens[at].sort != "mark":
            test = replace(test, subject=(*test.subject, at), against=(*test.against, at) if test.operator else ())
        at += length
    either[-1].append(test)
    return either


def _parts_tests(test: Test, rest: Sequence[Token], word: str) -> bool:
    """False within "between 1 and 5" and "low or medium"."""
    if test.operator == "between" and len(test.numbers) == 1:
        return False
    if word != "or" or test.numbers:
        return bool(rest)
    ahead = [token.word for token in rest[:6]]
    is_clause = len(rest) > 3 or any(token.sort in NUMERIC for token in rest)
    return is_clause or bool(AUXILIARIES.intersection(ahead))


def _is_recent(words: Sequence[str]) -> bool:
    """Whether they open "in the last 30 days", which is a limit on an age."""
    return len(words) == 4 and " ".join(words[:3]) in ("in the last", "in the past") and _is_number(words[3])


def _is_number(word: str) -> bool:
    return sort_of(word) in NUMERIC


def _comparison(words: Sequence[str], at: int) -> tuple[str, int] | None:
    if words[at] == "passed" and not any(map(_is_number, words[at + 1 : at + 3])):
        return None  # "It passed inspection" is a verdict.
    for length in range(min(_LONGEST, len(words) - at), 0, -1):
        if operator := _COMPARISONS.get(tuple(words[at : at + length])):
            return operator, length
    return None
