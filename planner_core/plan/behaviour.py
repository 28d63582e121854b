"""A plan's steps with all that is not behaviour taken out. The hash and the diff both stand on this."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from planner_core.language import Binary, Expression, Literal, Loop, ObjectOf, Ref, Step, Unary, rewrite, show_line
from planner_core.plan.graph import Graph

_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_NEGATED = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}


def normal(step: Step, rename: Callable[[str], str]) -> Step:
    """One spelling for each way of writing the same step, with the steps that it names renamed."""

    def renamed(node: Expression) -> Expression:
        if isinstance(node, Ref) and node.source != "context":
            return replace(node, name=rename(node.name) if node.names_step else "item")
        return node

    step = step.rewritten(renamed)
    guard = step.guard and rewrite(step.guard, _respelled)
    return Step(
        id=rename(step.id),
        capability=step.capability,
        bindings=tuple(sorted((name, rewrite(value, _respelled)) for name, value in step.bindings)),
        guard=None if guard == Literal(True) else guard,
        # Loops see each other's item only when their lists are written alike, so a list keeps its spelling.
        loop=step.loop and Loop("item", step.loop.over),
        after=tuple(sorted(map(rename, step.after))),
    )


def _respelled(node: Expression) -> Expression:
    match node:
        case Unary("not", Binary(operator, left, right)) if operator in _NEGATED:
            return Binary(_NEGATED[operator], left, right)
        case Binary(operator, left, right) if operator in _MIRRORED and _side(right) < _side(left):
            return Binary(_MIRRORED[operator], right, left)
        # The order of `and` and `or` stays: it decides whether an absent value is read.
        case Binary("and" | "or" as operator, left, Binary(inner, middle, right)) if inner == operator:
            return Binary(operator, _respelled(Binary(operator, left, middle)), right)
        case ObjectOf(keys, parts):
            entries = dict(zip(keys, parts, strict=True))
            return ObjectOf(tuple(sorted(keys)), tuple(entries[key] for key in sorted(keys)))
    return node


def _side(node: Expression) -> tuple[bool, str]:
    return isinstance(node, Literal), repr(node)


def canonical_lines(graph: Graph) -> list[str]:
    """The plan with its steps named by their rank. Equal lines mean equal behaviour, since they are a whole plan."""
    ranks = dict(enumerate(canonical_ranks(graph)))
    return sorted(_line(graph, step, ranks, at) for at, step in enumerate(graph.essences))


def canonical_ranks(graph: Graph) -> list[int]:
    """A distinct number for each step that depends on neither ids nor listing order.

    Steps are told apart by what they do, then by what they wait for and what waits for them. Of steps that stay alike,
    any one is picked: they are interchangeable, but for symmetric webs of identical steps, which may then hash apart.
    """
    steps = graph.essences
    waiters: list[list[int]] = [[] for _ in steps]
    for edge in graph.direct:
        waiters[edge.source].append(edge.target)

    def refine(ranks: list[int]) -> list[int]:
        shared = {rank for rank, count in Counter(ranks).items() if count > 1}
        return _ranked([(rank, setting(at, ranks) if rank in shared else []) for at, rank in enumerate(ranks)])

    named = [[at, *(graph.position[n] for n in step.waits_for if n in graph.position)] for at, step in enumerate(steps)]
    lines: dict[tuple[int, ...], str] = {}

    def line(at: int, ranks: list[int], marked: int | None = None) -> str:
        seen = {other: -1 if other == marked else ranks[other] for other in named[at]}
        if (key := (at, *seen.values())) not in lines:
            lines[key] = _line(graph, steps[at], seen, at)
        return lines[key]

    def setting(at: int, ranks: list[int]) -> list[str]:
        return [line(at, ranks), *sorted(line(waiter, ranks, marked=at) for waiter in waiters[at])]

    ranks = [0] * len(steps)
    while len(set(ranks)) < len(ranks):
        if (finer := refine(ranks)) == ranks:
            tied = min(rank for rank, count in Counter(ranks).items() if count > 1)
            alike = [at for at, rank in enumerate(ranks) if rank == tied]
            # Twins that nothing waits for can all be numbered at once if they wait for the very same steps.
            twins = [
                at for at in alike if not waiters[at] and replace(steps[at], id="") == replace(steps[alike[0]], id="")
            ]
            # They go last among their like, so that the others keep their rank and their lines.
            last = {at: turn for turn, at in enumerate(twins or alike[:1], 1)}
            finer = _ranked([(rank, [f"{last.get(at, 0):06}"]) for at, rank in enumerate(ranks)])
        ranks = finer
    return ranks


def _line(graph: Graph, step: Step, ranks: dict[int, int], at: int) -> str:
    def rename(name: str) -> str:
        return f"#{ranks[at if name == step.id else graph.position[name]]}" if name in graph.position else f"?{name}"

    return show_line(normal(step, rename))


def _ranked(keys: list[tuple[int, list[str]]]) -> list[int]:
    ordered = sorted(keys)
    return [bisect_left(ordered, key) for key in keys]
