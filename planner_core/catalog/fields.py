"""Fields by their dotted path, and as a person declares one in a line: `items[].price: number in cents`."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from planner_core.errors import InputError
from planner_core.language import Field, Shape
from planner_core.language.shapes import NOUNS, SPELLINGS, Kind

MAX_NESTING = 20
"""Levels of fields and items. A catalog within it can be written, hashed and read back within the limit on values."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")
_TYPES: dict[str, Kind] = {
    **SPELLINGS,
    **{noun.removeprefix("a ").removeprefix("an "): kind for kind, noun in NOUNS.items()},
    **dict.fromkeys(("date", "datetime", "date-time", "email", "url", "id", "enum", "choice"), "string"),
    **dict.fromkeys(("yes/no", "true/false"), "boolean"),
    **dict.fromkeys(("double", "currency", "money"), "number"),
    "": "any",
}
_LINE = re.compile(r"(?P<path>[^:()*]+)(?P<star>\*?)\s*(?::(?P<type>[^()]*))?(?:\((?P<remarks>[^()]*)\))?")


def name_words(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name)]


def innermost(shape: Shape) -> Shape:
    """A list's item, however many lists it is in."""
    return innermost(shape.items) if shape.items else shape


def by_path(fields: Iterable[Field], above: str = "") -> Iterator[tuple[str, Field]]:
    """Every field, each before its own. A path passes through lists without a mark."""
    for field in fields:
        yield above + field.name, field
        yield from by_path(innermost(field).fields, f"{above}{field.name}.")


def with_fields(shape: Any, change: Callable[[tuple[Field, ...]], tuple[Field, ...]]) -> Any:
    """`shape` with other fields, or with other fields in its items."""
    update = {"items": with_fields(shape.items, change)} if shape.items else {"fields": change(shape.fields)}
    return shape.model_copy(update=update)


def altered(fields: tuple[Field, ...], path: str, update: dict[str, Any] | None) -> tuple[Field, ...]:
    """With the field at `path` updated or, for None, removed."""

    def one(field: Field) -> Field:
        if field.name == path:
            return field.model_copy(update=update)
        if (rest := path.removeprefix(f"{field.name}.")) == path:
            return field
        changed: Field = with_fields(field, lambda own: altered(own, rest, update))
        return changed

    return tuple(one(field) for field in fields if update is not None or field.name != path)


def overlaid(fields: Sequence[Field], over: Sequence[Field]) -> tuple[Field, ...]:
    """With the fields of `over` added. Where both have one, what `over` states of it wins."""
    found = {field.name: field for field in fields}
    for field in over:
        found[field.name] = _overlaid(found[field.name], field) if field.name in found else field
    return tuple(found.values())


def _overlaid(under: Any, over: Any) -> Any:
    if under.items and over.fields:
        return with_fields(under, lambda own: overlaid(own, over.fields))
    stated = {key: value for key, value in vars(over).items() if value and (key, value) != ("type", "any")}
    if over.type not in (under.type, "any"):
        return under.model_copy(update={"enum": (), "fields": (), "items": None} | stated)
    parts = {"fields": overlaid(under.fields, over.fields)}
    items = {"items": _overlaid(under.items, over.items)} if under.items and over.items else {}
    return under.model_copy(update=stated | parts | items)


def typed(text: str) -> Shape:
    """`text`, `number in cents`, `list of text`, `string[]`, or the choices, as in `pending|delivered`."""
    text = " ".join(text.split())
    if len(text) > 2000 or len(re.findall(r"\[|\bof\b", text)) > 4:
        raise InputError(f"The type `{text[:60]}…` is too long.", "Write one such as `text` or `list of number`.")
    if inner := re.fullmatch(r"(?:list|array)(?: of (.+)| ?[\[<](.+)[\]>])|(.+)\[\]", text, re.I):
        return Shape(type="array", items=typed(inner[1] or inner[2] or inner[3]))
    if "|" in text:
        choices = dict.fromkeys(filter(None, map(str.strip, text.split("|"))))
        if not all(choice.casefold() in (*SPELLINGS, "null", "none") for choice in choices):
            return Shape(type="string", enum=tuple(choices))
        kinds = [SPELLINGS[word] for choice in choices if (word := choice.casefold()) in SPELLINGS]
        return Shape(type=kinds[0] if len(kinds) == 1 else "any", nullable=len(kinds) < len(choices))
    word, _, unit = text.partition(" in ")
    if (kind := _TYPES.get(word.casefold(), _TYPES.get(word.casefold().removesuffix("s")))) is None:
        raise InputError(
            f"There is no type `{word[:60]}`.",
            "Write text, number, integer, boolean, object, any, `list of` one of those, or choices such as `a|b`.",
        )
    return Shape(type=kind, unit=unit)


def placed(path: str, shape: Shape, *, required: bool = False) -> Field:
    """The field at `path`, inside the objects and lists (`items[]`) that lead to it. `\\.` is a dot in a name."""
    *above, last = names = [name.strip().replace("\\.", ".") for name in re.split(r"(?<!\\)\.", path)]
    names = [name.removesuffix("[]").strip() for name in names]
    if not all(name and name.isprintable() for name in names) or len(names) > MAX_NESTING // 2 - 2:
        raise InputError(
            f"`{path[:100]}` cannot name a field.", "Write a name, or a short path such as `address.city`."
        )
    if last.endswith("[]") and shape.type != "array":
        shape = Shape(type="array", items=shape)
    field = shape.named(names[-1]).model_copy(update={"required": required})
    for written, name in reversed([*zip(above, names, strict=False)]):
        holder = Shape(type="object", fields=(field,))
        field = (Shape(type="array", items=holder) if written.endswith("[]") else holder).named(name)
    return field


def declared(line: str) -> Field:
    """`name: type`. A `*` after the name, or `(required)` at the end, makes it required."""
    if not (parts := _LINE.fullmatch(line.strip())):
        raise InputError(f"`{line[:100]}` does not declare a field.", "Write it like `total: number in euros`.")
    remarks = [remark.strip() for remark in re.split("[,;]", parts["remarks"] or "")]
    kinds = [text for text in (parts["type"], *remarks) if text and text.casefold() not in ("required", "optional")]
    if len(kinds) > 1:
        raise InputError(
            f"`{line[:100]}` gives more than a type.", "Write it like `total: number in euros (required)`."
        )
    required = bool(parts["star"]) or "required" in map(str.casefold, remarks)
    return placed(parts["path"], typed("".join(kinds)), required=required)
