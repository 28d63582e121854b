"""The native catalog file. What is not understood is refused: a dropped `tenants` would open a capability to all."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, get_args

from planner_core.catalog.capability import Capability, Catalog, Effect, Example
from planner_core.catalog.fields import MAX_NESTING
from planner_core.errors import InputError, suggest
from planner_core.hashing import canonical
from planner_core.language.shapes import NOUNS, SPELLINGS, Field, Kind, Shape, kind_of
from planner_core.values import Value, to_value

READABLE = (
    "Give OpenAPI, Swagger, a list of MCP, OpenAI, Anthropic or ACM tools, a sheet made from the template, "
    "or JSON or YAML with a `capabilities` list."
)

_EFFECTS: dict[str, Effect] = {effect: effect for effect in get_args(Effect)}
_FLAGS = {"true": True, "yes": True, "false": False, "no": False}
_SEMANTIC = re.compile(r"(0|[1-9][0-9]{0,8})(\.(0|[1-9][0-9]{0,8})){2}(-[0-9A-Za-z.-]+)?(\+[0-9A-Za-z.-]+)?")
_KEYS = {model: tuple(model.model_fields) for model in (Catalog, Capability, Example, Field, Shape)}


def catalog_from(document: Value, name: str) -> Catalog:
    """`name` is what messages call the document. A bare list is taken as the capabilities."""
    if not isinstance(document, list | dict):
        raise InputError(f"{name} is not a catalog.", READABLE)
    top = _entry({"capabilities": document} if isinstance(document, list) else document, name, _KEYS[Catalog])
    capabilities = [
        capability_from(raw, f"{name}, capability {_label(raw, 'id', at)}")
        for at, raw in enumerate(top.sequence("capabilities"), 1)
    ]
    if not capabilities:
        raise top.error("There are no capabilities.", "List at least one under `capabilities`.")
    if twice := _repeated(capability.id for capability in capabilities):
        raise top.error(f"Two capabilities have the id `{twice}`.", "Rename one, or remove it.")
    requests = [_example(raw, f"{name}, request {at}") for at, raw in enumerate(top.sequence("requests"), 1)]
    catalog = Catalog(capabilities=tuple(capabilities), requests=tuple(requests))
    if (version := top.values.get("version")) is None:
        return catalog
    if not isinstance(version, str) or not _SEMANTIC.fullmatch(version):
        raise top.error("The `version` is not a semantic version.", "Write three numbers, such as 1.0.0.")
    return catalog.model_copy(update={"version": version})


@dataclass(frozen=True)
class _Entry:
    """One object of the file and its place. A key whose value is null counts as absent."""

    values: Mapping[str, Any]
    place: str

    def error(self, message: str, fix: str) -> InputError:
        return InputError(f"{self.place}: {message}", fix)

    def text(self, key: str) -> str:
        if (value := self.values.get(key)) is None or isinstance(value, str):
            return value or ""
        raise self.error(f"`{key}` is {_noun(value)}, not text.", "Write it as text, in quotes.")

    def name(self, key: str) -> str:
        if not (name := self.text(key).strip()):
            raise self.error(f"It has no `{key}`.", "Give it one.")
        if not name.isprintable():
            raise self.error(f"The `{key}` {name!r} holds a character that cannot be seen.", "Type it again.")
        return name

    def flag(self, key: str) -> bool:
        if (value := self.values.get(key)) is None or isinstance(value, bool):
            return bool(value)
        if isinstance(value, str) and (word := value.strip().casefold()) in _FLAGS:
            return _FLAGS[word]
        raise self.error(f"`{key}` is neither true nor false.", f"Write `{key}: true` or `{key}: false`.")

    def choice[T](self, key: str, choices: Mapping[str, T], default: T) -> T:
        if self.values.get(key) is None:
            return default
        word = str(self.values[key]).strip()
        if word.casefold() in choices:
            return choices[word.casefold()]
        # The choices are always listed, since the nearest spelling can mislead: `reversible` is not `irreversible`.
        listed = f"Choose from {', '.join(f'`{meaning}`' for meaning in dict.fromkeys(choices.values()))}."
        near = suggest(word, choices)
        raise self.error(f"There is no {key} `{word[:100]}`.", near if near == listed else f"{near} {listed}".strip())

    def sequence(self, key: str) -> Sequence[Any]:
        if (value := self.values.get(key)) is None or isinstance(value, list | tuple):
            return value or ()
        raise self.error(f"`{key}` is {_noun(value)}, not a list.", "Start each entry with `- `, or put them in `[ ]`.")

    def texts(self, key: str) -> tuple[str, ...]:
        found = [value] if isinstance(value := self.values.get(key), str) else self.sequence(key)
        if not all(isinstance(item, str) and item.strip() for item in found):
            raise self.error(f"An entry of `{key}` is blank or not text.", "Write each as text, in quotes.")
        return tuple(item.strip() for item in found)


def _entry(raw: object, place: str, keys: Collection[str]) -> _Entry:
    if not isinstance(raw, dict):
        example = next((key for key in ("id", "name", "goal") if key in keys), "type")
        raise InputError(f"{place}: It is {_noun(raw)}, not an object.", f"Write it with keys, such as `{example}`.")
    for key in raw:
        if key not in keys:
            raise InputError(f"{place}: There is no key `{key[:100]}`.", suggest(key, keys))
    return _Entry(raw, place)


def _label(raw: object, key: str, position: int) -> str:
    name = raw.get(key) if isinstance(raw, dict) else None
    return f"`{name[:100]}`" if isinstance(name, str) and name.strip() else str(position)


def _noun(value: Any) -> str:
    return "null" if value is None else NOUNS[kind_of(to_value(value))]


def _repeated(names: Iterable[str]) -> str | None:
    return next((name for name, times in Counter(names).items() if times > 1), None)


def capability_from(raw: object, place: str) -> Capability:
    entry = _entry(raw, place, _KEYS[Capability])
    tenants = entry.texts("tenants")
    if isinstance(entry.values.get("tenants"), str) and re.search("[,;]", tenants[0]):
        raise entry.error("`tenants` is one text that seems to name several.", "Write them as a list, in `[ ]`.")
    return Capability(
        id=entry.name("id"),
        description=entry.text("description"),
        effect=entry.choice("effect", _EFFECTS, "unknown"),
        inputs=_fields(entry, "inputs", 1),
        outputs=_fields(entry, "outputs", 1),
        tenants=tenants,
        idempotent=entry.flag("idempotent"),
        examples=entry.texts("examples"),
    )


def _example(raw: object, place: str) -> Example:
    entry = _entry(raw, place, _KEYS[Example])
    if not isinstance(context := to_value(entry.values.get("context")), dict | None):
        raise entry.error("`context` is not a set of named values.", 'Write it like {"region": "EU"}.')
    if not entry.text("goal").strip():
        raise entry.error("It has no `goal`.", "Write the request under that key.")
    return Example(title=entry.name("title"), goal=entry.text("goal"), context=context or {})


def _fields(owner: _Entry, key: str, depth: int) -> tuple[Field, ...]:
    fields, noun = [], key.removesuffix("s")
    for position, raw in enumerate(owner.sequence(key), 1):
        entry = _entry(raw, f"{owner.place}, {noun} {_label(raw, 'name', position)}", _KEYS[Field])
        fields.append(Field(name=entry.name("name"), required=entry.flag("required"), **_shape(entry, depth)))
    if twice := _repeated(field.name for field in fields):
        raise owner.error(f"Two {key} are named `{twice}`.", "Rename one, or remove it.")
    return tuple(fields)


def _shape(entry: _Entry, depth: int) -> dict[str, Any]:
    """What a field and a list's item have in common, as the arguments of either."""
    if depth > MAX_NESTING:
        raise entry.error(f"Fields are nested more than {MAX_NESTING} levels deep.", "Leave the deepest undeclared.")
    fields, items = _fields(entry, "fields", depth + 1), _items(entry, depth + 1)
    kind: Kind = entry.choice("type", SPELLINGS, "array" if items else "object" if fields else "any")
    if fields and items:
        raise entry.error("It has both `fields` and `items`.", "For a list of objects, put `fields` under `items`.")
    if fields and kind == "array":
        fields, items = (), Shape(type="object", fields=fields)
    if fields and kind != "object":
        raise entry.error(f"It is {NOUNS[kind]}, so it has no `fields`.", "Write `type: object`, or remove them.")
    if items and kind != "array":
        raise entry.error(f"It is {NOUNS[kind]}, so it has no `items`.", "Write `type: array`, or remove them.")
    nullable = entry.flag("nullable")
    return {
        "type": kind,
        "description": entry.text("description"),
        "enum": _enum(entry, kind, nullable),
        "fields": fields,
        "items": items,
        "nullable": nullable,
        "unit": entry.text("unit"),
    }


def _items(owner: _Entry, depth: int) -> Shape | None:
    if (raw := owner.values.get("items")) is None:
        return None
    entry = _entry({"type": raw} if isinstance(raw, str) else raw, f"{owner.place}, its items", _KEYS[Shape])
    return Shape(**_shape(entry, depth))


def _enum(entry: _Entry, kind: Kind, nullable: bool) -> tuple[Value, ...]:
    choices = tuple(map(to_value, entry.sequence("enum")))
    for choice in choices:
        if isinstance(choice, list | dict):
            raise entry.error(f"Its `enum` holds {_noun(choice)}.", "List only text, numbers, true or false.")
        if choice is None and not nullable and kind != "any":
            raise entry.error("Its `enum` holds null.", "Add `nullable: true`.")
        if why := Shape(type=kind, nullable=nullable).misfit(choice):
            fixes = {"array": "Put the `enum` under `items`.", "string": "Put it in quotes, or change the `type`."}
            fix = fixes.get(kind, "Correct it, or change the `type`.")
            raise entry.error(f"The `enum` value {canonical(choice)} {why}.", fix)
    return choices
