"""Grouping phrases that ask for the same thing."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from planner_core.reading.meanings import Meanings

_SAME_MEANING, _SAME_WORDS = 0.57, 0.6


def themes(phrases: Sequence[str], meanings: Meanings) -> list[list[int]]:
    """The places of the phrases in each group. Each joins the likest first phrase of a group, or starts a group.

    Comparing with the first alone keeps a chain of near neighbours from joining what has nothing in common.
    """
    likeness, enough = (_by_meaning, _SAME_MEANING) if meanings.encoder else (_by_words, _SAME_WORDS)
    alike = likeness(phrases, meanings)
    groups: dict[int, list[int]] = {}
    for at in range(len(phrases)):
        score, first = max(((alike(at, first), -first) for first in groups), default=(0, 0))
        groups.setdefault(-first if score >= enough else at, []).append(at)
    return list(groups.values())


def _by_meaning(phrases: Sequence[str], meanings: Meanings) -> Callable[[int, int], float]:
    vectors = meanings.vectors(phrases)
    cosines: list[list[float]] = (vectors @ vectors.T).tolist()
    return lambda one, other: cosines[one][other]


def _by_words(phrases: Sequence[str], _: Meanings) -> Callable[[int, int], float]:
    from planner_core.reading.english import stem, terms

    stems = [frozenset(map(stem, terms(phrase))) for phrase in phrases]
    return lambda one, other: len(stems[one] & stems[other]) / max(len(stems[one]), len(stems[other]), 1)
