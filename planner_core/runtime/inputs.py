"""Checking a run's context before its first step. No message quotes a value."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from itertools import takewhile

from planner_core.analysis.inputs import misfits
from planner_core.errors import InputError
from planner_core.flows import Flow
from planner_core.language import Function, Ref, needed, refs, show, walk
from planner_core.plan import Plan
from planner_core.render.words import listed
from planner_core.values import Value, to_value


def checked_context(flow: Flow, given: Mapping[str, object]) -> dict[str, Value]:
    """The values that the flow and its policies read. Nothing else is kept or sent on."""
    if not isinstance(given, Mapping):
        raise InputError("The context is not a set of named values.", 'Write it like {"region": "EU"}.')
    plan = flow.plan
    by_policies = [ref.name for one in flow.policies for ref in refs(one.condition) if ref.source == "context"]
    read = dict.fromkeys(plan.context_names + by_policies)
    context = {name: to_value(given[name]) for name in read if name in given}
    strangers = {str(name).casefold(): str(name) for name in given if name not in read}
    for name in read:
        # Were it optional, a misspelt `amount` could turn a part refund into a full one.
        if name not in context and (close := get_close_matches(name.casefold(), strangers, 1, 0.85)):
            raise InputError(
                f"The context has `{strangers[close[0]]}`, which `{flow.name}` does not read, and lacks `{name}`.",
                f"Name it `{name}`, or leave it out.",
            )
    required = _required(plan)
    if missing := list(dict.fromkeys(_absent(context, required))):
        raise _lacking(flow, missing)
    # Null is as good as absent for an optional value.
    names = {ref.name for ref in required}
    present = {name: value for name, value in context.items() if value is not None or name in names}
    problems = [finding.message for finding in misfits(plan, present, flow.catalog)] or [
        f"`{show(Ref('context', name))}` {why}."
        for name, shape in plan.inputs.items()
        if name in present and (why := shape.misfit(present[name]))
    ]
    if problems:
        raise InputError(" ".join(problems), "Correct the context.")
    return context


def _required(plan: Plan) -> list[Ref]:
    """What is read, but for what the plan allows for being absent, with `exists` or `first`."""
    nodes = [node for step in plan.steps for expression in step.expressions for node in walk(expression)]
    tested = [
        ref
        for node in nodes
        if isinstance(node, Function) and node.name in ("exists", "first")
        for part in node.parts[: -1 if node.name == "first" else None]
        for ref in refs(part)
    ]
    certain = [ref for step in plan.steps if not step.guard for one in step.expressions for ref in needed(one)]
    return [
        ref
        for step in plan.steps
        for ref in step.refs
        if ref.source == "context" and (ref in certain or not any(_overlap(ref, other) for other in tested))
    ]


def _overlap(one: Ref, other: Ref) -> bool:
    shared = min(len(one.path), len(other.path))
    return (one.source, one.name, one.path[:shared]) == (other.source, other.name, other.path[:shared])


def _absent(context: dict[str, Value], required: list[Ref]) -> Iterator[Ref]:
    for ref in required:
        value: Value = context
        # A list's length, and null, are for the plan's guards to judge.
        for depth, key in enumerate(takewhile(lambda key: isinstance(key, str), (ref.name, *ref.path))):
            if not isinstance(value, dict):
                break
            if key not in value:
                yield Ref("context", ref.name, ref.path[:depth])
                break
            value = value[str(key)]


def _lacking(flow: Flow, missing: list[Ref]) -> InputError:
    types = flow.plan.input_types
    names = [f"`{show(ref).removeprefix('context.')}`" for ref in missing]
    example = ", ".join(f'"{name}": <{types.get(name, "any")}>' for name in dict.fromkeys(ref.name for ref in missing))
    return InputError(
        f"`{flow.name}` needs the input{'s' * (len(names) > 1)} {listed(names)}.",
        f"Add to the context (`--context` on the command line): {{{example}}}.",
    )
