"""One step as a form: its capability, its values picked from what is in reach, and its condition."""

from dataclasses import dataclass, field, replace
from functools import partial, reduce

import streamlit as st

from planner_core import Catalog, Plan
from planner_core.analysis.reach import steps_in_reach, values_in_reach
from planner_core.errors import InputError
from planner_core.language import (
    Binary,
    Expression,
    Function,
    Literal,
    Loop,
    Ref,
    Shape,
    Step,
    Unary,
    parse_expression,
    show,
)
from planner_core.language.tree import operands, written
from planner_core.language.typed import typed_value
from planner_core.plan.edits import with_step
from planner_core.render.html import tag
from planner_core.render.sentences import COMPARISONS, Narrator, title
from planner_core.render.words import sentence_case, words
from workbench.app import parts
from workbench.app.parts import as_label

_LEFT_OUT, _TYPED, _GIVEN, _FORMULA = "Left out", "A fixed value", "Given each time that it runs", "A formula"
_TESTS = {sign: COMPARISONS[sign][0] for sign in ("<=", "<", ">", ">=", "==", "!=")}
_JOINTS = {"and": "All of these hold", "or": "Any of these holds"}
_BOOLEAN = Shape(type="boolean")


def step_form(plan: Plan, step: Step, catalog: Catalog, key: str) -> Plan:
    """`plan` with the step as the form has it."""
    known = list(dict.fromkeys([step.capability, *catalog.by_id]))
    id = st.selectbox(
        "It does", known, 0, lambda id: title(catalog.by_id[id]) if id in catalog.by_id else id, f"{key}-does"
    )
    step = replace(step, capability=id)
    narrator = Narrator(with_step(plan, step), catalog)
    capability, others = narrator.capability(step), [one.id for one in steps_in_reach(plan, step)]
    parts.show(tag("div", capability.description, kind="quiet"))
    form = _Form(narrator, values_in_reach(plan, replace(step, loop=None), catalog))
    step = replace(step, loop=form.loop(step.loop, f"{key}-loop"))
    form.reach = values_in_reach(plan, step, catalog)
    parts.show(tag("h6", "With") if capability.inputs else None)
    values = {
        one.name: form.value(one.name, one, step.inputs.get(one.name), f"{key}-{id}-{one.name}")
        for one in capability.inputs
    }
    bindings = tuple((name, value) for name in dict.fromkeys([*step.inputs, *values]) if (value := values.get(name)))
    parts.show(tag("h6", "Only if"))
    guard = form.guard(step.guard, others, f"{key}-if")
    waits = list(dict.fromkeys([*others, *step.after]))
    after = st.multiselect(
        "Not before", waits, list(step.after), narrator.title, f"{key}-after", placeholder="No other step"
    )
    made = with_step(plan, replace(step, bindings=bindings, guard=guard, after=tuple(after))).with_inputs(form.given)
    # Only in its line is a formula's name known for the loop's item.
    return Plan.parse(made.text)


@dataclass
class _Form:
    narrator: Narrator
    reach: dict[Ref, Shape]
    given: dict[str, Shape] = field(default_factory=dict)
    """The inputs that the flow gains."""

    def loop(self, loop: Loop | None, key: str) -> Loop | None:
        lists = [*([loop.over] if loop else []), *(ref for ref, shape in self.reach.items() if shape.type == "array")]
        ways: dict[str, Expression | None] = {"Once": None} | {
            f"For each of {self.narrator.value(one)}": one for one in lists
        }
        over = ways[st.selectbox("How often", list(ways), int(bool(loop)), key=key)] if lists else None
        return Loop(loop.item if loop else "item", over) if over else None

    def value(
        self, name: str, shape: Shape, now: Expression | None, key: str, *, bare: bool = False
    ) -> Expression | None:
        """`bare` is for the right side of a test, which has no label and cannot be left out."""
        fixed: dict[str, Expression | None] = {
            str(one) if isinstance(one, str) else show(Literal(one)): Literal(one)
            for one in shape.enum or (True, False) * (shape.type == "boolean")
        }
        fitting = {self._label(ref): ref for ref, has in self.reach.items() if shape.admits(has.type)}
        ways: dict[str, Expression | None] = {} if bare else {_LEFT_OUT: None}
        ways |= (
            (fixed or {_TYPED: None}) | fitting | ({} if bare else {_GIVEN: Ref("context", name)}) | {_FORMULA: None}
        )
        plain = isinstance(now, Literal) and now.value is not None and not fixed and shape.type != "any"
        way = next((way for way, one in ways.items() if one == now), _TYPED if plain else _FORMULA)
        label = as_label(sentence_case(words(name)) + (f" ({shape.unit})" if shape.unit else ""))
        row = st.container(horizontal=True, vertical_alignment="bottom")
        way = row.selectbox(
            label,
            list(ways),
            list(ways).index(way),
            key=key,
            help=None if bare else as_label(shape.description) or None,
            label_visibility="collapsed" if bare else "visible",
        )
        if way == _GIVEN:
            self.given[name] = Shape(type=shape.type, enum=shape.enum, items=shape.items, fields=shape.fields)
        if way not in (_TYPED, _FORMULA):
            return ways[way]
        start = (
            ""
            if not now or (way == _TYPED and not plain)
            else now.value
            if way == _TYPED and isinstance(now, Literal) and isinstance(now.value, str)
            else show(now)
        )
        hint = 'f"We have refunded {order.total}."' if way == _FORMULA else shape.noun
        entry = row.text_area if "\n" in start or len(start) > 60 else row.text_input
        text = entry(
            f"{label}: {way.lower()}", start, key=f"{key}-{way}", placeholder=hint, label_visibility="collapsed"
        )
        if text == start:
            return now if start or plain else None
        return (
            None
            if not text
            else parse_expression(text)
            if way == _FORMULA
            else written(typed_value(text, shape, sentence_case(words(name))))
        )

    def guard(self, guard: Expression | None, steps: list[str], key: str) -> Expression | None:
        joint = "or" if isinstance(guard, Binary) and guard.operator == "or" else "and"
        subjects: dict[Expression, Shape] = {
            ref: shape for ref, shape in self.reach.items() if shape.type not in ("array", "object")
        }
        subjects |= {Function("ran", (Ref("step", id),)): _BOOLEAN for id in steps}
        before, tests = operands(guard, joint), []
        for at in range(len(before) + 20):
            test = self._test(before[at] if at < len(before) else None, subjects, f"{key}-{at}")
            tests += [test] if test else []
            if not test and at >= len(before):
                break
        if len(tests) > 1:
            joint = st.radio(
                "Joined",
                list(_JOINTS),
                list(_JOINTS).index(joint),
                _JOINTS.__getitem__,
                f"{key}-joint",
                horizontal=True,
                label_visibility="collapsed",
            )
        return reduce(partial(Binary, joint), tests) if tests else None

    def _test(self, now: Expression | None, subjects: dict[Expression, Shape], key: str) -> Expression | None:
        subject, sign, other = _taken_apart(now)
        ways: dict[str, Expression | None] = {self._label(one): one for one in subjects} | {_FORMULA: None}
        at = list(ways).index(next((way for way, one in ways.items() if one == subject), _FORMULA)) if now else None
        left, right = st.columns([2, 3], gap="small")
        way = left.selectbox(
            "Condition",
            [*ways, "Remove this condition"],
            at,
            key=key,
            placeholder="Add a condition",
            label_visibility="collapsed",
        )
        if way == _FORMULA:
            text = right.text_input(
                "Its formula", show(now) if now else "", key=f"{key}-text", label_visibility="collapsed"
            )
            return parse_expression(text) if text.strip() else None
        if not (chosen := ways.get(way or "")):
            return None
        shape, key = subjects[chosen], f"{key}-{way}"
        sign, other = (sign, other) if chosen == subject else ("==", None)
        if shape.type == "boolean" and not other:
            held = right.selectbox(
                "Its test", ["is true", "is false"], int(sign == "!="), key=key, label_visibility="collapsed"
            )
            return chosen if held == "is true" else Unary("not", chosen)
        signs = list(_TESTS)[4 * bool(shape.enum and sign in ("==", "!=")) :]
        with right.container(horizontal=True):
            sign = st.selectbox(
                "Its test", signs, signs.index(sign), _TESTS.__getitem__, key, label_visibility="collapsed", width=125
            )
            other = self.value(
                "its limit",
                shape if shape.type != "integer" else shape.model_copy(update={"type": "number"}),
                other,
                f"{key}-limit",
                bare=True,
            )
        if not other:
            raise InputError("A condition has no value to compare with yet.", "Enter one, or remove the condition.")
        return Binary(sign, chosen, other)

    def _label(self, value: Expression) -> str:
        return sentence_case(
            self.narrator.condition(value) if isinstance(value, Function) else self.narrator.value(value)
        )


def _taken_apart(test: Expression | None) -> tuple[Expression | None, str, Expression | None]:
    match test:
        case Binary(sign, left, right) if sign in _TESTS:
            return left, sign, right
        case Unary("not", flag):
            return flag, "!=", None
    return test, "==", None
