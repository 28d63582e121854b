"""Whether a policy makes sense for a catalog, and its rule as the guard of one step."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial, reduce

from planner_core.analysis.typecheck import TypeChecker
from planner_core.catalog import Capability, Catalog
from planner_core.errors import InputError, suggest
from planner_core.language import (
    ANY,
    Binary,
    Expression,
    Function,
    Input,
    Ref,
    Shape,
    Step,
    refs,
    rewrite,
    show_name,
    walk,
)
from planner_core.language.evaluator import ORDERINGS
from planner_core.language.shapes import common
from planner_core.language.tree import operands
from planner_core.plan import Plan, Policy


def faults(policy: Policy, catalog: Catalog) -> Iterator[str]:
    """A policy with a slip in it would guard nothing, or deny everything."""
    if not (policy.capability or policy.effect):
        yield "It names neither a capability nor an effect. Say which steps it is for."
        return
    if policy.capability and policy.capability not in catalog.by_id:
        fix = suggest(policy.capability, catalog.by_id, "The catalog lists what there is.")
        yield f"The catalog has no capability `{policy.capability}`. {fix}"
        return
    try:
        rule = policy.condition
    except InputError as error:
        yield str(error)
        return
    if policy.capability and not policy.applies_to(catalog.by_id[policy.capability]):
        yield f"The effect of `{policy.capability}` is not {policy.effect}, so it applies to no step."
        return
    inputs = _inputs(policy, catalog)
    for ref in refs(rule):
        if ref.source == "policy":
            yield "A policy cannot read another policy's decision."
        elif ref.source == "step" and ref.name not in inputs and ref.name not in catalog.by_id:
            fix = suggest(ref.name, [*inputs, *catalog.by_id], "Text goes in quotes.")
            yield f"`{show_name(ref.name)}` is neither an input of the step nor a capability. {fix}"
        elif ref.source == "step" and ref.path and ref.name in inputs and ref.name in catalog.by_id:
            fix = "A plan could pass off the one as the other. Rename the capability in the catalog."
            yield f"`{show_name(ref.name)}` is both an input of the step and a capability. {fix}"
        elif Function("ran", (ref,)) in walk(rule) and ref.name not in catalog.by_id:
            yield f"`{show_name(ref.name)}` is an input, which cannot run. Write `exists({show_name(ref.name)})`."
        else:
            continue
        return
    plan, calls, guard = as_plan(policy, catalog)
    for finding in TypeChecker(plan, calls, plan.inputs).check(Step("", "", guard=guard)):
        text = f"{finding.message} {finding.fix}".replace("A guard", "A rule")
        yield reduce(lambda told, name: told.replace(f"`context.{name}", f"`{name}"), inputs, text)


def _inputs(policy: Policy, catalog: Catalog) -> dict[str, Shape]:
    found: dict[str, list[Shape]] = {}
    for capability in filter(policy.applies_to, catalog.capabilities):
        for field in capability.inputs:
            found.setdefault(field.name, []).append(field)
    return {name: common(shapes) for name, shapes in found.items()}


def as_plan(policy: Policy, catalog: Catalog) -> tuple[Plan, Catalog, Expression]:
    """The rule as a guard in a made-up plan, whose context is the step's inputs and whose steps are the calls read."""
    rule, inputs = policy.condition, _inputs(policy, catalog)

    def as_context(node: Expression) -> Expression:
        return replace(node, source="context") if isinstance(node, Ref) and node.name in inputs else node

    named = {ref.name for ref in refs(rule) if ref.source == "step"} - inputs.keys()
    calls = (one.model_copy(update={"outputs": one.recalled.fields}) for one in map(catalog.by_id.__getitem__, named))
    context = {ref.name: ANY for ref in refs(rule) if ref.source == "context"} | inputs
    plan = Plan((*(Input(*pair) for pair in context.items()), *(Step(id, id) for id in named)))
    return plan, Catalog(capabilities=tuple(calls)), rewrite(rule, as_context)


def inputs_read(policy: Policy, capability: Capability) -> list[str]:
    named = (ref.name for ref in refs(policy.condition) if ref.source == "step")
    return [name for name in dict.fromkeys(named) if capability.takes.field(name)]


def inputs_limited(policy: Policy, capability: Capability) -> list[str]:
    """The inputs that the rule holds above or below something."""
    limits = (node for node in walk(policy.condition) if isinstance(node, Binary) and node.operator in ORDERINGS)
    named = {ref.name for node in limits for ref in refs(node)}
    return [name for name in inputs_read(policy, capability) if name in named]


def mending(policy: Policy, step: Step, plan: Plan, catalog: Catalog) -> Expression | None:
    """The guard to offer. None where a limited input is left out: it would also stop every call within the limit."""
    if any(name not in step.inputs for name in inputs_limited(policy, catalog.by_id[step.capability])):
        return None
    return as_guard(policy.condition, step, plan, catalog)


def as_guard(
    rule: Expression, step: Step, plan: Plan, catalog: Catalog, preferred: Step | None = None
) -> Expression | None:
    """A rule in the terms of `plan`, without the alternatives that it has no values for. None if none is left."""
    at = plan.graph.position[step.id]
    others = [one for place, one in enumerate(plan.steps) if place != at and at not in plan.graph.ancestors[place]]
    usable = [one for one in others if not one.loop or one.shares_loop(step)]
    # A step that it waits for already comes before one that it would have to start waiting for.
    usable.sort(key=lambda one: (one is preferred, plan.graph.position[one.id] in plan.graph.ancestors[at]))
    calls = {one.capability: one for one in usable}

    def own_item(node: Expression) -> Expression:
        return (
            replace(node, name=step.loop.item)
            if step.loop and isinstance(node, Ref) and node.source == "item"
            else node
        )

    def value(ref: Ref) -> Expression | None:
        if ref.source == "context":
            return ref
        if ref.name in step.inputs:
            return _within(step.inputs[ref.name], ref.path)
        if not (call := calls.get(ref.name)):
            return None
        name = str(ref.path[0]) if ref.path else ""
        if name and not catalog.by_id[ref.name].gives.field(name):
            return _within(rewrite(call.inputs[name], own_item), ref.path[1:]) if name in call.inputs else None
        return Ref("step", call.id, ref.path)

    def translated(node: Expression) -> Expression | None:
        if isinstance(node, Binary) and node.operator in ("and", "or"):
            left, right = translated(node.left), translated(node.right)
            if node.operator == "or":
                return Binary("or", left, right) if left and right else left or right
            return left and right and conjunction(operands(left, "and") + operands(right, "and"))
        if not all(values := [value(ref) for ref in refs(node)]):
            return None
        found = dict(zip(refs(node), values, strict=True))
        return rewrite(node, lambda part: found[part] or part if isinstance(part, Ref) else part)

    return translated(rule)


def _within(value: Expression, path: tuple[str | int, ...]) -> Expression | None:
    return value if not path else replace(value, path=value.path + path) if isinstance(value, Ref) else None


def conjunction(tests: list[Expression]) -> Expression | None:
    kept = [test for test in dict.fromkeys(tests) if not is_idle(test)]
    return reduce(partial(Binary, "and"), kept or tests[:1]) if tests else None


def is_idle(test: Expression) -> bool:
    """`x == x`, as when a rule wants two steps to be for the same order, and the plan gives both the same value."""
    return isinstance(test, Binary) and test.operator == "==" and test.left == test.right
