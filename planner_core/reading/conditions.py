"""A condition as the tests that it makes: what is compared, how, and with what."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace

from planner_core.reading.english import AUXILIARIES, NEGATIONS, is_participle, listed
from planner_core.reading.tokens import NUMERIC, Token, sort_of

OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}

UNKNOWN_WAY = "?"
"""The operator of "drier than 35%", which may be either."""

_BEFORE_VALUE = {
    ">": """> over above exceeds exceed exceeded exceeding beyond past passed more_than greater_than higher_than
        larger_than bigger_than longer_than older_than later_than slower_than heavier_than in_excess_of tops top
        better_than further_than farther_than dearer_than costlier_than north_of breaches beats beaten surpasses
        surpassed outstrips taller_than wider_than deeper_than hotter_than warmer_than louder_than stronger_than""",
    ">=": ">= ≥ at_least reaches reached hits at_or_above a_minimum_of greater_than_or_equal_to upwards_of hit reach",
    "<": """< under below less_than fewer_than lower_than smaller_than shorter_than younger_than newer_than earlier_than
        cheaper_than lighter_than faster_than short_of sooner_than quicker_than closer_than beneath south_of
        colder_than cooler_than narrower_than nearer_than weaker_than shy_of""",
    "<=": "<= ≤ at_most up_to up_to_and_including within at_or_below a_maximum_of less_than_or_equal_to",
    "==": "== = exactly equals equal_to",
    "!=": "!= other_than anything_but",
    "between": "between",
}
_AFTER_VALUE = {
    ">=": "or_above or_over or_better and_above and_over and_up or_up +",
    "<=": "or_below or_under and_below and_under",
}
_COMPARISONS = {
    tuple(phrase.split()): operator
    for table in (_BEFORE_VALUE, _AFTER_VALUE)
    for operator, phrases in table.items()
    for phrase in listed(phrases)
}
_DEGREES = {phrase[0]: operator for phrase, operator in _COMPARISONS.items() if phrase[1:] == ("than",)}
_COMPARISONS |= {("or", degree): f"{operator}=" for degree, operator in _DEGREES.items() if operator in ("<", ">")}
_PERIODS = listed("hour day week month year")
_OPENERS = {phrase[0] for phrase in _COMPARISONS}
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
    is_counted = is_range(words[:3]) and len(words) > 3
    return is_counted or (any(_comparison(words, at) for at in range(len(words))) and any(map(_is_number, words)))


def is_range(words: Sequence[str]) -> bool:
    """Whether they are just "600 to 700"."""
    return len(words) == 3 and words[1] in ("to", "-", "–") and _is_number(words[0]) and _is_number(words[2])


def limits(tokens: Sequence[Token], span: range) -> list[range]:
    """Each comparison with a number, such as "over $500"."""
    words = [token.word for token in tokens[span.start : span.stop]]
    found = []
    for at in span:
        if comparison := _comparison(words, at - span.start):
            stop = at + comparison[1]
            counted = [place for place in range(max(span.start, at - 2), at) if tokens[place].sort in NUMERIC]
            if tokens[at].word in ("or", "and") and counted:
                found.append(range(counted[-1], stop))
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
        if (comparison := _comparison(words, at)) and not (at + 1 == span.stop and word in ("over", "past")):
            operator, length = comparison
            # In "has gone over to more than 5", the last comparison is the one that is meant.
            if test.operator != UNKNOWN_WAY and not (test.numbers and test.operator):
                is_backward = _leads_with_its_number(test, words[: at + length + 1], at)
                test = replace(test, operator=MIRRORED.get(operator, operator) if is_backward else operator, against=())
        elif not (test.operator or test.numbers) and _is_recent(words[at : at + 4]):
            test, length = replace(test, operator="<="), 3
        elif not test.operator and test.numbers == (at - 1,) and is_range(words[at - 1 : at + 2]):
            test = replace(test, operator="between")
        elif word == "than" and not test.operator and (parted := [a for a in test.subject if words[a] in _DEGREES]):
            # "It paid more per click than the target."
            rest = tuple(other for other in test.subject if other != parted[-1])
            test = replace(test, subject=rest, operator=_DEGREES[words[parted[-1]]])
        elif word == "than" and not test.operator:
            test = replace(test, operator=UNKNOWN_WAY)
        elif (
            word in ("and", "or", "but") or (word == "with" and test.numbers and has_comparison(words[at:]))
        ) and _parts_tests(test, tokens[at + 1 : span.stop], word):
            either[-1].append(test)
            either += [[]] if word == "or" else []
            test = Test(())
        elif tokens[at].sort in NUMERIC:
            test = replace(test, numbers=(*test.numbers, at))
        elif word in NEGATIONS and test.operator and (test.numbers or test.against) and word != "nor":
            test = replace(test, operator=UNKNOWN_WAY)  # It belongs to words that were not told apart from the test.
        elif word == "both" and test.negated:
            test = replace(test, operator=UNKNOWN_WAY)  # The denial reaches over the next test too.
        elif _denies_in_two_words(words[at:]):
            test, length = replace(test, negated=not test.negated), 2
        elif word in NEGATIONS or word in ("don't", "outside", "without"):
            test = replace(test, negated=word == "nor" or not test.negated)
        elif tokens[at].sort != "mark":
            test = replace(test, subject=(*test.subject, at), against=(*test.against, at) if test.operator else ())
        at += length
    either[-1].append(test)
    return [[_without_absence(test, words) for test in group] for group in either]


def _denies_in_two_words(words: Sequence[str]) -> bool:
    """Whether they open with "no longer", "yet to" or the "failed to" of "failed to reach 100"."""
    pair = " ".join(words[:2])
    is_missed = pair in ("fail to", "fails to", "failed to") and has_comparison(words)
    return is_missed or pair == "yet to" or (pair == "no longer" and "than" not in words[2:3])


def _leads_with_its_number(test: Test, words: Sequence[str], at: int) -> bool:
    """Whether the comparison at `at` is that of "$100 is more than the total" or "100 exceeds it"."""
    between = [words[place] for place in test.subject]
    is_said = between == ["is"] or (not between and words[at] in ("exceeds", "tops", "beats"))
    return is_said and len(test.numbers) == 1 and test.numbers[0] < min((at, *test.subject)) and words[-1].isalpha()


def _without_absence(test: Test, words: Sequence[str]) -> Test:
    """In "has not paid in over 90 days" the "not" names what is counted, and does not turn the comparison round."""
    denials = (at for at in range(test.numbers[0]) if words[at] in NEGATIONS) if test.numbers else ()
    denial, leads = max(denials, default=-1), (at for at in test.subject if words[at] in ("in", "for"))
    lead = max((at for at in leads if denial < at < test.numbers[0]), default=-1) if denial >= 0 else -1
    spans_time = lead > denial + 1 and "".join(words[test.numbers[0] + 1 :][:1]).rstrip("s") in _PERIODS
    if not test.negated or denial < 0:
        return test
    if not spans_time or test.operator not in ((">", ">=") if words[denial] == "no" else ("", ">", ">=")):
        # Far from the number, a "not" may be about something else: "it is not worth running with fewer than 4".
        between = [at for at in test.subject if denial < at < test.numbers[0] and words[at] not in AUXILIARIES]
        is_far = test.operator and not spans_time and (len(between) > 2 or "with" in words[denial : test.numbers[0]])
        return replace(test, operator=UNKNOWN_WAY) if is_far else test
    # "Has not been open for more than 5 days" does turn it round.
    return (
        test if words[denial + 1] == "been" and not is_participle(words[denial + 2]) else replace(test, negated=False)
    )


def _parts_tests(test: Test, rest: Sequence[Token], word: str) -> bool:
    """False within "between 1 and 5" and "low or medium"."""
    if test.operator == "between" and len(test.numbers) == 1:
        return False
    if word != "or" or test.numbers:
        return bool(rest)
    # In "a cat or a rabbit and it is old", the choice ends at "and".
    rest = list(itertools.takewhile(lambda token: token.word not in ("and", "but"), rest))
    ahead = [token.word for token in rest[:6]]
    is_clause = len(rest) > 3 or any(token.sort in NUMERIC for token in rest)
    return is_clause or bool(AUXILIARIES.intersection(ahead))


def _is_recent(words: Sequence[str]) -> bool:
    """Whether they open "in the last 30 days", which is a limit on an age."""
    return len(words) == 4 and " ".join(words[:3]) in ("in the last", "in the past") and _is_number(words[3])


def _is_number(word: str) -> bool:
    return sort_of(word) in NUMERIC


def _comparison(words: Sequence[str], at: int) -> tuple[str, int] | None:
    if words[at] not in _OPENERS:
        return None
    if words[at] in ("passed", "top") and not any(map(_is_number, words[at + 1 : at + 3])):
        return None  # "It passed inspection" is a verdict.
    if list(words[at : at + 3]) == ["up", "to", "date"] or list(words[at : at + 2]) == ["past", "due"]:
        return None
    if words[at] in ("or", "and") and ("than" in words[at + 2 : at + 3] or _opens_a_limit(words, at)):
        return None
    for length in range(min(_LONGEST, len(words) - at), 0, -1):
        if operator := _COMPARISONS.get(tuple(words[at : at + length])):
            return operator, length
    return None


def _opens_a_limit(words: Sequence[str], at: int) -> bool:
    """Whether it is the "or" of "late or over 5 kg", and not that of "5 kg or over"."""
    return any(map(_is_number, words[at + 2 : at + 3])) and _comparison(words, at + 1) is not None


def contrasts(words: Sequence[str]) -> bool:
    """Whether they only point to the other side of the last limit: "it is more", "it is under that"."""
    if not words or any(map(_is_number, words)) or NEGATIONS.intersection(words):
        return False
    if words[-1] in ("that", "this"):
        return words[-2:-1] in (["than"], ["over"], ["under"], ["above"], ["below"], ["beyond"])
    return words[-1] in (*_DEGREES, "over", "under", "above", "below") and len(words) < 5
