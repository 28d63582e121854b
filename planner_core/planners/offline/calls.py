"""The parts of a plan while it is searched for: calls, where their values come from, and their guards."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from planner_core.language import Expression, Ref, refs, rewrite
from planner_core.reading import Clause
from planner_core.reading.profiles import Profile
from planner_core.reading.slots import Slot


@dataclass(frozen=True, eq=False)
class Source:
    value: Expression
    span: range = range(0)
    """The tokens that spell it out, if any do."""
    slot: Slot | None = None
    """What it is, if it is an output, a context value or part of a loop's item."""
    call: Call | None = None
    """The call that gives it."""
    chance: float = 1.0

    @property
    def refs(self) -> list[Ref]:
        return refs(self.value)

    def clashes(self, other: Source) -> bool:
        """Whether both are the same words or the same named value, which one call seldom takes twice."""
        if self.span and other.span:
            return self.span.start < other.span.stop and other.span.start < self.span.stop
        return self.slot is not None and self.value == other.value


@dataclass(frozen=True)
class Guard:
    test: Expression
    reads: tuple[Source, ...] = ()


@dataclass(frozen=True, eq=False)
class Call:
    profile: Profile
    clause: Clause
    bound: Mapping[str, Source] = field(default_factory=dict)
    implied: bool = False
    """Whether it is there only because another call needs what it gives."""
    guard: Guard | None = None
    loop: Source | None = None

    @cached_property
    def id(self) -> str:
        """The same for two calls that do the same, so that a look-up is made once however often it is needed."""
        values = sorted((name, repr(source.value)) for name, source in self.bound.items())
        guard = self.guard.test if self.guard and not self.only_reads else None
        # Two calls that are given nothing may still differ, as "create a task" twice does.
        place = None if values or self.only_reads else self.clause.first
        return str(hash((self.profile.id, *values, repr(guard), repr(self.loop and self.loop.value), place)))

    @property
    def only_reads(self) -> bool:
        return self.profile.capability.effect == "read"

    @property
    def missing(self) -> list[Slot]:
        """The required inputs that it has no value for, apart from free text, which requests seldom dictate."""
        unbound = (slot for slot in self.profile.inputs if slot.required and slot.label not in self.bound)
        return [slot for slot in unbound if not self.profile.is_free_text(slot)]

    @property
    def sources(self) -> list[Source]:
        return [*(self.guard.reads if self.guard else ()), *filter(None, [self.loop]), *self.bound.values()]

    @cached_property
    def suppliers(self) -> tuple[Call, ...]:
        """Every call that it takes a value from, directly or not, each before those that need it."""
        return joined((), (source.call for source in self.sources if source.call))

    @cached_property
    def spelled(self) -> frozenset[int]:
        """The tokens that it, or any call that supplies it, takes values from."""
        return frozenset(spelled_by([self, *self.suppliers]))

    def output(self, slot: Slot) -> Source:
        return Source(Ref("step", self.id, slot.path), slot=slot, call=self)


type Calls = tuple[Call, ...]


def joined(calls: Calls, more: Iterable[Call]) -> Calls:
    """`calls` with `more`, and with the look-ups that those need."""
    known = {call.id: call for call in calls}
    for call in more:
        for needed in (*call.suppliers, call):
            known.setdefault(needed.id, needed)
    return tuple(known.values())


def for_another(source: Source, old: Expression, new: Source) -> Source:
    """The same value as it is looked up with `new` in the place of `old`."""
    if source.value == old:
        return new
    if not (before := source.call):
        return source
    giver = replace(before, bound={name: for_another(one, old, new) for name, one in before.bound.items()})
    if giver.id == before.id:
        return source
    return replace(source, value=renamed(source.value, {before.id: giver.id}), call=giver)


def renamed(value: Expression, ids: Mapping[str, str]) -> Expression:
    return rewrite(value, lambda one: replace(one, name=ids.get(one.name, one.name)) if isinstance(one, Ref) else one)


def sources(calls: Iterable[Call]) -> Iterator[Source]:
    return (source for call in calls for source in call.sources)


def spelled_by(calls: Iterable[Call]) -> set[int]:
    """The tokens that these calls take values from."""
    return {at for source in sources(calls) for at in source.span}
