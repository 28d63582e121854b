"""What a plan uses of each capability. An approval binds this, and nothing else of the catalog."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import TypeVar

from planner_core.catalog import Capability, Catalog
from planner_core.hashing import canonical
from planner_core.language import Expression, Function, Literal, Loop, Ref, Shape
from planner_core.plan import Plan

Path = tuple[str, ...]
AnyShape = TypeVar("AnyShape", bound=Shape)

# Ends the path of a value whose parts are not used: a list that is only looped over.
_ITSELF = ""


def contracts(plan: Plan, catalog: Catalog) -> tuple[Capability, ...]:
    """Each capability of `plan` that `catalog` has, cut down to its required inputs and the fields bound or read."""
    read = _read_paths(plan)
    bound: dict[str, set[str]] = defaultdict(set)
    for step in plan.steps:
        bound[step.capability] |= step.inputs.keys()
    return tuple(
        Capability(
            id=id,
            description=capability.description,
            effect=capability.effect,
            idempotent=capability.idempotent,
            inputs=tuple(field for field in capability.inputs if field.required or field.name in bound[id]),
            outputs=_cut(capability.gives, read[id]).fields,
        )
        for id in sorted(bound)
        if (capability := catalog.by_id.get(id))
    )


def drift(plan: Plan, approved: Iterable[Capability], catalog: Catalog) -> list[str]:
    """How `catalog` departs from the contracts that were approved, in sentences. Wording does not count."""
    current = {capability.id: capability for capability in contracts(plan, catalog)}
    found = []
    for old in approved:
        if not (new := current.get(old.id)):
            found.append(f"`{old.id}` is not in the catalog.")
            continue
        if new.effect != old.effect:
            found.append(f"The effect of `{old.id}` is now {new.effect}, not {old.effect}.")
        if old.idempotent and not new.idempotent:
            found.append(f"`{old.id}` is no longer safe to retry.")
        for side, before, after in (("input", old.takes, new.takes), ("output", old.gives, new.gives)):
            for name in dict.fromkeys(field.name for field in before.fields + after.fields):
                if _meaning(before.field(name)) != _meaning(after.field(name)):
                    found.append(f"The {side} `{name}` of `{old.id}` has changed.")
    return found


def _read_paths(plan: Plan) -> dict[str, set[Path]]:
    """For each capability, the paths of field names that are read from its output."""
    paths: dict[str, set[Path]] = defaultdict(set)
    for step in plan.steps:
        over = step.loop.over if step.loop and isinstance(step.loop.over, Ref) else None
        shallow = replace(step, loop=step.loop and Loop("", _itself(step.loop.over))).rewritten(_without_ran)
        for ref in shallow.refs:
            whole = replace(over, path=over.path + ref.path) if over and ref.source == "item" else ref
            if whole.source == "step" and whole.name in plan.by_id:
                paths[plan.by_id[whole.name].capability].add(tuple(key for key in whole.path if isinstance(key, str)))
    return paths


def _itself(node: Expression) -> Expression:
    return replace(node, path=(*node.path, _ITSELF)) if isinstance(node, Ref) else node


def _without_ran(node: Expression) -> Expression:
    return Literal(True) if isinstance(node, Function) and node.name == "ran" else node


def _cut(shape: AnyShape, paths: set[Path]) -> AnyShape:
    if () in paths:
        return shape
    below = {field.name: {path[1:] for path in paths if path[0] == field.name} for field in shape.fields}
    fields = tuple(_cut(field, below[field.name]) for field in shape.fields if below[field.name])
    return shape.model_copy(update={"fields": fields, "items": shape.items and _cut(shape.items, paths)})


def _meaning(shape: Shape | None) -> object:
    return shape and (
        shape.model_dump(exclude={"description", "enum", "fields", "items"}),
        set(map(canonical, shape.enum)),
        {field.name: _meaning(field) for field in shape.fields},
        _meaning(shape.items),
    )
