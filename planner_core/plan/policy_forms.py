"""The common kinds of policy, as choices from which the rule is written, and into which it is read back."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from functools import partial, reduce

from planner_core.catalog import Capability
from planner_core.errors import InputError
from planner_core.language import ANY, Binary, Expression, Field, Function, Literal, Ref, Shape, parse_expression, show
from planner_core.language.evaluator import ORDERINGS
from planner_core.language.tree import operands
from planner_core.language.typed import typed_value
from planner_core.values import Scalar

_ID = re.compile(r"(?:^|[\W_])(?i:id)$|[a-z\d]I[dD]$")


@dataclass(frozen=True)
class Limit:
    """`amount <= 500`"""

    input: str
    sign: str
    bound: Scalar
    positive: bool = False
    """The input must be above 0 too, since a negative amount is within any upper limit."""

    @property
    def condition(self) -> Expression:
        return self.unless(None)

    def unless(self, excuse: Expression | None) -> Expression:
        """`excuse` allows more than the limit, but never an amount of 0 or less."""
        within = Binary(self.sign, amount := Ref("step", self.input), Literal(self.bound))
        allowed = Binary("or", within, excuse) if excuse else within
        return Binary("and", Binary(">", amount, Literal(0)), allowed) if self.positive else allowed


@dataclass(frozen=True)
class Prerequisite:
    """`amount <= 500 or (ask_manager.approved and ask_manager.amount == amount)`"""

    capability: str
    flag: str | None = None
    """The answer that must be true. With none, it is enough that the step ran."""
    same: tuple[str, ...] = ()
    """The inputs that both steps must have alike."""
    beyond: Limit | None = None
    """Within it, the step is not needed."""

    @property
    def condition(self) -> Expression:
        earlier = partial(Ref, "step", self.capability)
        met: Expression = earlier((self.flag,)) if self.flag else Function("ran", (earlier(),))
        alike = (Binary("==", earlier((name,)), Ref("step", name)) for name in self.same)
        needed = reduce(partial(Binary, "and"), alike, met)
        return self.beyond.unless(needed) if self.beyond else needed


@dataclass(frozen=True)
class Ban:
    """`lookup_customer.riskTier != "HIGH"`"""

    field: Ref
    """An input, a context value, or what an earlier step answers."""
    value: Scalar

    @property
    def condition(self) -> Expression:
        return Binary("!=", self.field, Literal(self.value))


type Form = Limit | Prerequisite | Ban


def rule_of(form: Form) -> str:
    return show(form.condition)


def form_of(rule: str) -> Form | None:
    """Only a form that gives this very rule back, so that to open a policy and save it changes nothing."""
    try:
        condition = parse_expression(rule)
    except InputError:
        return None
    forms = (read(condition) for read in (_limit, _ban, _prerequisite))
    return next((form for form in forms if form and parse_expression(rule_of(form)) == condition), None)


def offered(form: Form, own: Capability, others: Mapping[str, Capability]) -> bool:
    """Whether the lists below hold all of its choices, for a step that calls `own`."""

    def among(fields: list[Field], *names: object) -> bool:
        return set(names) <= {field.name for field in fields}

    match form:
        case Limit(name, _, bound):
            return among(amounts(own), name) and not Shape(type="number").misfit(bound)
        case Prerequisite(id, flag, same, beyond) if earlier := others.get(id):
            waived = not beyond or offered(beyond, own, others)
            return waived and (not flag or among(flags(earlier), flag)) and among(in_common(own, earlier), *same)
        case Ban(Ref("context"), value):
            # With no type to go by, the text "5" would be read back from its field as a number.
            return not isinstance(value, str) or typed_value(value, ANY, "") == value
        case Ban(Ref(_, name, ())):
            return among(single(own.inputs), name)
        case Ban(Ref(_, id, (name,))) if id in others:
            return among(single(others[id].outputs), name)
    return False


def amounts(capability: Capability) -> list[Field]:
    """The inputs that can have a limit."""
    return [field for field in capability.inputs if field.type in ("number", "integer")]


def flags(capability: Capability) -> list[Field]:
    return [field for field in capability.outputs if field.type == "boolean"]


def single(fields: tuple[Field, ...]) -> list[Field]:
    """Those that hold one value, which can be banned."""
    return [field for field in fields if field.type not in ("array", "object")]


def in_common(capability: Capability, earlier: Capability) -> list[Field]:
    """The inputs that an earlier step takes or gives too."""
    theirs = {(field.name, field.type) for field in (*earlier.inputs, *earlier.outputs)}
    return [field for field in single(capability.inputs) if (field.name, field.type) in theirs]


def to_match(capability: Capability, earlier: Capability) -> list[str]:
    """Of those in common, the amounts and ids. Unless they match, an approval of one refund allows any other."""
    counted = amounts(capability)
    return [field.name for field in in_common(capability, earlier) if field in counted or _ID.search(field.name)]


def unmatched(capability: Capability, same: Collection[str]) -> list[str]:
    """The amounts that can be anything, whatever the earlier step was asked."""
    return [field.name for field in amounts(capability) if field.name not in same]


# These guess from a rule's outline. `form_of` keeps a guess only if it is exact.
def _limit(node: Expression) -> Limit | None:
    match node:
        case Binary(sign, Ref("step", name, ()), Literal(bound)) if sign in ORDERINGS:
            return Limit(name, sign, bound)
        case Binary("and", _, rest) if limit := _limit(rest):
            return replace(limit, positive=True)
    return None


def _ban(node: Expression) -> Ban | None:
    match node:
        case Binary("!=", Ref("step", _, () | (str(),)) | Ref("context", _, ()) as field, Literal(value)):
            return None if value is None else Ban(field, value)
    return None


def _prerequisite(node: Expression) -> Prerequisite | None:
    match node:
        case Binary("and", _, Binary("or") as rest) if (form := _prerequisite(rest)) and form.beyond:
            return replace(form, beyond=replace(form.beyond, positive=True))
    *waivers, needed = operands(node, "or")
    met, *alike = operands(needed, "and")
    same = tuple(test.right.name for test in alike if isinstance(test, Binary) and isinstance(test.right, Ref))
    beyond = _limit(waivers[0]) if waivers else None
    match met:
        case Ref("step", capability, (str(flag),)):
            return Prerequisite(capability, flag, same, beyond)
        case Function("ran", (Ref("step", capability),)):
            return Prerequisite(capability, None, same, beyond)
    return None
