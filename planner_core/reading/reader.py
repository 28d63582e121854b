"""The reading of one request. It depends on the text alone, and on no catalog."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

from planner_core.reading.clauses import Clause, clauses
from planner_core.reading.mentions import Mention, mentions
from planner_core.reading.scope import govern, order, repeat
from planner_core.reading.tokens import Token, tokenize


@dataclass(frozen=True)
class Reading:
    text: str
    tokens: tuple[Token, ...]
    clauses: tuple[Clause, ...]
    """As written."""
    tasks: tuple[Clause, ...]
    """The clauses that ask for something, or may, in the order to be done."""

    @cached_property
    def mentions(self) -> list[Mention]:
        return mentions(self.text, self.tokens, self.clauses)

    @cached_property
    def clause_at(self) -> list[Clause | None]:
        """For each token, the clause that it stands in."""
        homes = {at: clause for clause in self.clauses for at in range(clause.start, clause.stop)}
        return [homes.get(at) for at in range(len(self.tokens))]

    def place(self, span: range) -> tuple[int, int]:
        """Where some tokens start and end in the text."""
        return self.tokens[span.start].start, self.tokens[span.stop - 1].end

    def quote(self, span: range) -> str:
        return self.text[slice(*self.place(span))] if span else ""

    def words(self, span: range) -> list[str]:
        return [self.tokens[at].word for at in span]

    def terms(self, span: range | tuple[int, ...]) -> tuple[str, ...]:
        return tuple(dict.fromkeys(term for at in span for term in self.tokens[at].terms))

    def whole(self, clause: Clause) -> range:
        """A clause together with those that share its verb."""
        head = clause.head or clause
        return range(head.first, max([head.stop, *(other.stop for other in self.clauses if other.head is head)]))


def read(text: str) -> Reading:
    tokens = tokenize(text)
    found = clauses(tokens)
    govern(found, tokens)
    repeat(found, tokens)
    return Reading(text, tokens, tuple(found), tuple(order(found, tokens)))
