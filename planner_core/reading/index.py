"""Searching a catalog for the capabilities that a clause may mean."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, lru_cache

import numpy as np

from planner_core.catalog import Catalog
from planner_core.reading.clauses import Clause
from planner_core.reading.encoder import Vectors
from planner_core.reading.english import FUNCTION_WORDS, acts, lemmas, opposed, senses, stem
from planner_core.reading.meanings import Meanings, Words
from planner_core.reading.profiles import Profile, Wording
from planner_core.reading.reader import Reading, read
from planner_core.reading.tokens import Token, prefix_of

Taught = Mapping[str, Sequence[str]]
"""More phrases for some capabilities, by id, beside the catalog's own examples."""

_COMPARED = 16
_MOST_TERMS = 30
_MOST_CLAUSES = 60
_SAYS = ("that", "saying", "explaining", "say", "stating")


@dataclass(frozen=True)
class Query:
    verb: str
    terms: Words
    """Without the verb."""
    object: Words
    """The terms of the first thing that it names."""
    text: str
    plain: str
    """The text with its values left out or named by their kind."""


@dataclass(frozen=True)
class Match:
    profile: Profile
    score: float
    """From about 0 to 1. It orders matches, and is no probability."""
    signs: Mapping[str, float]
    """The separate measures of likeness."""


class Index:
    def __init__(self, catalog: Catalog, meanings: Meanings, progress: Callable[[str], None] = lambda _: None) -> None:
        self.meanings = meanings
        self.profiles = {capability.id: Profile(capability) for capability in catalog.capabilities}
        self._rows = [(profile, profile.wording) for profile in self.profiles.values()]
        self._rows += [(p, Wording.of_phrase(text)) for p in self.profiles.values() for text in p.capability.examples]
        titles, texts = [wording.title for _, wording in self._rows], [wording.text for _, wording in self._rows]
        words = [word for profile, wording in self._rows for word in (*profile.vocabulary, *wording.about)]
        meanings.keep([*titles, *texts, *words], progress)
        self._titles, self._texts = meanings.vectors(titles), meanings.vectors(texts)
        self._words = sorted(set(words))
        self._postings: dict[str, dict[int, float]] = defaultdict(dict)
        for row, (profile, wording) in enumerate(self._rows):
            for weight, terms in ((0.4, profile.field_terms), (0.8, wording.about), (1, wording.name + wording.verbs)):
                for term in terms:
                    self._postings[stem(term)][row] = weight
                    for sense in senses(term):
                        self._postings[f"~{sense}"][row] = weight * 0.7
        self._rarity = lru_cache(maxsize=50_000)(self._rarity_of)
        self.respelled = lru_cache(maxsize=10_000)(self._respelled)

    @cached_property
    def kinds(self) -> dict[str, Words]:
        """What ids with each prefix are ids of, as the catalog's examples show: `ord` is an order."""
        return {
            slot.prefix: tuple(word for word in slot.name if word not in ("id", "number"))
            for profile in self.profiles.values()
            for slot in profile.inputs
            if slot.sort == "code" and slot.prefix
        }

    @cached_property
    def suppliers(self) -> list[Profile]:
        """The capabilities that are there to give a value: those that only read, and those that make a file."""
        return [
            profile
            for profile in self.profiles.values()
            if profile.capability.effect == "read"
            or (profile.capability.effect == "write" and "create" in profile.acts and profile.gives_a_file)
        ]

    def shared(self, words: Iterable[str], profile: Profile) -> float:
        """A quick measure of how many rare words a capability has in common with `words`."""
        return sum(self._rarity(word) for word in set(profile.vocabulary).intersection(words))

    def shortlist(self, goal: str, limit: int) -> list[str]:
        """The ids of the capabilities that a request may need, likeliest first. Its clauses take turns to name one."""
        reading = read(goal)
        parts = [clause for clause in reading.clauses if clause.form != "courtesy" and clause.kind != "excluded"]
        queries = [self.query(reading, clause) for clause in parts[:_MOST_CLAUSES]]
        queries.append(Query("", reading.terms(range(len(reading.tokens)))[:_MOST_TERMS], (), goal, goal))
        ranked = [
            (rank / 20 - match.score, match.profile.id)
            for matches in self.search(queries, limit=limit)
            for rank, match in enumerate(matches)
        ]
        return list(dict.fromkeys(id for _, id in sorted(ranked)))[:limit]

    def query(self, reading: Reading, clause: Clause, span: range | None = None) -> Query:
        tokens = [reading.tokens[at] for at in (span or clause.span)][:80]
        # What a message is to say does not tell how it is sent.
        said = (at for at, token in enumerate(tokens) if at > 1 and token.word in _SAYS)
        tokens = tokens[: next(said, None)] if acts(clause.verb) & {"tell", "note"} else tokens
        borrowed = [clause.verb] if clause.head and not span else []
        verb, *_ = verbs = [self.respelled(word) for word in clause.verb.split()] or [""]
        named = [self._terms(token) for token in tokens]
        if len(tokens) == 1 and clause.form == "command":
            # "Retrieve and delete the folder" names its object once.
            later = next((other for other in reading.clauses if other.start == clause.stop), None)
            tokens += [reading.tokens[at] for at in later.span[1:]] if later else []
            named = [self._terms(token) for token in tokens]
        places = [at for at, terms in enumerate(named) if terms and stem(terms[0]) != stem(verb)]
        run = [at for turn, at in enumerate(places) if at - places[0] == turn]
        plain = (" ".join(terms) if token.is_value else token.text for token, terms in zip(tokens, named, strict=True))
        return Query(
            " ".join(verbs),
            tuple(dict.fromkeys(term for at in places for term in named[at]))[:_MOST_TERMS],
            tuple(term for at in run for term in named[at]),
            " ".join([*borrowed, *(token.text for token in tokens)]),
            " ".join(filter(None, [*borrowed, *plain])),
        )

    def search(
        self, queries: Sequence[Query], limit: int = _COMPARED, taught: Taught | None = None
    ) -> list[list[Match]]:
        """For each query, the nearest capabilities, nearest first."""
        self.meanings.vectors([text for q in queries for text in (q.text, q.plain, *q.terms, *q.verb.split(), q.verb)])
        lessons = [
            (self.profiles[id], Wording.of_phrase(phrase))
            for id, phrases in (taught or {}).items()
            for phrase in phrases
            if id in self.profiles
        ]
        learned = self.meanings.vectors([wording.text for _, wording in lessons])
        return [self._search(query, limit, lessons, learned) for query in queries]

    def compare(self, query: Query, profile: Profile, wording: Wording | None = None) -> Match:
        wording, meanings = wording or profile.wording, self.meanings
        text, plain, title, described = meanings.vectors([query.text, query.plain, wording.title, wording.text])
        asked = (*query.terms, query.verb) if query.verb else query.terms
        things = tuple(word for word in wording.name if word not in wording.verbs and stem(word) in self._postings)
        things = tuple(word for word in things or wording.name if len(word) < 15)
        everything = (*wording.about, *profile.field_terms)
        against = bool(wording.verbs) and any(opposed(query.verb, verb) for verb in wording.verbs)
        same_verb = meanings.nearest(query.verb, wording.verbs) if query.verb else 0.0
        signs = {
            "meaning": float(text @ described),
            "plain meaning": float(plain @ described),
            "title meaning": float(plain @ title),
            "explained": self._share(query.terms, wording.about),
            "explained by fields": self._share(query.terms, everything),
            "explained by all": self._share(query.terms, profile.vocabulary + wording.about),
            "object explained": self._share(query.object, everything),
            "object named": self._share(query.object, wording.name),
            "object head explained": meanings.best(query.object[-1:], everything),
            "name found": self._share(things, asked),
            "name found least": min((meanings.nearest(word, asked) for word in things), default=0.0),
            "name found most": meanings.best(things, asked),
            "description found": self._share(wording.about, asked),
            "same verb": same_verb,
            "verb named": meanings.nearest(query.verb, wording.name) if query.verb else 0.0,
            "verb described": meanings.nearest(query.verb, everything) if query.verb else 0.0,
            "own verb found": meanings.best(wording.verbs[:1], query.terms),
            "other act": float(bool(acts(query.verb) and profile.acts and not acts(query.verb) & profile.acts)),
            "opposed": float(against and same_verb < 0.75),
        }
        by_words = signs["explained by fields"] + signs["name found"] + signs["description found"] / 2 + same_verb / 2
        by_meaning = signs["meaning"] + signs["plain meaning"] + signs["title meaning"]
        score = (by_words + by_meaning) / 6 if meanings.encoder else by_words / 3
        return Match(profile, score - 0.2 * signs["opposed"], signs)

    def _search(
        self, query: Query, limit: int, lessons: list[tuple[Profile, Wording]], learned: Vectors
    ) -> list[Match]:
        if not self._rows:
            return []
        rough = np.zeros(len(self._rows))
        terms = [*query.terms, *filter(None, [query.verb])]
        for term in terms:
            found: dict[int, float] = {}
            for key in (*(f"~{sense}" for sense in sorted(senses(term))), stem(term)):
                found |= self._postings.get(key, {})
            rough[list(found)] += np.array(list(found.values())) * self._rarity(term)
        rough /= 2 * max(rough.max(), 1)
        text, plain = self.meanings.vectors([query.text, query.plain])
        rough += self._texts @ (text + plain) / 2 + self._titles @ plain / 2
        rows = [self._rows[row] for row in np.argsort(-rough, kind="stable")[: max(limit, _COMPARED)]]
        if lessons:
            shared = np.array([len(set(terms) & set(wording.about)) for _, wording in lessons]) / max(len(terms), 1)
            rows += [lessons[at] for at in np.argsort(-(learned @ plain + shared), kind="stable")[:4]]
        best: dict[str, Match] = {}
        for match in sorted((self.compare(query, *row) for row in rows), key=lambda match: -match.score):
            best.setdefault(match.profile.id, match)
        return list(best.values())[:limit]

    def _share(self, words: Words, among: Words) -> float:
        """How much of `words` is found `among` the others, with rare words counting for more."""
        weights = [self._rarity(word) for word in words]
        found = sum(weight * self.meanings.nearest(word, among) for weight, word in zip(weights, words, strict=True))
        return found / sum(weights) if words else 0.0

    def _rarity_of(self, word: str) -> float:
        # The padding keeps a catalog of a few capabilities from making every word of its own look common.
        return math.log((len(self._rows) + 40) / (len(self._postings.get(stem(word), ())) + 2))

    def _terms(self, token: Token) -> Words:
        if token.sort == "channel":
            return ("channel",)
        return self.kinds.get(prefix_of(token.text)) or tuple(map(self.respelled, token.terms))

    def _respelled(self, word: str) -> str:
        """The catalog's word for one that looks like a slip of the keys."""
        if len(word) < 5 or stem(word) in self._postings or word in FUNCTION_WORDS or lemmas(word):
            return word
        near = [other for other in self._words if other[0] == word[0] and abs(len(other) - len(word)) < 2]
        return next(iter(get_close_matches(word, near, n=1, cutoff=0.85)), word)
