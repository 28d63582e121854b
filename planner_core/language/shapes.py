"""The types of values, shared by a plan's inputs and a capability's fields."""

import re
from collections.abc import Iterable
from decimal import Decimal
from typing import Literal, Self

from planner_core.records import Record
from planner_core.values import Scalar, Value

type Kind = Literal["string", "number", "integer", "boolean", "array", "object", "any"]

SPELLINGS: dict[str, Kind] = {
    **{"string": "string", "str": "string", "text": "string"},
    **{"number": "number", "float": "number", "decimal": "number"},
    **{"integer": "integer", "int": "integer"},
    **{"boolean": "boolean", "bool": "boolean"},
    **{"array": "array", "list": "array", "tuple": "array"},
    **{"object": "object", "dict": "object"},
    **{"any": "any", "file": "any"},
}
NOUNS: dict[Kind, str] = {
    "string": "text",
    "number": "a number",
    "integer": "a whole number",
    "boolean": "true or false",
    "array": "a list",
    "object": "an object",
    "any": "any value",
}

# An object with more keys, or with keys such as an address, an id or a name, is a table whose keys are values too.
_MOST_FIELDS = 100
_FIELD_NAME = re.compile(r"(?!.*\d{3})[^\W\d][\w\-]{0,63}")


class Shape(Record):
    type: Kind = "any"
    description: str = ""
    enum: tuple[Scalar, ...] = ()
    fields: tuple[Field, ...] = ()
    items: Shape | None = None
    nullable: bool = False
    unit: str = ""

    @property
    def noun(self) -> str:
        return NOUNS[self.type]

    def field(self, name: str) -> Field | None:
        return next((field for field in self.fields if field.name == name), None)

    def part(self, key: str | int) -> Shape | None:
        """The declared shape of a field or of a list's item. A list's unit is that of its items."""
        if isinstance(key, str):
            return self.field(key)
        lends_unit = self.unit and self.items and not self.items.unit
        return self.items.model_copy(update={"unit": self.unit}) if self.items and lends_unit else self.items

    def at(self, path: Iterable[str | int]) -> Shape:
        shape = self
        for key in path:
            shape = shape.part(key) or ANY
        return shape

    def admits(self, kind: Kind) -> bool:
        return "any" in (self.type, kind) or self.type == kind or (self.type, kind) == ("number", "integer")

    def misfit(self, value: Value) -> str | None:
        """Why `value` is not of this shape, as the end of a sentence. It never quotes the value."""
        if value is None:
            return None if self.nullable or self.type == "any" else f"is null, not {self.noun}"
        if not self.admits(kind_of(value)):
            return f"is {NOUNS[kind_of(value)]}, not {self.noun}"
        if self.enum and value not in self.enum:
            return f"is not one of {', '.join(map(str, self.enum))}"
        if isinstance(value, list) and self.items:
            return next((f"has an item that {why}" for item in value if (why := self.items.misfit(item))), None)
        if isinstance(value, dict):
            for field in self.fields:
                if field.required and field.name not in value:
                    return f"has no `{field.name}`"
                if field.name in value and (why := field.misfit(value[field.name])):
                    return f"has a `{field.name}` that {why}"
        return None

    def widened(self) -> Self:
        """With any number wherever it has a whole one: what is 145 today can be 145.50 tomorrow."""
        kind = "number" if self.type == "integer" else self.type
        fields, items = tuple(field.widened() for field in self.fields), self.items and self.items.widened()
        return self.model_copy(update={"type": kind, "fields": fields, "items": items})

    def named(self, name: str) -> Field:
        return Field(**{**dict(self), "name": name})


class Field(Shape):
    name: str
    required: bool = False


ANY = Shape()


def unit_in(shape: Shape) -> str:
    """Its own unit, or that of its items."""
    return shape.unit or (unit_in(shape.items) if shape.items else "")


def kind_of(value: Value) -> Kind:
    kinds: dict[type, Kind] = {
        bool: "boolean",
        int: "integer",
        Decimal: "number",
        str: "string",
        list: "array",
        dict: "object",
    }
    return next((kind for python, kind in kinds.items() if isinstance(value, python)), "any")


def shape_of(value: Value) -> Shape:
    """The type of a value, with nothing of the value in it."""
    if isinstance(value, dict) and len(value) <= _MOST_FIELDS and all(map(_FIELD_NAME.fullmatch, value)):
        return Shape(type="object", fields=tuple(shape_of(item).named(key) for key, item in value.items()))
    if isinstance(value, list) and value:
        return Shape(type="array", items=common(map(shape_of, value)))
    return Shape(type=kind_of(value), nullable=value is None)


def widest(kinds: Iterable[Kind]) -> Kind:
    found = set(kinds)
    return "number" if found == {"number", "integer"} else found.pop() if len(found) == 1 else "any"


def common(shapes: Iterable[Shape]) -> Shape:
    """The narrowest shape that holds a value of each of `shapes`."""
    every = list(dict.fromkeys(shapes))
    if len(every) == 1:
        return every[0]
    known = [shape for shape in every if shape != shape_of(None)]
    kind = widest(shape.type for shape in known)
    fields: dict[str, list[Shape]] = {}
    for shape in known if kind == "object" else ():
        for field in shape.fields:
            fields.setdefault(field.name, []).append(Shape(**{key: getattr(field, key) for key in Shape.model_fields}))
    items = [shape.items for shape in known if shape.items and kind == "array"]
    choices = [choice for shape in known for choice in shape.enum] if all(shape.enum for shape in known) else []
    return Shape(
        type=kind,
        enum=tuple(dict.fromkeys(choices)),
        fields=tuple(common(found).named(name) for name, found in fields.items()),
        items=common(items) if items else None,
        nullable=any(shape.nullable for shape in every),
        unit=units.pop() if len(units := {shape.unit for shape in known} - {""}) == 1 else "",
    )
