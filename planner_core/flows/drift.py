"""How a catalog departs from what an approval bound."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from planner_core.catalog import Capability, Catalog
from planner_core.flows.contracts import contracts
from planner_core.hashing import canonical
from planner_core.language import Shape
from planner_core.plan import Plan, Policy


def drift(plan: Plan, approved: Iterable[Capability], catalog: Catalog, policies: Sequence[Policy] = ()) -> list[str]:
    """How `catalog` departs from the contracts that were approved, in sentences. Wording does not count."""
    current = {capability.id: capability for capability in contracts(plan, catalog, policies)}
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
