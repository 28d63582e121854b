"""What a plan uses of each capability. An approval binds this, and nothing else of the catalog."""

from collections import defaultdict
from collections.abc import Iterable

from planner_core.catalog import Capability, Catalog
from planner_core.language import Ref, refs
from planner_core.plan import Plan, Policy
from planner_core.plan.usage import FieldPath, cut, read_paths


def contracts(plan: Plan, catalog: Catalog, policies: Iterable[Policy] = ()) -> tuple[Capability, ...]:
    """Each capability of `plan` that `catalog` has, cut down to its required inputs and the fields bound or read."""
    paths = read_paths(plan)
    read: dict[str, set[FieldPath]] = defaultdict(set)
    bound: dict[str, set[str]] = defaultdict(set)
    for step in plan.steps:
        bound[step.capability] |= step.inputs.keys()
        read[step.capability] |= paths[Ref("step", step.id)]
    for policy in policies:
        named = [ref for ref in refs(policy.condition) if ref.source == "step"]
        for ref in filter(lambda ref: ref.path, named):
            read[ref.name].add(tuple(key for key in ref.path if isinstance(key, str)))
        # An input that a rule reads counts even where the plan leaves it out.
        for id in bound.keys() & catalog.by_id.keys():
            bound[id] |= {ref.name for ref in named if policy.applies_to(catalog.by_id[id])}
            bound[id] |= {str(ref.path[0]) for ref in named if ref.name == id and ref.path}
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
