"""The typed tree of a plan's lines and expressions."""

import typing
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain

from planner_core.findings import Finding
from planner_core.language.shapes import Shape
from planner_core.values import Scalar, Value


@dataclass(frozen=True, eq=False)
class Literal:
    value: Scalar

    # Python holds that True == 1; the language does not.
    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Literal)
            and self.value == other.value
            and isinstance(self.value, bool) == isinstance(other.value, bool)
        )

    def __hash__(self) -> int:
        return hash(self.value)


@dataclass(frozen=True)
class Ref:
    """A value read from the context, a step's output, the loop's item, or the policy decision on a step."""

    source: typing.Literal["context", "step", "item", "policy"]
    name: str
    path: tuple[str | int, ...] = ()

    @property
    def names_step(self) -> bool:
        return self.source in ("step", "policy")


@dataclass(frozen=True)
class ListOf:
    parts: tuple[Expression, ...]


@dataclass(frozen=True)
class ObjectOf:
    keys: tuple[str, ...]
    parts: tuple[Expression, ...]


@dataclass(frozen=True)
class Template:
    """Text with values in it. There is one more text than there are parts, and they alternate."""

    texts: tuple[str, ...]
    parts: tuple[Expression, ...]

    @property
    def pieces(self) -> list[str | Expression]:
        """The texts and the parts, in the order in which they are read."""
        return [self.texts[0], *chain.from_iterable(zip(self.parts, self.texts[1:], strict=True))]


@dataclass(frozen=True)
class Function:
    name: typing.Literal["ran", "exists", "first", "len"]
    parts: tuple[Expression, ...]


@dataclass(frozen=True)
class Unary:
    operator: typing.Literal["not", "-"]
    operand: Expression


@dataclass(frozen=True)
class Binary:
    """`operator` is one of `+ - * / == != < <= > >= in and or`. `a not in b` is `not (a in b)`."""

    operator: str
    left: Expression
    right: Expression


type Expression = Literal | Ref | ListOf | ObjectOf | Template | Function | Unary | Binary


NULL = Literal(None)


def template(pieces: Iterable[str | Expression]) -> Template | Literal:
    """Plain text, if no piece is an expression."""
    texts, parts = [""], []
    for piece in pieces:
        if isinstance(piece, str):
            texts[-1] += piece
        else:
            parts.append(piece)
            texts.append("")
    return Template(tuple(texts), tuple(parts)) if parts else Literal(texts[0])


def context_name(node: Expression) -> str | None:
    """Where `node` is one whole value of the context, its name."""
    return node.name if isinstance(node, Ref) and node.source == "context" and not node.path else None


def written(value: Value) -> Expression:
    if isinstance(value, list):
        return ListOf(tuple(map(written, value)))
    return ObjectOf(tuple(value), tuple(map(written, value.values()))) if isinstance(value, dict) else Literal(value)


def children(node: Expression) -> tuple[Expression, ...]:
    match node:
        case Literal() | Ref():
            return ()
        case Unary():
            return (node.operand,)
        case Binary():
            return (node.left, node.right)
    return node.parts


def operands(node: Expression | None, operator: str) -> list[Expression]:
    """`a and (b and c)` as its three parts."""
    if isinstance(node, Binary) and node.operator == operator:
        return operands(node.left, operator) + operands(node.right, operator)
    return [node] if node else []


def walk(node: Expression) -> Iterator[Expression]:
    yield node
    for child in children(node):
        yield from walk(child)


def refs(node: Expression) -> list[Ref]:
    return [found for found in walk(node) if isinstance(found, Ref)]


def needed(node: Expression) -> Iterator[Ref]:
    """The refs that `node` cannot do without: those outside `first`, `exists` and `ran`."""
    if isinstance(node, Ref):
        yield node
    elif not isinstance(node, Function) or node.name == "len":
        for child in children(node):
            yield from needed(child)


def rewrite(node: Expression, change: Callable[[Expression], Expression]) -> Expression:
    """`node` with `change` applied to every part of it, innermost first."""
    parts = tuple(rewrite(child, change) for child in children(node))
    match node:
        case Literal() | Ref():
            return change(node)
        case Unary():
            return change(Unary(node.operator, *parts))
        case Binary():
            return change(Binary(node.operator, *parts))
    return change(replace(node, parts=parts))


@dataclass(frozen=True)
class Loop:
    item: str
    over: Expression


@dataclass(frozen=True)
class Step:
    id: str
    capability: str
    bindings: tuple[tuple[str, Expression], ...] = ()
    guard: Expression | None = None
    loop: Loop | None = None
    after: tuple[str, ...] = ()
    line: int | None = field(default=None, compare=False)

    @property
    def inputs(self) -> dict[str, Expression]:
        return dict(self.bindings)

    @property
    def expressions(self) -> list[Expression]:
        optional = [self.loop.over if self.loop else None, self.guard]
        return [*(value for _, value in self.bindings), *filter(None, optional)]

    @property
    def refs(self) -> list[Ref]:
        return [ref for expression in self.expressions for ref in refs(expression)]

    @cached_property
    def reads(self) -> tuple[str, ...]:
        """The steps that its expressions name. Its own policy decision, in its guard, is no dependency."""
        unguarded = replace(self, guard=None).refs
        guarded = [ref for ref in refs(self.guard) if ref != Ref("policy", self.id)] if self.guard else []
        return tuple(dict.fromkeys(ref.name for ref in unguarded + guarded if ref.names_step))

    @cached_property
    def waits_for(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(self.reads + self.after))

    def shares_loop(self, other: Step) -> bool:
        """Steps that loop over the same list see each other's output for the same item."""
        return self.loop is not None and other.loop is not None and self.loop.over == other.loop.over

    def rewritten(self, change: Callable[[Expression], Expression]) -> Step:
        return replace(
            self,
            bindings=tuple((name, rewrite(value, change)) for name, value in self.bindings),
            guard=self.guard and rewrite(self.guard, change),
            loop=self.loop and Loop(self.loop.item, rewrite(self.loop.over, change)),
        )


@dataclass(frozen=True)
class Input:
    name: str
    shape: Shape
    line: int | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Unreadable:
    """A line that is not in the language. It stays in its plan, so that it can be mended."""

    text: str
    finding: Finding = field(compare=False)


type Line = Input | Step | Unreadable
