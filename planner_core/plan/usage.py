"""Which fields of its context and of each step's output a plan reads."""

from collections import defaultdict
from dataclasses import replace

from planner_core.language import Expression, Function, Literal, Loop, Ref, Shape
from planner_core.plan.plan import Plan

type FieldPath = tuple[str, ...]

# Ends the path of a value whose parts are not used: a list that is only looped over.
_ITSELF = ""


def read_paths(plan: Plan) -> dict[Ref, set[FieldPath]]:
    """For each context value and step, the paths of field names that are read, through a loop's item too."""
    paths: dict[Ref, set[FieldPath]] = defaultdict(set)
    for step in plan.steps:
        over = step.loop.over if step.loop and isinstance(step.loop.over, Ref) else None
        shallow = replace(step, loop=step.loop and Loop("", _itself(step.loop.over))).rewritten(_without_ran)
        for ref in shallow.refs:
            whole = replace(over, path=over.path + ref.path) if over and ref.source == "item" else ref
            paths[Ref(whole.source, whole.name)].add(tuple(key for key in whole.path if isinstance(key, str)))
    return paths


def cut[AnyShape: Shape](shape: AnyShape, paths: set[FieldPath]) -> AnyShape:
    """`shape` with only the fields on `paths`. Where a path ends, all below it stays."""
    if () in paths:
        return shape
    below = {field.name: {path[1:] for path in paths if path[0] == field.name} for field in shape.fields}
    fields = tuple(cut(field, below[field.name]) for field in shape.fields if below[field.name])
    return shape.model_copy(update={"fields": fields, "items": shape.items and cut(shape.items, paths)})


def only_named[AnyShape: Shape](shape: AnyShape, paths: set[FieldPath]) -> AnyShape:
    """`shape` with no field that `paths` do not spell out."""
    return cut(shape, {(*path, _ITSELF) for path in paths})


def _itself(node: Expression) -> Expression:
    return replace(node, path=(*node.path, _ITSELF)) if isinstance(node, Ref) else node


def _without_ran(node: Expression) -> Expression:
    return Literal(True) if isinstance(node, Function) and node.name == "ran" else node
