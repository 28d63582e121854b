"""What a step may read, for a form to offer."""

from collections.abc import Iterator
from dataclasses import replace

from planner_core.catalog import Catalog
from planner_core.language import ANY, Ref, Shape, Step
from planner_core.plan import Plan

_DEPTH = 3


def steps_in_reach(plan: Plan, step: Step) -> list[Step]:
    """Those that it can wait for without making a cycle."""
    at, graph = plan.graph.position.get(step.id), plan.graph
    return [one for one in graph.order if one.id != step.id and at not in graph.ancestors[graph.position[one.id]]]


def values_in_reach(plan: Plan, step: Step, catalog: Catalog) -> dict[Ref, Shape]:
    found = {ref: shape for name, given in plan.inputs.items() for ref, shape in _parts(Ref("context", name), given)}
    for one in steps_in_reach(plan, step):
        gives = catalog.by_id[one.capability].gives if one.capability in catalog.by_id else ANY
        if one.loop and not one.shares_loop(step):
            found[Ref("step", one.id)] = Shape(type="array", items=gives)
        else:
            found |= {ref: shape for ref, shape in _parts(Ref("step", one.id), gives) if ref.path}
    if step.loop and isinstance(step.loop.over, Ref):
        found = dict(_parts(Ref("item", step.loop.item), found.get(step.loop.over, ANY).items or ANY)) | found
    return found


def _parts(ref: Ref, shape: Shape) -> Iterator[tuple[Ref, Shape]]:
    yield ref, shape
    for field in shape.fields if len(ref.path) < _DEPTH else ():
        yield from _parts(replace(ref, path=(*ref.path, field.name)), field)
