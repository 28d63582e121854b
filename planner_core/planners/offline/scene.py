"""All that one draft is made from: the reading, the catalog's index, the context and the scorers."""

import itertools
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from planner_core.language import Field, Literal, Ref, shape_of
from planner_core.planners.offline.calls import Call, Source
from planner_core.planners.offline.kinship import Kinship
from planner_core.planners.offline.scorer import Column, Scorers
from planner_core.reading import Clause, Reading
from planner_core.reading.english import Words, acts, terms
from planner_core.reading.idioms import LIGHT_VERBS, tells
from planner_core.reading.index import Index, Match, Query, Taught
from planner_core.reading.meanings import Likenesses, Meanings
from planner_core.reading.profiles import Profile
from planner_core.reading.reader import MOST_TASKS
from planner_core.reading.restrictions import Action
from planner_core.reading.slots import slots
from planner_core.reading.tokens import prefix_of, sort_of
from planner_core.values import Value

_MOST_CONTEXT = 60
_SMALL_CATALOG = 60
"""Up to this size, every capability is compared with every clause."""
_MOST_HELPERS = 40


@dataclass(eq=False)
class Scene:
    reading: Reading
    index: Index
    scorers: Scorers
    values: Mapping[str, Value] = field(default_factory=dict)
    """The context. Only the form of a value is looked at, and none is ever written into a plan."""
    taught: Taught = field(default_factory=dict)

    @property
    def meanings(self) -> Meanings:
        return self.index.meanings

    @cached_property
    def queries(self) -> dict[Clause, Query]:
        excluded = [clause for clause in self.reading.clauses if clause.kind == "excluded"]
        clauses = (*self.reading.tasks[:MOST_TASKS], *excluded[:10])
        return {clause: self.index.query(self.reading, clause) for clause in clauses}

    @cached_property
    def matches(self) -> dict[Clause, list[Match]]:
        self.meanings.vectors(
            [*self.terms, *(word for source in self.context if source.slot for word in source.slot.name)]
        )
        remarks = (c for c in self.reading.clauses if c.kind == "background" and c.form != "courtesy")
        background = ". ".join(self.reading.quote(clause.span) for clause in remarks)
        limit = _SMALL_CATALOG if len(self.index.profiles) <= _SMALL_CATALOG else 12
        found = self.index.search(list(self.queries.values()), limit, self.taught, background[:400])
        return dict(zip(self.queries, found, strict=True))

    @cached_property
    def goes_by_kinship(self) -> bool:
        """Whether it asks for several steps among plain tools. In a large web API, nearly all operations are kin."""
        near = (match.profile for matches in self.matches.values() for match in matches)
        return len(self.reading.tasks) > 1 and all(
            profile.capability.effect == "unknown" and not profile.has_many_options for profile in near
        )

    @cached_property
    def kinship(self) -> Kinship:
        tasks = self.reading.tasks[:MOST_TASKS]
        return Kinship(self.index, {task: self.matches[task] for task in tasks}, self.terms[:150])

    @cached_property
    def terms(self) -> Words:
        return self.reading.terms(range(len(self.reading.tokens)))

    def like(self, words: Words) -> Column:
        """For each token, how like the likest of `words` it is."""
        if (found := self._likes.get(words)) is None:
            likenesses, places = self._likenesses
            best = np.max([likenesses.to(word) for word in words] or [np.zeros(len(self.terms), np.float32)], axis=0)
            found = self._likes[words] = np.pad(best, (0, 1))[places].max(axis=1)
        return found

    @cached_property
    def _likes(self) -> dict[Words, Column]:
        return {}

    @cached_property
    def _likenesses(self) -> tuple[Likenesses, Column]:
        """With the places of each token's first terms, padded with -1."""
        places = {term: at for at, term in enumerate(self.terms)}
        rows = [[*(places[term] for term in token.terms), -1, -1, -1][:3] for token in self.reading.tokens]
        return Likenesses(self.meanings, self.terms), np.array(rows, int).reshape(-1, 3)

    @cached_property
    def assumed(self) -> dict[str, Field]:
        """For a request with no id and no context, the id of "the order" that it speaks of. The plan asks for it."""
        tokens = self.reading.tokens
        if self.values or any(token.sort in ("code", "email") for token in tokens):
            return {}
        things = {after.word for before, after in itertools.pairwise(tokens) if before.word in ("the", "this")}
        takers = (profile for profile in self.index.suppliers if things.intersection(profile.thing))
        fields = ((profile.capability.inputs[0], profile.inputs[0]) for profile in takers)
        return {field.name: field for field, slot in fields if slot.sort == "code" and slot.required}

    @cached_property
    def context(self) -> list[Source]:
        fields = (*(shape_of(value).named(name) for name, value in self.values.items()), *self.assumed.values())
        named = list(slots(fields))
        if len(named) > _MOST_CONTEXT:
            named.sort(key=lambda slot: -len(set(slot.name).intersection(self.terms)))
        return [Source(Ref("context", str(s.path[0]), s.path[1:]), slot=s) for s in named[:_MOST_CONTEXT]]

    @cached_property
    def forbidden(self) -> dict[str, list[Clause]]:
        """The prohibitions that are about each capability, by its id."""
        found: dict[str, list[Clause]] = {}
        for clause, matches in self.matches.items():
            for id in sorted(self.index.forbids(matches)) if clause.kind == "excluded" else ():
                found.setdefault(id, []).append(clause)
        return found

    @cached_property
    def helpers(self) -> list[Profile]:
        """The capabilities that may be added unasked to supply a value: look-ups, and makers of a file."""
        found = [profile for profile in self.index.suppliers if profile.id not in self.forbidden]
        if len(found) > _MOST_HELPERS:
            asked = {*self.terms, *(word for source in self.context if source.slot for word in source.slot.name)}
            found.sort(key=lambda profile: -self.index.shared(asked, profile))
        return found[:_MOST_HELPERS]

    @cached_property
    def _given(self) -> set[str]:
        """The prefixes of the ids that the request and its context give, and the names in the context."""
        prefixes = {prefix_of(token.text) for token in self.reading.tokens} | {self.form(s)[1] for s in self.context}
        return prefixes - {""} | {source.slot.label for source in self.context if source.slot}

    @cached_property
    def within_reach(self) -> frozenset[Profile]:
        """The helpers that take a kind of id that the request or its context gives."""
        return frozenset(helper for helper in self.helpers if _takes(helper, self._given))

    def reaches(self, profile: Profile) -> bool:
        """Whether it takes a kind of id that is given, or that one look-up gives."""
        return _takes(profile, self._reachable)

    @cached_property
    def _reachable(self) -> set[str]:
        outputs = [slot for helper in self.within_reach for slot in helper.outputs if slot.sort == "code"]
        return self._given | {key for slot in outputs for key in (slot.prefix, slot.label)} - {""}

    def acts(self, clause: Clause) -> frozenset[str]:
        return acts(self.queries[clause].verb)

    def is_told(self, clause: Clause) -> bool:
        """Whether a clause may be asking for a message."""
        verb = self.queries[clause].verb
        addressed = any(self.reading.tokens[at].sort in ("email", "channel", "phone") for at in clause.span)
        return tells(verb) or "tell" in acts(verb) or verb == "go" or (addressed and (verb in LIGHT_VERBS or not verb))

    def action(self, call: Call) -> Action:
        given = [source for each in (call, *call.suppliers) for source in each.bound.values()]
        spelled = (str(source.value.value) for source in given if isinstance(source.value, Literal))
        words = [word for text in spelled for word in (text.lower(), *terms(text))]
        words += (word for source in given if source.slot for word in source.slot.name)
        words += (word for supplier in call.suppliers for word in supplier.profile.wording.name)
        return Action(call.profile, [*call.bound, *(slot.label for slot in call.missing)], tuple(words))

    def value_of(self, source: Source) -> Value:
        """What a literal or a context value is, or None."""
        if isinstance(source.value, Literal):
            return source.value.value
        if not isinstance(source.value, Ref) or source.value.source != "context":
            return None
        value = self.values.get(source.value.name)
        for key in source.value.path:
            value = value.get(str(key)) if isinstance(value, dict) else None
        return value

    def form(self, source: Source) -> tuple[str, str]:
        """The sort of value that it is, and the prefix of its ids."""
        value = self.value_of(source)
        if isinstance(value, str) and (sort := sort_of(value)) in ("email", "url", "phone", "channel", "code", "date"):
            return sort, prefix_of(value)
        return (source.slot.sort, source.slot.prefix) if source.slot else ("", "")


def _takes(profile: Profile, given: set[str]) -> bool:
    return any(slot.required and not given.isdisjoint((slot.prefix, slot.label)) for slot in profile.inputs)
