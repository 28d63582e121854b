"""Every finding on a plan at once, each with its place and a fix."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from planner_core.analysis.typecheck import TypeChecker
from planner_core.catalog import Catalog
from planner_core.errors import suggest
from planner_core.findings import Finding, Place
from planner_core.language import Input, Shape, Step, show_name, show_shape
from planner_core.plan import Plan
from planner_core.request import DEFAULT_TENANT
from planner_core.settings import STEP_LIMIT


def validate(
    plan: Plan,
    catalog: Catalog,
    context: Mapping[str, Shape] | None = None,
    tenant: str = DEFAULT_TENANT,
    step_limit: int = STEP_LIMIT,
) -> list[Finding]:
    """`context` holds the types of the request's values, which stand in for missing `input` lines."""
    context, own = context or {}, catalog.for_tenant(tenant)
    checker = TypeChecker(plan, own, {**context, **plan.inputs})
    findings = [
        *(line.finding for line in plan.unreadable),
        *_size(plan, step_limit),
        *_declarations(plan, context),
        *_ids(plan),
        *_cycles(plan),
        *(found for step in plan.steps for found in _capability(step, catalog, own, tenant)),
        *(found for step in plan.graph.order for found in checker.check(step)),
        *_repeats(plan, own),
    ]
    return sorted(dict.fromkeys(findings), key=lambda found: (found.severity != "error", found.place.line or 0))


def _at(step: Step) -> Place:
    return Place(line=step.line, step=step.id)


def _size(plan: Plan, limit: int) -> Iterator[Finding]:
    if not plan.steps and not plan.unreadable:
        yield Finding(
            code="EMPTY_PLAN", message="The plan has no steps.", fix="Add one: `name = capability(input=...)`."
        )
    if len(plan.steps) > limit:
        yield Finding(
            code="TOO_MANY_STEPS",
            message=f"The plan has {len(plan.steps)} steps, and the limit is {limit}.",
            fix="Use a loop, split the flow, or raise `step_limit` in the settings.",
        )


def _declarations(plan: Plan, context: Mapping[str, Shape]) -> Iterator[Finding]:
    seen = set()
    for line in plan.lines:
        if not isinstance(line, Input):
            continue
        place = Place(line=line.line, part=f"input {line.name}")
        if line.name in seen:
            message = f"The input `{line.name}` is declared twice."
            yield Finding(code="DUPLICATE_INPUT", message=message, fix="Remove one of the lines.", place=place)
        if (given := context.get(line.name)) and not line.shape.admits(given.type):
            yield Finding(
                code="WRONG_TYPE",
                message=f"`{line.name}` is declared as {line.shape.noun}, but the context gives {given.noun}.",
                fix=f"Correct the context, or declare `input {show_name(line.name)}: {show_shape(given)}`.",
                place=place,
            )
        seen.add(line.name)


def _ids(plan: Plan) -> Iterator[Finding]:
    for step in plan.steps:
        if plan.by_id[step.id] is not step:
            message = f"Two steps are named `{step.id}`."
            yield Finding(code="DUPLICATE_ID", message=message, fix="Rename one, or remove it.", place=_at(step))
        if step.loop and step.loop.item in plan.by_id:
            message = f"`{step.loop.item}` names both a step and this loop's item."
            yield Finding(code="DUPLICATE_ID", message=message, fix="Rename the item.", place=_at(step))
        if step.id in step.waits_for:
            message = f"`{step.id}` waits for itself."
            yield Finding(code="SELF_REFERENCE", message=message, fix="Name an earlier step instead.", place=_at(step))


def _cycles(plan: Plan) -> Iterator[Finding]:
    for steps in plan.graph.cycles:
        yield Finding(
            code="CYCLE",
            message=f"{', '.join(f'`{step.id}`' for step in steps)} wait for one another, so none can start.",
            fix="Remove the reference or the `after` that points back.",
            place=_at(steps[0]),
        )


def _capability(step: Step, catalog: Catalog, own: Catalog, tenant: str) -> Iterator[Finding]:
    if step.capability in own.by_id:
        return
    if step.capability in catalog.by_id:
        yield Finding(
            code="OTHER_TENANT",
            message=f"The tenant `{tenant}` may not use `{step.capability}`.",
            fix="Use another capability, or add this tenant to its `tenants` in the catalog.",
            place=_at(step),
        )
    else:
        yield Finding(
            code="UNKNOWN_CAPABILITY",
            message=f"The catalog has no capability `{step.capability}`.",
            fix=suggest(step.capability, own.by_id, "The catalog lists what can be done."),
            place=_at(step),
        )


def _repeats(plan: Plan, catalog: Catalog) -> Iterator[Finding]:
    first: dict[Step, Step] = {}
    for step in plan.steps:
        twin = first.setdefault(replace(step, id="", bindings=tuple(sorted(step.bindings)), after=()), step)
        capability = catalog.by_id.get(step.capability)
        if twin.id != step.id and capability and capability.effect != "read" and not capability.idempotent:
            yield Finding(
                code="REPEATED_CALL",
                severity="warning",
                message=f"`{step.id}` makes the very same call as `{twin.id}`, so it happens twice.",
                fix="Remove one, unless that is meant.",
                place=_at(step),
            )
