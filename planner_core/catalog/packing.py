"""Capabilities as compact text, in which a field that recurs is written, and read back, once."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import simplejson

from planner_core.language import Field, Shape

if TYPE_CHECKING:
    from planner_core.catalog.capability import Capability


def pack(capabilities: Iterable[Capability]) -> str:
    """The same text for equal capabilities. A field is named by its place in a table."""
    table: dict[str, tuple[int, dict[str, Any]]] = {}
    placed: dict[int, int] = {}

    def place(shape: Shape) -> int:
        if id(shape) not in placed:
            row = {key: value for key, value in vars(shape).items() if value or key == "name"}
            if shape.fields:
                row["fields"] = list(map(place, shape.fields))
            if shape.items:
                row["items"] = place(shape.items)
            placed[id(shape)] = table.setdefault(repr(sorted(row.items())), (len(table), row))[0]
        return placed[id(shape)]

    rows = [
        one.model_dump(exclude={"inputs", "outputs"}, exclude_defaults=True)
        | {"inputs": list(map(place, one.inputs)), "outputs": list(map(place, one.outputs))}
        for one in capabilities
    ]
    return simplejson.dumps([[row for _, row in table.values()], rows], sort_keys=True, separators=(",", ":"))


def unpack(text: str) -> list[dict[str, Any]]:
    """The arguments of each capability."""
    table, rows = simplejson.loads(text, use_decimal=True)
    shapes: list[Shape] = []
    for row in table:
        if "fields" in row:
            row["fields"] = [shapes[at] for at in row["fields"]]
        if "items" in row:
            row["items"] = shapes[row["items"]]
        shapes.append(Field(**row) if "name" in row else Shape(**row))
    return [row | {side: [shapes[at] for at in row[side]] for side in ("inputs", "outputs")} for row in rows]
