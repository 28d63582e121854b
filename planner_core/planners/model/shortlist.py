"""Which capabilities of a large catalog a request may need.

The offline planner's search weighs a few capabilities closely, to pick one. Here the model picks, so every
capability is scored roughly, in a few matrix products.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np

from planner_core.language import refs
from planner_core.plan import Policy
from planner_core.reading import Reading, read
from planner_core.reading.encoder import Vectors
from planner_core.reading.english import senses, stem, terms
from planner_core.reading.index import Index
from planner_core.reading.profiles import Profile
from planner_core.reading.slots import Slot
from planner_core.reading.tokens import prefix_of

_LONGEST, _MOST_PARTS, _MOST_FEEDERS = 150, 60, 10
_FED = 10
"""How many of the likeliest capabilities bring their look-ups."""
_WORDS, _TOPIC, _TURN = 0.25, 0.7, 0.15
"""Beside a part's meaning: the weight of its words, of the whole request, and of each doubling of a rank."""


class Shortlister:
    def __init__(self, index: Index) -> None:
        self._index, self._ids = index, list(index.profiles)
        profiles, vectors = list(index.profiles.values()), index.meanings.vectors
        self._vectors = (
            2 * vectors([one.wording.full for one in profiles]) + vectors([one.wording.title for one in profiles])
        ) / 3
        weights: dict[str, dict[int, float]] = defaultdict(dict)
        for row, profile in enumerate(profiles):
            for key, weight in _keys(profile):
                weights[key][row] = max(weight, weights[key].get(row, 0))
        self._postings = {
            key: (np.array([*rows]), np.array([*rows.values()]) * math.log((len(profiles) + 1) / len(rows)))
            for key, rows in weights.items()
        }
        self._givers: dict[str, list[tuple[Profile, Slot]]] = defaultdict(list)
        self._readers: dict[str, set[str]] = defaultdict(set)
        self._senders: dict[str, set[str]] = defaultdict(set)
        for profile in filter(lambda profile: profile.medium, profiles):
            self._senders[profile.medium].add(profile.id)
        undeclared = (one for one in profiles if one.capability.effect == "unknown" and not one.changes)
        for profile in (*index.suppliers, *undeclared):
            for slot in profile.inputs:
                self._readers[slot.prefix].add(profile.id)
            for slot in profile.outputs:
                for kind in _kinds(slot):
                    self._givers[kind].append((profile, slot))

    def ranked(self, text: str, policies: Sequence[Policy] = ()) -> list[str]:
        """Likeliest first. What the first few cannot do without comes straight after them."""
        found = self._search(reading := read(text))
        first, rank = found[:_FED], {id: at for at, id in enumerate(found)}
        demanded = [other for id in first for other in self._demanded(id, policies)]
        implied = list(self._implied(reading, rank))
        feeders = [*dict.fromkeys(other for id in (*first, *implied) for other in self._feeders(id, rank))]
        return list(dict.fromkeys([*first, *demanded, *implied, *feeders[:_MOST_FEEDERS], *found[:_LONGEST]]))

    def _search(self, reading: Reading) -> list[str]:
        """Each instruction, condition and sentence has its own ranking, so that no one of them crowds out the rest."""
        text = reading.text
        clauses = [clause for clause in reading.clauses if clause.form != "courtesy" and clause.span]
        sentences = [list(own) for _, own in groupby(clauses, key=lambda clause: clause.sentence)]
        spans = [*(range(own[0].first, own[-1].stop) for own in sentences), *map(reading.whole, clauses)]
        parts = list(dict.fromkeys(reading.quote(span) for span in spans if reading.terms(span)))[:_MOST_PARTS] or [
            text
        ]
        meanings = self._index.meanings.vectors(parts) @ self._vectors.T
        scores = meanings + _WORDS * np.array([self._overlap(part) for part in parts])
        topic = meanings.mean(axis=0) + _WORDS * self._overlap(text)
        scores = np.vstack([scores, topic]) + _TOPIC * topic
        ranks = np.argsort(np.argsort(-scores, kind="stable"))
        best = (scores - _TURN * np.log2(1 + ranks)).max(axis=0)
        return [self._ids[row] for row in np.argsort(-best, kind="stable")]

    def _overlap(self, text: str) -> Vectors:
        """For each capability, the rare words that it shares with `text`, from 0 to 1."""
        total: Vectors = np.zeros(len(self._ids), np.float32)
        for word in dict.fromkeys(terms(text)):
            own = np.zeros_like(total)
            for key in (stem(word), *(f"~{sense}" for sense in senses(word))):
                if key in self._postings:
                    np.maximum.at(own, *self._postings[key])
            total += own
        return total / max(float(total.max()), 1)

    def _implied(self, reading: Reading, rank: dict[str, int]) -> Iterator[str]:
        """What is asked for in words that no description holds: "tell #ops" sends, and "if ORD-1 is late" looks up."""
        prefixes = dict.fromkeys(filter(None, (prefix_of(token.text) for token in reading.tokens)))
        for ids in self._senders.values():
            yield min(ids, key=rank.__getitem__)
        for prefix in prefixes:
            yield from sorted(self._readers.get(prefix, ()), key=rank.__getitem__)[:2]

    def _demanded(self, id: str, policies: Sequence[Policy]) -> Iterator[str]:
        """What a policy wants called before it, such as an approval."""
        profiles = self._index.profiles
        for policy in policies:
            if policy.applies_to(profiles[id].capability):
                yield from (ref.name for ref in refs(policy.condition) if ref.name in profiles)

    def _feeders(self, id: str, rank: dict[str, int]) -> Iterator[str]:
        """For each required input, the likeliest look-ups that give it. A request rarely names them."""
        for slot in self._index.profiles[id].inputs:
            givers = {
                giver.id
                for kind in (_kinds(slot) if slot.required else ())
                for giver, output in self._givers.get(kind, ())
                if giver.id != id and slot.shape.admits(output.shape.type)
            }
            yield from sorted(givers, key=rank.__getitem__)[:2]


shortlister = lru_cache(maxsize=16)(Shortlister)


def _keys(profile: Profile) -> Iterator[tuple[str, float]]:
    """The stems and senses by which it is found, each with its weight."""
    wording, examples = profile.wording, terms(" ".join(profile.capability.examples))
    for weight, words in ((0.4, profile.vocabulary), (0.8, wording.about + examples), (1, wording.name)):
        for word in words:
            yield stem(word), weight
            yield from ((f"~{sense}", 0.7 * weight) for sense in senses(word))


def _kinds(slot: Slot) -> list[str]:
    """What an input and an output must have in common for one to feed the other."""
    if slot.sort in ("email", "phone", "url"):
        return [f"~{slot.sort}"]
    if slot.sort == "code":
        return list(slot.thing[:2])
    return [] if slot.sort == "prose" else list(slot.name[-1:])
