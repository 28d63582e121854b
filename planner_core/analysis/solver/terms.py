"""z3's connectives, which also take Python's constants and fold them away. Most of a plan is constant."""

from collections.abc import Iterable
from decimal import Decimal
from typing import Any

import z3

from planner_core.values import number

type Truth = Any
"""A `bool`, or a z3 formula. Test it with `is True`: a formula has no truth of its own."""
type Term = Any
"""An `int`, or a z3 number."""
type Model = Any

_KEEP_WHOLE = (z3.Z3_OP_ADD, z3.Z3_OP_SUB, z3.Z3_OP_MUL, z3.Z3_OP_ITE)


def both(*truths: Truth) -> Truth:
    return _joined(z3.Z3_mk_and, truths, neutral=True)


def either(*truths: Truth) -> Truth:
    return _joined(z3.Z3_mk_or, truths, neutral=False)


def no(truth: Truth) -> Truth:
    return not truth if isinstance(truth, bool) else z3.BoolRef(z3.Z3_mk_not(truth.ctx_ref(), truth.ast), truth.ctx)


def pick(truth: Truth, then: Term, otherwise: Term) -> Term:
    if isinstance(truth, bool):
        return then if truth else otherwise
    return then if identity(then) == identity(otherwise) else z3.If(truth, then, otherwise, truth.ctx)


def equal(one: Term, other: Term) -> Truth:
    return True if identity(one) == identity(other) else one == other


def identity(term: Term | Truth) -> object:
    """The same for terms that were built alike."""
    return term if isinstance(term, int) else (term.get_id(),)


def total(terms: Iterable[Term]) -> Term:
    return sum(terms, 0)


def integral(term: Term) -> Truth:
    """Read off the term where it can be: z3 can search for ever for a whole number that is not whole."""
    rest, seen = [term], set[int]()
    while rest:
        part = rest.pop()
        if part.decl().kind() in _KEEP_WHOLE:
            rest += [child for child in part.children() if z3.is_arith(child) and child.get_id() not in seen]
            seen.add(part.get_id())
        elif not (z3.is_to_real(part) or (z3.is_rational_value(part) and part.denominator_as_long() == 1)):
            return z3.IsInt(term)
    return True


def holds(model: Model, truth: Truth) -> bool:
    return truth if isinstance(truth, bool) else bool(z3.is_true(model.eval(truth, model_completion=True)))


def whole(model: Model, term: Term) -> int:
    return term if isinstance(term, int) else int(model.eval(term, model_completion=True).as_long())


def exact(model: Model, term: Term) -> int | Decimal:
    found = model.eval(term, model_completion=True)
    return number((found if z3.is_rational_value(found) else found.approx(20)).as_decimal(40).rstrip("?"))


def _joined(make: Any, truths: Iterable[Truth], *, neutral: bool) -> Truth:
    """Through the C API: `z3.And` spends ten times as long checking its arguments."""
    open = [truth for truth in truths if truth is not neutral]
    if any(isinstance(truth, bool) for truth in open):
        return not neutral
    if len(open) < 2:
        return open[0] if open else neutral
    context = open[0].ctx
    return z3.BoolRef(make(context.ref(), len(open), (z3.Ast * len(open))(*(truth.ast for truth in open))), context)
