"""How much of the world the solver must imagine so as to overlook nothing.

A list is a few free items, and then any number of copies of the last. A plan can tell lists apart only by their length,
by the items that it names by place, and by whether some item has a property. So one item for each such question, and
two for a loop to run twice, stand for a list of any length. For a loop's results, see `World.loose`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from planner_core.language import Binary, Expression, Function, ListOf, Ref, Step, refs, walk
from planner_core.plan import Plan, Policy

MOST_ITEMS = 32


@dataclass(frozen=True)
class Bounds:
    items: int
    doubted: frozenset[str]
    """The names of the fields that may be absent: those that `exists` or `first` asks after."""
    policed: tuple[str, ...]
    """The context values that policies read. A run can be given them whether or not its plan declares them."""
    exhaustive: bool
    """Where it is false, what the solver does not find may still exist."""

    @classmethod
    def of(cls, plans: Sequence[Plan], policies: Sequence[Policy]) -> Bounds:
        rules = [policy.condition for policy in policies]
        steps = [(plan, step) for plan in plans for step in plan.steps]
        nodes = [node for root in (*rules, *(e for _, step in steps for e in step.expressions)) for node in walk(root)]
        named = {ref.name for rule in rules for ref in refs(rule)}
        watched = {(id(plan), name) for plan, step in steps for name in _loops_seen_whole(plan, step)}
        watched |= {(id(plan), step.id) for plan, step in steps if step.loop and step.capability in named}
        searches = {(node, step.loop) for _, step in steps for root in step.expressions for node in _searches(root)}
        # A rule looks for another item at each step that asks for its decision.
        asked = 1 + len({ref for _, step in steps for ref in step.refs if ref.source == "policy"})
        sought = len(searches) + asked * len({node for rule in rules for node in _searches(rule)})
        looped = any(step.loop for _, step in steps)
        needed = max(map(_places, nodes), default=0) + len(watched) + sought + 1 + looped
        doubted = frozenset(name for node in nodes for name in _doubted(node))
        given = tuple(ref.name for rule in rules for ref in refs(rule) if ref.source == "context")
        return cls(min(needed, MOST_ITEMS), doubted, given, needed <= MOST_ITEMS)


def _loops_seen_whole(plan: Plan, step: Step) -> set[str]:
    return {name for name in step.reads if plan.by_id[name].loop and not step.shares_loop(plan.by_id[name])}


def _searches(root: Expression) -> Iterator[Binary]:
    tests = (node for node in walk(root) if isinstance(node, Binary) and node.operator == "in")
    return (node for node in tests if not isinstance(node.right, ListOf))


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
