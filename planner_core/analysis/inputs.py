"""A plan's `input` lines: writing them from a context's types, and checking a context's values against them."""

from collections.abc import Iterator, Mapping

from planner_core.analysis.typecheck import TypeChecker
from planner_core.catalog import Catalog
from planner_core.findings import Finding, Place
from planner_core.language import ANY, Ref, Shape, shape_of, show
from planner_core.language.tree import context_name
from planner_core.plan import Plan
from planner_core.plan.usage import only_named, read_paths
from planner_core.values import to_value


def declared(plan: Plan, context: Mapping[str, Shape], catalog: Catalog) -> Plan:
    """`plan` with an `input` line for each value that it reads, as loose as the plan allows.

    A field that is not read is not named.
    """
    if not (
        shapes := {name: context[name] for name in plan.context_names if name in context and name not in plan.inputs}
    ):
        return plan

    def faults(trial: Mapping[str, Shape]) -> int:
        checker = TypeChecker(plan, catalog, {**trial, **plan.inputs})
        return sum(len(checker.check(step)) for step in plan.steps)

    paths, before = read_paths(plan), faults(shapes)
    for name, shape in shapes.items():
        named = only_named(shape, paths[Ref("context", name)])
        looser = (one for one in (named.widened(), named) if one == shape or faults({**shapes, name: one}) == before)
        shapes[name] = next(looser, shape)
    return Plan.parse(plan.with_inputs(shapes).text)


def misfits(plan: Plan, context: Mapping[str, object], catalog: Catalog) -> Iterator[Finding]:
    """Values of the right kind on which a run would still fail. The findings never quote a value."""
    wanted = [(name, shape, Place(part=f"input {name}")) for name, shape in plan.inputs.items()]
    for step in plan.steps:
        takes = capability.takes if (capability := catalog.by_id.get(step.capability)) else ANY
        wanted += [
            (read, takes.at([name]), Place(line=step.line, step=step.id, part=f"input {name}"))
            for name, value in step.bindings
            if (read := context_name(value)) is not None and not step.guard
        ]
    seen = set()
    for name, shape, place in wanted:
        if name not in context or name in seen:
            continue
        value = to_value(context[name])
        if shape.admits(shape_of(value).type) and (why := shape.misfit(value)):
            seen.add(name)
            code = "NOT_IN_ENUM" if shape.enum and value is not None else "WRONG_TYPE"
            yield Finding(
                code=code, message=f"`{show(Ref('context', name))}` {why}.", fix="Correct the context.", place=place
            )
