"""The one search of a whole catalog: every capability is scored roughly, by meaning and by rare words."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

import numpy as np

from planner_core.reading.encoder import Vectors
from planner_core.reading.english import senses, stem, terms
from planner_core.reading.meanings import Meanings
from planner_core.reading.profiles import Profile, Wording
from planner_core.reading.reader import Reading

type Row = tuple[Profile, Wording]

_MOST_PARTS = 60
_WORDS, _TOPIC, _TURN = 0.25, 0.7, 0.15
"""Beside a part's meaning: the weight of its words, of the whole request, and of each doubling of a rank."""


class Retriever:
    def __init__(self, rows: Sequence[Row], meanings: Meanings) -> None:
        """A capability has a row for its own wording, and one for each of its examples."""
        self.rows, self._meanings = rows, meanings
        fulls, titles = [wording.full for _, wording in rows], [wording.title for _, wording in rows]
        self._vectors = (2 * meanings.vectors(fulls) + meanings.vectors(titles)) / 3
        weights: dict[str, dict[int, float]] = defaultdict(dict)
        for at, row in enumerate(rows):
            for key, weight in _keys(*row):
                weights[key][at] = max(weight, weights[key].get(at, 0))
        self._postings = {
            key: (np.array([*own]), np.array([*own.values()]) * math.log((len(rows) + 1) / len(own)))
            for key, own in weights.items()
        }

    def nearest(self, meaning: Vectors, words: Iterable[str], limit: int) -> list[Row]:
        """The rows nearest to one clause."""
        scores = self._vectors @ meaning + _WORDS * self._overlap(words) if self.rows else np.zeros(0)
        return [self.rows[at] for at in np.argsort(-scores, kind="stable")[:limit]]

    def ranked(self, reading: Reading) -> list[str]:
        """Every capability's id, likeliest first for a whole request.

        Each instruction, condition and sentence has its own ranking, so that no one of them crowds out the rest.
        """
        if not self.rows:
            return []
        clauses = [clause for clause in reading.clauses if clause.form != "courtesy" and clause.span]
        sentences = [list(own) for _, own in groupby(clauses, key=lambda clause: clause.sentence)]
        spans = [*(range(own[0].first, own[-1].stop) for own in sentences), *map(reading.whole, clauses)]
        parts = list(dict.fromkeys(reading.quote(span) for span in spans if reading.terms(span)))[:_MOST_PARTS]
        parts = parts or [reading.text]
        meanings = self._meanings.vectors(parts) @ self._vectors.T
        scores = meanings + _WORDS * np.array([self._overlap(terms(part)) for part in parts])
        topic = meanings.mean(axis=0) + _WORDS * self._overlap(terms(reading.text))
        scores = np.vstack([scores, topic]) + _TOPIC * topic
        ranks = np.argsort(np.argsort(-scores, kind="stable"))
        best = (scores - _TURN * np.log2(1 + ranks)).max(axis=0)
        return list(dict.fromkeys(self.rows[at][0].id for at in np.argsort(-best, kind="stable")))

    def _overlap(self, words: Iterable[str]) -> Vectors:
        """For each row, the rare words that it shares with these, from 0 to 1."""
        total: Vectors = np.zeros(len(self.rows), np.float32)
        for word in dict.fromkeys(words):
            own = np.zeros_like(total)
            for key in (stem(word), *(f"~{sense}" for sense in senses(word))):
                if key in self._postings:
                    np.maximum.at(own, *self._postings[key])
            total += own
        return total / max(float(total.max()), 1)


def _keys(profile: Profile, wording: Wording) -> Iterator[tuple[str, float]]:
    """The stems and senses by which a row is found, each with its weight."""
    for weight, words in ((0.4, profile.vocabulary), (0.8, wording.about), (1, wording.name + wording.verbs)):
        for word in words:
            yield stem(word), weight
            yield from ((f"~{sense}", 0.7 * weight) for sense in senses(word))
