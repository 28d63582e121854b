"""What a person types into a field of a form, as a value of that field's type."""

import re

from planner_core.documents import parse_json
from planner_core.errors import InputError
from planner_core.language.shapes import Shape
from planner_core.values import Value, number

_NUMBER = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)")


def typed_value(text: str, shape: Shape, name: str) -> Value:
    """A number is exact, and has no separators: `1,500` could be either of two numbers."""
    if shape.type == "string":
        return text
    if shape.type in ("number", "integer"):
        if not _NUMBER.fullmatch(text.strip()):
            raise InputError(f"{name} is not a number.", "Write digits alone, with a point before any decimals.")
        return number(text.strip())
    try:
        return parse_json(text, name)
    except InputError:
        if shape.type == "any":
            return text
        raise
