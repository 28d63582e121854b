"""Whether a step's guard says what a condition of the request says."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from planner_core.language import Binary, Expression, Function, Literal, Ref, Shape, Step, Unary, needed, refs, walk
from planner_core.reading.clauses import Clause
from planner_core.reading.conditions import MIRRORED, OPPOSITES, UNKNOWN_WAY, Test, tests
from planner_core.reading.counts import says_none, speaks_of
from planner_core.reading.english import FAILURES, SUCCESSES, Words, is_made_from, split_words, terms, verb_of
from planner_core.reading.flags import direction
from planner_core.reading.slots import Slot
from planner_core.reading.tracing import Trace
from planner_core.reading.units import amounts

_DEEPEST, _MOST_TESTS = 8, 8
_RELATED = 0.3
"""The cosine of a test and a value's description, above which the guard is believed that the one means the other."""


@dataclass(frozen=True)
class _Atom:
    """One comparison of a guard, with every `not` above it worked in. A bare value is `== true`."""

    operator: str
    constants: tuple[object, ...]
    refs: tuple[Ref, ...]


@dataclass(frozen=True)
class _Junction:
    every: bool
    """True for `and`, and false for `or`."""
    parts: tuple[_Atom | _Junction, ...]

    @property
    def atoms(self) -> Iterator[_Atom]:
        for part in self.parts:
            yield from [part] if isinstance(part, _Atom) else part.atoms

    def holds(self, truths: Mapping[_Atom, bool]) -> bool:
        """The atoms that `truths` lacks come of other conditions, and are left out."""
        found = [
            truths.get(part) if isinstance(part, _Atom) else part.holds(truths)
            for part in self.parts
            if isinstance(part, _Atom) or not truths.keys().isdisjoint(part.atoms)
        ]
        known = [truth for truth in found if truth is not None]
        return all(known) if self.every else any(known)


def is_guarded(trace: Trace, step: Step, condition: Clause, *, holds: bool) -> bool:
    """Whether `step` runs only where the condition holds, or with `holds` false only where it fails.

    Each test must be found in the guard with its number or choice, pointing the same way, and joined in the same way.
    """
    guard = _guarding(trace, step, negated=False, depth=0)
    groups = tests(trace.reading.tokens, condition.span)
    every = [test for group in groups for test in group]
    saying = {
        test: [atom for atom in guard.atoms if _says(trace, atom, test, flipped=holds == test.negated)]
        for test in every
    }
    numbered = {atom for test in every if test.numbers for atom in saying[test]}
    saying = {test: [atom for atom in atoms if test.numbers or atom not in numbered] for test, atoms in saying.items()}
    if not all(saying.values()):
        return False
    # Where one comparison answers several tests, as `in` does, it is not known how they are joined.
    if not 1 < len(every) <= _MOST_TESTS or any({*a} & {*b} for a, b in itertools.combinations(saying.values(), 2)):
        return True
    for truths in itertools.product((True, False), repeat=len(every)):
        world = dict(zip(every, truths, strict=True))
        wanted = any(all(world[test] for test in group) for group in groups) == holds
        atoms = {atom: world[test] == holds for test in every for atom in saying[test]}
        if guard.holds(atoms) != wanted:
            return False
    return True


def _guarding(trace: Trace, step: Step, *, negated: bool, depth: int) -> _Junction:
    """Its own guard, and those of the steps that it cannot run without."""
    if depth > _DEEPEST:
        return _Junction(not negated, ())
    own = [_formula(trace, step.guard, negated=negated, depth=depth)] if step.guard else []
    inputs = {ref.name for _, value in step.bindings for ref in needed(value) if ref.source == "step"}
    givers = (trace.plan.by_id[id] for id in sorted(inputs & trace.plan.by_id.keys())[:3] if id != step.id)
    # Where a step did not run, it is its own guard that says why.
    fed = () if negated and own else (_guarding(trace, giver, negated=negated, depth=depth + 3) for giver in givers)
    return _Junction(not negated, (*own, *fed))


def _formula(trace: Trace, node: Expression, *, negated: bool, depth: int) -> _Atom | _Junction:
    match node:
        case Unary("not", inner):
            return _formula(trace, inner, negated=not negated, depth=depth)
        case Binary("and" | "or" as operator, left, right):
            parts = tuple(_formula(trace, side, negated=negated, depth=depth) for side in (left, right))
            return _Junction((operator == "and") != negated, parts)
        case Function("ran", (Ref(name=id),)) if id in trace.plan.by_id:
            return _guarding(trace, trace.plan.by_id[id], negated=negated, depth=depth + 2)
        case Binary("==" | "!=" as operator, left, Literal(bool(value))):
            return _formula(trace, left, negated=negated != ((operator == "==") != value), depth=depth)
        case Binary(operator, left, _) if operator in OPPOSITES or operator == "in":
            operator = "==" if operator == "in" else MIRRORED[operator] if isinstance(left, Literal) else operator
            values = tuple(part.value for part in walk(node) if isinstance(part, Literal))
            return _Atom(OPPOSITES[operator] if negated else operator, values, tuple(refs(node)))
    return _Atom("!=" if negated else "==", (True,), tuple(refs(node)))


def _says(trace: Trace, atom: _Atom, test: Test, *, flipped: bool) -> bool:
    reading, meanings = trace.reading, trace.index.meanings
    operator = OPPOSITES[atom.operator] if flipped else atom.operator
    said, words = reading.terms(test.subject), [reading.tokens[at].word for at in test.subject]
    texts = [value for value in atom.constants if isinstance(value, str)]
    if any(_names(trace, test, atom, text) for text in texts):
        return operator == (test.operator or "==")
    numbers = [value for value in atom.constants if not isinstance(value, bool | str)]
    if test.numbers:
        slot = _slot(trace, atom.refs[0]) if len(atom.refs) == 1 else Slot(Shape(), ())
        found = any(value in amounts(reading, at, slot) for at in test.numbers for value in numbers)
        return found and (
            operator == test.operator
            or test.operator in ("between", UNKNOWN_WAY)
            or (not test.operator and operator in ("==", ">="))
        )
    slots = [_slot(trace, ref) for ref in atom.refs]
    about = tuple(word for slot in slots for word in slot.about)
    if slots and len(atom.constants) == 1 and atom.constants[0] is True:
        way = direction(meanings, words, slots[0])
        return (
            operator == ("==" if way.holds else "!=") if way else _is_related(trace, said, slots) and operator == "=="
        )
    judged = any({word, verb_of(word)} & (FAILURES | SUCCESSES) for word in words)
    is_count = numbers == [0] and not test.operator
    if is_count and (
        speaks_of({*words}, about) or says_none({*words}) or (not judged and meanings.best(said, about) >= 0.5)
    ):
        return (operator in ("==", "<=")) == says_none({*words})
    if not (meanings.best(said, about) >= 0.5 or judged or _is_related(trace, said, slots)):
        return False
    if texts:
        # The other branch may list the other choices, where this one names its own.
        return flipped and operator == "!="
    return (
        not test.operator
        or operator == test.operator
        or (len(atom.refs) > 1 and operator == MIRRORED.get(test.operator))
    )


def _names(trace: Trace, test: Test, atom: _Atom, text: str) -> bool:
    """Whether a test names a text, or is much nearer to it than to the value's other choices."""
    reading, meanings = trace.reading, trace.index.meanings
    said, places = reading.terms(test.subject), sorted((*test.subject, *test.numbers))
    written = "".join(word for at in places for word in split_words(reading.tokens[at].text))
    if "".join(split_words(text)) in written or meanings.overlap(terms(text), said) >= 0.7:
        return True
    others = [str(choice) for ref in atom.refs for choice in _slot(trace, ref).shape.enum if choice != text]
    rival = max((meanings.best(said, terms(other)) for other in others), default=1)
    return any(is_made_from(text.lower(), word) for word in said) or meanings.best(said, terms(text)) >= max(
        0.35, rival + 0.2
    )


def _is_related(trace: Trace, said: Words, slots: list[Slot]) -> bool:
    asked, *described = trace.index.meanings.vectors([" ".join(words) for words in (said, *(s.about for s in slots))])
    return any(float(asked @ vector) >= _RELATED for vector in described)


def _slot(trace: Trace, ref: Ref) -> Slot:
    """What a guard reads. Of a context value only the name is known."""
    step = trace.plan.by_id.get(ref.name) if ref.source == "step" else None
    if step and ref.path and (profile := trace.index.profiles.get(step.capability)):
        return Slot(profile.capability.gives.at(ref.path), ref.path)
    return Slot(Shape(), (ref.name, *ref.path))
