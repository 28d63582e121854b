"""What the form of guards shows, with no solver: the opposite of one, and that two cannot both hold."""

from decimal import Decimal
from functools import partial, reduce

from planner_core.language import Binary, Expression, Literal, Unary
from planner_core.reading.conditions import OPPOSITES


def opposite(test: Expression) -> Expression:
    match test:
        case Unary("not", inner):
            return inner
        case Binary("and" | "or" as operator, left, right):
            return Binary("or" if operator == "and" else "and", opposite(left), opposite(right))
        case Binary(operator, left, right) if operator in OPPOSITES:
            return Binary(OPPOSITES[operator], left, right)
    return Unary("not", test)


def conjuncts(test: Expression) -> list[Expression]:
    if isinstance(test, Binary) and test.operator == "and":
        return [*conjuncts(test.left), *conjuncts(test.right)]
    return [test]


def excludes(one: Expression, other: Expression) -> bool:
    match one, other:
        case Binary("==", left, Literal(ours)), Binary("==", right, Literal(theirs)) if left == right:
            return ours != theirs
        case (
            Binary("<" | "<=" as below, left, Literal(int() | Decimal() as most)),
            Binary(">" | ">=" as above, right, Literal(int() | Decimal() as least)),
        ) if left == right:
            return most < least or (most == least and (below, above) != ("<=", ">="))
    return one == opposite(other)


def or_else(guard: Expression, case: Expression, passed: Expression) -> Expression | None:
    """`guard`, with `passed` making up for the one part of it that rules out `case`. None if there is no such part."""
    if guard == opposite(case):
        return Binary("or", guard, passed)
    parts = conjuncts(guard)
    barring = [part for part in parts if any(excludes(part, other) for other in conjuncts(case))]
    widened = (Binary("or", part, passed) if part in barring else part for part in parts)
    return reduce(partial(Binary, "and"), widened) if len(barring) == 1 else None
