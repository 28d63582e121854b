"""Python annotations as shapes, and plan values as the Python values that an annotation asks for."""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from types import NoneType
from typing import (
    Annotated,
    Any,
    Literal,
    NotRequired,
    Required,
    TypeAliasType,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)
from uuid import UUID

from pydantic import BaseModel, TypeAdapter
from pydantic.fields import FieldInfo

from planner_core.catalog.fields import MAX_NESTING
from planner_core.errors import InputError
from planner_core.language.shapes import ANY, Field, Kind, Shape, common, shape_of
from planner_core.values import to_value

type Side = Literal["input", "output"]

_NOT_NULL = object()
_KINDS: dict[type, Kind] = {
    bool: "boolean",
    int: "integer",
    float: "number",
    Decimal: "number",
    str: "string",
    date: "string",
    UUID: "string",
}

type Omittable[T] = Annotated[T | None, _NOT_NULL]
"""None when a plan leaves it out, yet a plan may not pass null: a null amount must not mean "refund everything"."""


@dataclass(frozen=True)
class Unit:
    """What a number counts: `Annotated[Decimal, Unit("dollars")]`."""

    name: str


@dataclass(frozen=True)
class Member:
    """A function's parameter, or a field of a TypedDict, dataclass or pydantic model."""

    attribute: str
    annotation: Any
    has_default: bool = False

    @property
    def infos(self) -> list[FieldInfo]:
        return [note for note in unwrap(self.annotation)[1] if isinstance(note, FieldInfo)]

    @property
    def required(self) -> bool:
        return not self.has_default and all(info.is_required() for info in self.infos)

    def name(self, side: Side) -> str:
        aliases = [info.validation_alias if side == "input" else info.serialization_alias for info in self.infos]
        return next((alias for alias in reversed(aliases) if isinstance(alias, str)), self.attribute)


def unwrap(annotation: Any) -> tuple[Any, list[Any]]:
    """The type itself, and the notes around it from the innermost out."""
    if get_origin(annotation) in (Annotated, Required, NotRequired):
        inner, *outer = get_args(annotation)
        bare, notes = unwrap(inner)
        return bare, [*notes, *outer]
    if hasattr(annotation, "__supertype__"):
        return unwrap(annotation.__supertype__)
    return NoneType if annotation is None else annotation, []


def alternatives(bare: Any) -> tuple[Any, ...]:
    return get_args(bare) if get_origin(bare) is Union else (bare,)


def is_record(bare: Any) -> bool:
    kind = get_origin(bare) or bare
    return isinstance(kind, type) and (
        issubclass(kind, BaseModel) or dataclasses.is_dataclass(kind) or hasattr(kind, "__required_keys__")
    )


def field_for(member: Member, side: Side, within: tuple[Any, ...] = (), name: str = "") -> Field:
    shape = shape_for(member.annotation, side, within)
    return Field(**vars(shape), name=name or member.name(side), required=member.required)


def shape_for(annotation: Any, side: Side, within: tuple[Any, ...] = ()) -> Shape:
    """`within` holds the types around this one, so that a recursive type ends."""
    bare, notes = unwrap(annotation)
    shape = _bare_shape(bare, side, within)
    stated: dict[str, Any] = {}
    for note in notes:
        if description := note if isinstance(note, str) else isinstance(note, FieldInfo) and note.description:
            stated["description"] = description
        elif isinstance(note, Unit):
            stated["unit"] = note.name
        elif note is _NOT_NULL and side == "input":
            stated["nullable"] = False
    return shape.model_copy(update=stated) if stated else shape


def _bare_shape(bare: Any, side: Side, within: tuple[Any, ...]) -> Shape:
    kind, arguments = get_origin(bare) or bare, get_args(bare)
    deeper, ends = (*within, bare), len(within) + 1 >= MAX_NESTING
    if kind in (Any, object) or isinstance(kind, TypeVar):
        return ANY
    if kind is NoneType:
        return shape_of(None)
    if kind is Literal:
        return _choices(arguments)
    if len(options := alternatives(bare)) > 1:
        shapes = [shape_for(option, side, within) for option in options if option is not NoneType]
        shape = common(shapes)
        return shape.model_copy(update={"nullable": shape.nullable or NoneType in options})
    if isinstance(kind, TypeAliasType):
        return ANY if bare in within else shape_for(_meaning(kind, arguments), side, deeper)
    if is_record(kind):
        members = [] if ends or bare in within else list(_members(kind, side))
        # Only a pydantic model answers to its aliases. The others keep their attributes' names.
        aliased = issubclass(kind, BaseModel)
        fields = (field_for(member, side, deeper, "" if aliased else member.attribute) for member in members)
        return Shape(type="object", fields=tuple(fields))
    if isinstance(kind, type):
        if issubclass(kind, Enum):
            return _choices(list(kind))
        if found := next((found for python, found in _KINDS.items() if issubclass(kind, python)), None):
            return Shape(type=found)
        if issubclass(kind, Mapping):
            return Shape(type="object")
        if kind is Sequence or issubclass(kind, list | tuple):
            items = [shape_for(item, side, deeper) for item in arguments if item is not ... and not ends]
            return Shape(type="array", items=common(items) if items else None)
    raise InputError(
        f"A plan cannot carry a value of type `{getattr(kind, '__name__', kind)}`.",
        "Use str, int, Decimal, float, bool, date, Literal, an Enum, list, dict, a TypedDict, dataclass or model.",
    )


def _meaning(alias: TypeAliasType, arguments: tuple[Any, ...]) -> Any:
    """What a `type` statement stands for, with these types for its parameters."""
    given = dict(zip(alias.__type_params__, arguments, strict=False))
    if not given or isinstance(alias.__value__, TypeVar):
        return given[alias.__value__] if given else alias.__value__
    return alias.__value__[*(given[parameter] for parameter in alias.__value__.__parameters__)]


def _choices(choices: Sequence[object]) -> Shape:
    values = [to_value(choice) for choice in choices]
    enum = tuple(value for value in values if value is not None)
    return common(map(shape_of, values)).model_copy(update={"enum": enum})


def _members(record: Any, side: Side) -> Iterator[Member]:
    if issubclass(record, BaseModel):
        record.model_rebuild()
        if record.__pydantic_root_model__:
            raise InputError(f"`{record.__name__}` is a RootModel, which has no fields.", "Use the type inside it.")
        for name, info in record.model_fields.items():
            if side == "input" or not info.exclude:
                yield Member(name, Annotated[info.annotation, *info.metadata, info])
        for name, computed in record.model_computed_fields.items() if side == "output" else ():
            returned = get_type_hints(computed.wrapped_property.fget, include_extras=True).get("return", Any)
            yield Member(computed.alias or name, Annotated[returned, computed.description or ""])
        return
    hints = get_type_hints(record, localns={record.__name__: record}, include_extras=True)
    if dataclasses.is_dataclass(record):
        for field in dataclasses.fields(record):
            if isinstance(field.default, FieldInfo):
                yield Member(field.name, Annotated[hints[field.name], field.default])
            elif field.init or side == "output":
                has_default = (field.default, field.default_factory) != (dataclasses.MISSING, dataclasses.MISSING)
                yield Member(field.name, hints[field.name], has_default)
        return
    for name, hint in hints.items():
        # `__required_keys__` cannot see these two marks when annotations are postponed.
        mark = get_origin(get_args(hint)[0] if get_origin(hint) is Annotated else hint)
        yield Member(name, hint, mark is NotRequired or (mark is not Required and name not in record.__required_keys__))


def to_python(annotation: Any, value: Any) -> Any:
    """A plan's value as a Decimal, Enum, date, dataclass or whatever else is asked for, within its constraints."""
    return TypeAdapter(_without_marks(annotation)).validate_python(value, by_name=True)


def _without_marks(annotation: Any) -> Any:
    bare, notes = unwrap(annotation)
    checks = [check for note in notes for check in (note.metadata if isinstance(note, FieldInfo) else [note])]
    return Annotated[bare, *checks] if checks else bare
