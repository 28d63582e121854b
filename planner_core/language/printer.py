"""Tree to text. Parsing what is printed gives the same tree."""

import json
import re
from decimal import Decimal

from planner_core.language.grammar import ID, NAME
from planner_core.language.shapes import Shape
from planner_core.language.tree import (
    Binary,
    Expression,
    Function,
    Input,
    Line,
    ListOf,
    Literal,
    ObjectOf,
    Ref,
    Template,
    Unary,
    Unreadable,
)
from planner_core.values import Scalar

_NAME = re.compile(NAME)
_ID = re.compile(ID)
_RESERVED = {"context", "outputs", "policy", "true", "false", "null", "not", "and", "or", "in", "if", "for", "after"}
_NOT, _COMPARISON, _TIGHTEST = 3, 4, 7
_BINDS = {"or": 1, "and": 2, "+": 5, "-": 5, "*": 6, "/": 6}


def show_line(line: Line) -> str:
    if isinstance(line, Unreadable):
        return line.text
    if isinstance(line, Input):
        return f"input {show_name(line.name)}: {show_shape(line.shape)}"
    bindings = ", ".join(f"{_id(name)}={show(value)}" for name, value in line.bindings)
    clauses = [
        f" for {show_name(line.loop.item)} in {show(line.loop.over)}" if line.loop else "",
        f" if {show(line.guard)}" if line.guard else "",
        f" after {', '.join(map(show_name, line.after))}" if line.after else "",
    ]
    return f"{show_name(line.id)} = {_id(line.capability)}({bindings})" + "".join(clauses)


def show(node: Expression, tightness: int = 0) -> str:
    """`node` as text, in brackets if it binds looser than `tightness`."""
    match node:
        case Literal():
            return show_value(node.value)
        case Ref("policy", name):
            return f"policy{_key(name)}.allow"
        case Ref("context", name, path):
            return "context" + "".join(map(_key, (name, *path)))
        case Ref(_, name, path):
            return show_name(name) + "".join(map(_key, path))
        case ListOf(parts):
            return f"[{', '.join(map(show, parts))}]"
        case ObjectOf(keys, parts):
            entries = (f"{show_value(key)}: {show(part)}" for key, part in zip(keys, parts, strict=True))
            return f"{{{', '.join(entries)}}}"
        case Template(texts, parts):
            first, *rest = (_escape(text, '"').replace("{", "{{").replace("}", "}}") for text in texts)
            return (
                'f"' + first + "".join(f"{{{show(part)}}}{text}" for part, text in zip(parts, rest, strict=True)) + '"'
            )
        case Function(name, parts):
            return f"{name}({', '.join(map(show, parts))})"
        case Unary("not", Binary("in", left, right)):
            binds, text = _COMPARISON, f"{show(left, _COMPARISON + 1)} not in {show(right, _COMPARISON + 1)}"
        case Unary("not", operand):
            binds, text = _NOT, f"not {show(operand, _NOT if isinstance(operand, Unary) else _COMPARISON + 1)}"
        case Unary(_, operand):
            binds, text = _TIGHTEST, f"-{show(operand, _TIGHTEST)}"
        case Binary(operator, left, right):
            binds = _BINDS.get(operator, _COMPARISON)
            text = f"{show(left, binds + (binds == _COMPARISON))} {operator} {show(right, binds + 1)}"
    return f"({text})" if binds < tightness else text


def show_value(value: Scalar) -> str:
    if isinstance(value, str):
        return '"' + _escape(value, '"') + '"'
    return f"{value:f}" if isinstance(value, Decimal) else json.dumps(value)


def show_name(name: str) -> str:
    return name if _NAME.fullmatch(name) and name not in _RESERVED else f"`{_escape(name, '`')}`"


def show_shape(shape: Shape) -> str:
    if shape.enum:
        text = " | ".join(map(show_value, shape.enum))
    elif shape.items:
        text = f"[{show_shape(shape.items)}]"
    elif shape.fields:
        text = "{" + ", ".join(f"{show_name(field.name)}: {show_shape(field)}" for field in shape.fields) + "}"
    else:
        text = shape.type
    return text + "?" * shape.nullable


def _id(name: str) -> str:
    return name if _ID.fullmatch(name) else show_name(name)


def _key(key: str | int) -> str:
    return f".{key}" if isinstance(key, str) and _NAME.fullmatch(key) else f"[{show_value(key)}]"


def _escape(text: str, quote: str) -> str:
    """Invisible characters are spelled out, so that a reviewer sees all that a text holds."""
    text = text.replace("\\", "\\\\").replace(quote, "\\" + quote)
    if text.isprintable():
        return text
    spelled = {"\b": "\\u0008", "\f": "\\u000c", "\x7f": "\\u007f"}
    return "".join(c if c.isprintable() else spelled.get(c) or json.dumps(c)[1:-1] for c in text)
