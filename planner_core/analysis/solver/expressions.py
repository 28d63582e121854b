"""The evaluator, over symbolic values."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import reduce

from planner_core.analysis.solver.terms import Term, Truth, both, either, equal, integral, no
from planner_core.analysis.solver.texts import NO_MOMENT
from planner_core.analysis.solver.values import (
    Entry,
    Fields,
    Form,
    Items,
    Lack,
    Number,
    Symbolic,
    Text,
    alike,
    certain,
    choice,
    flag,
    when,
)
from planner_core.analysis.solver.world import World
from planner_core.language import (
    Binary,
    Expression,
    Function,
    ListOf,
    Literal,
    ObjectOf,
    Ref,
    Shape,
    Template,
    Unary,
    show_value,
)
from planner_core.language.evaluator import ORDERINGS
from planner_core.language.tree import children

_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
_FORMS: dict[str, type] = {"string": Text, "number": Number, "integer": Number, "boolean": bool}
_FORMS |= {"array": Items, "object": Fields}
_NULL = Literal(None)
_NOTHING = (Lack.ABSENT, Lack.UNKNOWN, None)


@dataclass(eq=False)
class SymbolicScope:
    world: World
    _values: dict[Expression, Symbolic] = field(default_factory=dict, init=False)

    def read(self, ref: Ref) -> Symbolic:
        raise NotImplementedError

    def ran(self, step: str) -> Truth:
        raise NotImplementedError

    def value(self, node: Expression) -> Symbolic:
        if node not in self._values:
            self.world.time_left()
            self._values[node] = self._value(node)
        return self._values[node]

    def truth(self, node: Expression) -> Symbolic:
        return self.value(node).map(lambda form: form if isinstance(form, bool) else Lack.WRONG)

    def alike(self, one: Symbolic, other: Symbolic) -> Truth:
        self.world.time_left()
        return alike(one, other, self.world.flag)

    def fits(self, value: Symbolic, shape: Shape) -> Truth:
        """For use where `value` has no lack."""
        if shape.type == "any" and not shape.enum:
            return True
        return no(either(*(both(truth, no(self._fits(form, shape))) for truth, form in value.known.options)))

    def _fits(self, form: Form, shape: Shape) -> Truth:
        if form is None:
            return shape.nullable or shape.type == "any"
        if not isinstance(form, _FORMS.get(shape.type, object)):
            return False
        if shape.enum:
            return either(*(self.alike(certain(form), certain(self.world.literal(one))) for one in shape.enum))
        match form:
            case Number(term) if shape.type == "integer":
                return integral(term)
            case Items() if shape.items:
                return both(*(either(no(one.live), self.fits(one.value, shape.items)) for one in form.entries))
            case Fields():
                unsure = (one for one in shape.fields if not form.declared or form.declared.field(one.name) != one)
                parts = [(form.at(one.name), one) for one in unsure if one.required or one.name in form.made]
                return both(
                    *(self._has(part, one) if one.required else self._may_have(part, one) for part, one in parts)
                )
        return True

    def _has(self, part: Symbolic, shape: Shape) -> Truth:
        return both(no(part.is_(Lack.ABSENT)), self.fits(part, shape))

    def _may_have(self, part: Symbolic, shape: Shape) -> Truth:
        return either(part.is_(Lack.ABSENT), self.fits(part, shape))

    def _value(self, node: Expression) -> Symbolic:
        match node:
            case Literal():
                return certain(self.world.literal(node.value))
            case Ref():
                return self.read(node)
            case Function("ran", (Ref(name=step),)):
                return flag(self.ran(step))
            case Function("exists", (part,)):
                return self.value(part).then(lambda form: form if form is Lack.WRONG else form not in _NOTHING)
            case Function("first", choices):
                return reduce(_or_else, map(self.value, choices))
            case Unary("not", operand):
                return self.truth(operand).map(operator.not_)
            case Unary(_, operand):
                return self.value(Binary("-", Literal(0), operand))
            case Binary("and" | "or"):
                return self._connect(node)
        parts = [self.value(part) for part in children(node)]
        result = choice([(True, self._combine(node, [part.known for part in parts]))])
        for lack in (Lack.UNKNOWN, Lack.ABSENT, Lack.WRONG):
            result = when(either(*(part.is_(lack) for part in parts)), lack, result)
        return result

    def _connect(self, node: Binary) -> Symbolic:
        decisive, right = node.operator == "or", self.truth(node.right)
        doubtful = right.map(lambda form: form if form is decisive else Lack.UNKNOWN)
        after: dict[Form, Symbolic] = {not decisive: right, Lack.UNKNOWN: doubtful}
        return self.truth(node.left).then(lambda form: after.get(form, form))

    def _combine(self, node: Expression, parts: Sequence[Symbolic]) -> Form | Symbolic:
        match node:
            case ListOf():
                return Items(lambda: [Entry(True, part) for part in parts], len(parts))
            case ObjectOf(keys):
                return Fields.of(dict(zip(keys, parts, strict=True)))
            case Template((first, *texts)):
                pieces = (
                    piece
                    for part, text in zip(parts, texts, strict=True)
                    for piece in (part.then(self._as_text), self.value(Literal(text)))
                )
                return reduce(self._joined, pieces, self.value(Literal(first)))
            case Function():
                return parts[0].then(self._length)
        assert isinstance(node, Binary)
        left, right = parts
        return left.then(lambda one: right.then(lambda other: self._binary(node, one, other)))

    def _as_text(self, form: Form) -> Form | Symbolic:
        match form:
            case Text():
                return form
            case Number(term):
                return Text(self.world.texts.of_number(term))
            case bool():
                return self.world.literal(show_value(form))
        return Lack.WRONG if form is None else self.world.text_for(form)

    def _joined(self, start: Symbolic, end: Symbolic) -> Symbolic:
        return start.map(lambda one: end.map(lambda other: self._calculate("+", one, other)))

    def _length(self, form: Form) -> Form | Symbolic:
        match form:
            case Text(term):
                return Number(self.world.real(self.world.texts.length(term)))
            case Items():
                return choice((truth, Number(self.world.real(one.length))) for truth, one in form.forms)
            case Fields():
                return Number(self.world.size(form))
        return Lack.WRONG

    def _binary(self, node: Binary, left: Form, right: Form) -> Form | Symbolic:
        for form, other in ((left, node.right), (right, node.left)):
            if isinstance(form, Number) and node.operator not in "+-*/" and (limit := limit_of(other)) is not None:
                self.world.compared(form.term, limit)
        if node.operator in ("==", "!="):
            same = certain(left is right) if _NULL in (node.left, node.right) else self._equal(left, right)
            return same if node.operator == "==" else same.map(operator.not_)
        if node.operator == "in":
            return self._contains(node, left, right)
        if node.operator in ORDERINGS:
            ordered, one, other_term = self.in_order(left, right)
            return when(ordered, flag(ORDERINGS[node.operator](one, other_term)), Lack.WRONG)
        return self._calculate(node.operator, left, right)

    def in_order(self, left: Form, right: Form) -> tuple[Truth, Term, Term]:
        """Whether the two have an order, and the place of each in it."""
        if isinstance(left, Number) and isinstance(right, Number):
            return True, left.term, right.term
        if isinstance(left, Text) and isinstance(right, Text):
            (kind, one), (other_kind, other) = map(self.world.texts.moment, (left.term, right.term))
            return both(kind != NO_MOMENT, equal(kind, other_kind)), one, other
        return False, 0, 0

    def _equal(self, left: Form, right: Form) -> Symbolic:
        if left is None or type(left) is not type(right):
            return certain(Lack.WRONG)
        if isinstance(left, Text) and isinstance(right, Text):
            return flag(self.world.texts.equal(left.term, right.term))
        same = flag(self.alike(certain(left), certain(right)))
        return when(either(_holds_null(left), _holds_null(right)), Lack.WRONG, same)

    def _contains(self, node: Binary, needle: Form, among: Form) -> Form | Symbolic:
        if isinstance(among, Text) and isinstance(needle, Text):
            return flag(self.world.texts.contains(among.term, needle.term))
        if not isinstance(among, Items):
            return Lack.WRONG
        entries, listed = among.entries, node.right.parts if isinstance(node.right, ListOf) else ()
        if needle is None:
            return True if _NULL in listed else Lack.WRONG
        if listed:
            entries = [entry for entry, part in zip(entries, listed, strict=True) if part != _NULL]
        tests = [(one.live, one.value.then(lambda item: self._equal(needle, item))) for one in entries]
        wrong, found = (either(*(both(live, test.is_(form)) for live, test in tests)) for form in (Lack.WRONG, True))
        return when(wrong, Lack.WRONG, flag(found))

    def _calculate(self, sign: str, left: Form, right: Form) -> Form | Symbolic:
        if sign == "+" and isinstance(left, Text) and isinstance(right, Text):
            return Text(self.world.texts.join(left.term, right.term))
        if not isinstance(left, Number) or not isinstance(right, Number):
            return Lack.WRONG
        one, other = self.world.rounded(left.term), self.world.rounded(right.term)
        if sign == "/":
            return when(other == 0, Lack.WRONG, Number(self.world.divided(one, other)))
        return Number(_ARITHMETIC[sign](one, other))


def _or_else(value: Symbolic, later: Symbolic) -> Symbolic:
    return value.then(lambda form: later if form in _NOTHING else form)


def limit_of(node: Expression) -> Decimal | None:
    value = node.value if isinstance(node, Literal) else None
    return Decimal(value) if isinstance(value, int | Decimal) and not isinstance(value, bool) else None


def _holds_null(form: Form, depth: int = 2) -> Truth:
    parts: list[tuple[Truth, Symbolic]] = []
    if depth and isinstance(form, Items):
        parts = [(entry.live, entry.value) for entry in form.entries]
    elif depth and isinstance(form, Fields):
        parts = [(True, form.at(name)) for name in form.names]
    inner = (both(live, truth, _holds_null(one, depth - 1)) for live, part in parts for truth, one in part.options)
    return either(form is None, *inner)
