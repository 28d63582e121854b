"""How much of the world the solver must imagine so as to overlook nothing.

A list is a few free items, and then any number of copies of the last. A plan can tell lists apart only by their length,
by the items that it names by place, and by whether some item has a property. So one item for each such question, and
two for a loop to run twice, stand for a list of any length. Counting the items for which a step ran is the exception.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planner_core.language import Binary, Expression, Function, ListOf, Ref, Step, refs, walk
from planner_core.plan import Plan, Policy

MOST_ITEMS = 12


@dataclass(frozen=True)
class Bounds:
    items: int
    doubted: frozenset[str]
    """The names of the fields that may be absent: those that `exists` or `first` asks after."""
    exhaustive: bool
    """Where it is false, what the solver does not find may still exist."""

    @classmethod
    def of(cls, plans: Sequence[Plan], policies: Sequence[Policy], *, inputs_matter: bool = False) -> Bounds:
        rules = [policy.condition for policy in policies]
        steps = [(plan, step) for plan in plans for step in plan.steps]
        nodes = [node for root in (*rules, *(e for _, step in steps for e in step.expressions)) for node in walk(root)]
        named = {ref.name for rule in rules for ref in refs(rule)}
        named |= {key for rule in rules for ref in refs(rule) for key in ref.path if isinstance(key, str)}
        watched = {(id(plan), name) for plan, step in steps for name in _loops_seen_whole(plan, step)}
        watched |= {(id(plan), step.id) for plan, step in steps if step.loop and step.capability in named}
        searches = {node for node in nodes if _is_search(node)}
        looped = any(step.loop for _, step in steps)
        needed = max(map(_places, nodes), default=0) + len(watched) + len(searches) + 1 + looped
        counts = any(
            _counts(node, _loops_seen_whole(plan, step))
            for plan, step in steps
            for root in _deciding(step, None if inputs_matter else named)
            for node in walk(root)
        )
        doubted = frozenset(name for node in nodes for name in _doubted(node))
        return cls(min(needed, MOST_ITEMS), doubted, needed <= MOST_ITEMS and not counts)


def _loops_seen_whole(plan: Plan, step: Step) -> set[str]:
    return {name for name in step.reads if plan.by_id[name].loop and not step.shares_loop(plan.by_id[name])}


def _deciding(step: Step, named: set[str] | None) -> list[Expression]:
    unread = {id(value) for name, value in step.bindings if named is not None and name not in named}
    return [expression for expression in step.expressions if id(expression) not in unread]


def _counts(node: Expression, loops: set[str]) -> bool:
    if isinstance(node, Function) and node.name == "len":
        return any(ref.source == "step" and ref.name in loops for ref in refs(node))
    return isinstance(node, Ref) and node.source == "step" and node.name in loops and bool(node.path)


def _is_search(node: Expression) -> bool:
    return isinstance(node, Binary) and node.operator == "in" and not isinstance(node.right, ListOf)


def _places(node: Expression) -> int:
    if isinstance(node, Binary) and node.operator in ("==", "!="):
        return max((len(part.parts) for part in walk(node) if isinstance(part, ListOf)), default=0)
    return max((key + 1 for key in node.path if isinstance(key, int)), default=0) if isinstance(node, Ref) else 0


def _doubted(node: Expression) -> Iterator[str]:
    if isinstance(node, Function) and node.name in ("exists", "first"):
        for part in node.parts if node.name == "exists" else node.parts[:-1]:
            for ref in refs(part):
                path = (ref.name, *ref.path) if ref.source == "context" else ref.path
                yield from (key for key in path if isinstance(key, str))
