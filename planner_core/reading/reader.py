"""The reading of one request. Of a catalog it needs at most the states that can be tested."""

import re
import unicodedata
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from planner_core.reading.cases import States, case_in, occasion, settle_cases
from planner_core.reading.clauses import Clause, clauses, keep_denial
from planner_core.reading.conditions import limits
from planner_core.reading.gates import gate, require
from planner_core.reading.idioms import PRO_VERBS, only_changes, only_looks, without_speech
from planner_core.reading.mentions import Mention, mentions
from planner_core.reading.roles import SURE, Stretch, recast
from planner_core.reading.scope import extend, govern, head, order, repeat, supplant
from planner_core.reading.settling import settle
from planner_core.reading.tokens import Token, tokenize

type Tagger = Callable[[Sequence[Token], Sequence[Clause]], list[Stretch]]

MOST_TASKS = 40
"""Clauses past this many are not searched for, and count as uncovered."""

_MOST_TAGGED = 400
"""Tokens. The tagger has seen nothing near so long, and a longer request is read by the rules alone."""

_CASE = re.compile(r"\b(for|on|of) (a|an|any|anything|every)\b")
_NO_STATES = States()
_IDLE = {"now", "accordingly", "rule"}
_ASKING = {"need", "needs", "should", "must", "can", "could"}
_JOINERS = ("and", "but", "then", "or")
_POINTED = ("code", "email", "channel", "money", "percent", "quoted")


@dataclass(frozen=True)
class Reading:
    text: str
    tokens: tuple[Token, ...]
    clauses: tuple[Clause, ...]
    """As written."""
    tasks: tuple[Clause, ...]
    """The clauses that ask for something, or may, in the order to be done."""
    states: States = _NO_STATES

    @cached_property
    def mentions(self) -> list[Mention]:
        return mentions(self.text, self.tokens, self.clauses)

    @property
    def occasion(self) -> Clause | None:
        """When the flow is to be run, as in "When a customer complains, ...". No step checks it."""
        return next((clause for clause in self.clauses if "occasion" in clause.cues), None)

    @cached_property
    def clause_at(self) -> list[Clause | None]:
        """For each token, the clause that it stands in."""
        homes = {at: clause for clause in self.clauses for at in range(clause.start, clause.stop)}
        return [homes.get(at) for at in range(len(self.tokens))]

    @cached_property
    def _conditions(self) -> dict[range, Clause]:
        return {}

    def condition(self, span: range) -> Clause:
        """Some tokens as a condition. The same tokens always give the same clause."""
        home = self.clause_at[span.start]
        made = Clause("condition", "fragment", "", home.sentence if home else 0, span.start, span.start, span.stop)
        return self._conditions.setdefault(span, made)

    def addressing(self, clause: Clause) -> range:
        """The tokens of a clause without those that a message is to say."""
        return clause.span[: len(without_speech("tell", self.tokens[clause.first : clause.stop]))]

    def limits_in(self, clause: Clause, *, message: bool = False) -> list[Clause]:
        """Each comparison or state inside an instruction, such as "orders over $500", as a condition.

        In a `message` one is more likely what is to be said, unless it follows "for any".
        """
        state = case_in(clause, self.tokens, self.states)
        found = [self.condition(state)] if state else []
        for span in limits(self.tokens, self.addressing(clause) if message else clause.span)[:5]:
            first, stop = span.start, span.stop
            if message and not _CASE.search(" ".join(self.words(range(clause.first, first)))):
                continue
            while (
                first > clause.first + (clause.form == "command")
                and span.start - first < 4
                and self._describes(first - 1)
            ):
                first -= 1
            while stop < clause.stop and stop - span.stop < 3 and self._describes(stop):
                stop += 1
            found.append(self.condition(range(first, stop)))
        return found

    def _describes(self, at: int) -> bool:
        return self.tokens[at].sort == "word" and (bool(self.tokens[at].terms) or self.tokens[at].word in ("of", "is"))

    def must_be_covered(self, clause: Clause, unused: Collection[int]) -> bool:
        """Whether a plan with no step for it has left something out. `unused` holds its values that no step takes."""
        if not clause.may_ask or (clause.closer == ":" and clause.kind == "possible"):
            return False
        is_idle = (clause.verb in PRO_VERBS or only_looks(clause.verb)) and _IDLE.issuperset(
            self.terms(clause.span[1:])
        )
        if is_idle and not unused:
            # "Please sort that out" stands for the other instructions, if there are any.
            return not any(task.kind == "instruction" for task in self.tasks if task is not clause)
        if clause.each and clause.form == "fragment":
            return False  # What is repeated is judged with the instructions that it leads into.
        pointed = [self.tokens[at].sort for at in unused if self.tokens[at].sort in _POINTED]
        if (
            clause.chance("remark") + clause.chance("again") + clause.chance("no") >= SURE
            and clause.form != "hearsay"
            and not (pointed or clause.provisos or (clause.form == "command" and only_changes(clause.verb)))
        ):
            return not any(task.kind == "instruction" and task is not clause for task in self.tasks)
        if clause.kind == "instruction" or clause.provisos or clause.head or clause.verb or clause.chance("do") >= SURE:
            return True
        if clause.form == "present" and _ASKING.intersection(self.words(clause.span)):
            return True  # "It needs a chargeback" asks for one.
        # "Damp at PRP-1" only sets the scene for what follows.
        sets_scene = clause is self.tasks[0] and any(task.kind == "instruction" for task in self.tasks[1:])
        return clause.form == "fragment" and bool(pointed) and not (sets_scene and pointed == ["code"])

    def is_foreign(self, clause: Clause) -> bool:
        """Whether it is mostly in another script than English, so that nobody here can say what it asks for."""
        letters = [letter for at in clause.span if self.tokens[at].sort == "word" for letter in self.tokens[at].text]
        foreign = sum(not unicodedata.name(letter, "").startswith("LATIN") for letter in letters if letter.isalpha())
        return foreign > max(len(letters) / 2, 4)

    def shown(self, clause: Clause) -> range:
        """Its tokens as a person would quote it: with its "if" or "do not", and without its "and then"."""
        first = clause.start if clause.kind in ("condition", "excluded", "background") else clause.first
        while first < clause.first and (self.tokens[first].sort == "mark" or self.tokens[first].word in _JOINERS):
            first += 1
        return range(first, clause.stop)

    def place(self, span: range) -> tuple[int, int]:
        """Where some tokens start and end in the text."""
        return self.tokens[span.start].start, self.tokens[span.stop - 1].end

    def quote(self, span: range) -> str:
        return self.text[slice(*self.place(span))] if span else ""

    def words(self, span: range) -> list[str]:
        return [self.tokens[at].word for at in span]

    def terms(self, span: range | tuple[int, ...]) -> tuple[str, ...]:
        if span not in self._terms:
            self._terms[span] = tuple(dict.fromkeys(term for at in span for term in self.tokens[at].terms))
        return self._terms[span]

    @cached_property
    def _terms(self) -> dict[range | tuple[int, ...], tuple[str, ...]]:
        return {}

    def values_in(self, span: range) -> set[int]:
        """The tokens that are values by their very form."""
        return {at for at in span if self.tokens[at].is_value}

    def whole(self, clause: Clause) -> range:
        """A clause together with those that share its verb."""
        head = clause.head or clause
        return range(head.first, self._stops.get(head, head.stop))

    @cached_property
    def _stops(self) -> dict[Clause, int]:
        return {clause.head: clause.stop for clause in self.clauses if clause.head}


def read(text: str, states: States = _NO_STATES, tag: Tagger | None = None) -> Reading:
    """By rules alone, unless `tag` is given."""
    tokens = tokenize(text)
    found = _settled(tokens, states)
    govern(found, tokens)
    if tag and found and len(tokens) <= _MOST_TAGGED:
        stretches = tag(tokens, found)
        found = recast(_settled(tokens, states), tokens, stretches, states)
        govern(found, tokens)
        extend(found, tokens)
    gate(found, tokens, states)
    require(found, tokens)
    head(found, tokens)
    supplant(found, tokens)
    repeat(found, tokens)
    return Reading(text, tokens, tuple(found), tuple(order(found, tokens)), states)


def _settled(tokens: Sequence[Token], states: States) -> list[Clause]:
    found = clauses(tokens)
    settle(found, tokens)
    settle_cases(found, tokens, states)
    for clause in found:
        if clause.kind == "condition":
            keep_denial(clause, tokens)
    if opening := occasion(found, tokens, states):
        opening.kind, opening.cues = "background", {"occasion"}
    return found
