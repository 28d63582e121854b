"""What each rule of the grammar builds, and the checks that a grammar cannot make."""

import re
from collections import Counter
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

from lark import Token, Transformer, v_args

from planner_core.errors import InputError, suggest
from planner_core.language.grammar import HOLE
from planner_core.language.shapes import SPELLINGS, Field, Shape, common, shape_of
from planner_core.language.tree import (
    Binary,
    Expression,
    Function,
    Input,
    ListOf,
    Literal,
    Loop,
    ObjectOf,
    Ref,
    Step,
    Template,
    Unary,
    children,
    template,
    walk,
)
from planner_core.values import MAX_DEPTH, number

MAX_SHAPE_DEPTH = 16

_PIECE = re.compile(rf"\{{\{{|\}}\}}|(?P<hole>{HOLE})|(?:\\.|[^{{}}\\])+|.")
_SPELLED = {"===": "==", "!==": "!=", "&&": "and", "||": "or"}
_CONSTANTS = {"true": True, "false": False, "null": None}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", **{same: same for same in "\\\"'`/"}}


@v_args(inline=True)
class Builder(Transformer[Token, Any]):
    def __init__(self, parse_expression: Callable[[str], Expression]) -> None:
        self._parse_expression = parse_expression

    def input(self, name: str, shape: Shape) -> Input:
        return Input(name, shape)

    def shape(self, shape: Shape, nullable: Token | None) -> Shape:
        if _shape_depth(shape) > MAX_SHAPE_DEPTH:
            raise InputError(f"The type is nested more than {MAX_SHAPE_DEPTH} levels deep.", "Flatten it.")
        return shape.model_copy(update={"nullable": bool(nullable)})

    def kind(self, name: Token) -> Shape:
        if name.lower() not in SPELLINGS:
            raise InputError(f"`{name}` is not a type.", suggest(name, dict.fromkeys(SPELLINGS.values())))
        return Shape(type=SPELLINGS[name.lower()])

    def list_shape(self, items: Shape) -> Shape:
        return Shape(type="array", items=items)

    def object_shape(self, *fields: Field) -> Shape:
        _once("field", (field.name for field in fields))
        return Shape(type="object", fields=fields)

    def field_shape(self, name: str | Literal, shape: Shape) -> Field:
        return shape.named(_key(name))

    def choices(self, *choices: Literal) -> Shape:
        kind = common(shape_of(choice.value) for choice in choices).type
        return Shape(type=kind, enum=tuple(choice.value for choice in choices))

    def step(self, id: str, capability: str, *parts: tuple[str, Any] | dict[str, Any]) -> Step:
        bindings = tuple(part for part in parts if isinstance(part, tuple))
        clauses = [clause for part in parts if isinstance(part, dict) for clause in part.items()]
        _once("input", (name for name, _ in bindings))
        _once("clause", (word for word, _ in clauses))
        given = dict(clauses)
        step = Step(id, capability, bindings, given.get("if"), given.get("for"), given.get("after", ()))
        if not (loop := step.loop):
            return step

        def item(node: Expression) -> Expression:
            is_item = isinstance(node, Ref) and (node.source, node.name) == ("step", loop.item)
            return Ref("item", node.name, node.path) if isinstance(node, Ref) and is_item else node

        inner = step.rewritten(item)
        return Step(id, capability, inner.bindings, inner.guard, loop, step.after)

    def binding(self, name: str, value: Expression) -> tuple[str, Expression]:
        return name, value

    def guard(self, condition: Expression) -> dict[str, Expression]:
        return {"if": condition}

    def loop(self, item: str, _in: Token, over: Expression) -> dict[str, Loop]:
        if item in ("context", "outputs", "policy"):
            raise InputError(f"`{item}` cannot name a loop's item.", "Choose another name.")
        return {"for": Loop(item, over)}

    def after(self, *steps: str) -> dict[str, tuple[str, ...]]:
        return {"after": tuple(dict.fromkeys(steps))}

    def binary(self, left: Expression, operator: Token, right: Expression) -> Expression:
        return _shallow(Binary(_SPELLED.get(operator, str(operator)), left, right))

    def not_in(self, left: Expression, operator: Token, right: Expression) -> Expression:
        return self.negation(self.binary(left, operator, right))

    def negation(self, operand: Expression) -> Expression:
        return _shallow(Unary("not", operand))

    def negative(self, operand: Expression) -> Expression:
        if isinstance(operand, Literal) and type(operand.value) in (int, Decimal):
            return Literal(number(Decimal(str(operand.value)).copy_negate()))
        return _shallow(Unary("-", operand))

    def constant(self, word: Token) -> Literal:
        return Literal(_CONSTANTS[word])

    def number(self, digits: Token) -> Literal:
        if re.match(r"0[0-9]", digits):
            raise InputError(
                f"`{digits[:40]}` starts with a zero.", "Write a number without commas, and a code in quotes."
            )
        return Literal(number(str(digits)))

    def text(self, quoted: Token) -> Literal:
        return Literal(_unescape(quoted[1:-1]))

    def key(self, name: Token) -> str:
        return _unescape(name[1:-1]) if name.type == "QUOTED" else str(name)

    id = key

    def template(self, quoted: Token) -> Expression:
        def piece(found: re.Match[str]) -> str | Expression:
            if found["hole"]:
                return self._parse_expression(found[0][1:-1])
            return found[0][0] if found[0] in ("{{", "}}") else _unescape(found[0])

        made = template(map(piece, _PIECE.finditer(quoted[2:-1])))
        if any(isinstance(node, Template) for part in children(made) for node in walk(part)):
            raise InputError("A template is inside another template.", "Write them as one.")
        return _shallow(made)

    def function(self, name: Token, *parts: Expression) -> Expression:
        match str(name), parts:
            case "ran", (Ref("step", _, ()),):
                return Function("ran", parts)
            case "exists", (Ref(),):
                return Function("exists", parts)
            case "len", (_,):
                return _shallow(Function("len", parts))
            case "first", (_, *_):
                return _shallow(Function("first", parts))
        raise InputError(
            f"`{name}(...)` is not a function of the plan language, or not as it is written here.",
            "A plan holds no code. It has `ran(step)`, `exists(step.field)`, `first(a, b, ...)` and `len(value)`.",
        )

    def list_of(self, *parts: Expression) -> Expression:
        return _shallow(ListOf(parts))

    def object_of(self, *entries: tuple[str, Expression]) -> Expression:
        _once("key", (key for key, _ in entries))
        return _shallow(ObjectOf(tuple(key for key, _ in entries), tuple(value for _, value in entries)))

    def entry(self, key: str | Literal, value: Expression) -> tuple[str, Expression]:
        return _key(key), value

    def ref(self, root: Token, *keys: str | Literal) -> Ref:
        if len(keys) > MAX_DEPTH:
            raise InputError(f"A reference is nested more than {MAX_DEPTH} levels deep.", "No value is that deep.")
        path = [key.value if isinstance(key, Literal) and isinstance(key.value, int) else _key(key) for key in keys]
        match str(root), path:
            case "context", [str(name), *rest]:
                return Ref("context", name, tuple(rest))
            case "outputs", [str(name), *rest]:
                return Ref("step", name, tuple(rest))
            case "policy", [str(name), "allow"]:
                return Ref("policy", name)
            case "context" | "outputs" | "policy", _:
                raise InputError(
                    f"`{root}` cannot be read in this way.",
                    "Write `context.name`, `outputs['step'].field` or `policy.step.allow`.",
                )
        return Ref("step", self.key(root), tuple(path))


def _key(key: str | Literal) -> str:
    name = key.value if isinstance(key, Literal) else key
    if not isinstance(name, str):
        raise InputError(f"`{name}` is not a position in a list.", "Use a whole number, counting from 0.")
    return name


def _once(what: str, names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f"The {what} `{name}` is given twice.", "Keep one.")


def _shallow(node: Expression) -> Expression:
    """Refuse deep nesting while the tree is built, so that no later walk can overflow the stack."""
    level = [node]
    for _ in range(MAX_DEPTH):
        if not (level := [child for parent in level for child in children(parent)]):
            return node
    raise InputError(f"The expression is nested more than {MAX_DEPTH} levels deep.", "Simplify it, or use `in [...]`.")


def _shape_depth(shape: Shape) -> int:
    return 1 + max(map(_shape_depth, filter(None, [shape.items, *shape.fields])), default=0)


def _unescape(text: str) -> str:
    def one(found: re.Match[str]) -> str:
        return chr(int(found[1], 16)) if found[1] else _ESCAPES.get(found[2], found[0])

    try:
        # UTF-16 joins the halves of an escaped surrogate pair, and rejects a lone half.
        return re.sub(r"\\u([0-9a-fA-F]{4})|\\(.)", one, text).encode("utf-16", "surrogatepass").decode("utf-16")
    except UnicodeError:
        raise InputError("The text holds half of a character.", "Type the character again.") from None
