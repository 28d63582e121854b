"""Whether a step's guard says what a condition of the request says."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

from planner_core.language import Binary, Expression, Function, Literal, Ref, Step, Unary, needed, refs, walk
from planner_core.reading.clauses import Clause
from planner_core.reading.conditions import MIRRORED, OPPOSITES, Test, tests
from planner_core.reading.counts import says_none, speaks_of
from planner_core.reading.english import (
    FAILURES,
    SUCCESSES,
    Words,
    denying,
    is_made_from,
    opposed,
    split_words,
    terms,
    verb_of,
)
from planner_core.reading.tracing import Trace
from planner_core.reading.units import equivalents

_DEEPEST = 8


@dataclass(frozen=True)
class _Atom:
    """One comparison of a guard, with every `not` above it worked in. A bare value is `== true`."""

    operator: str
    constants: tuple[object, ...]
    refs: tuple[Ref, ...]


def is_guarded(trace: Trace, step: Step, condition: Clause, *, holds: bool) -> bool:
    """Whether `step` runs only where the condition holds, or with `holds` false only where it fails.

    Each test must be found in the guard with its number or choice, and pointing the same way.
    """
    atoms = list(_guarding(trace, step, negated=False, depth=0))
    every = [test for group in tests(trace.reading.tokens, condition.span) for test in group]
    return all(any(_says(trace, atom, test, flipped=holds == test.negated) for atom in atoms) for test in every)


def _guarding(trace: Trace, step: Step, *, negated: bool, depth: int) -> Iterator[_Atom]:
    """Its own guard, and those of the steps that it cannot run without."""
    if depth > _DEEPEST:
        return
    if step.guard:
        yield from _atoms(trace, step.guard, negated=negated, depth=depth)
    inputs = {ref.name for _, value in step.bindings for ref in needed(value) if ref.source == "step"}
    for id in sorted(inputs & trace.plan.by_id.keys())[:3] if not step.guard else ():
        yield from _guarding(trace, trace.plan.by_id[id], negated=negated, depth=depth + 2)


def _atoms(trace: Trace, node: Expression, *, negated: bool, depth: int) -> Iterator[_Atom]:
    match node:
        case Unary("not", inner):
            yield from _atoms(trace, inner, negated=not negated, depth=depth)
        case Binary("and" | "or", left, right):
            for side in (left, right):
                yield from _atoms(trace, side, negated=negated, depth=depth)
        case Function("ran", (Ref(name=id),)) if id in trace.plan.by_id:
            yield from _guarding(trace, trace.plan.by_id[id], negated=negated, depth=depth + 2)
        case Binary("==" | "!=" as operator, left, Literal(bool(value))):
            yield from _atoms(trace, left, negated=negated != ((operator == "==") != value), depth=depth)
        case Binary(operator, left, _) if operator in OPPOSITES or operator == "in":
            operator = "==" if operator == "in" else MIRRORED[operator] if isinstance(left, Literal) else operator
            values = tuple(part.value for part in walk(node) if isinstance(part, Literal))
            yield _Atom(OPPOSITES[operator] if negated else operator, values, tuple(refs(node)))
        case _:
            yield _Atom("!=" if negated else "==", (True,), tuple(refs(node)))


def _says(trace: Trace, atom: _Atom, test: Test, *, flipped: bool) -> bool:
    reading, meanings = trace.reading, trace.index.meanings
    operator = OPPOSITES[atom.operator] if flipped else atom.operator
    said = reading.terms(test.subject)
    written = "".join(
        word for at in sorted((*test.subject, *test.numbers)) for word in split_words(reading.tokens[at].text)
    )
    texts = [value for value in atom.constants if isinstance(value, str)]
    derived = any(is_made_from(text.lower(), word) for text in texts for word in said)
    if derived or any(
        "".join(split_words(text)) in written or meanings.overlap(terms(text), said) >= 0.7 for text in texts
    ):
        return operator == (test.operator or "==")
    numbers = [value for value in atom.constants if not isinstance(value, bool | str)]
    if test.numbers:
        found = any(value in equivalents(reading, at) for at in test.numbers for value in numbers)
        return found and (
            operator == test.operator or test.operator == "between" or (not test.operator and operator in ("==", ">="))
        )
    words = [reading.tokens[at].word for at in test.subject]
    own = tuple(
        word for ref in atom.refs for key in (ref.name, *ref.path)[bool(ref.path) :] for word in terms(str(key))
    )
    judged = [word for word in words if {word, verb_of(word)} & (FAILURES | SUCCESSES)]
    about, is_count = _about(trace, atom), numbers == [0] and not test.operator
    if is_count and not judged and (speaks_of({*words}, about) or meanings.best(said, about) >= 0.5):
        return (operator in ("==", "<=")) == says_none({*words})
    if not (meanings.best(said, about) >= 0.5 or judged or any(opposed(a, b) for a in words for b in own)):
        return False
    if texts:
        # The other branch may list the other choices, where this one names its own.
        return flipped and operator == "!="
    if atom.constants == (True,) and not numbers:
        fails = any({w, verb_of(w)} & FAILURES and w not in own for w in judged) and not any(
            {w, verb_of(w)} & FAILURES for w in own
        )
        labels = tuple(word for ref in atom.refs for word in split_words(str((ref.name, *ref.path)[-1])))
        denies = fails or bool(denying(words, own + labels))
        return operator == ("!=" if denies else "==")
    return (
        not test.operator
        or operator == test.operator
        or (len(atom.refs) > 1 and operator == MIRRORED.get(test.operator))
    )


def _about(trace: Trace, atom: _Atom) -> Words:
    """The terms of the values that it reads."""
    words: list[str] = []
    for ref in atom.refs:
        words += terms(" ".join(map(str, (ref.name, *ref.path))))
        step = trace.plan.by_id.get(ref.name) if ref.source == "step" else None
        if step and (profile := trace.index.profiles.get(step.capability)):
            words += terms(profile.capability.gives.at(ref.path).description)
    return tuple(words)
