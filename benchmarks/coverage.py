"""Measures coverage on right plans and on spoiled ones: python -m benchmarks.coverage FOLDER [--encoder off]."""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from benchmarks.cases import Case, read_sets
from planner_core.analysis.predictions import Json
from planner_core.language import Binary, Expression, Literal, Ref, Step, Unary, parse_expression, refs
from planner_core.plan import Plan
from planner_core.planners.offline import OfflinePlanner
from planner_core.settings import Settings
from planner_core.values import number


def right_plan(case: Case) -> Plan:
    return Plan(
        tuple(
            Step(
                step["id"],
                step["capability"],
                tuple((name, _value(bound)) for name, bound in step["inputs"].items()),
                parse_expression(step["guard"]) if step.get("guard") else None,
            )
            for step in case.answer["steps"]
        )
    )


def _value(bound: Json) -> Expression:
    if "step" in bound:
        return Ref("step", bound["step"], (bound["field"],))
    if "context" in bound:
        return Ref("context", bound["context"])
    value = bound.get("literal", "")
    return Literal(number(value) if isinstance(value, float) else value)


def trials(case: Case) -> Iterator[tuple[str, Plan]]:
    """The right plan, and where that covers everything, each way to spoil one of its last steps."""
    plan = right_plan(case)
    yield "right plan with a gap" if case.answer["uncovered"] else "right and whole plan", plan
    for step in () if case.answer["uncovered"] else plan.steps:
        if any(step.id in other.reads for other in plan.steps):
            continue
        yield "step dropped", Plan(tuple(other for other in plan.steps if other is not step))
        if other := _lookalike(case, plan, step):
            yield "step swapped", Plan(tuple(other if one is step else one for one in plan.steps))
        if isinstance(step.guard, Binary) and step.guard.operator in ("and", "or") and len(set(refs(step.guard))) > 1:
            turned = replace(step.guard, operator="or" if step.guard.operator == "and" else "and")
            yield "and for or", Plan(tuple(replace(step, guard=turned) if one is step else one for one in plan.steps))
        fed_by_guarded = any(plan.by_id[id].guard for id in step.reads)
        for name, guard in (("guard dropped", None), ("guard reversed", step.guard and Unary("not", step.guard))):
            if step.guard and not fed_by_guarded:
                yield name, Plan(tuple(replace(step, guard=guard) if other is step else other for other in plan.steps))


def _lookalike(case: Case, plan: Plan, step: Step) -> Step | None:
    """Another change to the same thing, with those of the step's values that it can take."""
    own, used = case.catalog.by_id[step.capability], {one.capability for one in plan.steps}
    for other in case.catalog.capabilities:
        names = [field.name for field in other.inputs]
        if (
            "read" not in (own.effect, other.effect)
            and other.id not in used
            and names[:1] == [f.name for f in own.inputs[:1]]
        ):
            return replace(step, capability=other.id, bindings=tuple(b for b in step.bindings if b[0] in names))
    return None


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a set whose answers say what is uncovered")
    parser.add_argument("--encoder", help="a folder with the embedding model, or off")
    arguments = parser.parse_args()
    planner = OfflinePlanner(Settings(encoder=arguments.encoder))
    flagged = defaultdict(list)
    for case in (case for cases in read_sets(arguments.folder).values() for case in cases):
        for name, plan in trials(case):
            flagged[name].append(bool(planner.cover(case.answer["request"], plan, case.catalog).uncovered))
    for name, outcomes in flagged.items():
        print(f"{name}: {sum(outcomes)} of {len(outcomes)} reported as not covered")


if __name__ == "__main__":
    main()
