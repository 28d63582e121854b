"""Which steps wait for which. It holds for invalid plans too, so that they can be drawn and compared."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import rustworkx as rx

from planner_core.language import Step


@dataclass(frozen=True)
class Edge:
    """`target` waits for `source`; both are positions in the plan's steps."""

    source: int
    target: int
    reads: bool
    """False where it only orders."""


class Graph:
    def __init__(self, steps: Sequence[Step]) -> None:
        self.steps = steps
        self.position = {step.id: at for at, step in reversed(list(enumerate(steps)))}
        self.edges = [
            Edge(self.position[name], at, name in reads)
            for at, step in enumerate(steps)
            for reads in [step.reads]
            for name in step.waits_for
            if name in self.position
        ]
        self._graph: rx.PyDiGraph[int, None] = rx.PyDiGraph()
        self._graph.add_nodes_from(range(len(steps)))
        self._graph.add_edges_from_no_data([(edge.source, edge.target) for edge in self.edges])

    @cached_property
    def ancestors(self) -> list[set[int]]:
        """For each step, every step that it waits for, directly or not."""
        return [rx.ancestors(self._graph, at) for at in range(len(self.steps))]

    def before(self, step: Step) -> list[Step]:
        """Those that it waits for, directly or not, as listed."""
        return [self.steps[at] for at in sorted(self.ancestors[self.position[step.id]])]

    @cached_property
    def cycles(self) -> list[list[Step]]:
        """Each group of two or more steps that wait for one another."""
        groups = sorted(sorted(group) for group in rx.strongly_connected_components(self._graph) if len(group) > 1)
        return [[self.steps[at] for at in group] for group in groups]

    @cached_property
    def order(self) -> list[Step]:
        """Each step after those that it waits for, and otherwise as listed. A plan with a cycle stays as listed."""
        if not rx.is_directed_acyclic_graph(self._graph):
            return list(self.steps)
        return [self.steps[at] for at in rx.lexicographical_topological_sort(self._graph, key="{:06}".format)]

    @cached_property
    def direct(self) -> list[Edge]:
        """The edges without those that only repeat an order that the others imply."""
        if self.cycles:
            return self.edges
        parents = [set(self._graph.predecessor_indices(at)) for at in range(len(self.steps))]
        implied = [
            set[int]().union(*(self.ancestors[parent] for parent in found - {at})) for at, found in enumerate(parents)
        ]
        return [edge for edge in self.edges if edge.reads or edge.source not in implied[edge.target]]

    @cached_property
    def essences(self) -> list[Step]:
        """Each step without an `after` that the rest of the plan implies."""
        kept = {(edge.source, edge.target) for edge in self.direct if not edge.reads}
        return [
            replace(
                step, after=tuple(n for n in step.after if n not in self.position or (self.position[n], at) in kept)
            )
            for at, step in enumerate(self.steps)
        ]
