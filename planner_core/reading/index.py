"""Searching a catalog for the capabilities that a clause may mean."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property, lru_cache, partial

import numpy as np

from planner_core.catalog import Catalog
from planner_core.reading.approvals import seeks_approval
from planner_core.reading.cases import States
from planner_core.reading.clauses import Clause
from planner_core.reading.encoder import Vectors
from planner_core.reading.english import (
    FUNCTION_WORDS,
    PARTICLES,
    Words,
    acts,
    lemmas,
    opposed,
    senses,
    stem,
    terms,
)
from planner_core.reading.idioms import (
    LIGHT_VERBS,
    MEDIA,
    TELLING,
    act_named,
    act_of,
    may_look,
    only_changes,
    only_looks,
    tells,
    way_of,
    without_speech,
)
from planner_core.reading.meanings import Meanings
from planner_core.reading.profiles import Profile, Wording, id_prefixes
from planner_core.reading.reader import Reading, read
from planner_core.reading.retrieval import Retriever
from planner_core.reading.tagger import stretches
from planner_core.reading.tokens import Token, prefix_of

type Taught = Mapping[str, Sequence[str]]
"""More phrases for some capabilities, by id, beside the catalog's own examples."""

_COMPARED = 12
_MAKING = {"create", "join", "group", "split", "save", "compute", "verify"}
"""What a capability that only reads may do beyond looking something up."""
_MOST_TERMS = 30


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
    around: Words = ()
    """The terms of the clause together with those that share its verb."""

    whole: str = ""
    """Their text, if any do."""
    kinds: Words = ()
    """What its ids are the ids of."""
    seeks_approval: bool = False
    is_gate: bool = False
    """Whether it can mean nothing but asking for approval."""

    @property
    def texts(self) -> Words:
        """All of it that needs a vector, so that they can be made in one batch."""
        return (self.text, self.plain, self.whole, self.verb, *self.terms, *self.around)


@dataclass(frozen=True)
class Match:
    profile: Profile
    score: float
    """From about 0 to 1. It orders matches, and is no probability."""
    signs: Mapping[str, float]
    """The separate measures of likeness."""
    possible: bool = True
    """False where the capability's declared effect rules it out, however alike the words are."""


class Index:
    def __init__(self, catalog: Catalog, meanings: Meanings, progress: Callable[[str], None] = lambda _: None) -> None:
        self.meanings = meanings
        prefixes = id_prefixes(catalog.capabilities)
        self.profiles = {capability.id: Profile(capability, prefixes) for capability in catalog.capabilities}
        self._rows = [(profile, profile.wording) for profile in self.profiles.values()]
        self._rows += [(p, Wording.of_phrase(text)) for p in self.profiles.values() for text in p.capability.examples]
        titles, texts = [wording.title for _, wording in self._rows], [wording.text for _, wording in self._rows]
        words = [word for profile, wording in self._rows for word in (*profile.vocabulary, *wording.about)]
        fulls = [wording.full for _, wording in self._rows]
        examples = [word for profile in self.profiles.values() for slot in profile.inputs for word in slot.examples]
        meanings.keep([*titles, *texts, *fulls, *words, *examples], progress)
        self.retriever = Retriever(self._rows, meanings)
        self._words = sorted(set(words))
        named = ((*profile.field_terms, *wording.about, *wording.verbs) for profile, wording in self._rows)
        self._counts = Counter(root for own in named for root in {*map(stem, own)})
        self.rarity = lru_cache(maxsize=50_000)(self._rarity_of)
        self.respelled = lru_cache(maxsize=10_000)(self._respelled)

    @cached_property
    def kinds(self) -> dict[str, Words]:
        """What ids with each prefix are ids of, as the catalog's examples show: `ord` is an order."""
        slots = (slot for profile in self.profiles.values() for slot in profile.inputs if slot.sort == "code")
        seen: dict[str, Counter[str]] = defaultdict(Counter)
        for slot in slots:
            seen[slot.prefix].update(slot.thing)
        # An abbreviation in a name, such as `txn`, says less than the word in its description.
        return {
            prefix: tuple(sorted((word for word, _ in words.most_common(2)), key=lambda word: not lemmas(word)))[:1]
            for prefix, words in seen.items()
            if prefix and words
        }

    @cached_property
    def id_labels(self) -> frozenset[str]:
        """The names of the inputs that take the id of some named thing."""
        slots = (slot for profile in self.profiles.values() for slot in profile.inputs)
        return frozenset(slot.label for slot in slots if slot.sort == "code" and slot.thing[:1] == slot.name[:1])

    @cached_property
    def suppliers(self) -> list[Profile]:
        """The capabilities that are there to give a value: those that only read, and those that make a file."""
        return [
            profile
            for profile in self.profiles.values()
            if profile.capability.effect == "read"
            or (profile.capability.effect == "write" and "create" in profile.acts and profile.gives_a_file)
        ]

    @cached_property
    def senders(self) -> list[Profile]:
        return [profile for profile in self.profiles.values() if profile.message and not profile.takes_notes][:10]

    def changes_to(self, thing: Words) -> list[Profile]:
        """The capabilities that change a kind of thing."""
        return [profile for profile in self.profiles.values() if thing and profile.thing == thing and profile.changes]

    def knows(self, word: str) -> bool:
        """Whether some capability speaks of it, or of a synonym."""
        return stem(word) in self._stems or not self._senses.isdisjoint(senses(word))

    def names(self, word: str) -> bool:
        """Whether a capability's id, description or fields have the very word, and not only as an example."""
        return stem(word.removesuffix("'s")) in self._counts

    @cached_property
    def _deeds(self) -> frozenset[str]:
        return frozenset(stem(word) for _, wording in self._rows for word in wording.name)

    @cached_property
    def _senses(self) -> frozenset[str]:
        return frozenset(sense for word in self._words for sense in senses(word))

    @cached_property
    def _stems(self) -> frozenset[str]:
        return frozenset(map(stem, self._words))

    def kind_at(self, reading: Reading, at: int) -> Words:
        """What the id at a token is the id of."""
        return self.kinds.get(prefix_of(reading.tokens[at].text), ())

    def shared(self, words: Iterable[str], profile: Profile) -> float:
        """A quick measure of how many rare words a capability has in common with `words`."""
        return sum(self.rarity(word) for word in set(profile.vocabulary).intersection(words))

    def shortlist(self, goal: str, limit: int) -> list[str]:
        """The ids of the capabilities that a request may need, likeliest first."""
        return self.retriever.ranked(read(goal))[:limit]

    def read(self, goal: str, flags: Iterable[str] = ()) -> Reading:
        """A request as it reads for this catalog. `flags` names the true-or-false values of its context."""
        return read(goal, self._states.plus(map(terms, flags)), partial(stretches, encoder=self.meanings.encoder))

    @cached_property
    def _states(self) -> States:
        slots = [slot for profile in self.suppliers for slot in profile.outputs]
        flags = {slot.name for slot in slots if slot.shape.type == "boolean"}
        return States(frozenset(flags | {terms(str(choice)) for slot in slots for choice in slot.shape.enum}))

    def query(self, reading: Reading, clause: Clause) -> Query:
        tokens = list(reading.tokens[clause.first : clause.stop][:80])
        if len(tokens) == 1 and clause.form == "command":
            # "Retrieve and delete the folder" names its object once.
            later = next((other for other in reading.clauses if other.start == clause.stop), None)
            tokens += [reading.tokens[at] for at in later.span[1:40]] if later else []
        if heading := clause.heading:
            tokens = [*reading.tokens[heading.first : heading.stop][:20], *tokens]
        written = " ".join(self.respelled(word) for word in (heading or clause).verb.split())
        # "Charge it back" is the catalog's `chargeback`.
        joined = (written + token.word for token in tokens[1:6] if token.word in PARTICLES and written)
        verb = next((word for word in joined if stem(word) in self._deeds), "") or act_of(written, tokens)
        if clause.form in ("fragment", "statement") and (clause.head or not verb) and clause.provisos:
            verb = act_named(tokens) or verb
        tokens = list(without_speech(verb, tokens))
        spent = {stem(word) for word in (*written.split(), verb)} | {"half", "partial"}
        spent |= {*map(stem, TELLING)} if tells(verb) else set()
        named = [tuple(term for term in self._terms(token) if stem(term) not in spent) for token in tokens]
        # An id says what is acted on, but the capability may well reach it through a look-up: "refund ORD-1".
        ids = {at for at, token in enumerate(tokens) if prefix_of(token.text) in self.kinds}
        places = [at for at, own in enumerate(named) if own and at not in ids]
        run = [at for turn, at in enumerate(places) if at - places[0] == turn and not (1 in ids and at > 2)]
        plain = (
            " ".join(("the", *own) * bool(own)) if token.is_value else token.text
            for token, own in zip(tokens, named, strict=True)
        )
        borrowed = [verb] if clause.head or verb != written else []
        return Query(
            verb,
            tuple(dict.fromkeys(term for at in places for term in named[at]))[:_MOST_TERMS],
            tuple(term for at in run for term in named[at]),
            " ".join([*borrowed, *(token.text for token in tokens)]),
            " ".join(filter(None, [*borrowed, *plain])),
            reading.terms(reading.whole(clause)[:80])[:_MOST_TERMS],
            reading.quote(reading.whole(clause)[:80]) if reading.whole(clause) != clause.span else "",
            tuple(dict.fromkeys(term for at in sorted(ids) for term in named[at])),
            "gate" in clause.cues or seeks_approval([token.word for token in tokens]),
            "gate" in clause.cues,
        )

    def search(
        self, queries: Sequence[Query], limit: int = _COMPARED, taught: Taught | None = None, background: str = ""
    ) -> list[list[Match]]:
        """For each query, the nearest capabilities, nearest first. `background` is the rest of the request."""
        self.meanings.vectors([background, *(text for query in queries for text in query.texts)])
        lessons = [
            (self.profiles[id], Wording.of_phrase(phrase))
            for id, phrases in (taught or {}).items()
            for phrase in phrases
            if id in self.profiles
        ]
        learned = self.meanings.vectors([wording.text for _, wording in lessons])
        topic = self._topic([*(query.text for query in queries), *filter(None, [background])])
        return [self._search(query, topic, limit, lessons, learned) for query in queries]

    def forbids(self, matches: Sequence[Match]) -> set[str]:
        """The ids of the capabilities that a prohibition with these matches is about."""
        named = [match for match in matches if match.signs["same verb"] == 1]
        least = 0.3 if self.meanings.encoder else 0.2
        pool = named or [match for match in matches if match.score > least and match.profile.changes]
        return {match.profile.id for match in pool if match.score > pool[0].score - 0.08}

    def best_match(self, query: Query, profile: Profile, taught: Sequence[str] = ()) -> Match:
        """By whichever of its wordings is nearest."""
        phrases = map(Wording.of_phrase, (*profile.capability.examples, *taught))
        return max((self.compare(query, profile, w) for w in (profile.wording, *phrases)), key=lambda m: m.score)

    def compare(
        self, query: Query, profile: Profile, wording: Wording | None = None, topic: Vectors | None = None
    ) -> Match:
        """`topic` is the vector of the request as a whole."""
        wording, meanings = wording or profile.wording, self.meanings
        text, plain, title, described, full = meanings.vectors(
            [query.text, query.plain, wording.title, wording.text, wording.full]
        )
        asked = (*query.terms, *query.kinds, *filter(None, [query.verb]))
        things = tuple(word for word in wording.name if word not in wording.verbs and stem(word) in self._counts)
        things = tuple(word for word in things or wording.name if len(word) < 15)
        everything = (*wording.about, *profile.field_terms)
        acting = profile.act_terms if wording is profile.wording else wording.about
        against = {verb for verb in wording.verbs if query.verb not in LIGHT_VERBS and opposed(query.verb, verb)}
        same_verb = meanings.nearest(query.verb, wording.verbs) if query.verb else 0.0
        is_sought = query.seeks_approval and profile.asks_approval
        same_verb = 1.0 if is_sought or (query.verb and stem(query.verb) == profile.deed) else same_verb
        signs = {
            "meaning": float(text @ described),
            "plain meaning": float(plain @ described),
            "title meaning": float(plain @ title),
            "full meaning": float(text @ full),
            "topic meaning": float((text if topic is None else topic) @ full),
            "meaning of the act": self._beyond(profile.thing, plain, full),
            "meaning of the act by name": self._beyond(profile.thing, plain, title),
            "whole meaning": float(meanings.vectors([query.whole or query.text])[0] @ full),
            "called by its id": float(
                profile.id in query.text.replace("'", " ").replace("`", " ").split() and len(wording.name) > 1
            ),
            "id spelled out": float(
                len(wording.name) > 1 and all(meanings.nearest(w, asked) == 1 for w in wording.name)
            ),
            "name found around": self._share(things, query.around),
            "inputs named": self._share(profile.input_terms, query.around),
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
            "act said": meanings.best(query.terms + (query.verb,) * (query.verb not in {*LIGHT_VERBS, ""}), acting),
            "own verb found": meanings.best(wording.verbs[:1], query.terms),
            "other act": float(bool(acts(query.verb) and profile.acts and not acts(query.verb) & profile.acts)),
            "opposed": float(
                bool(against) and meanings.nearest(query.verb, tuple(sorted({*wording.verbs} - against))) < 0.75
            ),
            "approval sought": float(is_sought),
            "approval sought elsewhere": float(query.seeks_approval and not is_sought),
        }
        by_words = signs["explained by fields"] + signs["name found"] + signs["description found"] / 2 + same_verb / 2
        by_meaning = (
            signs["plain meaning"]
            + 0.35 * (signs["full meaning"] + signs["whole meaning"])
            + 0.7 * signs["title meaning"]
            + 0.6 * signs["topic meaning"]
        )
        score = (by_words + by_meaning) / 6 if meanings.encoder else by_words / 3
        if profile.thing and meanings.encoder:
            score += (signs["meaning of the act"] - signs["plain meaning"] + 0.15) / 3
        return Match(
            profile, score - 0.2 * signs["opposed"] + 0.2 * is_sought, signs, _is_possible(query, profile, signs)
        )

    def _search(
        self, query: Query, topic: Vectors, limit: int, lessons: list[tuple[Profile, Wording]], learned: Vectors
    ) -> list[Match]:
        asked = [*query.terms, *query.kinds, *filter(None, [query.verb])]
        text, plain, whole = self.meanings.vectors([query.text, query.plain, query.whole or query.text])
        rows = self.retriever.nearest((text + whole + 2 * topic + 2 * plain) / 6, asked, max(limit, _COMPARED))
        if lessons:
            shared = np.array([len(set(asked) & set(wording.about)) for _, wording in lessons]) / max(len(asked), 1)
            rows += [lessons[at] for at in np.argsort(-(learned @ plain + shared), kind="stable")[:4]]
        best: dict[str, Match] = {}
        for match in sorted(
            (self.compare(query, profile, said, topic) for profile, said in rows), key=lambda match: -match.score
        ):
            best.setdefault(match.profile.id, match)
        return list(best.values())[:limit]

    def _beyond(self, thing: Words, one: Vectors, other: Vectors) -> float:
        """The cosine of two texts apart from what they are both about: "print invoice" is unlike "approve invoice"."""
        if thing:
            shared = self.meanings.vectors(thing)[0]
            one, other = one - (one @ shared) * shared, other - (other @ shared) * shared
        return float(one @ other) / max(math.sqrt(float(one @ one) * float(other @ other)), 1e-6)

    def _topic(self, texts: Sequence[str]) -> Vectors:
        total: Vectors = self.meanings.vectors(texts).sum(axis=0)
        return total / (np.linalg.norm(total) or np.float32(1))

    def _share(self, words: Words, among: Words) -> float:
        """How much of `words` is found `among` the others, with rare words counting for more."""
        weights = [self.rarity(word) for word in words]
        found = sum(weight * self.meanings.nearest(word, among) for weight, word in zip(weights, words, strict=True))
        return found / sum(weights) if words else 0.0

    def _rarity_of(self, word: str) -> float:
        # The padding keeps a catalog of a few capabilities from making every word of its own look common.
        return math.log((len(self._rows) + 40) / (self._counts[stem(word)] + 2))

    def _terms(self, token: Token) -> Words:
        if token.sort == "channel":
            return ("channel",)
        if token.is_value and token.value in self.profiles:
            return terms(token.text)
        if token.sort == "path":
            return tuple(term for term in terms(token.text)[:1] if stem(term) in self._counts)
        return self.kinds.get(prefix_of(token.text)) or tuple(map(self.respelled, token.terms))

    def _respelled(self, word: str) -> str:
        """The catalog's word for one that looks like a slip of the keys."""
        if len(word) < 5 or stem(word) in self._counts or word in FUNCTION_WORDS or lemmas(word):
            return word
        near = [other for other in self._words if other[0] == word[0] and abs(len(other) - len(word)) < 2]
        return next(iter(get_close_matches(word, near, n=1, cutoff=0.85)), word)


def _is_possible(query: Query, profile: Profile, signs: Mapping[str, float]) -> bool:
    """A look-up never carries out an action, nor a change a wish to look or for its opposite."""
    effect, verb = profile.capability.effect, query.verb
    if profile.medium and MEDIA.get(verb, profile.medium) != profile.medium:
        return False
    if query.is_gate:
        return profile.asks_approval
    if profile.asks_approval and (query.seeks_approval or "approve" in acts(verb)):
        return query.seeks_approval
    ways = {way_of(own) for own in profile.wording.verbs}
    if effect != "unknown" and ways == {-way_of(verb, query.text.lower().split())} != {0}:
        return False  # "Lift the hold" shares all but its verb with placing one.
    if effect == "read" and query.seeks_approval and (not only_looks(verb) or "check with" in query.text.lower()):
        return False
    if effect == "read" and verb == "ask" and not {"for", "whether", "what"}.intersection(query.text.split()):
        return False  # "Ask a manager" is not done by looking one up.
    if effect == "unknown" and not profile.changes and only_changes(verb):
        return signs["same verb"] == 1
    if effect == "unknown" or signs["same verb"] == 1:
        return True
    if tells(verb) and profile.message and profile.takes_notes:
        return verb in ("post", "reply") or "note" in acts(verb)
    if tells(verb) and not profile.message and not profile.acts & {"tell", "note"}:
        return signs["verb named"] == 1 or (effect != "read" and signs["same verb"] >= 0.7)
    if effect == "read":
        if verb in ("put", "give") and "through" not in query.text.split():
            return signs["verb named"] == 1 or bool(profile.acts & _MAKING)
        alike = signs["same verb"] >= 0.7 and "charge" not in acts(verb)
        alike = (
            alike or signs["verb named"] == 1 or (verb in LIGHT_VERBS - {"send"} and signs["name found most"] >= 0.75)
        )
        return may_look(verb) or alike or (bool(profile.acts & _MAKING) and "tell" not in acts(verb))
    return not signs["opposed"] and (not only_looks(verb) or signs["same verb"] >= 0.7 or signs["verb named"] == 1)
