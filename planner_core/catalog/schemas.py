"""JSON Schema as fields. A schema can be endless, so it is expanded from the top, within a budget."""

import heapq
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from decimal import Decimal
from itertools import count
from typing import Any, Literal

from planner_core.catalog.credentials import is_credential, withheld
from planner_core.catalog.imported import LimitError, Report, is_name, plain, shortened
from planner_core.catalog.references import MAX_HOPS, Node
from planner_core.catalog.units import stated_unit
from planner_core.errors import InputError
from planner_core.hashing import canonical
from planner_core.language import Field, Shape
from planner_core.language.shapes import SPELLINGS, Kind, kind_of, widest
from planner_core.values import Scalar

type Side = Literal["input", "output"]

MAX_LEVELS = 5
FIELD_BUDGET = 120
"""Of one body or response. Its top level is always whole."""
MAX_CHOICES = 300
MAX_WORK = 2_000_000
"""Fields and schemas that one import may go through, counting each use of a reference."""

_CUT = f"are large or recursive, so only their upper levels (about {FIELD_BUDGET} fields) are declared."


@dataclass(frozen=True)
class Flat:
    """One level of a schema, with its references, `allOf` and `oneOf` worked out."""

    kind: Kind | Literal["null"] = "any"
    description: str = ""
    enum: tuple[Scalar, ...] = ()
    nullable: bool = False
    unit: str = ""
    properties: dict[str, Node] = field(default_factory=dict)
    required: frozenset[str] = frozenset()
    items: Node | None = None
    marks: frozenset[str] = frozenset()
    """`readOnly`, `writeOnly` and `password`."""
    faults: tuple[str, ...] = ()
    """References that could not be followed."""


@dataclass
class _Branch:
    """A field, or a whole body, whose own fields are declared if the budget reaches them."""

    flat: Flat
    path: str = ""
    above: tuple[int, ...] = ()
    item: _Branch | None = None
    children: dict[str, _Branch] = field(default_factory=dict)


class Schemas:
    def __init__(self, report: Report) -> None:
        self._report = report
        self._work = 0
        # Each entry keeps its schema alive, since the key is that object's identity.
        self._flats: dict[int, tuple[object, Flat]] = {}
        self._shapes: dict[tuple[int, Side], tuple[Flat, Shape, list[str], int]] = {}
        self._open: set[int] = set()

    def shape(self, flat: Flat, side: Side) -> Shape:
        if (key := (id(flat), side)) in self._shapes:
            self._spend(self._shapes[key][3])
        else:
            notes, before = list[str](), self._work
            shape = Shape(**self._built(self._grown(flat, side, notes), side, notes))
            self._shapes[key] = flat, shape, notes, self._work - before
        self._report.changed(*self._shapes[key][2])
        return self._shapes[key][1]

    def outputs(self, schema: Node) -> tuple[Field, ...]:
        """A result that is not an object is one output, `result`."""
        shape = self.shape(self.flat(schema), "output")
        return shape.fields if shape.type in ("object", "any") else (shape.named("result"),)

    def flat(self, node: Node) -> Flat:
        if not isinstance(node.value, dict):
            return Flat(SPELLINGS.get(node.value.casefold(), "any")) if isinstance(node.value, str) else Flat()
        if (key := id(node.value)) in self._open:
            return Flat()
        if key not in self._flats:
            if len(self._open) > 2 * MAX_HOPS:
                return Flat(faults=(f"A schema is built on more than {MAX_HOPS} others in a chain.",))
            self._open.add(key)
            self._flats[key] = node.value, self._flattened(node)
            self._open.remove(key)
        return self._flats[key][1]

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > MAX_WORK:
            raise LimitError(f"Its schemas expand to more than {MAX_WORK:,} fields.", "Keep only what is needed.")

    def _flattened(self, node: Node) -> Flat:
        parts = []
        if node.text("$ref"):
            try:
                parts.append(self.flat(node.target()))
            except LimitError:
                raise
            except InputError as error:
                parts.append(Flat(faults=(str(error),)))
            if len(node.value) == 1:
                return parts[0]
        parts += (self.flat(self._base(part)) for part in node["allOf"].entries())
        for key in ("oneOf", "anyOf"):
            if options := list(map(self.flat, node[key].entries())):
                # An expandable field is its id, unless the call asks for more.
                ids = [one for one in options if one.kind == "string"] if node.get("x-expansionResources") else []
                self._spend(sum(1 + len(one.properties) + len(one.enum) for one in options))
                parts.append(_either(ids or options, node))
        # What a condition adds may be given, but is never required.
        branches = (self.flat(node[key]) for key in ("then", "else") if node.get(key))
        parts += (Flat(properties={name: node.holding({}) for name in one.properties}) for one in branches)
        parts.insert(0, _own(node))
        self._spend(sum(1 + len(part.properties) + len(part.enum) for part in parts))
        return _together(parts, node) if len(parts) > 1 else parts[0]

    def _base(self, part: Node) -> Node:
        """A parent may list its heirs under `oneOf`. An heir takes its parent's fields, and not its siblings'."""
        with suppress(InputError):
            parent = _named(part)
            options = parent["oneOf"].entries() + parent["anyOf"].entries()
            bases = (_named(base) for option in options[:MAX_HOPS] for base in _named(option)["allOf"].entries()[:5])
            if any(base.value is parent.value for base in bases):
                return parent.holding({key: one for key, one in parent.value.items() if key not in ("oneOf", "anyOf")})
        return part

    def _grown(self, flat: Flat, side: Side, notes: list[str]) -> _Branch:
        """Shallow objects first, and of those the small ones first."""
        queue: list[tuple[int, int, int, _Branch]] = []
        order, left = count(), FIELD_BUDGET

        def plant(branch: _Branch, lists: int = 0) -> _Branch:
            if branch.flat.kind == "array" and branch.flat.items and lists < 2:
                branch.item = plant(_Branch(self.flat(branch.flat.items), branch.path, branch.above), lists + 1)
            elif branch.flat.kind == "object" and branch.flat.properties:
                heapq.heappush(queue, (len(branch.above), len(branch.flat.properties), next(order), branch))
            return branch

        root = plant(_Branch(flat))
        while queue:
            level, size, _, branch = heapq.heappop(queue)
            own = id(branch.flat.properties)
            affordable = size <= left or level == 0 or (level == 1 and left > 0)
            if not affordable or level >= MAX_LEVELS or branch.above.count(own) > 1:
                notes.append(f"Its {side}s {_CUT}")
                continue
            left -= size
            self._spend(size)
            for name, schema in branch.flat.properties.items():
                child, path = self.flat(schema), f"{branch.path}.{name}".lstrip(".")
                if not is_name(name):
                    notes.append(f"An {side} whose name is blank or cannot be shown is left out.")
                elif side == "input" and "readOnly" in child.marks:
                    notes.append("Fields that are marked read-only are not inputs.")
                elif side == "output" and "writeOnly" in child.marks:
                    notes.append("Fields that are marked write-only are not outputs.")
                else:
                    branch.children[name] = plant(_Branch(child, path, (*branch.above, own)))
        return root

    def _built(self, branch: _Branch, side: Side, notes: list[str]) -> dict[str, Any]:
        flat, fields = branch.flat, []
        notes += (f"{fault} What it describes is taken as any value." for fault in flat.faults)
        for name, child in branch.children.items():
            one = Field(
                name=name, required=side == "input" and name in flat.required, **self._built(child, side, notes)
            )
            if side == "input" and ("password" in child.flat.marks or is_credential(one)):
                notes.append(withheld(child.path))
            else:
                fields.append(one)
        kind: Kind = "any" if flat.kind == "null" else flat.kind
        if len(choices := _choices(flat.enum, kind)) > MAX_CHOICES:
            notes.append(f"A field with more than {MAX_CHOICES} choices takes any value of its type.")
            choices = ()
        if branch.item and flat.enum and not branch.item.flat.enum:
            branch.item.flat = replace(branch.item.flat, enum=flat.enum)
        most = 400 if side == "input" and len(branch.above) < 2 else 160 if len(branch.above) < 2 else 100
        return {
            "type": kind,
            "description": shortened(flat.description, most),
            "enum": choices,
            "fields": fields,
            "items": Shape(**self._built(branch.item, side, notes)) if branch.item else None,
            "nullable": flat.nullable,
            "unit": flat.unit or (stated_unit(flat.description) if kind in ("number", "integer") else ""),
        }


def _named(node: Node) -> Node:
    return node.target() if node.text("$ref") else node


def _own(node: Node) -> Flat:
    """What a schema says itself, apart from those that it is built on."""
    raw, stated = node.value, node.get("type")
    words = [
        str(word).strip().casefold() for word in (stated if isinstance(stated, list) else [stated] if stated else [])
    ]
    listed = [raw["const"]] if "const" in raw else raw["enum"] if isinstance(raw.get("enum"), list) else []
    enum = (
        () if any(isinstance(one, list | dict) for one in listed) else tuple(one for one in listed if one is not None)
    )
    properties, items = node["properties"].members(), node["items"]
    if positions := node["prefixItems"].entries() or items.entries():
        items = node.holding({"anyOf": positions})
    kind: Kind | Literal["null"]
    if words or listed:
        kinds = [SPELLINGS.get(word, "any") for word in words if word not in ("null", "none")]
        kind = widest(kinds or map(kind_of, enum)) if kinds or enum else "any" if any(listed) else "null"
    else:
        kind = "array" if items.get("type") or items.get("$ref") else "any"
    if properties and (not words or not {*words} & {*SPELLINGS, "null"}):
        kind = "object"
    required = raw["required"] if isinstance(raw.get("required"), list) else []
    # Before draft 4, a property said itself that it was required. People still write that.
    required = [*required, *(name for name, schema in properties.items() if schema.get("required") is True)]
    marks = [key for key in ("readOnly", "writeOnly") if raw.get(key) is True]
    return Flat(
        kind=kind,
        description=plain(raw.get("description")),
        enum=enum,
        nullable="null" in words or None in listed or any(raw.get(key) is True for key in ("nullable", "x-nullable")),
        unit=node.text("x-unit") or node.text("unit"),
        properties={name: schema for name, schema in properties.items() if schema.value is not False},
        required=frozenset(name for name in required if isinstance(name, str)),
        items=items if items.value else None,
        marks=frozenset(marks + ["password"] * (raw.get("format") == "password")),
    )


def _together(parts: Sequence[Flat], node: Node) -> Flat:
    """`allOf`: a value that fits each part."""
    kinds = [part.kind for part in parts if part.kind != "any"]
    enums = [part.enum for part in parts if part.enum]
    shared = set(enums[0]).intersection(*enums) if enums else set()
    return Flat(
        kind="integer" if "integer" in kinds else kinds[0] if kinds else "any",
        description=next((part.description for part in parts if part.description), ""),
        enum=tuple(one for one in enums[0] if one in shared or not shared) if enums else (),
        nullable=any(part.nullable for part in parts),
        unit=next((part.unit for part in parts if part.unit), ""),
        properties=_properties([*parts[1:], parts[0]], "allOf", node),
        required=frozenset().union(*(part.required for part in parts)),
        items=_joined([part.items for part in parts if part.items], "allOf", node),
        marks=frozenset().union(*(part.marks for part in parts)),
        faults=_faults(parts),
    )


def _either(options: Sequence[Flat], node: Node) -> Flat:
    """`oneOf`: every option's fields, of which only those that all of them require are required."""
    nullable = any(one.kind == "null" or one.nullable for one in options)
    # Forms have no null, so some APIs let an empty text stand for it.
    real = [one for one in options if one.kind != "null" and one.enum != ("",)] or list(options)
    kind = widest(one.kind for one in real if one.kind != "null")
    return Flat(
        kind=kind,
        description=real[0].description if len(real) == 1 else "",
        enum=tuple(choice for one in options for choice in one.enum) if all(one.enum for one in real) else (),
        nullable=nullable,
        unit=real[0].unit if len({one.unit for one in real}) == 1 else "",
        properties=_properties(real, "anyOf", node),
        required=real[0].required.intersection(*(one.required for one in real)),
        items=_joined([one.items or node.holding({}) for one in real], "anyOf", node) if kind == "array" else None,
        marks=real[0].marks.intersection(*(one.marks for one in real)),
        faults=_faults(options),
    )


def _properties(parts: Sequence[Flat], joint: str, node: Node) -> dict[str, Node]:
    if len(having := [part.properties for part in parts if part.properties]) == 1:
        return having[0]
    found: dict[str, list[Node]] = {}
    for properties in having:
        for name, schema in properties.items():
            found.setdefault(name, []).append(schema)
    # In `allOf`, the later part refines the earlier, so its words come first.
    ordered = {name: schemas[::-1] if joint == "allOf" else schemas for name, schemas in found.items()}
    return {name: joined for name, schemas in ordered.items() if (joined := _joined(schemas, joint, node))}


def _joined(schemas: Sequence[Node], joint: str, node: Node) -> Node | None:
    if len(distinct := list({id(schema.value): schema for schema in schemas}.values())) < 2:
        return next(iter(distinct), None)
    return node.holding({joint: distinct, "description": distinct[0].get("description")})


def _faults(parts: Iterable[Flat]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(fault for part in parts for fault in part.faults))[:3]


def _choices(enum: Sequence[Scalar], kind: Kind) -> tuple[Scalar, ...]:
    """YAML makes numbers of the choices `1` and `2.5` of a text. Choices of another wrong type restrict nothing."""
    if kind == "string":
        enum = [canonical(one) if isinstance(one, int | Decimal) else one for one in enum]
    fits = all(Shape(type=kind).admits(found) for found in set(map(kind_of, enum)))
    return tuple({repr(one): one for one in enum}.values()) if fits else ()
