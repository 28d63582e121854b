"""A plan in plain sentences, generated from the plan alone."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from planner_core.catalog import Capability, Catalog, Effect
from planner_core.catalog.units import same_unit
from planner_core.language import (
    ANY,
    Binary,
    Expression,
    Function,
    ListOf,
    Literal,
    ObjectOf,
    Ref,
    Shape,
    Step,
    Template,
    Unary,
    show_value,
)
from planner_core.language.shapes import unit_in
from planner_core.language.tree import children
from planner_core.plan import Plan
from planner_core.render.words import listed, sentence_case, singular, words

COMPARISONS = {
    "==": ("is", "is not"),
    "!=": ("is not", "is"),
    ">": ("is above", "is at most"),
    ">=": ("is at least", "is below"),
    "<": ("is below", "is at least"),
    "<=": ("is at most", "is above"),
    "in": ("is in", "is not in"),
}
_ON_OMISSION = re.compile(r"\b(omit|default|if (not|empty|absent|left))", re.I)
_NUMERAL = re.compile(r"-?\d[\d.,]*")
_SIGNS = {"+": "+", "-": "−", "*": "×", "/": "÷"}


@dataclass(frozen=True)
class Told:
    """One step: what it does, when, and where each value comes from."""

    step: Step
    title: str
    """Without its number, which the list that it stands in shows."""
    description: str
    effect: Effect
    timing: list[str]
    """Its loop and its conditions."""
    waits: str
    values: list[tuple[str, str]]


@dataclass(frozen=True)
class Narrator:
    plan: Plan
    catalog: Catalog
    brief: bool = False
    """Leaves out which step a value comes from, where an arrow shows it."""
    numbered: Mapping[int, str] | None = None
    """Titles that were settled with another plan's."""

    @cached_property
    def titles(self) -> Mapping[int, str]:
        """By the identity of each step, since an invalid plan can repeat an id."""
        return self.numbered or told_apart(self.places)

    @property
    def places(self) -> dict[int, tuple[str, str]]:
        """What each step does, and its number in the story."""
        order = enumerate(self.plan.graph.order, 1)
        return {id(step): (title(self.capability(step)), f"step {number}") for number, step in order}

    def capability(self, step: Step) -> Capability:
        return self.catalog.by_id.get(step.capability) or Capability(id=step.capability)

    def title(self, step: Step | str) -> str:
        found = self.plan.by_id.get(step) if isinstance(step, str) else step
        return self.titles[id(found)] if found else str(step)

    def name(self, step: Step | str) -> str:
        return f"“{self.title(step)}”"

    def story(self) -> list[Told]:
        return [self.tell(step) for step in self.plan.graph.order]

    def tell(self, step: Step) -> Told:
        capability, graph = self.capability(step), self.plan.graph
        needs = dict.fromkeys(need for _, value in step.bindings for need in _needs(value, self.skippable))
        doubtful = [listed([self.name(name) for name in need], "or") for need in needs]
        timing = [
            f"Once {self.loop(step)}." if step.loop else "",
            f"Only if {self.condition(step.guard)}." if step.guard else "",
            *(f"Only if {steps} ran." for steps in doubtful),
        ]
        first = [self.name(name) for name in step.waits_for if name in graph.position]
        return Told(
            step=step,
            title=title(capability),
            description=capability.description,
            effect=capability.effect,
            timing=list(filter(None, timing)),
            waits=f"Waits for {listed(first)}." if first else "Starts at once.",
            values=[(words(name), self.binding(step, name)) for name in step.inputs]
            + _telling_omissions(step, capability),
        )

    @cached_property
    def skippable(self) -> set[str]:
        """The steps whose output may be unknown."""
        found: set[str] = set()
        for step in self.plan.graph.order:
            if step.guard or step.loop or any(any(_needs(value, found)) for _, value in step.bindings):
                found.add(step.id)
        return found

    def worst(self) -> list[tuple[Effect, list[str]]]:
        """The steps that do more than read, gravest first."""
        effects: tuple[Effect, ...] = ("irreversible", "unknown", "write")
        counts = Counter((one.effect, title(one)) for one in map(self.capability, self.plan.graph.order))
        looped = {title(self.capability(step)) for step in self.plan.steps if step.loop}

        def told(name: str, count: int) -> str:
            return f"{name} (for each item of a list)" if name in looped else name + f" ({count} times)" * (count > 1)

        groups = [(effect, [told(name, n) for (of, name), n in counts.items() if of == effect]) for effect in effects]
        return [(effect, titles) for effect, titles in groups if titles]

    def binding(self, step: Step, name: str) -> str:
        node, wanted = step.inputs[name], self.capability(step).takes.at([name])
        return self._measured(node, self.value(node, wanted), wanted)

    def loop(self, step: Step) -> str:
        return f"for each {_noun(step.loop.item)} in {self.value(step.loop.over)}" if step.loop else "once"

    def condition(self, node: Expression, *, negated: bool = False) -> str:
        match node:
            case Unary("not", operand):
                return self.condition(operand, negated=not negated)
            case Binary("and" | "or" as joint, left, right):
                text = f" {joint} ".join(self._clause(side, joint) for side in (left, right))
                return f"it is false that ({text})" if negated else text
            case Binary("in", left, ListOf(parts)) if parts:
                choices = [self.value(part, self._shape(left)) for part in parts]
                return f"{self._side(left)} is {'none' if negated else 'one'} of {listed(choices, 'or')}"
            case Binary(operator, left, right) if operator in COMPARISONS:
                sides = [self._side(left, self._shape(right)), self._side(right, self._shape(left))]
                if not isinstance(left, Literal) and not isinstance(right, Literal):
                    sides = list(map(self._measured, (left, right), sides, strict=True))
                return f"{sides[0]} {COMPARISONS[operator][negated]} {sides[1]}"
            case Function("ran", (Ref(name=step),)):
                return f"{self.name(step)} {'was skipped' if negated else 'ran'}"
            case Function("exists", (part,)):
                return f"{self.value(part)} is {'missing' if negated else 'there'}"
            case Ref("policy", step):
                return f"the policies {'deny' if negated else 'allow'} {self.name(step)}"
        return f"{self._flag(node)} is {'false' if negated else 'true'}"

    def value(self, node: Expression, shape: Shape = ANY) -> str:
        """`shape` is what it is given to or compared with, and lends a number its unit."""
        match node:
            case Literal(str(text)):
                return f"{_quoted(text)} {shape.unit}" if shape.unit and _NUMERAL.fullmatch(text) else _quoted(text)
            case Literal(None | bool() as constant):
                return "empty (null)" if constant is None else show_value(constant)
            case Literal(number):
                return f"{show_value(number)} {singular(shape.unit) if number == 1 else shape.unit}".strip()
            case Ref() if node.source != "policy":
                return self._ref(node)
            case ListOf(parts):
                return f"the list ({', '.join(self.value(part, shape.at([0])) for part in parts)})"
            case ObjectOf(keys, parts):
                pairs = (
                    f"{words(key)}: {self._measured(part, self.value(part, shape.at([key])), shape.at([key]))}"
                    for key, part in zip(keys, parts, strict=True)
                )
                return f"({'; '.join(pairs)})"
            case Template((first, *texts), parts):
                holes = (
                    f"⟨{self._measured(part, self.value(part))}⟩{_quoted(text)[1:-1]}"
                    for part, text in zip(parts, texts, strict=True)
                )
                return f"{_quoted(first)[:-1]}{''.join(holes)}”"
            case Function("first", parts):
                return ", or else ".join(self._operand(part, shape) for part in parts)
            case Function("len", (part,)):
                return f"the length of {self._operand(part)}"
            case Unary("-", operand):
                return f"minus {self._operand(operand, shape)}"
            case Binary("+" | "-" as operator, left, right):
                own = self._shape(node)
                own = own if own.unit else shape
                return f"{self._operand(left, own)} {_SIGNS[operator]} {self._operand(right, own)}"
            case Binary(operator, left, right) if operator in _SIGNS:
                left_side, right_side = (self._measured(side, self._operand(side)) for side in (left, right))
                return f"{left_side} {_SIGNS[operator]} {right_side}"
        return f"whether ({self.condition(node)})"

    def _flag(self, node: Expression) -> str:
        """A flag's name is seldom a noun, so it is quoted: “approved”, not "the approved"."""
        match node:
            case Ref("step", step, (str(name),)):
                return f"“{words(name)}”" + ("" if self.brief else f" from {self.name(step)}")
            case Ref("context", name, ()):
                return f"the given “{words(name)}”"
        return self._side(node)

    def _clause(self, node: Expression, joint: str) -> str:
        while (
            isinstance(node, Unary)
            and isinstance(node.operand, Unary)
            and node.operator == node.operand.operator == "not"
        ):
            node = node.operand.operand
        mixed = isinstance(node, Binary) and node.operator in {"and", "or"} - {joint}
        return f"({self.condition(node)})" if mixed else self.condition(node)

    def _operand(self, node: Expression, shape: Shape = ANY) -> str:
        return f"({self.value(node, shape)})" if isinstance(node, Binary) else self._side(node, shape)

    def _side(self, node: Expression, shape: Shape = ANY) -> str:
        loose = isinstance(node, Function) and node.name == "first"
        return f"({self.value(node, shape)})" if loose else self.value(node, shape)

    def _ref(self, ref: Ref) -> str:
        if ref.path and (ref.source != "step" or len(ref.path) > 1 or isinstance(ref.path[0], int)):
            key = ref.path[-1]
            part = f"item {key + 1}" if isinstance(key, int) else f"the {words(key)}"
            return f"{part} of {self._ref(replace(ref, path=ref.path[:-1]))}"
        if ref.source != "step":
            return f"the given {words(ref.name)}" if ref.source == "context" else f"that {_noun(ref.name)}"
        if not ref.path:
            return f"the result of {self.name(ref.name)}"
        return f"the {words(str(ref.path[0]))}" + ("" if self.brief else f" from {self.name(ref.name)}")

    def _measured(self, node: Expression, text: str, wanted: Shape = ANY) -> str:
        """`text` with the unit of a value that is not known yet. A literal has its unit already."""
        own, taken = unit_in(self._shape(node)), unit_in(wanted)
        if isinstance(node, Literal | ListOf | ObjectOf) or not (own or taken):
            return text
        if own and taken and not same_unit(own, taken):
            return f"{text} (in {own}, but taken as {taken})"
        return f"{text} (in {own})" if own else f"{text}, taken as {taken}"

    def _shape(self, node: Expression) -> Shape:
        match node:
            case Ref("step", name, path) if source := self.plan.by_id.get(name):
                # A step that loops gives a list of its outputs.
                return self.capability(source).gives.at(path[1:] if path and isinstance(path[0], int) else path)
            case Ref("context", given, path) if (declared := self.plan.inputs.get(given, ANY).at(path)).unit:
                return declared
            case Ref("context"):
                # An `input` line has no unit, so a given value counts in that of the inputs that it is passed to.
                takers = (
                    self.capability(step).takes.at([name])
                    for step in self.plan.steps
                    for name, value in step.bindings
                    if value == node
                )
                return Shape(unit=units.pop()) if len(units := set(map(unit_in, takers)) - {""}) == 1 else ANY
            case Ref("item", name, path):
                loops = {step.loop.over for step in self.plan.steps if step.loop and step.loop.item == name}
                lists = [self._shape(over) for over in loops if isinstance(over, Ref) and over.source == "step"]
                found = [one.at((0, *path) if one.type == "array" else path) for one in lists]
                return found[0] if len(found) == len(loops) and len({one.unit for one in found}) == 1 else ANY
            case Function("first") | Unary("-") | Binary("+" | "-"):
                units = {self._shape(part).unit for part in children(node)} - {""}
                return Shape(unit=units.pop()) if len(units) == 1 else ANY
        return ANY


def _noun(item: str) -> str:
    return words(item) if len(item) > 1 else "item"


def _needs(node: Expression, skippable: set[str]) -> Iterator[tuple[str, ...]]:
    """Groups of steps that may be skipped, of each of which one must have run for `node` to have a value."""
    match node:
        case Ref("step", name) if name in skippable:
            yield (name,)
        case Function("first", parts):
            if all(options := [[name for need in _needs(part, skippable) for name in need] for part in parts]):
                yield tuple(dict.fromkeys(name for option in options for name in option))
        case Function("ran" | "exists"):
            return
        case _:
            yield from (need for child in children(node) for need in _needs(child, skippable))


def _telling_omissions(step: Step, capability: Capability) -> list[tuple[str, str]]:
    """Inputs that are left out, where the catalog says what that does: a refund with no amount is a full refund."""
    return [
        (words(field.name), f"left out ({field.description.rstrip('.')})")
        for field in capability.inputs
        if capability.effect != "read" and field.name not in step.inputs and _ON_OMISSION.search(field.description)
    ]


def told_apart(places: Mapping[int, tuple[str, str]]) -> dict[int, str]:
    """A title that several steps have is followed by the step's place."""
    total = Counter(name for name, _ in places.values())
    return {key: f"{name}, {place}" if total[name] > 1 else name for key, (name, place) in places.items()}


def title(capability: Capability) -> str:
    return sentence_case(words(capability.id, capability.description))


def _quoted(text: str) -> str:
    """Invisible characters stay spelled out, and the text cannot close its own quotation."""
    return "“" + show_value(text)[1:-1].replace('\\"', '"').replace("“", '"').replace("”", '"') + "”"
