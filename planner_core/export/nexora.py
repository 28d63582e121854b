"""A flow as Java for Nexora: its steps and triggers, and the plugin that plans and runs them."""

import re
from collections.abc import Iterator
from functools import partial
from string import Template
from typing import NamedTuple

from planner_core.errors import RefusedError
from planner_core.export import java
from planner_core.export.options import Packages
from planner_core.export.program import Task, Term, literal, program
from planner_core.export.targets import refuse_unfit, support
from planner_core.flows import Flow
from planner_core.flows.triggers import Part, Trigger
from planner_core.flows.wording import tokens
from planner_core.language import ANY, Binary, Expression, Function, Literal, Ref, Shape, Step, show, show_line
from planner_core.language.tree import operands

_HEADING = re.compile(r"^(package|import static|import) (plandesk|com\.nexora)\b", re.M)


def nexora_files(flow: Flow, packages: Packages) -> dict[str, str]:
    renamed = {"plandesk": java.package(packages.java), "com.nexora": java.package(packages.nexora)}
    tasks, name = program(flow), java.class_name(flow.name)
    refuse_unfit(flow, "Nexora", tasks, partial(_obstacles, flow))
    triggers = [_Method("Trigger", at, one.wording, _trigger(one)) for at, one in enumerate(flow.triggers, 1)]
    steps = [_Method("Task", at, show_line(one.step), _task(one)) for at, one in enumerate(tasks, 1)]
    sizes = [java.size(method.term) for method in triggers + steps]
    if sum(sizes) > java.MOST_IN_CLASS or max(sizes) > java.MOST_IN_METHOD:
        raise RefusedError(f"`{flow.ref}` is too large for one Java class.", "Split the flow into several.")
    about = (flow.name, flow.version, flow.tenant, flow.revision, flow.plan_hash)
    (template,) = support(".template").values()
    text = Template(template).substitute(
        package=packages.java,
        name=name,
        flow=java.expression(("new Flow", *about, _list_of(triggers), _list_of(steps)), 1),
        methods="".join(method.text for method in triggers + steps),
    )
    return {f"{name}.java": text} | {
        file: _HEADING.sub(lambda found: f"{found[1]} {renamed[found[2]]}", code)
        for file, code in support(".java").items()
    }


class _Method(NamedTuple):
    """Each step and trigger has its own, since one method could not hold a long flow."""

    kind: str
    at: int
    comment: str
    term: Term

    @property
    def name(self) -> str:
        return f"{self.kind.lower()}{self.at}"

    @property
    def text(self) -> str:
        return (
            f"\n    // {java.quoted(self.comment)}\n    private static {self.kind} {self.name}() {{\n"
            f"        return {java.expression(self.term, 2)};\n    }}\n"
        )


def _list_of(methods: list[_Method]) -> Term:
    return ("List.of", *((method.name,) for method in methods))


def _task(task: Task) -> Term:
    return ("new Task", task.step.id, task.step.capability, *task.parts)


def _trigger(trigger: Trigger) -> Term:
    return ("new Trigger", *map(_place, trigger.parts))


def _place(part: Part) -> Term:
    if (slot := part.slot) and slot.kind == "choice":
        ways: list[Term] = [("choice", literal(slot.value(tokens(spelt))), *way) for way, spelt in part.ways.items()]
        return ("choiceSlot", slot.name, *ways)
    ((key,),) = part.ways
    if not slot:
        return ("word", key)
    return ("numberSlot" if slot.kind in ("number", "integer") else "textSlot", slot.name, key)


def _obstacles(flow: Flow, task: Task) -> Iterator[str]:
    step = task.step
    if java.size(_task(task)) > java.MOST_IN_METHOD:
        yield "It is too large for a Java method. Take its long lists from the context."
    for name, value in step.bindings:
        takes = flow.catalog.by_id[step.capability].takes.at([name])
        if takes.misfit(None) is None and _may_be_null(value, step, flow):
            yield (
                f"`{name}` can be null, and Nexora leaves a null input out of the call. "
                + (
                    "Leave it out of the step."
                    if value == Literal(None)
                    else f"Give it another value with `first`, or add `if exists({show(value)})`."
                )
            )


def _may_be_null(node: Expression, step: Step, flow: Flow) -> bool:
    """By its declared type. A null that nothing declares fails the step when it runs."""
    if {Function("exists", (node,)), Binary("!=", node, Literal(None))} & set(operands(step.guard, "and")):
        return False
    match node:
        case Function("first", parts):
            return _may_be_null(parts[-1], step, flow)
        case Ref():
            return _declared(node, step, flow).nullable
    return node == Literal(None)


def _declared(ref: Expression, step: Step, flow: Flow) -> Shape:
    match ref:
        case Ref("context", name, path):
            return flow.plan.inputs.get(name, ANY).at(path)
        case Ref("item", _, path) if step.loop:
            return _declared(step.loop.over, step, flow).at([0, *path])
        case Ref("step", name, path):
            other = flow.plan.by_id[name]
            gives = flow.catalog.by_id[other.capability].gives
            return (Shape(items=gives) if other.loop and not step.shares_loop(other) else gives).at(path)
    return ANY
