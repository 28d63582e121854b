"""A flow as ACM's `existingPlan`, with the wrapper that gives it bindings and the run rules."""

from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction
from functools import partial

import simplejson

from planner_core.export.options import Drafted
from planner_core.export.program import Task, program
from planner_core.export.targets import FINISH, START, refuse_unfit, support
from planner_core.flows import Flow
from planner_core.flows.names import plan_of
from planner_core.hashing import digest
from planner_core.language import Binary, Expression, Function, ListOf, Literal, ObjectOf, Unary, show, show_line
from planner_core.language.tree import children

FORMAT = 1
"""Of the tasks' inputs. The wrapper runs no other."""


def acm_files(flow: Flow, drafted: Drafted | None) -> dict[str, str]:
    tasks = program(flow)
    refuse_unfit(flow, "ACM", tasks, _obstacles)
    id = plan_of(flow.source) if drafted else flow.ref
    context_ref = drafted.context_ref if drafted else digest({})
    rationale = f"The approved flow {flow.ref}, revision {flow.revision}."
    steps = [task.step for task in tasks]
    waited_for = {name for step in steps for name in step.waits_for}
    about = {"flow": flow.ref, "revision": flow.revision, "planHash": flow.plan_hash, "tenant": flow.tenant}
    plan = {
        "id": id,
        "contextRef": context_ref,
        "capabilityMapVersion": flow.capability_map_version,
        "rationale": rationale,
        "alternatives": [other for other in (drafted.plan_ids if drafted else ()) if other != id.partition(".")[0]],
        # Only the wrapper knows the first task, so without it ACM stops before any step, and not after a wrong one.
        "tasks": [
            _task(START, START, "Start", {"format": FORMAT, **about, "capabilities": sorted(flow.catalog.by_id)}),
            *map(partial(_step, flow), tasks),
            _task(FINISH, FINISH, "Finish", {"steps": [step.id for step in steps]}),
        ],
        "edges": [
            *({"from": name, "to": step.id} for step in steps for name in step.waits_for or [START]),
            *({"from": step.id, "to": FINISH} for step in steps if step.id not in waited_for),
        ],
    }
    result = {"plans": [plan], "contextRef": context_ref, "rationale": rationale}
    document = {"plandesk": about, "plan": plan, "plannerResult": result}
    text = simplejson.dumps(document, indent=2, ensure_ascii=False) + "\n"
    return {f"{flow.name}.v{flow.version}.acm.json": text, **support(".mjs")}


def _task(id: str, capability: str, title: str, input: object) -> dict[str, object]:
    return {"id": id, "capability": capability, "capabilityRef": capability, "title": title, "input": input}


def _step(flow: Flow, task: Task) -> dict[str, object]:
    step = task.step
    parts = [simplejson.RawJSON(simplejson.dumps(part, ensure_ascii=False)) for part in task.parts]  # One to a line.
    rules = {"id": step.id, "idempotent": flow.catalog.by_id[step.capability].idempotent, "parts": parts}
    return _task(step.id, step.capability, show_line(step), {"plandesk": rules})


def _obstacles(task: Task) -> Iterator[str]:
    if task.step.id == "__proto__":
        yield "ACM cannot keep an output under that name. Rename the step."
    for name, value in task.step.bindings:
        for part in _inexact(value):
            yield (
                f"`{show(part)}` can have more digits than a JavaScript number holds, so `{name}` would be rounded. "
                "Pass it as text, or let the capability work it out."
            )


def _inexact(node: Expression) -> Iterator[Expression]:
    """The numbers that reach a task as numbers, and may not fit. In a guard or a text, every number is exact."""
    match node:
        case Literal(int() | Decimal() as number) if Decimal(repr(float(Decimal(number)))) != number:
            yield node
        case Binary("/", _, divisor) if not _always_ends(divisor):
            yield node
        case ListOf() | ObjectOf() | Function("first") | Unary("-") | Binary("+" | "-" | "*" | "/"):
            for child in children(node):
                yield from _inexact(child)


def _always_ends(divisor: Expression) -> bool:
    """Whether dividing by it never gives a recurring decimal, as with 2, 100 or 0.25."""
    if not (isinstance(divisor, Literal) and isinstance(divisor.value, int | Decimal)):
        return False
    whole = abs(Fraction(divisor.value).numerator)
    return not whole or pow(10, whole.bit_length(), whole) == 0
