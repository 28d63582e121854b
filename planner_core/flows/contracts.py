"""What a plan uses of each capability. An approval binds this, and nothing else of the catalog."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from planner_core.catalog import Capability, Catalog
from planner_core.hashing import canonical
from planner_core.language import Ref, Shape
from planner_core.plan import Plan
from planner_core.plan.usage import FieldPath, cut, read_paths


def contracts(plan: Plan, catalog: Catalog) -> tuple[Capability, ...]:
    """Each capability of `plan` that `catalog` has, cut down to its required inputs and the fields bound or read."""
    paths = read_paths(plan)
    read: dict[str, set[FieldPath]] = defaultdict(set)
    bound: dict[str, set[str]] = defaultdict(set)
    for step in plan.steps:
        bound[step.capability] |= step.inputs.keys()
        read[step.capability] |= paths[Ref("step", step.id)]
    return tuple(
        Capability(
            id=id,
            description=capability.description,
            effect=capability.effect,
            idempotent=capability.idempotent,
            inputs=tuple(field for field in capability.inputs if field.required or field.name in bound[id]),
            outputs=cut(capability.gives, read[id]).fields,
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


def _meaning(shape: Shape | None) -> object:
    return shape and (
        shape.model_dump(exclude={"description", "enum", "fields", "items"}),
        set(map(canonical, shape.enum)),
        {field.name: _meaning(field) for field in shape.fields},
        _meaning(shape.items),
    )
