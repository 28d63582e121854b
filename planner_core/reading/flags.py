"""Whether some words say that a true-or-false value holds, or that it does not."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from planner_core.reading.approvals import answer_in, is_an_answer
from planner_core.reading.english import FAILURES, SUCCESSES, Words, denying, listed, split_words, stem, terms, verb_of
from planner_core.reading.slots import Slot

if TYPE_CHECKING:
    from planner_core.reading.meanings import Meanings

_TURNS = listed("not no never without outside false unless")
"""Words that make a description say the opposite of its other words."""
_GOOD = SUCCESSES | listed(
    """eligible available healthy paid match agree force current cover verify confirm complete sign insure license
    certify qualify authorise authorize comply compliant deliver receive safe ready settle date consent"""
)


@dataclass(frozen=True)
class Direction:
    holds: bool
    verdicts: Words = ()
    """The words that only say that something went well or badly, such as "fails"."""
    denials: Words = ()
    """The words that say the reverse of the value's name, such as "unpaid"."""


def direction(meanings: Meanings, words: Sequence[str], flag: Slot) -> Direction | None:
    """Any "not" is left aside. An encoder cannot tell a word from its opposite, so mere likeness gives None."""
    if is_an_answer(flag.name) and (answer := answer_in(words)):
        return Direction(answer[0], answer[1])
    if is_an_answer(flag.name) and "".join(words[-1:]) in ("say", "says", "said"):
        return Direction(True)  # The "no" of "they say no" is the test's denial.
    stems = {*map(stem, flag.name)}
    others = [word for word in words if stem(word) not in stems]
    denials = tuple(denying(words, (*flag.name, *split_words(flag.label))))
    about = flag.name if _TURNS.intersection(split_words(flag.shape.description)) else flag.about
    verdicts = tuple(word for word in others if word not in (*denials, *about) and _is(word, FAILURES | SUCCESSES))
    is_bad = any(_is(word, FAILURES) for word in flag.name)
    if verdicts and (is_bad or any(_is(word, _GOOD) for word in flag.about) or len(others) < len(words)):
        fails = any(_is(word, FAILURES) for word in verdicts) != is_bad
        return Direction(fails == bool(denials), verdicts, denials)
    if verdicts or not (denials or meanings.best(terms(" ".join(words)), about) >= 0.65):
        return None
    return Direction(bool(denials) == _is_named_by_a_lack(words, flag), (), denials)


def _is_named_by_a_lack(words: Sequence[str], flag: Slot) -> bool:
    """Whether the words, without any "not", say the reverse of `outsideZone` or `outOfHours`."""
    name = split_words(flag.label)
    return bool(_TURNS.intersection(name)) or ("out" in name and "of" in name and "out" not in words)


def _is(word: str, among: frozenset[str]) -> bool:
    return word in among or verb_of(word) in among
