"""Finding the flow that answers a request, with no workspace and no model."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from planner_core.errors import RefusedError
from planner_core.flows.flow import Flow
from planner_core.flows.names import folded
from planner_core.flows.triggers import Part, Trigger, Values, Way
from planner_core.flows.wording import keys, normal, tokens
from planner_core.hashing import canonical
from planner_core.request import DEFAULT_TENANT, MAX_GOAL


@dataclass(frozen=True)
class Match:
    flow: Flow
    trigger: Trigger
    values: Values
    """What the slots read, typed as the flow's inputs. Text is as it was typed."""

    def context(self, given: Mapping[str, object] | None = None) -> dict[str, object]:
        """What to run the flow with. Where the request and the context disagree, neither wins."""
        given = given or {}
        for name, value in self.values.items():
            if name in given and canonical(given[name]) != canonical(value):
                raise RefusedError(
                    f"The request says that `{name}` is {value}, and the context gives it another value.",
                    f"Correct one of them, or leave `{name}` out of the context.",
                )
        return {**given, **self.values}


class Matcher:
    """Built once, it takes no longer for many flows than for few. Of one flow's versions, the highest answers."""

    def __init__(self, flows: Iterable[Flow]) -> None:
        self._roots: dict[str, _Node] = defaultdict(_Node)
        newest = {(flow.tenant, folded(flow.name)): flow for flow in sorted(flows, key=lambda flow: flow.version)}
        for flow in newest.values():
            for trigger in flow.triggers:
                node = self._roots[flow.tenant]
                for part in trigger.parts:
                    node = node.after(part)
                node.ends.append((flow, trigger))

    def match(self, goal: str, tenant: str = DEFAULT_TENANT) -> Match | None:
        """The flow with a trigger that matches all of `goal`. A goal that could mean two things is refused."""
        if tenant not in self._roots or len(goal) > MAX_GOAL:
            return None
        words, nodes = tokens(normal(goal)), {self._roots[tenant]}
        for token in words:
            if not (nodes := {to for key in keys(token) for node in nodes for to in node.edges.get(key, ())}):
                return None
        found = {
            (flow.ref, canonical(values)): Match(flow, trigger, values)
            for node in nodes
            for flow, trigger in node.ends
            for values in trigger.readings(words)
        }
        if len(found) > 1:
            names = " and ".join(sorted({f"`{ref}`" for ref, _ in found}))
            raise RefusedError(
                f"The request can be read in more than one way, by {names}.",
                "Name the flow and give its inputs, or have the triggers changed.",
            )
        return next(iter(found.values()), None)


@dataclass(eq=False, slots=True)
class _Node:
    """Triggers that begin alike share their nodes."""

    edges: dict[str, list[_Node]] = field(default_factory=dict)
    children: dict[tuple[Way, ...], _Node] = field(default_factory=dict)
    ends: list[tuple[Flow, Trigger]] = field(default_factory=list)

    def after(self, part: Part) -> _Node:
        if (ways := tuple(part.ways)) not in self.children:
            child = self.children[ways] = _Node()
            for *leading, last in ways:
                node = self
                for key in leading:
                    node = node.after(Part({(key,): key}))
                node.edges.setdefault(last, []).append(child)
        return self.children[ways]
