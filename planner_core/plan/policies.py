"""A standing business rule, and whether it allows one call."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product

from planner_core.catalog import Capability, Catalog, Effect
from planner_core.language import (
    UNKNOWN,
    AbsentError,
    EvaluationError,
    Expression,
    Ref,
    Shape,
    Unknown,
    parse_expression,
    refs,
    truth,
)
from planner_core.plan.paths import pick
from planner_core.plan.plan import Plan
from planner_core.records import Record
from planner_core.values import Value


@dataclass(frozen=True)
class Known:
    """Named values with their declared shape."""

    values: Mapping[str, Value]
    shape: Shape


class Policy(Record):
    """`rule` is a guard over the call's inputs, the context and, by capability id, the steps that it waits for."""

    name: str
    rule: str
    capability: str | None = None
    effect: Effect | None = None

    @cached_property
    def condition(self) -> Expression:
        return parse_expression(self.rule)

    def applies_to(self, capability: Capability) -> bool:
        effects = {capability.effect, "irreversible"} if capability.may_be_irreversible else {capability.effect}
        return self.capability in (None, capability.id) and self.effect in (None, *effects)

    def allows(self, inputs: Known, context: Known, earlier: Mapping[str, Sequence[Known]]) -> bool:
        """Only true allows. Where several earlier calls are of one capability, the rule must hold with one of them."""
        named = sorted({ref.name for ref in refs(self.condition) if ref.source == "step"} & earlier.keys())
        for calls in product(*(earlier[name] for name in named)):
            try:
                if truth(self.condition, _PolicyScope(inputs, context, dict(zip(named, calls, strict=True)))) is True:
                    return True
            except EvaluationError:
                continue
        return False


def applying(policies: Iterable[Policy], plan: Plan, catalog: Catalog) -> tuple[Policy, ...]:
    """Those that hold for some step of `plan`."""
    used = [catalog.by_id[step.capability] for step in plan.steps if step.capability in catalog.by_id]
    return tuple(policy for policy in policies if any(map(policy.applies_to, used)))


@dataclass(frozen=True)
class _PolicyScope:
    inputs: Known
    context: Known
    calls: Mapping[str, Known]

    def read(self, ref: Ref) -> Value | Unknown:
        if ref.source == "context":
            return pick(ref, self.context.values, self.context.shape, (ref.name, *ref.path))
        if ref.source == "policy":
            raise AbsentError("A policy cannot read another policy's decision.")
        if ref.name in self.inputs.values:
            return pick(ref, self.inputs.values, self.inputs.shape, (ref.name, *ref.path))
        # An omitted input is unknown too: a refund with no amount meets no limit, yet an approval can allow it.
        call = self.calls.get(ref.name)
        return pick(ref, call.values, call.shape, ref.path) if call else UNKNOWN

    def ran(self, step: str) -> bool:
        return step in self.calls
