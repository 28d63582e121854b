"""A value that depends on the case: each form that it can take, with the condition under which it does."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from planner_core.analysis.solver.terms import Term, Truth, both, either, equal, no, pick, total
from planner_core.language import Shape


class Lack(Enum):
    WRONG = "a wrong type, or another error that nothing absorbs"
    ABSENT = "not there"
    UNKNOWN = "the output of a skipped step"


@dataclass(frozen=True, eq=False)
class Number:
    term: Term


@dataclass(frozen=True, eq=False)
class Text:
    term: Term
    """A code from `Texts`. Two texts are equal when their codes are."""


@dataclass(frozen=True, eq=False)
class Entry:
    live: Truth
    value: Symbolic
    copies: Term = 1
    """How many times in a row it stands in the list, when it is live."""


@dataclass(frozen=True, eq=False)
class Items:
    make: Callable[[], Sequence[Entry]]
    """Called late, since a list of anything can hold such lists without end."""
    size: Term | None = None
    """The length, where only the last entries can be missing."""
    stand_in: Callable[[], tuple[Truth, Items]] | None = None
    """For a loop's results: a freer list that is counted and indexed in their place, and when it is."""

    @cached_property
    def entries(self) -> Sequence[Entry]:
        return self.make()

    @cached_property
    def length(self) -> Term:
        return total(pick(entry.live, entry.copies, 0) for entry in self.entries) if self.size is None else self.size

    @property
    def forms(self) -> list[tuple[Truth, Items]]:
        if not self.stand_in:
            return [(True, self)]
        loose, freer = self.stand_in()
        return [(no(loose), self), (loose, freer)]

    def at(self, index: int) -> Symbolic:
        if self.size is not None and self.entries:
            return when(self.size > index, self.entries[min(index, len(self.entries) - 1)].value, Lack.ABSENT)
        options, start = list[Option](), 0
        for entry in self.entries:
            end = start + pick(entry.live, entry.copies, 0)
            options.append((both(start <= index, index < end), entry.value))
            start = end
        return choice([*options, (start <= index, Lack.ABSENT)])


@dataclass(frozen=True, eq=False)
class Fields:
    at: Callable[[str], Symbolic]
    names: tuple[str, ...]
    """All that tell it from another object."""
    made: dict[str, Symbolic]
    """Those that have been read so far."""
    declared: Shape | None = None
    """For one that is given, and not written in the plan."""

    @classmethod
    def of(cls, values: dict[str, Symbolic]) -> Fields:
        return cls(lambda name: values.get(name) or certain(Lack.ABSENT), tuple(values), values)


type Form = Lack | bool | Number | Text | Items | Fields | None
type Option = tuple[Truth, Form | Symbolic]


@dataclass(frozen=True, eq=False)
class Symbolic:
    options: tuple[tuple[Truth, Form], ...]
    """At most one of the conditions holds."""

    def is_(self, *forms: Lack | bool | None) -> Truth:
        return either(*(truth for truth, form in self.options if any(form is one for one in forms)))

    def then(self, change: Callable[[Form], Form | Symbolic]) -> Symbolic:
        return choice((truth, change(form)) for truth, form in self.options)

    def map(self, change: Callable[[Form], Form | Symbolic]) -> Symbolic:
        """As `then`, but a lack stays as it is."""
        return self.then(lambda form: form if isinstance(form, Lack) else change(form))

    def at(self, path: Iterable[str | int]) -> Symbolic:
        found = self
        for key in path:
            found = found.map(lambda form, key=key: _part(form, key))  # type: ignore[misc]
        return found

    @cached_property
    def known(self) -> Symbolic:
        """Without its lacks, for use only where it has none."""
        kept = [(truth, form) for truth, form in self.options if not isinstance(form, Lack)]
        return certain(kept[0][1]) if len(kept) == 1 else Symbolic(tuple(kept))

    @cached_property
    def number(self) -> tuple[Truth, Term] | None:
        """When it is a number, and which."""
        return next(((truth, form.term) for truth, form in self.options if isinstance(form, Number)), None)


def certain(form: Form) -> Symbolic:
    return Symbolic(((True, form),))


def flag(truth: Truth) -> Symbolic:
    return when(truth, True, False)


def when(truth: Truth, then: Form | Symbolic, otherwise: Form | Symbolic) -> Symbolic:
    return choice([(truth, then), (no(truth), otherwise)])


def choice(options: Iterable[Option]) -> Symbolic:
    """Options of one kind become one, so that their number stays small however they are combined."""
    merged: dict[object, tuple[Truth, Form]] = {}
    for outer, value in options:
        for inner, form in value.options if isinstance(value, Symbolic) else ((True, value),):
            if (truth := both(outer, inner)) is False:
                continue
            kind = type(form) if isinstance(form, Number | Text) else form
            before, earlier = merged.get(kind, (False, form))
            if isinstance(form, Number | Text) and isinstance(earlier, Number | Text):
                form = type(form)(pick(truth, form.term, earlier.term))
            merged[kind] = (either(before, truth), form)
    return Symbolic(tuple(merged.values()))


def alike(one: Symbolic, other: Symbolic, beyond: Callable[[], Truth], depth: int = 3) -> Truth:
    """Whether they are the same value. Past `depth`, `beyond` gives a truth that the solver may choose."""
    if one is other:
        return True
    pairs = ((a, b, x, y) for a, x in one.options for b, y in other.options if type(x) is type(y))
    return either(*(both(a, b, _alike(x, y, beyond, depth)) for a, b, x, y in pairs))


def _alike(one: Form, other: Form, beyond: Callable[[], Truth], depth: int) -> Truth:
    match one, other:
        case _ if one is other:
            return True
        case (Number() | Text()) as a, (Number() | Text()) as b:
            return equal(a.term, b.term)
        case (Items() | Fields(), _) if not depth:
            return beyond()
        case Items() as first, Items() as second:
            places = range(max(len(first.entries), len(second.entries)))
            parts = (alike(first.at(at), second.at(at), beyond, depth - 1) for at in places)
            return both(equal(first.length, second.length), *parts)
        case Fields() as this, Fields() as that:
            names = dict.fromkeys(this.names + that.names)
            return both(*(alike(this.at(name), that.at(name), beyond, depth - 1) for name in names))
    return False


def _part(form: Form, key: str | int) -> Form | Symbolic:
    if isinstance(form, Fields) and isinstance(key, str):
        return form.at(key)
    if isinstance(form, Items) and isinstance(key, int):
        return choice((truth, one.at(key)) for truth, one in form.forms)
    return Lack.ABSENT if form is None else Lack.WRONG
