"""A flow as the support code of both engines reads it, with every name, type and policy already looked up."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from planner_core.catalog import Capability
from planner_core.flows import Definition
from planner_core.language import (
    ANY,
    Binary,
    Expression,
    Function,
    ListOf,
    Literal,
    ObjectOf,
    Ref,
    Shape,
    Step,
    Template,
    Unary,
    needed,
    refs,
    show,
    show_value,
)
from planner_core.language.evaluator import ORDERINGS
from planner_core.language.tree import NULL
from planner_core.plan import Policy
from planner_core.values import Scalar

type Term = tuple[str | int | bool | Term | None, ...]
"""The name of a function that each engine's support code defines, then its arguments."""

_NAMES = {"==": "equal", "and": "and", "or": "or", "in": "isIn"}


@dataclass(frozen=True)
class Task:
    """One step. Each of its `parts` says one thing about it, such as its guard or one input."""

    step: Step
    parts: tuple[Term, ...]


def program(flow: Definition) -> list[Task]:
    """Each step after those that it waits for."""
    return [Task(step, tuple(_Compiler(flow, step).parts())) for step in flow.plan.graph.order]


@dataclass(frozen=True)
class _Compiler:
    flow: Definition
    step: Step

    def capability(self, step: str) -> Capability:
        return self.flow.catalog.by_id[self.flow.plan.by_id[step].capability]

    def parts(self) -> Iterator[Term]:
        step, capability = self.step, self.capability(self.step.id)
        if step.waits_for:
            yield ("waitsFor", *step.waits_for)
        if step.loop:
            yield ("forEach", _term(step.loop.over, lambda node: self.lookup(node, in_loop=False)))
            if same := [other.id for other in self.earlier if step.shares_loop(other)]:
                yield ("sameList", *same)
        if step.guard:
            yield ("when", _term(step.guard, self.lookup))
        needs = (ref.name for _, value in step.bindings for ref in needed(value) if ref.source == "step")
        if names := tuple(dict.fromkeys(needs)):
            yield ("needs", *names)
        for name, value in step.bindings:
            yield ("input", name, _term(value, self.lookup))
        yield ("takes", _shape(capability.takes))
        for policy in self.flow.policies:
            if policy.applies_to(capability):
                yield ("policy", policy.name, _term(policy.condition, self.policy_lookup), *self.calls(policy))

    @property
    def earlier(self) -> list[Step]:
        return self.flow.plan.graph.before(self.step)

    def lookup(self, node: Ref | Function, *, in_loop: bool = True) -> Term:
        if isinstance(node, Function):
            return ("ran", refs(node)[0].name)
        match node.source:
            case "context":
                return _read(node, ("context",), self.flow.plan.inputs.get(node.name, ANY), node.name)
            case "item":
                return _read(node, ("item",), ANY)
            case "policy":
                return ("allowed", node.name)
        other, gives = self.flow.plan.by_id[node.name], self.capability(node.name).gives
        if other.loop and not (in_loop and self.step.shares_loop(other)):
            return _read(node, ("outputs", node.name), Shape(type="array", items=gives))
        return _read(node, ("output", node.name), gives)

    def policy_lookup(self, node: Ref | Function) -> Term:
        """A policy names the call's inputs, and earlier steps by their capability."""
        if isinstance(node, Function):
            return ("called", refs(node)[0].name)
        if node.source == "context":
            return self.lookup(node)
        if node.source == "policy":
            return _read(node, ("constant", None), ANY, node.name)
        if node.name in self.step.inputs:
            return _read(node, ("given",), self.capability(self.step.id).takes.at([node.name]), node.name)
        called = self.flow.catalog.by_id.get(node.name)
        return _read(node, ("call", node.name), called.recalled if called else ANY)

    def calls(self, policy: Policy) -> Iterator[Term]:
        """The earlier steps that the policy may be reading, each with the inputs that it may read of them."""
        named = {ref.name for ref in refs(policy.condition) if ref.source == "step"}
        for step in self.earlier:
            if step.capability in named:
                inputs = (name for name in step.inputs if not self.capability(step.id).gives.field(name))
                yield ("earlier", step.capability, step.id, *inputs)


def _term(node: Expression, lookup: Callable[[Ref | Function], Term]) -> Term:
    def of(name: str, *parts: Expression) -> Term:
        return (name, *(_term(part, lookup) for part in parts))

    match node:
        case Literal():
            return literal(node.value)
        case Ref() | Function("ran"):
            return lookup(node)
        case Function(name, parts):
            return of(name, *parts)
        case ListOf(parts):
            return of("list", *parts)
        case ObjectOf(keys, parts):
            return of("object", *(each for pair in zip(map(Literal, keys), parts, strict=True) for each in pair))
        case Template():
            pieces = (Literal(piece) if isinstance(piece, str) else piece for piece in node.pieces)
            return of("template", *(piece for piece in pieces if piece != Literal("")))
        case Unary("not", operand):
            return of("not", operand)
        case Unary(_, operand):
            return _term(Binary("-", Literal(0), operand), lookup)
        case Binary("!=", left, right):
            return of("not", Binary("==", left, right))
        case Binary("==", left, right) if NULL in (left, right):
            return of("isNull", right if left == NULL else left)
        case Binary("in", left, ListOf(parts)) if NULL in parts:
            return of("isNullOrIn", left, ListOf(tuple(part for part in parts if part != NULL)))
    assert isinstance(node, Binary)
    if node.operator in _NAMES:
        return of(_NAMES[node.operator], node.left, node.right)
    function = "compare" if node.operator in ORDERINGS else "calculate"
    return (function, _term(node.left, lookup), node.operator, _term(node.right, lookup))


def literal(value: Scalar) -> Term:
    return ("constant", value) if isinstance(value, str | bool | None) else ("number", show_value(value))


def _read(ref: Ref, root: Term, shape: Shape, *name: str) -> Term:
    return ("read", show(ref), _shape(shape.at(ref.path)), root, *name, *ref.path)


def _shape(shape: Shape) -> Term:
    checks: list[Term] = [("required" if one.required else "field", one.name, _shape(one)) for one in shape.fields]
    if shape.items:
        checks.append(("items", _shape(shape.items)))
    if shape.enum:
        checks.append(("oneOf", *map(literal, shape.enum)))
    return ("nullable" if shape.nullable or shape.type == "any" else "type", shape.type, *checks)
