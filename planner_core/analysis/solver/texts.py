"""Texts as numbers. The solver knows of a text only what a plan asks: its length, its date, what it contains.

It may so imagine a text that cannot exist, which the interpreter then refutes, but it overlooks none that can.
z3's own strings are exact, and too slow.
"""

import re
from collections.abc import Callable, Iterator
from datetime import UTC, date, datetime, timedelta

import z3

from planner_core.analysis.solver.terms import (
    Model,
    Term,
    Truth,
    both,
    either,
    equal,
    exact,
    holds,
    identity,
    no,
    total,
    whole,
)
from planner_core.language import show_value
from planner_core.language.evaluator import moment

NO_MOMENT, DAY, LOCAL_TIME, ZONED_TIME = range(4)
SECOND = 1_000_000
"""A time's instant counts microseconds, and a day's counts days."""

_EPOCH = datetime(1, 1, 1)
_LONGEST = 10_000


class Texts:
    def __init__(self, context: z3.Context, loose: Truth) -> None:
        self._loose = loose
        self._codes: dict[str, int] = {}
        self._spelled: list[str] = []
        self._rules: list[Truth] = []
        # What is asked of some text must be told of every literal, and each is told once.
        self._asked: dict[object, Callable[[int, str], Truth]] = {}
        self._told: dict[object, int] = {}
        self._needles: list[Term] = []
        self._joins: dict[object, tuple[Term, Term, Term]] = {}
        self._compared: list[Term] = []
        self._numbers: dict[object, tuple[Term, Term]] = {}
        self._dates: dict[object, Term] = {}
        integer, real, truth = z3.IntSort(context), z3.RealSort(context), z3.BoolSort(context)
        self._kind, self._instant, self._day, self._length = (
            z3.Function(name, integer, integer) for name in ("kind", "instant", "day", "length")
        )
        self._join = z3.Function("join", integer, integer, integer)
        self._contains = z3.Function("contains", integer, integer, truth)
        self._of_number = z3.Function("spell", real, integer)

    def of_number(self, number: Term) -> Term:
        text = self._of_number(number)
        self._numbers[identity(text)] = text, number
        return text

    def code(self, text: str) -> int:
        if text not in self._codes:
            self._codes[text] = len(self._spelled)
            self._spelled.append(text)
        return self._codes[text]

    def join(self, one: Term, other: Term) -> Term:
        known = [self._spelled[code] if isinstance(code, int) else None for code in (one, other)]
        if known[0] is not None and known[1] is not None:
            return self.code(known[0] + known[1])
        if "" in known:
            return other if known[0] == "" else one
        joined = self._join(one, other)
        self._joins[identity(joined)] = joined, one, other
        return joined

    def equal(self, one: Term, other: Term) -> Truth:
        """A text that is put together can equal only one that holds its pieces."""
        for text, wanted in ((one, other), (other, one)):
            if not (pieces := self._pieces(text)):
                continue
            holes = [piece for piece in pieces if not isinstance(piece, int)]
            if len(holes) == 1 and isinstance(wanted, int):
                parts = (re.escape(self._spelled[piece]) if isinstance(piece, int) else "(.*)" for piece in pieces)
                found = re.fullmatch("".join(parts), self._spelled[wanted], re.DOTALL)
                return found is not None and self.equal(holes[0], self.code(found[1]))
            self._compared.append(text)
            self._rules.extend([self.contains(text, piece) for piece in pieces if isinstance(piece, int)])
        return equal(one, other)

    def _pieces(self, text: Term) -> list[Term]:
        pieces, rest = [], [text]
        while rest:
            if join := self._joins.get(identity(piece := rest.pop())):
                rest += join[:0:-1]
            else:
                pieces.append(piece)
        return pieces if len(pieces) > 1 else []

    def length(self, text: Term) -> Term:
        if isinstance(text, int):
            return len(self._spelled[text])
        if pieces := self._pieces(text):
            return total(map(self.length, pieces))
        self._asked["length"] = lambda code, literal: self._length(code) == len(literal)
        length = self._length(text)
        self._rules.append(both(length >= 0, either(length > 0, text == self.code(""))))
        return length

    def contains(self, text: Term, needle: Term) -> Truth:
        if isinstance(needle, int):
            word = self._spelled[needle]
            if isinstance(text, int) or not word:
                return not word or word in self._spelled[text]
            if identity(text) in self._numbers and word.strip("-.0123456789"):
                return False
            self._asked["holds", needle] = lambda code, literal: self._contains(code, needle) == (word in literal)
        elif isinstance(text, int):
            whole_text = self._spelled[text]
            self._asked["in", text] = lambda code, literal: self._contains(text, code) == (literal in whole_text)
        self._needles.append(needle)
        pieces, held = self._pieces(text), self._contains(text, needle)
        within = either(*(self.contains(piece, needle) for piece in pieces)) if pieces else text == needle
        # What is sought can also lie across two pieces, of which no example is made.
        self._rules += [either(no(within), held), either(not pieces, self._loose, within, no(held))]
        return self._contains(text, needle)

    def moment(self, text: Term) -> tuple[Term, Term]:
        """Which kind of date or time it is, and its instant."""
        if isinstance(text, int):
            return _moment(self._spelled[text])
        self._asked["moment"] = self._dated
        self._dates[identity(text)] = text
        kind, instant = self._kind(text), self._instant(text)
        a_day = both(instant >= date.min.toordinal(), instant <= date.max.toordinal(), self._day(instant) == text)
        a_time = both(instant >= 0, instant <= _moment(datetime.max.isoformat())[1])
        self._rules.append(
            either(
                kind == NO_MOMENT,
                both(kind == DAY, a_day),
                both(kind > DAY, kind <= ZONED_TIME, either(self._loose, a_time)),
            )
        )
        return kind, instant

    def when(self, text: Term) -> list[Term]:
        """Its kind and instant, if it is used as a date."""
        return [self._kind(text), self._instant(text)] if identity(text) in self._dates else []

    def usual_moments(self, text: Term) -> list[Truth]:
        """From the most to the least fit for an example."""
        if not self.when(text):
            return []
        (kind, instant), start = self.when(text), datetime(2027, 1, 1)
        day, time = _moment(start.date().isoformat())[1], _moment(start.isoformat())[1]
        days = [both(kind == DAY, z3.Abs(instant - day) <= span) for span in (2, 400)]
        times = [both(kind > DAY, z3.Abs(instant - time) <= span * 86_400 * SECOND) for span in (2, 400)]
        return [*days, *times]

    def new_rules(self) -> Iterator[Truth]:
        yield from self._rules
        self._rules = []
        for question, tell in self._asked.items():
            yield from (
                tell(code, self._spelled[code]) for code in range(self._told.get(question, 0), len(self._spelled))
            )
            self._told[question] = len(self._spelled)

    def spell(self, model: Model, text: Term, *, in_pieces: bool = True) -> str:
        """A text that has what `model` says of this one, as far as that can be had."""
        if pieces := self._pieces(text):
            return "".join(self.spell(model, piece, in_pieces=False) for piece in pieces)
        if made := self._numbers.get(identity(text)):
            return show_value(exact(model, made[1]))
        if 0 <= (code := whole(model, text)) < len(self._spelled):
            return self._spelled[code]
        for joined in self._compared if in_pieces else ():
            if whole(model, joined) == code:
                return self.spell(model, joined)
        if "moment" in self._asked and (kind := whole(model, self._kind(code))) in (DAY, LOCAL_TIME, ZONED_TIME):
            return _spell_moment(kind, whole(model, self._instant(code)))
        needles = dict.fromkeys(whole(model, needle) for needle in self._needles)
        held = (needle for needle in needles if needle != code and holds(model, self._contains(code, needle)))
        words = [self._spelled[needle] if 0 <= needle < len(self._spelled) else _other(needle) for needle in held]
        if "length" not in self._asked:
            return " ".join([*words, _other(code)])
        length = min(_LONGEST, whole(model, self._length(code)))
        return ("".join(words) + str(code)).ljust(length, "_")[:length]

    def _dated(self, code: int, literal: str) -> Truth:
        kind, instant = _moment(literal)
        spelling = self._day(instant) == code if kind == DAY and literal == _spell_moment(DAY, instant) else True
        return both(self._kind(code) == kind, self._instant(code) == instant, spelling)


def _other(code: int) -> str:
    return f"other{abs(code)}{'n' * (code < 0)}"


def _moment(text: str) -> tuple[int, int]:
    match moment(text):
        case datetime() as time:
            since = time.replace(tzinfo=None) - _EPOCH - (time.utcoffset() or timedelta())
            return ZONED_TIME if time.tzinfo else LOCAL_TIME, since // timedelta(microseconds=1)
        case date() as day:
            return DAY, day.toordinal()
    return NO_MOMENT, 0


def _spell_moment(kind: int, instant: int) -> str:
    try:
        if kind == DAY:
            return date.fromordinal(instant).isoformat()
        time = _EPOCH + timedelta(microseconds=instant)
    except ValueError, OverflowError:
        return ""
    return (time.replace(tzinfo=UTC) if kind == ZONED_TIME else time).isoformat()
