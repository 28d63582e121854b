"""Whether a capability belongs with the rest of a plan: those made to work together share rare words and fields.

Where no effects are declared, this is the best sign of which of several near duplicates is meant.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from planner_core.planners.offline.calls import Calls
from planner_core.planners.offline.scorer import Column, Features
from planner_core.reading import Clause
from planner_core.reading.encoder import Vectors
from planner_core.reading.english import Words, stem
from planner_core.reading.index import Index, Match
from planner_core.reading.profiles import Profile
from planner_core.reading.slots import Slot

_Bag = Mapping[str, float]
"""Stems weighted by their rarity, as a vector of length 1."""

_TIES = ("field name", "field description", "words", "meaning")
_MOST_FIELDS, _MOST_NEIGHBOURS, _MOST_RIVALS = 8, 4, 5
_SPREAD = 0.06
"""A match that scores this much less than another is taken as e times less likely."""


@dataclass(frozen=True)
class _Traits:
    takes: Sequence[tuple[_Bag, _Bag]]
    """For each input, its name, and its name with its description."""
    gives: Sequence[tuple[_Bag, _Bag]]
    words: _Bag
    meaning: Vectors


class Kinship:
    def __init__(self, index: Index, matches: Mapping[Clause, Sequence[Match]], request: Words) -> None:
        """`matches` holds the nearest capabilities for each task, in the order of the request."""
        self._index, self._request = index, request
        self._likely = {clause: _shares(own[:_MOST_RIVALS]) for clause, own in matches.items() if own}
        self._bag, self._traits = cache(self._bag_of), cache(self._traits_of)
        self._ties, self._ahead = cache(self._ties_of), cache(self._ahead_of)

    def features(self, clause: Clause, profile: Profile, calls: Calls) -> Features:
        """Its ties to the calls before it, to what later clauses may ask for, and to the whole request."""
        before = [
            self._ties(call.profile, profile) for call in calls[-_MOST_NEIGHBOURS:] if call.profile is not profile
        ]
        return {**_strongest("tie to a call", before), **self._ahead(clause, profile)}

    def _ahead_of(self, clause: Clause, profile: Profile) -> Features:
        later = [own for task, own in self._likely.items() if task.first > clause.first][:_MOST_NEIGHBOURS]
        rows = [[(share, self._ties(profile, other)) for other, share in own if other is not profile] for own in later]
        expected = [np.sum([share * ties for share, ties in row], axis=0) for row in rows if row]
        possible = [share**0.25 * ties for row in rows for share, ties in row]
        return {
            **_strongest("likely tie ahead", expected),
            **_strongest("possible tie ahead", possible),
            "tie to the request": 3 * _cosine(self._traits(profile).words, self._bag(self._request)),
        }

    def _ties_of(self, earlier: Profile, later: Profile) -> Column:
        """One measure for each of `_TIES`."""
        first, second = self._traits(earlier), self._traits(later)
        fields = (
            max((_cosine(given[at], taken[at]) for given in first.gives for taken in second.takes), default=0)
            for at in (0, 1)
        )
        return np.array([*fields, _cosine(first.words, second.words), first.meaning @ second.meaning])

    def _traits_of(self, profile: Profile) -> _Traits:
        def bags(slots: Sequence[Slot]) -> list[tuple[_Bag, _Bag]]:
            return [(self._bag(slot.name), self._bag(slot.about)) for slot in slots[:_MOST_FIELDS]]

        words = self._bag(profile.vocabulary + profile.wording.about)
        meaning = self._index.meanings.vectors([profile.wording.full])[0]
        return _Traits(bags(profile.inputs), bags(profile.outputs), words, meaning)

    def _bag_of(self, words: Words) -> _Bag:
        weights = {stem(word): self._index.rarity(word) for word in words}
        length = math.hypot(*weights.values()) or 1
        return {root: weight / length for root, weight in weights.items()}


def _shares(matches: Sequence[Match]) -> list[tuple[Profile, float]]:
    odds = [math.exp((match.score - matches[0].score) / _SPREAD) for match in matches]
    return [(match.profile, odd / sum(odds)) for match, odd in zip(matches, odds, strict=True)]


def _strongest(name: str, ties: Sequence[Column]) -> Features:
    if not ties:
        return {}
    return {name: 1, **{f"{name}, {kind}": 2 * tie for kind, tie in zip(_TIES, np.max(ties, axis=0), strict=True)}}


def _cosine(one: _Bag, other: _Bag) -> float:
    return sum([weight * other[root] for root, weight in one.items() if root in other])
