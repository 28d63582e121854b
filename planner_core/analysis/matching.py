"""Which step of one plan is which step of another."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import product

import rustworkx as rx

from planner_core.hashing import digest
from planner_core.language import show, show_line
from planner_core.plan import Plan
from planner_core.plan.behaviour import canonical_ranks, normal

type Pair = tuple[int, int]

# Small enough that what a step does outweighs where it stands.
_CARRIED = 0.15
# Ids are not behaviour, so they only break ties.
_SAME_ID = 1e-11


def match(before: Plan, after: Plan) -> dict[int, int]:
    """Positions in `before` to positions in `after`. A step with no counterpart is left out."""
    if before.hash == after.hash:
        by_rank = {rank: at for at, rank in enumerate(canonical_ranks(after.graph))}
        return {at: by_rank[rank] for at, rank in enumerate(canonical_ranks(before.graph))}
    # Steps that look alike are told apart by how alike the steps before them are, and then those after them.
    scores = _likeness(before, after)
    order = {id(step): at for at, step in enumerate(before.graph.order)}
    downwards = sorted(scores, key=lambda pair: order[id(before.steps[pair[0]])])
    for sweep, old, new in zip((downwards, downwards[::-1]), _neighbours(before), _neighbours(after), strict=True):
        for a, b in sweep:
            scores[a, b] += _CARRIED * _support(scores, old[a], new[b])
    graph: rx.PyGraph[int, float] = rx.PyGraph()
    offset = len(before.steps)
    graph.add_nodes_from(range(offset + len(after.steps)))
    graph.add_edges_from([(a, offset + b, score) for (a, b), score in scores.items()])
    pairs = rx.max_weight_matching(graph, weight_fn=lambda score: round(score * 1e13))
    return dict(sorted((min(pair), max(pair) - offset) for pair in pairs))


def _likeness(before: Plan, after: Plan) -> dict[Pair, float]:
    """A score for each pair that could be one step. Across capabilities that takes the same id, or the same values."""
    old, new = _traits(before), _traits(after)
    scores = {}
    for a, b in _candidates(before, after):
        one, other = before.steps[a], after.steps[b]
        shared = len(old[a] & new[b]) / len(old[a] | new[b])
        same_id = one.id == other.id
        if one.capability == other.capability:
            scores[a, b] = 4 + 4 * shared + _SAME_ID * same_id
        elif same_id or (shared == 1 and one.bindings):
            scores[a, b] = 0.1 + shared + _SAME_ID * same_id
    return scores


def _candidates(before: Plan, after: Plan) -> list[Pair]:
    """A call that each plan makes just once is one step, so only the rest are tried against each other."""
    old, new = _unique_calls(before), _unique_calls(after)
    same = {at: new[call] for call, at in old.items() if call in new}
    rest = sorted({*range(len(before.steps))} - same.keys()), sorted({*range(len(after.steps))} - {*same.values()})
    return [*same.items(), *product(*rest)]


def _unique_calls(plan: Plan) -> dict[str, int]:
    """The positions of steps by a hash of what they do, and of what the steps that they read do."""
    calls: dict[str, str] = {}
    for step in (plan.by_id[one.id] for one in plan.graph.order):
        calls[step.id] = digest(show_line(normal(replace(step, after=()), lambda name: calls.get(name, "?"))))
    counts = Counter(calls.values())
    return {call: plan.graph.position[id] for id, call in calls.items() if counts[call] == 1}


def _traits(plan: Plan) -> list[set[str]]:
    def capability(name: str) -> str:
        return plan.by_id[name].capability if name in plan.by_id else name

    steps = (normal(step, capability) for step in plan.steps)
    return [
        {f"if {step.guard and show(step.guard)}", f"for {step.loop and show(step.loop.over)}"}
        | {f"{name}={show(value)}" for name, value in step.bindings}
        for step in steps
    ]


def _neighbours(plan: Plan) -> tuple[list[list[int]], list[list[int]]]:
    parents: list[list[int]] = [[] for _ in plan.steps]
    children: list[list[int]] = [[] for _ in plan.steps]
    for edge in plan.graph.direct:
        parents[edge.target].append(edge.source)
        children[edge.source].append(edge.target)
    return parents, children


def _support(scores: dict[Pair, float], old: list[int], new: list[int]) -> float:
    def best(pairs: Iterable[Pair]) -> float:
        return max((scores.get(pair, 0) for pair in pairs), default=0)

    return sum(best((a, b) for b in new) for a in old) / max(len(old), len(new), 1)
