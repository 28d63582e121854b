"""What differs in behaviour between two plans. It is empty when their hashes are equal, and only then."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from planner_core.analysis.matching import match
from planner_core.errors import InputError
from planner_core.language import Step
from planner_core.plan import Plan
from planner_core.plan.behaviour import normal

type Kind = Literal["added", "removed", "capability", "binding", "guard", "loop", "waits", "no longer waits", "input"]


@dataclass(frozen=True)
class Change:
    kind: Kind
    before: Step | None = None
    after: Step | None = None
    name: str | None = None
    """The input that is bound or declared, or the step that is waited for."""


@dataclass(frozen=True)
class Diff:
    before: Plan
    after: Plan
    pairs: dict[int, int]
    """Positions of the steps that are in both plans."""
    changes: tuple[Change, ...]

    def __bool__(self) -> bool:
        return bool(self.changes)


def diff(before: Plan, after: Plan) -> Diff:
    for plan in (before, after):
        if plan.unreadable:
            raise InputError(f"A plan cannot be compared: {plan.unreadable[0].finding}")
    pairs = match(before, after)
    old = _Side("before", before, {a: f"#{b}" for a, b in pairs.items()})
    new = _Side("after", after, {b: f"#{b}" for b in pairs.values()})
    origin = {b: a for a, b in pairs.items()}
    changes = [Change("removed", before=step) for at, step in enumerate(before.steps) if at not in pairs]
    for at, step in enumerate(after.steps):
        changes += _step_changes(old, origin[at], new, at) if at in origin else [Change("added", after=step)]
    changes += [
        Change("input", name=name)
        for name in after.context_names
        if name in before.context_names and before.input_types.get(name) != after.input_types.get(name)
    ]
    return Diff(before, after, pairs, tuple(changes))


@dataclass(frozen=True)
class _Side:
    label: str
    plan: Plan
    shared_names: dict[int, str]

    def name_at(self, at: int) -> str:
        """The same name in both plans for a step that both have, and a name of its own for any other."""
        return self.shared_names.get(at, f"{self.label} {at}")

    def rename(self, name: str) -> str:
        position = self.plan.graph.position
        return self.name_at(position[name]) if name in position else f"?{name}"

    def orders_beyond(self, at: int, waits: set[str]) -> list[str]:
        return [name for name in self.plan.graph.essences[at].after if self.rename(name) not in waits]

    def waits(self, at: int) -> set[str]:
        graph = self.plan.graph
        stated = {self.rename(name) for name in self.plan.steps[at].waits_for}
        return stated if graph.cycles else stated | set(map(self.name_at, graph.ancestors[at]))


def _step_changes(old: _Side, a: int, new: _Side, b: int) -> Iterator[Change]:
    before, after = old.plan.steps[a], new.plan.steps[b]
    one, other = normal(before, old.rename), normal(after, new.rename)
    if one.capability != other.capability:
        yield Change("capability", before, after)
    for name in after.inputs | before.inputs:
        if one.inputs.get(name) != other.inputs.get(name):
            yield Change("binding", before, after, name)
    if one.loop != other.loop:
        yield Change("loop", before, after)
    if one.guard != other.guard:
        yield Change("guard", before, after)
    yield from (Change("waits", before, after, name) for name in new.orders_beyond(b, old.waits(a)))
    yield from (Change("no longer waits", before, after, name) for name in old.orders_beyond(a, new.waits(b)))
