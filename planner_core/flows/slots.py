"""The values of a request that its plan holds, and turning them into inputs of the flow."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property
from itertools import count

from planner_core.catalog import Catalog
from planner_core.flows.mentions import Mentions, Subject, Use, subject_of, uses
from planner_core.flows.triggers import Slot, SlotKind, Trigger
from planner_core.flows.wording import Token, forms, patterns, tokens
from planner_core.language import Expression, Input, Literal, Ref, Shape, Step, Template, show_value
from planner_core.language.tree import context_name, template
from planner_core.plan import Plan
from planner_core.values import Scalar

_PLAIN_NAMES = {"number": "amount", "integer": "count", "pattern": "id", "uuid": "id", "choice": "option"}
_WHOLE_WORDS: tuple[SlotKind, ...] = ("text", "email", "channel", "uuid", "date", "file")
_MIXED = re.compile(r"\d[a-z]|[a-z]\d+[a-z]", re.I)


@dataclass(frozen=True)
class Offer:
    """A value that stands in both the request and the plan, and could be given anew each time."""

    slot: Slot
    text: str
    """As the request has it."""
    subject: Subject
    steps: tuple[str, ...]
    """The ids of those that use it."""
    caution: str = ""
    """Why it should stay fixed unless someone chooses otherwise."""

    @property
    def name(self) -> str:
        return self.slot.name


class Offers:
    """All that a request and its plan offer. A value is replaced everywhere or nowhere, in both."""

    def __init__(self, goal: str, plan: Plan, catalog: Catalog) -> None:
        self._plan, self._uses = plan, list(uses(plan, catalog))
        self._mentions = Mentions(goal, self._uses)
        used: dict[Subject, list[Use]] = defaultdict(list)
        for use in self._uses:
            for subject, whole in self._mentions.in_value(use.value):
                used[subject].append(use if whole and not use.in_text else replace(use, in_text=True))
        self.all: list[Offer] = []
        taken = {*plan.inputs, *plan.context_names}
        for subject, places in self._mentions.in_goal.items():
            nested = any(use.in_hole and isinstance(use.value, str) for use in used[subject])
            if used[subject] and not nested and (slot := _slot(subject, places[0], used[subject], taken)):
                taken.add(slot.name)
                steps = tuple(dict.fromkeys(use.step for use in used[subject]))
                caution = self._caution(slot, places, used[subject])
                self.all.append(Offer(slot, places[0].text, subject, steps, caution))

    @property
    def suggested(self) -> list[Offer]:
        return [offer for offer in self.all if not offer.caution]

    def plan(self, chosen: Sequence[Offer]) -> Plan:
        """It reads each chosen value from the context, also inside its messages."""
        names = {offer.subject: offer.name for offer in chosen}

        def split(text: str) -> Iterator[str | Expression]:
            at = 0
            for start, end, subject in self._mentions.in_text(text):
                if subject in names:
                    yield from (text[at:start], Ref("context", names[subject]))
                    at = end
            yield text[at:]

        def change(node: Expression) -> Expression:
            match node:
                case Literal(str(text)):
                    made = template(split(text))
                    alone = [subject for subject, whole in self._mentions.in_value(text) if whole and subject in names]
                    return Ref("context", names[alone[0]]) if alone and alone[0] not in numbers else made
                case Literal(int() | Decimal() as value) if not isinstance(value, bool) and value in numbers:
                    return Ref("context", names[value])
                case Template():
                    return template(
                        new for old in node.pieces for new in (split(old) if isinstance(old, str) else [old])
                    )
            return node

        numbers = {offer.subject for offer in chosen if offer.slot.kind in ("number", "integer")}
        inputs = {offer.name: _shape(offer.slot) for offer in chosen}
        return Plan.parse(rewritten(self._plan, change).with_inputs(inputs).text)

    def trigger(self, trigger: Trigger, chosen: Sequence[Offer]) -> Trigger:
        """With a slot wherever it has a chosen value."""
        offers, wording = {offer.subject: offer for offer in chosen}, trigger.wording
        slots = {slot.name: slot for slot in trigger.slots}
        found = [
            (token, offers[subject].slot) for subject, token in self._mentions.in_wording(wording) if subject in offers
        ]
        for token, slot in reversed(found):
            wording = f"{wording[: token.start]}{{{slot.name}}}{wording[token.end :]}"
        return Trigger(wording=wording, slots=tuple((slots | {slot.name: slot for _, slot in found}).values()))

    def _caution(self, slot: Slot, places: Sequence[Token], used: Sequence[Use]) -> str:
        given = [use for use in used if not use.in_text]
        is_word = slot.kind in ("number", "integer", "choice") or places[0].key.isdigit()
        if any(use.in_guard for use in used) and (is_word or all(use.in_guard for use in used)):
            return "It is part of a condition, so whoever asks could move the condition."
        if is_word and not given:
            return "The plan has it only inside a text, so nothing else would follow it."
        if is_word and (len(places) > 1 or len({use.name for use in given}) > 1):
            return "It stands in several places, which may not mean the same."
        if any(use.wanted.enum == slot.choices != () for use in self._uses if use.value != slot.example):
            return "The plan also uses another of its choices, and the two may have to differ."
        if slot.kind == "choice" and places[0].start == 0:
            return "It begins the request, so it may be the instruction itself."
        if not is_word and (other := next((use.value for use in given if use.value != places[0].text), None)):
            return f"The plan spells it {show_value(other)}, and a slot passes on what was typed."
        if (left := next(self._derived(slot, places[0]), None)) is not None:
            return f"The plan also has {show_value(left)}, which may come from it and would stay as it is."
        return ""

    @cached_property
    def _other_text(self) -> str:
        """The plan's texts without the request's values."""
        return " ".join(self._mentions.without(use.value) for use in self._uses if isinstance(use.value, str))

    @cached_property
    def _other_words(self) -> dict[str, str]:
        return {word.casefold(): word for word in re.findall(r"[^\W_]+", self._other_text)}

    def _derived(self, slot: Slot, token: Token) -> Iterator[Scalar]:
        """Such as cents from dollars, a later day, or the name in "Dear Jane" from an address."""
        words = self._other_words
        if slot.kind in ("number", "integer"):
            given = (use.value for use in self._uses if isinstance(use.value, int | Decimal) and not use.in_guard)
            yield from (value for value in given if value not in self._mentions.in_goal)
        elif slot.kind == "date":
            yield from (one.text for one in tokens(self._other_text) if "date" in forms(one))
        elif slot.kind in ("email", "file"):
            marks = re.findall(r"[a-z\d]{3,}", re.sub(r"@.*|\.\w+$|^.*/", "", token.key))
            yield from (words[mark] for mark in marks if mark in words)
        elif slot.kind == "pattern":
            yield from (mark for mark in re.findall(r"\d{2,}", token.key) if mark in words)


def filled(plan: Plan, values: Mapping[str, Scalar]) -> Plan:
    """The plan as it was before these values became inputs, for tracing it to a request that states them."""

    def change(node: Expression) -> Expression:
        if (name := context_name(node)) is not None and name in values:
            return Literal(values[name])
        if isinstance(node, Template):
            return template(map(_as_text, node.pieces))
        return node

    if not values:
        return plan
    lines = rewritten(plan, change).lines
    return Plan(tuple(line for line in lines if not (isinstance(line, Input) and line.name in values)))


def stated(goal: str, triggers: Sequence[Trigger]) -> dict[str, Scalar]:
    """What the slots read in `goal`, else the values that they were made from."""
    examples: dict[str, Scalar] = {
        slot.name: slot.example for one in triggers for slot in one.slots if slot.example is not None
    }
    readings = (values for trigger in triggers if trigger.slots for values in trigger.readings(tokens(goal)))
    return next(readings, examples)


def _slot(subject: Subject, token: Token, used: Sequence[Use], taken: set[str]) -> Slot | None:
    given = [use for use in used if not use.in_text]
    enums = [use.wanted.enum for use in given if use.wanted.enum]
    slot = Slot(name="", kind="pattern", example=token.text)
    if enums:
        choices = tuple(choice for choice in enums[0] if all(choice in enum for enum in enums))
        if token.quoted or len(choices) < 2 or not all(isinstance(choice, str) for choice in choices):
            return None
        slot = Slot(name="", kind="choice", choices=choices, example=given[0].value)
    elif not isinstance(subject, str) and not (given and all(isinstance(use.value, str) for use in given)):
        whole = any(use.wanted.type == "integer" for use in given)
        slot = Slot(name="", kind="integer" if whole else "number", example=subject)
    elif kind := next((kind for kind in _WHOLE_WORDS if kind in forms(token)), None):
        slot = slot.model_copy(update={"kind": kind})
    elif subject_of(token) is not None and (known := patterns(token.text)):
        slot = slot.model_copy(update={"pattern": known[-1] if _MIXED.search(token.text) else known[0]})
    else:
        return None
    named = sorted((use for use in given if use.name), key=lambda use: use.in_guard)
    base = named[0].name + "Limit" * (named[0].in_guard and not isinstance(subject, str)) if named else ""
    base = re.sub(r"^(?=\d)|\W", "_", base) or _PLAIN_NAMES.get(slot.kind, slot.kind)
    names = (base + str(number) * (number > 1) for number in count(1))
    return slot.model_copy(update={"name": next(name for name in names if name not in taken)})


def _shape(slot: Slot) -> Shape:
    if slot.kind == "number" or slot.kind == "integer":
        return Shape(type=slot.kind)
    return Shape(type="string", enum=slot.choices)


def rewritten(plan: Plan, change: Callable[[Expression], Expression]) -> Plan:
    return Plan(tuple(line.rewritten(change) if isinstance(line, Step) else line for line in plan.lines))


def _as_text(piece: str | Expression) -> str | Expression:
    if not isinstance(piece, Literal):
        return piece
    return piece.value if isinstance(piece.value, str) else show_value(piece.value)
