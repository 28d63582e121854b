"""What each expression of a step reads, and whether its type fits where it stands."""

import re
import shlex
from collections.abc import Mapping
from dataclasses import dataclass, field

from planner_core.catalog import Catalog
from planner_core.catalog.units import same_unit, unit_clashes
from planner_core.errors import suggest
from planner_core.findings import Finding, Place, Severity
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
    refs,
    shape_of,
    show,
    show_name,
    show_shape,
    show_value,
)
from planner_core.language.evaluator import ORDERINGS, moment
from planner_core.language.shapes import common
from planner_core.language.tree import NULL
from planner_core.masking import holds_mask
from planner_core.plan import Plan
from planner_core.values import Scalar

BOOLEAN, INTEGER, NUMBER, STRING, LIST = (
    Shape(type=kind) for kind in ("boolean", "integer", "number", "string", "array")
)

_DECLARE = "If it exists, declare it in the capability's `outputs` in the catalog"
_BRACED = re.compile(r"\{\s*([\w-]+)[.\[][^{}]*\}")
_DOTTED = re.compile(r"([\w-]+)\.(\w+)")


@dataclass(frozen=True)
class TypeChecker:
    plan: Plan
    catalog: Catalog
    context: Mapping[str, Shape]

    def check(self, step: Step) -> list[Finding]:
        return _StepChecker(self.plan, self.catalog, self.context, step).check()


@dataclass
class _StepChecker:
    """A part that is already at fault has the shape `ANY`, so that one mistake gives one finding."""

    plan: Plan
    catalog: Catalog
    context: Mapping[str, Shape]
    step: Step
    part: str | None = None
    item: Shape | None = None
    findings: list[Finding] = field(default_factory=list)

    def check(self) -> list[Finding]:
        step = self.step
        if step.loop:
            self.part = "loop"
            over = self.expect(step.loop.over, LIST, "A loop")
            self.item = (over.part(0) or ANY) if over.type == "array" else None
        if step.guard:
            self.part = "guard"
            self.expect(step.guard, BOOLEAN, "A guard")
        self.part = "after"
        for name in step.after:
            self.named_step(name)
        capability = self.catalog.by_id.get(step.capability)
        for name, value in step.bindings:
            self.part = f"input {name}"
            self.give(name, value, capability.takes if capability else None, f"`{step.capability}`")
        self.part = None
        if capability:
            self.require(capability.takes, list(step.inputs), f"`{step.capability}`")
        return self.findings

    def report(self, code: str, message: str, fix: str, severity: Severity = "error") -> Shape:
        place = Place(line=self.step.line, step=self.step.id, part=self.part)
        self.findings.append(Finding(code=code, message=message, fix=fix, severity=severity, place=place))
        return ANY

    def give(self, name: str, value: Expression, takes: Shape | None, owner: str) -> None:
        wanted = takes and takes.field(name)
        if takes and not wanted:
            fix = suggest(name, (known.name for known in takes.fields), "Or remove it.")
            self.report("UNDECLARED_INPUT", f"{owner} has no input `{name}`.", fix)
        self.expect(value, wanted or ANY, f"`{name}`")

    def require(self, takes: Shape, given: list[str], owner: str) -> None:
        for wanted in takes.fields:
            if wanted.required and wanted.name not in given:
                hint = f": {wanted.description.rstrip('.')}" if wanted.description else ""
                self.report("MISSING_INPUT", f"{owner} needs `{wanted.name}`.", f"Give it {wanted.noun}{hint}.")

    def expect(self, node: Expression, wanted: Shape, owner: str) -> Shape:
        match node:
            case Function("first", (*earlier, last)):
                lenient = wanted.model_copy(update={"nullable": True})
                shapes = [*(self.expect(part, lenient, owner) for part in earlier), self.expect(last, wanted, owner)]
                return common(shapes).model_copy(update={"nullable": shapes[-1].nullable})
            case ListOf(parts) if wanted.items:
                for part in parts:
                    self.expect(part, wanted.at([0]), f"An item of {owner}")
                return wanted
            case ObjectOf(keys, parts) if wanted.fields:
                for key, part in zip(keys, parts, strict=True):
                    self.give(key, part, wanted, owner)
                self.require(wanted, list(keys), owner)
                return wanted
        shape = self.shape(node)
        null_refused = shape.nullable and not wanted.nullable and wanted.type != "any"
        if not _fits(shape, wanted) or (null_refused and node == NULL):
            noun, given = _noun(wanted), "null" if node == NULL else _noun(shape)
            return self.report(
                "WRONG_TYPE", f"{owner} needs {noun}, but `{show(node)}` is {given}.", _retype(node, wanted)
            )
        if wanted.enum and (strays := [choice for choice in shape.enum if choice not in wanted.enum]):
            certain = len(strays) == len(shape.enum)
            message = f"{owner} does not take {show_value(strays[0])}" + (
                "." if certain else f", which `{show(node)}` can be."
            )
            self.report("NOT_IN_ENUM", message, _choose(strays[0], wanted), "error" if certain else "warning")
        self.units(owner, wanted, f"`{show(node)}`", shape)
        return shape

    def units(self, one: str, shape: Shape, other: str, other_shape: Shape) -> None:
        """Only a warning where the two may be one unit under two names."""
        for path, first, second in unit_clashes(shape, other_shape):
            fix = "Convert it, as with `* 100` or `/ 100`, or correct the unit in the catalog."
            has = f"has `{path[1:]}`" if path else "is"
            message = f"{one} {has} in {first}, but {other} {has} in {second}."
            self.report("WRONG_UNIT", message, fix, "warning" if same_unit(first, second) is None else "error")

    def shape(self, node: Expression) -> Shape:
        match node:
            case Literal(None):
                return shape_of(None)
            case Literal(value):
                self.plain_text(value)
                return Shape(type=shape_of(value).type, enum=(value,))
            case Ref():
                return self.read(node)
            case ListOf(parts):
                return Shape(type="array", items=common(map(self.shape, parts)) if parts else None)
            case ObjectOf(keys, parts):
                fields = (self.shape(part).named(key) for key, part in zip(keys, parts, strict=True))
                return Shape(type="object", fields=tuple(fields))
            case Template(texts, parts):
                for text in filter(holds_mask, texts):
                    self.plain_text(text)
                for part in parts:
                    self.shape(part)
                return STRING
            case Function("first"):
                return self.expect(node, ANY, "`first`")
            case Function("len", (part, *_)):
                if (shape := self.shape(part)).type not in ("string", "array", "object", "any"):
                    self.report(
                        "WRONG_TYPE", f"`{show(part)}` is {shape.noun}, which has no length.", "Leave out `len`."
                    )
                return INTEGER
            case Function(_, (part, *_)):
                self.shape(part)
                return BOOLEAN
            case Unary("not", operand):
                self.expect(operand, BOOLEAN, "`not`")
                return BOOLEAN
            case Unary(_, operand):
                shape = self.expect(operand, NUMBER, "`-`")
                return Shape(type=shape.type, unit=shape.unit)
        assert isinstance(node, Binary)
        return self.binary(node)

    def binary(self, node: Binary) -> Shape:
        if node.operator in ("and", "or"):
            for side in (node.left, node.right):
                self.expect(side, BOOLEAN, f"`{node.operator}`")
            return BOOLEAN
        left, right = self.shape(node.left), self.shape(node.right)
        if node.operator not in ("*", "/"):
            self.units(f"`{show(node.left)}`", left, f"`{show(node.right)}`", right)
        if node.operator in ("==", "!="):
            self.comparable(node.left, left, node.right, right)
        elif node.operator == "in":
            self.member(node, left, right)
        elif node.operator in ORDERINGS:
            self.ordered(node, left, right)
        else:
            return self.arithmetic(node, left, right)
        return BOOLEAN

    def comparable(self, one: Expression, shape: Shape, other: Expression, other_shape: Shape) -> None:
        if isinstance(one, Literal):
            one, shape, other, other_shape = other, other_shape, one, shape
        if not shape.admits(other_shape.type) and not other_shape.admits(shape.type):
            message = f"`{show(one)}` is {shape.noun}, but it is compared with `{show(other)}`, {other_shape.noun}."
            self.report("WRONG_TYPE", message, _retype(other, shape))
        elif (
            shape.enum
            and other_shape.enum
            and not isinstance(one, Literal)
            and set(shape.enum).isdisjoint(other_shape.enum)
        ):
            self.report("NOT_IN_ENUM", f"`{show(one)}` is never {show(other)}.", _choose(other_shape.enum[0], shape))

    def member(self, node: Binary, needle: Shape, among: Shape) -> None:
        if isinstance(node.right, ListOf):
            for part in node.right.parts:
                self.comparable(node.left, needle, part, self.shape(part))
        elif among.type == "array":
            self.comparable(node.left, needle, node.right, among.items or ANY)
        elif among.type == "string" and needle.enum and not isinstance(node.left, Literal):
            fix = f"List the choices: `[{', '.join(map(show_value, needle.enum))}]`."
            self.report("WRONG_TYPE", f"`{show(node)}` looks for a choice in a text.", fix)
        elif among.type != "any" and not (among.type == "string" and STRING.admits(needle.type)):
            self.report("WRONG_TYPE", f"`{show(node)}` looks for {needle.noun} in {among.noun}.", "Look in a list.")

    def ordered(self, node: Binary, left: Shape, right: Shape) -> None:
        numbers = NUMBER.admits(left.type) and NUMBER.admits(right.type)
        dates = all(STRING.admits(side.type) and all(moment(str(text)) for text in side.enum) for side in (left, right))
        if not (numbers or dates) or NULL in (node.left, node.right):
            self.report(
                "WRONG_TYPE",
                f"`{show(node)}` puts {left.noun} and {right.noun} in order, and only numbers and dates have one.",
                'Write a number without quotes and a date as "2027-01-31", or compare with `==` or `in`.',
            )

    def arithmetic(self, node: Binary, left: Shape, right: Shape) -> Shape:
        kinds = {left.type, right.type}
        if node.operator == "+" and kinds <= {"string", "any"}:
            return STRING if "string" in kinds else ANY
        if not kinds <= {"number", "integer", "any"}:
            fix = 'Calculate with numbers only. To put a value in a text, write f"... {step.field}".'
            return self.report("WRONG_TYPE", f"`{show(node)}` calculates with {left.noun} and {right.noun}.", fix)
        shape = NUMBER if "number" in kinds or node.operator == "/" else INTEGER if kinds == {"integer"} else ANY
        # A product may be a share or a conversion, so only a sum keeps its unit.
        return shape.model_copy(update={"unit": left.unit or right.unit}) if node.operator in "+-" else shape

    def plain_text(self, value: Scalar) -> None:
        """A reference inside quotes would be sent as it stands, and would look right to a reader."""
        if not isinstance(value, str):
            return
        if holds_mask(value):
            fix = "Pass the real value in the context, and read it as `context.name`."
            self.report("MASKED_VALUE", "It holds the stand-in for a key or card number, not the value.", fix)
        roots = {*self.plan.by_id, "context", "outputs", "tasks", *([self.step.loop.item] if self.step.loop else [])}
        if braced := next((found for found in _BRACED.finditer(value) if found[1] in roots), None):
            self.report("REFERENCE_IN_TEXT", f"`{braced[0]}` would be sent as it stands.", 'Write the text as f"...".')
        elif dotted := _DOTTED.fullmatch(value):
            step = self.plan.by_id.get(dotted[1])
            source = step and self.catalog.by_id.get(step.capability)
            if (source and source.gives.field(dotted[2])) or (dotted[1] == "context" and dotted[2] in self.context):
                self.report("REFERENCE_IN_TEXT", f"`{value}` is in quotes, so it is only text.", "Remove the quotes.")

    def named_step(self, name: str) -> Step | None:
        if name not in self.plan.by_id and all(line.finding.place.step != name for line in self.plan.unreadable):
            fix = (
                f"Did you mean `{show(Ref('context', name))}`?"
                if name in self.context
                else f"Write `{name.lower().replace('none', 'null')}`."
                if name in ("True", "False", "None")
                else suggest(name, (id for id in self.plan.by_id if id != self.step.id), "Text goes in quotes.")
            )
            self.report("UNKNOWN_STEP", f"No step is named `{name}`.", fix)
        return self.plan.by_id.get(name)

    def read(self, ref: Ref) -> Shape:
        if ref.source == "context":
            if ref.name not in self.context:
                declare = f"Declare it, as in `input {show_name(ref.name)}: string`, or put it in the context."
                fix = suggest(ref.name, self.context, declare)
                return self.report("UNKNOWN_CONTEXT", f"The context has no value `{ref.name}`.", fix)
            return self.follow(ref, self.context[ref.name], declared=False)
        if ref.source == "item":
            from_step = self.step.loop is not None and any(found.names_step for found in refs(self.step.loop.over))
            return self.follow(ref, self.item, declared=from_step) if self.item else ANY
        source = self.named_step(ref.name)
        if ref.source == "policy":
            return BOOLEAN
        if not source or not (capability := self.catalog.by_id.get(source.capability)):
            return ANY
        paired = self.part != "loop" and self.step.shares_loop(source)
        listed = Shape(type="array", items=capability.gives)
        return self.follow(ref, listed if source.loop and not paired else capability.gives, declared=True)

    def follow(self, ref: Ref, shape: Shape, *, declared: bool) -> Shape:
        """`declared` is set for an output, of which only what the catalog declares may be read."""
        for at, key in enumerate(ref.path):
            so_far = show(Ref(ref.source, ref.name, ref.path[:at]))
            if not shape.admits("array" if isinstance(key, int) else "object"):
                fix = f"Loop over it, or take one item: `{so_far}[0]`." if shape.type == "array" else f"Use `{so_far}`."
                return self.report("WRONG_TYPE", f"`{so_far}` is {shape.noun}, so `{show(ref)}` cannot be read.", fix)
            if isinstance(key, str) and not shape.field(key) and (declared or shape.fields):
                known = [one.name for one in shape.fields]
                if declared:
                    code, fix = (
                        "UNDECLARED_OUTPUT",
                        f"{suggest(key, known)} {self.how_to_declare(ref, at, shape)}".strip(),
                    )
                else:
                    code, fix = "UNKNOWN_CONTEXT", suggest(key, known, "If it exists, declare it in its `input` line.")
                return self.report(code, f"`{so_far}` has no `{key}`.", fix)
            shape = shape.part(key) or ANY
        return shape

    def how_to_declare(self, ref: Ref, at: int, shape: Shape) -> str:
        path, name = ref.path, ref.name
        if ref.source == "item" and self.step.loop and isinstance(over := self.step.loop.over, Ref):
            path, name = (*over.path, 0, *path), over.name
        if not (source := self.plan.by_id.get(name)):
            return f"{_DECLARE}."
        dotted = "".join("[]" if isinstance(key, int) else f".{key}" for key in path).removeprefix("[]").lstrip(".")
        why = "An import declares only the upper levels of a large response. " if at and not shape.fields else ""
        command = shlex.join(["plandesk", "catalog", "annotate", source.capability, "--output", f"{dotted}: TYPE"])
        return f"{why}{_DECLARE}: on the Catalog page, or with `{command}`."


def _fits(shape: Shape, wanted: Shape) -> bool:
    parts = [(shape.items, wanted.items), *((shape.field(known.name), known) for known in wanted.fields)]
    complete = not shape.fields or all(shape.field(known.name) for known in wanted.fields if known.required)
    return wanted.admits(shape.type) and complete and all(_fits(given, part) for given, part in parts if given and part)


def _noun(shape: Shape) -> str:
    return f"`{show_shape(shape)}`" if shape.items or shape.fields else shape.noun


def _retype(node: Expression, wanted: Shape) -> str:
    if isinstance(node, Literal) and node.value is not None:
        if wanted.type == "string":
            return f"Put it in quotes: {show_value(show(node))}."
        if wanted.type in ("number", "integer", "boolean") and re.fullmatch(r"-?[\d.]+|true|false", str(node.value)):
            return "Leave out the quotes." if isinstance(node.value, str) else f"Use {wanted.noun}."
    return "Compare it with something." if wanted is BOOLEAN else f"Use {wanted.noun}."


def _choose(wrong: Scalar, wanted: Shape) -> str:
    return suggest(str(wrong), map(str, wanted.enum), "The catalog lists the values that it takes.")
