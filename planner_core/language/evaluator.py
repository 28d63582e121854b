"""The value of an expression. Unknown spreads as NULL does in SQL; absence and wrong types are errors."""

import operator
from collections.abc import Callable
from datetime import date, datetime
from decimal import Context, Decimal
from enum import Enum
from typing import Any, Protocol

from planner_core.errors import InputError, PlandeskError
from planner_core.hashing import canonical
from planner_core.language.printer import show, show_value
from planner_core.language.shapes import NOUNS, kind_of
from planner_core.language.tree import (
    NULL,
    Binary,
    Expression,
    Function,
    ListOf,
    Literal,
    ObjectOf,
    Ref,
    Template,
    Unary,
)
from planner_core.values import MAX_DIGITS, Value, number


class Unknown(Enum):
    """The output of a step that was skipped."""

    UNKNOWN = "unknown"


UNKNOWN = Unknown.UNKNOWN


class EvaluationError(PlandeskError):
    """A value of the wrong type. The message names the value and never quotes it."""


class AbsentError(EvaluationError):
    """A value that is not there."""


class Scope(Protocol):
    def read(self, ref: Ref) -> Value | Unknown:
        """The value that `ref` names. Raises `AbsentError` if there is none."""

    def ran(self, step: str) -> bool: ...


ORDERINGS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
# Wide enough that a sum or product of any two allowed numbers is exact. Only a quotient can need rounding.
_EXACT, _QUOTIENT = Context(prec=4 * MAX_DIGITS), Context(prec=34)
_ARITHMETIC = {"+": _EXACT.add, "-": _EXACT.subtract, "*": _EXACT.multiply, "/": _QUOTIENT.divide}


def evaluate(node: Expression, scope: Scope) -> Value | Unknown:
    match node:
        case Literal():
            return node.value
        case Ref():
            return scope.read(node)
        case Function("ran", (Ref(name=step),)):
            return scope.ran(step)
        case Function("exists", (part,)):
            return _present(part, scope) is not None
        case Function("first", (*earlier, last)):
            found = next((value for part in earlier if (value := _present(part, scope)) is not None), None)
            return evaluate(last, scope) if found is None else found
        case Unary("not", operand):
            held = truth(operand, scope)
            return held if held is UNKNOWN else not held
        case Binary("and" | "or"):
            return _connect(node, scope)
        case Unary(_, operand):
            return evaluate(Binary("-", Literal(0), operand), scope)
    parts = (node.left, node.right) if isinstance(node, Binary) else node.parts
    values = _every(parts, scope)
    known = [value for value in values if value is not UNKNOWN]
    return _combine(node, known) if len(known) == len(values) else UNKNOWN


def truth(node: Expression, scope: Scope) -> bool | Unknown:
    value = evaluate(node, scope)
    if value is UNKNOWN or isinstance(value, bool):
        return value
    raise _wrong(node, value, "true or false")


def moment(text: str) -> date | None:
    """The date or time that ISO 8601 text stands for. It is the only text that has an order."""
    try:
        return (
            None if text[4:5] != "-" else date.fromisoformat(text) if len(text) == 10 else datetime.fromisoformat(text)
        )
    except ValueError:
        return None


def _every(parts: tuple[Expression, ...], scope: Scope) -> list[Value | Unknown]:
    """A wrong type outranks an absence wherever it stands, so that `first` cannot hide it in one order only."""
    values, absences = [], []
    for part in parts:
        try:
            values.append(evaluate(part, scope))
        except AbsentError as absence:
            absences.append(absence)
    if absences:
        raise absences[0]
    return values


def _present(node: Expression, scope: Scope) -> Value:
    try:
        value = evaluate(node, scope)
    except AbsentError:
        return None
    return None if value is UNKNOWN else value


def _connect(node: Binary, scope: Scope) -> bool | Unknown:
    """Left to right, stopping once decided, so that `exists(x) and x > 1` is safe."""
    decisive = node.operator == "or"
    if (left := truth(node.left, scope)) is decisive or (right := truth(node.right, scope)) is decisive:
        return decisive
    return UNKNOWN if UNKNOWN in (left, right) else not decisive


def _combine(node: ListOf | ObjectOf | Template | Function | Binary, values: list[Value]) -> Value:
    match node:
        case ListOf():
            return values
        case ObjectOf():
            return dict(zip(node.keys, values, strict=True))
        case Template((first, *texts), parts):
            return first + "".join(map(operator.add, map(_text, parts, values, strict=True), texts, strict=True))
        case Function(parts=(part,)):
            if not isinstance(values[0], str | list | dict):
                raise _wrong(part, values[0], "a list or text")
            return len(values[0])
        case Binary("==" | "!="):
            by_null = NULL in (node.left, node.right)
            return (values[0] is values[1] if by_null else _equal(node, *values)) == (node.operator == "==")
        case Binary("in"):
            return _contains(node, *values)
        case Binary() if node.operator in ORDERINGS:
            return _order(node, *values)
    assert isinstance(node, Binary)
    return _calculate(node, *values)


def _text(node: Expression, value: Value) -> str:
    if value is None:
        raise _wrong(node, value, "something to put in a text")
    return (
        value if isinstance(value, str) else canonical(value) if isinstance(value, list | dict) else show_value(value)
    )


def _equal(node: Binary, left: Value, right: Value) -> bool:
    for part, value in ((node.left, left), (node.right, right)):
        if _holds_null(value):
            raise EvaluationError(f"`{show(part)}` is or holds null, which can be compared only with `null`.")
    if kind_of(left) != kind_of(right) and not (_is_number(left) and _is_number(right)):
        raise EvaluationError(f"`{show(node)}` compares {NOUNS[kind_of(left)]} with {NOUNS[kind_of(right)]}.")
    return canonical(left) == canonical(right)


def _holds_null(value: Value) -> bool:
    inner = value.values() if isinstance(value, dict) else value if isinstance(value, list) else ()
    return value is None or any(map(_holds_null, inner))


def _contains(node: Binary, needle: Value, among: Value) -> bool:
    if isinstance(among, list) and isinstance(node.right, ListOf) and NULL in node.right.parts:
        if needle is None:
            return True
        among = [item for item, part in zip(among, node.right.parts, strict=True) if part != NULL]
    if needle is None:
        raise _wrong(node.left, needle, "something to look for")
    if isinstance(among, list):
        return True in [_equal(node, needle, item) for item in among]
    if not isinstance(among, str):
        raise _wrong(node.right, among, "a list or text")
    if not isinstance(needle, str):
        raise _wrong(node.left, needle, "text")
    return needle in among


def _order(node: Binary, left: Value, right: Value) -> bool:
    compare = ORDERINGS[node.operator]
    if not (isinstance(left, str) and isinstance(right, str)):
        return compare(_number(node.left, left), _number(node.right, right))
    try:
        return compare(moment(left), moment(right))
    except TypeError:
        raise EvaluationError(f"`{show(node)}` needs two numbers, or two dates written in the same way.") from None


def _calculate(node: Binary, left: Value, right: Value) -> Value:
    if node.operator == "+" and isinstance(left, str) and isinstance(right, str):
        return left + right
    operands = _number(node.left, left), _number(node.right, right)
    if node.operator == "/" and not operands[1]:
        raise EvaluationError(f"`{show(node)}` divides by zero.")
    try:
        return number(_ARITHMETIC[node.operator](*operands))
    except InputError:
        raise EvaluationError(f"`{show(node)}` has more than {MAX_DIGITS} digits.") from None


def _is_number(value: Value) -> bool:
    return kind_of(value) in ("integer", "number")


def _number(node: Expression, value: Value) -> Decimal:
    if isinstance(value, bool) or not isinstance(value, int | Decimal):
        raise _wrong(node, value, "a number")
    return Decimal(value)


def _wrong(node: Expression, value: Value, wanted: str) -> EvaluationError:
    return EvaluationError(f"`{show(node)}` is {'null' if value is None else NOUNS[kind_of(value)]}, not {wanted}.")
