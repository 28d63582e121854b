"""All that a run is given, as unknowns: the context and each step's output, true to their declared types."""

import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import count

import z3

from planner_core.analysis.solver.bounds import Bounds
from planner_core.analysis.solver.terms import (
    Model,
    Term,
    Truth,
    both,
    either,
    exact,
    holds,
    integral,
    no,
    pick,
    total,
    whole,
)
from planner_core.analysis.solver.texts import Texts
from planner_core.analysis.solver.values import (
    Entry,
    Fields,
    Form,
    Items,
    Lack,
    Number,
    Symbolic,
    Text,
    certain,
    choice,
    flag,
    when,
)
from planner_core.language import ANY, Field, Kind, Shape
from planner_core.values import Scalar, Value

TIME_LIMIT = 5.0
LONGEST_LIST = 2_000

_KINDS: tuple[Kind, ...] = ("string", "number", "boolean", "array", "object")
_UNDECLARED = "other"


class OutOfTimeError(Exception):
    """What the analysis has not decided by now is unknown."""


class TooLargeError(Exception):
    """The example needs a list that is too long to try."""


@dataclass(frozen=True)
class Leaf:
    term: Term
    usual: Callable[[], list[Truth]]
    """What makes it fit for an example, best first."""


class World:
    def __init__(self, inputs: Mapping[str, Shape], bounds: Bounds, seconds: float) -> None:
        self._deadline = time.thread_time() + seconds
        # A context of its own makes the examples repeatable, and lets threads solve at once.
        self.z3 = z3.Context()
        z3.Z3_enable_concurrent_dec_ref(self.z3.ref())
        self.loose: Truth = z3.Bool("loose", self.z3)
        """Frees what is not modelled in full. What cannot happen even so is ruled out; examples are found without."""
        self.inputs, self.bounds, self.texts = inputs, bounds, Texts(self.z3, self.loose)
        self.leaves: list[Leaf] = []
        self._rules: list[Truth] = []
        self._serial, self._examples = count(), Counter[str]()
        self._limits: dict[int, list[Decimal]] = defaultdict(list)
        self._given: dict[Hashable, Symbolic] = {}
        self._failures: dict[Hashable, Truth] = {}
        self._unnamed: dict[Fields, Term] = {}
        self._quotients: dict[object, Term] = {}
        given = dict.fromkeys(bounds.policed) | dict(inputs)
        self.context = Fields.of({name: self._field(name, shape) for name, shape in given.items()})

    def time_left(self) -> float:
        """Of processor time, so that a busy machine gives the verdicts of a quiet one."""
        if (left := self._deadline - time.thread_time()) <= 0:
            raise OutOfTimeError
        return left

    def stand_in(self, key: Hashable, items: Shape, ran: Truth, most: Term) -> tuple[Truth, Items]:
        """Any list that a loop over `most` items could give. A few items do not show every count and order."""
        ((_, freer),) = self.output(key, Shape(type="array", items=items)).options
        assert isinstance(freer, Items)
        self._rules.append(either(no(both(self.loose, ran)), both(freer.length > 0, freer.length <= most)))
        return self.loose, freer

    def size(self, fields: Fields) -> Term:
        """An object that is given can have any number of fields that are not declared."""
        if fields.declared and fields not in self._unnamed:
            more = self._unnamed[fields] = z3.Int(self._name(), self.z3)
            self._rules.append(more >= 0)
            self.leaves.append(Leaf(more, lambda: [more == 0, more <= 20, more <= LONGEST_LIST]))
        names = dict.fromkeys((*fields.names, *fields.made))
        named = total(pick(fields.at(name).is_(Lack.ABSENT), 0, 1) for name in names)
        return self.real(named + self._unnamed.get(fields, 0))

    def divided(self, one: Term, other: Term) -> Term:
        quotient = one / other
        ends = z3.is_rational_value(other) and not 10**9 % (other.numerator_as_long() or 1)
        if not ends:
            self._quotients[quotient.get_id()] = quotient
        return quotient

    def rounded(self, term: Term) -> Term:
        """A run rounds a quotient, which shows once it is calculated with: 200 / 3 * 3 is more than 200."""
        if term.get_id() not in self._quotients:
            return term
        error = z3.Real(f"error{term.get_id()}", self.z3)
        self._rules.append(both(z3.Abs(error) * 10**33 <= z3.Abs(term), either(self.loose, error == 0)))
        return term + error

    def output(self, key: Hashable, shape: Shape) -> Symbolic:
        if key not in self._given:
            self._given[key] = self._value("result", shape)
        return self._given[key]

    def fails(self, key: Hashable) -> Truth:
        if key not in self._failures:
            self._failures[key] = self.flag(usually=False)
        return self._failures[key]

    def flag(self, *, usually: bool = True) -> Truth:
        term = z3.Bool(self._name(), self.z3)
        self.leaves.append(Leaf(term, lambda: [term if usually else no(term)]))
        return term

    def text_for(self, form: Form) -> Symbolic:
        """How a list or an object reads in a text, of which only this is known: the same one reads the same."""
        return self.output(form, Shape(type="string"))

    def literal(self, value: Scalar) -> Form:
        if value is None or isinstance(value, bool):
            return value
        return Text(self.texts.code(value)) if isinstance(value, str) else Number(self.real(value))

    def real(self, value: int | Decimal | Term) -> Term:
        return z3.RealVal(f"{Decimal(value):f}", self.z3) if isinstance(value, int | Decimal) else z3.ToReal(value)

    def compared(self, term: Term, limit: Decimal) -> None:
        """Examples of `term` are then taken from around `limit`."""
        self._limits[term.get_id()].append(limit)

    def new_rules(self) -> Iterator[Truth]:
        yield from self._rules
        self._rules = []
        yield from self.texts.new_rules()

    def concrete(self, model: Model, value: Symbolic) -> Value | Lack:
        *others, (_, last) = value.options or ((True, Lack.WRONG),)
        match form := next((form for truth, form in others if holds(model, truth)), last):
            case Number(term):
                return exact(model, term)
            case Text(term):
                return self.texts.spell(model, term)
            case Items():
                return self.repeated(model, form.entries)
            case Fields():
                parts = {name: self.concrete(model, part) for name, part in form.made.items()}
                if (more := whole(model, self._unnamed.get(form, 0))) > LONGEST_LIST:
                    raise TooLargeError
                rest = _unread(form.declared or ANY) | {f"{_UNDECLARED}-{at}": True for at in range(more)}
                return rest | {name: part for name, part in parts.items() if not isinstance(part, Lack)}
        return form

    def repeated(self, model: Model, entries: Iterable[Entry]) -> list[Value]:
        items: list[Value] = []
        for entry in entries:
            if holds(model, entry.live):
                if (copies := whole(model, entry.copies)) > LONGEST_LIST:
                    raise TooLargeError
                item = self.concrete(model, entry.value)
                items += [None if isinstance(item, Lack) else item] * copies
        return items

    def _name(self) -> str:
        return f"v{next(self._serial)}"

    def _field(self, name: str, shape: Shape | None) -> Symbolic:
        value = self._value(name, shape or ANY)
        if shape and (name not in self.bounds.doubted or (isinstance(shape, Field) and shape.required)):
            return value
        return when(self.flag(usually=bool(shape)), value, Lack.ABSENT)

    def _value(self, name: str, shape: Shape) -> Symbolic:
        if shape.enum and all(isinstance(option, str) for option in shape.enum):
            value = certain(self._word([self.texts.code(str(option)) for option in shape.enum]))
        elif shape.enum:
            value = self._one_of([certain(self.literal(option)) for option in shape.enum])
        elif shape.type == "any":
            value = self._one_of([self._plain(name, shape, kind) for kind in _KINDS])
        else:
            value = self._plain(name, shape, shape.type)
        return when(self.flag(), value, None) if shape.nullable or (shape.type == "any" and not shape.enum) else value

    def _word(self, codes: list[int]) -> Text:
        term = z3.Int(self._name(), self.z3)
        self._rules.append(either(*(term == code for code in codes)))
        self.leaves.append(Leaf(term, lambda: [term == codes[0]]))
        return Text(term)

    def _one_of(self, values: list[Symbolic]) -> Symbolic:
        which = z3.Int(self._name(), self.z3)
        self._rules.append(both(which >= 0, which < len(values)))
        self.leaves.append(Leaf(which, lambda: [which == 0]))
        return choice((which == at, value) for at, value in enumerate(values))

    def _plain(self, name: str, shape: Shape, kind: Kind) -> Symbolic:
        match kind:
            case "boolean":
                return flag(self.flag())
            case "number" | "integer":
                return certain(self._number(kind))
            case "array":
                return certain(self._list(name, shape.items or ANY))
            case "object":
                return certain(self._object(shape))
        return certain(self._text(name))

    def _number(self, kind: Kind) -> Number:
        term = z3.ToReal(z3.Int(self._name(), self.z3)) if kind == "integer" else z3.Real(self._name(), self.z3)

        def usual() -> list[Truth]:
            near = [limit + side * step(limit) for limit in self._limits[term.get_id()] for side in (-1, 0, 1)]
            plain = [point for point in dict.fromkeys(near) if point >= 0] or [Decimal(2 if kind == "integer" else 100)]
            close = either(*(term == self.real(point) for point in plain))
            cents, fine = (term * scale == z3.ToReal(z3.Int(self._name(), self.z3)) for scale in (100, 10**12))
            fractions = [] if kind == "integer" else [both(cents, term >= 0), cents, fine]
            return [close, both(integral(term), term > 0), *fractions]

        self.leaves.append(Leaf(term, usual))
        return Number(term)

    def _text(self, name: str) -> Text:
        term = z3.Int(self._name(), self.z3)
        self._examples[name] += 1
        own = self.texts.code(_example(name, self._examples[name]))
        self.leaves.append(Leaf(term, lambda: [*self.texts.usual_moments(term), term == own, term < 0]))
        return Text(term)

    def _list(self, name: str, items: Shape) -> Items:
        size, last = z3.Int(self._name(), self.z3), self.bounds.items - 1
        self._rules.append(size >= 0)
        self.leaves.append(Leaf(size, lambda: [size == 1, both(size > 0, size <= 2), size <= last + 1, size <= 200]))
        return Items(
            lambda: [
                Entry(size > at, self._value(name, items), size - at if at == last else 1) for at in range(last + 1)
            ],
            size,
        )

    def _object(self, shape: Shape) -> Fields:
        made: dict[str, Symbolic] = {}

        def at(name: str) -> Symbolic:
            if name not in made:
                self.time_left()
                made[name] = self._field(name, shape.field(name))
            return made[name]

        return Fields(at, (*(field.name for field in shape.fields), _UNDECLARED), made, shape)


def step(limit: Decimal) -> Decimal:
    """The distance to a limit's neighbours: 1 beside 500, and 0.01 beside 0.02."""
    return Decimal(1).scaleb(min(0, int(limit.as_tuple().exponent)))


def _unread(shape: Shape) -> dict[str, Value]:
    """The required fields of an object, for those of them that nothing reads."""

    def plain(field: Field) -> Value:
        kinds: dict[str, Value] = {"number": 1, "integer": 1, "boolean": True, "array": [], "object": _unread(field)}
        return field.enum[0] if field.enum else kinds.get(field.type, _example(field.name, 1))

    return {field.name: plain(field) for field in shape.fields if field.required}


def _example(name: str, serial: int) -> str:
    plain = re.sub(r"\W+", "-", name) + (f"-{serial}" if serial > 1 else "")
    return f"{plain}@example.com" if "email" in name.lower() else f"example-{plain}"
