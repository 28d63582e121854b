"""Triggers as an author writes them, and what must hold between them and their plan."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import combinations

from planner_core.errors import InputError, RefusedError, suggest
from planner_core.flows.collisions import shared_request
from planner_core.flows.triggers import KINDS, Hole, Slot, Trigger, escaped, pieces
from planner_core.flows.wording import keys, patterns, tokens
from planner_core.language import Shape, show_shape
from planner_core.plan import Plan
from planner_core.request import Request

MAX_TRIGGERS = 50

_FORMS = (
    'Write {{{0}:ORD-#}} for an id, "{{{0}}}" for quoted text, {{{0}:EU|US}} for a choice, '
    "or a kind such as {{{0}:email}}."
)


def read_trigger(text: str, plan: Plan, known: Mapping[str, Slot]) -> Trigger:
    """`{name}` is a slot as in `known`, else of the type of that input. `{name:FORM}` says what it reads."""
    parts = list(pieces(Request(text).goal.strip()))
    slots: dict[str, Slot] = {}
    for at, hole in enumerate(parts):
        if isinstance(hole, str):
            _refuse_broken_slot(hole, plan)
        else:
            quoted = str(parts[at - 1]).endswith(tuple("\"“'‘")) and str(parts[at + 1]).startswith(tuple("\"”'’"))
            slot = _slot(hole, _input(hole.name, plan), {**known, **slots}.get(hole.name), quoted=quoted)
            if slots.setdefault(hole.name, slot) != slot:
                raise InputError(f"`{hole.name}` has two forms in “{text}”.", "Give it one.")
    wording = "".join(f"{{{one.name}}}" if isinstance(one, Hole) else escaped(one) for one in parts)
    return Trigger(wording=wording, slots=tuple(slots.values()))


def checked(triggers: Sequence[Trigger], plan: Plan, known: Iterable[Slot] = ()) -> tuple[Trigger, ...]:
    """Each once, if all fit the plan and no request could be read in two ways."""
    distinct = distinct_triggers(triggers)
    if len(distinct) > MAX_TRIGGERS:
        raise InputError(f"A flow has at most {MAX_TRIGGERS} triggers.", "Use slots where they differ in a value.")
    for trigger in distinct:
        for slot in trigger.slots:
            _require_fit(slot, _input(slot.name, plan))
        fixed = (key for part in trigger.parts if not part.slot for (key,) in part.ways)
        if not any(map(str.isalnum, "".join(fixed))):
            raise InputError(f"“{trigger.wording}” has no word of its own.", "Say in it what is to be done.")
    for one, other in combinations(distinct, 2):
        if (one.slots or other.slots) and (request := shared_request(one, other)):
            raise RefusedError(
                f"The triggers “{one.wording}” and “{other.wording}” both match “{request}”.", "Keep one of them."
            )
    slots = {*(slot for slot in known if slot.name in plan.input_types), *(s for one in distinct for s in one.slots)}
    for trigger in distinct:
        _refuse_ignored_value(trigger, slots, plan)
    return distinct


def distinct_triggers(triggers: Sequence[Trigger]) -> tuple[Trigger, ...]:
    first: dict[object, Trigger] = {}
    for trigger in triggers:
        first.setdefault(tuple((tuple(part.ways), part.slot and part.slot.name) for part in trigger.parts), trigger)
    return tuple(first.values())


def _refuse_broken_slot(text: str, plan: Plan) -> None:
    """Else it would be fixed text, which no request has."""
    for name in re.findall(r"\{\s*([\w-]+)", text) if escaped(text) == text else ():
        if name in plan.input_types:
            fix = f"{_FORMS.format(name)} A slot has no spaces, and is not a regular expression."
            raise InputError(f"The slot `{name}` cannot be read.", fix)


def _input(name: str, plan: Plan) -> Shape:
    if name not in plan.input_types:
        raise InputError(
            f"A trigger has the slot `{name}`, but the plan does not read `context.{name}`, so it would be ignored.",
            suggest(
                name, plan.input_types, f"Make a value that input, or write {{{{{name}}}}} to mean those characters."
            ),
        )
    return plan.inputs[name]


def _slot(hole: Hole, shape: Shape, known: Slot | None, *, quoted: bool) -> Slot:
    name, form = hole
    if quoted and not form:
        return Slot(name=name, kind="text")
    if kind := next((kind for kind in KINDS if kind == form), None):
        return Slot(name=name, kind=kind)
    if "|" in form:
        spelt = {str(choice).casefold(): choice for choice in shape.enum}
        return Slot(name=name, kind="choice", choices=tuple(spelt.get(one.casefold(), one) for one in form.split("|")))
    if form:
        if form not in patterns(re.sub("[#*]", "1", form)):
            raise InputError(
                f"`{form}` is neither a pattern nor a kind of slot.",
                "In a pattern, # stands for all its digits, as in ORD-#, or * for each part after a prefix, as in "
                f"ch_*. It is not a regular expression. The kinds are {', '.join(KINDS)}.",
            )
        return Slot(name=name, kind="pattern", pattern=form)
    if known:
        return known
    if shape.enum or shape.type == "boolean":
        return Slot(name=name, kind="choice", choices=shape.enum or (True, False))
    if shape.type == "number" or shape.type == "integer":
        return Slot(name=name, kind=shape.type)
    raise InputError(f"The slot `{name}` would take any words, and so a further instruction.", _FORMS.format(name))


def _require_fit(slot: Slot, shape: Shape) -> None:
    values = slot.choices or [slot.value(tokens(example)) for example in slot.ways.values()]
    if not slot.ways or any(map(shape.misfit, values)) or (shape.enum and not slot.choices):
        raise InputError(
            f"The slot `{slot.name}` reads {slot.noun}, but that input is {show_shape(shape)}.",
            "Change the slot, or the plan's `input` line.",
        )


def _refuse_ignored_value(trigger: Trigger, slots: set[Slot], plan: Plan) -> None:
    """Else "Refund ORD-5" would refund whichever order the context names."""
    own, text = {slot.name for slot in trigger.slots}, plan.text.casefold()
    fixed = (example for part in trigger.parts if not part.slot for example in part.ways.values())
    for token in (token for example in fixed for token in tokens(example)):
        for slot in sorted(slots, key=lambda slot: slot.name):
            is_read = slot.kind != "choice" and any((key,) in slot.ways for key in keys(token))
            if is_read and slot.name not in own and token.text.casefold() not in text:
                raise RefusedError(
                    f"“{trigger.wording}” names {token.text}, but the flow would take `{slot.name}` from the context.",
                    f"Write {{{slot.name}}} in its place.",
                )
