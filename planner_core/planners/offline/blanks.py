"""What a request leaves open: each missing value is an input of the plan, until a person answers for it."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import pairwise

from planner_core.language import Expression, Input, Literal, Ref, Shape
from planner_core.planners.offline.calls import Call
from planner_core.planners.offline.naming import camel, fresh
from planner_core.reading.english import Words, split_words
from planner_core.reading.slots import Slot
from planner_core.reading.tokens import NUMERIC, tokenize
from planner_core.values import Scalar


@dataclass(frozen=True)
class Blank:
    name: str
    call: Call
    slot: Slot

    @property
    def question(self) -> str:
        """The id of the question that asks for it."""
        return f"value:{self.name}"


class Blanks:
    def __init__(self, context: Collection[str], answers: Mapping[str, str]) -> None:
        self._context, self._answers = context, answers
        self._blanks: list[Blank] = []
        self._conditions: list[str] = []

    @property
    def open(self) -> list[Blank]:
        return [blank for blank in self._blanks if not self._answer(blank)]

    @property
    def inputs(self) -> list[Input]:
        values = (Input(blank.name, blank.slot.shape.model_copy(update={"nullable": False})) for blank in self.open)
        return [*(Input(name, Shape(type="boolean")) for name in self._conditions), *values]

    def condition(self, terms: Words) -> Ref:
        """An input that says whether a condition holds."""
        # The terms hold a hyphenated word both in parts and joined.
        joined = {first + second for first, second in pairwise(terms)}
        terms = tuple(term for term in terms if term not in joined)
        self._conditions.append(self._name([camel(terms[:4])], "condition"))
        return Ref("context", self._conditions[-1])

    def value(self, step: str, call: Call, slot: Slot) -> Expression:
        blank = next((blank for blank in self._blanks if _is_same(blank, call, slot)), None)
        if not blank:
            plain, own = camel(split_words(slot.label)), camel(split_words(f"{step} {slot.label}"))
            blank = Blank(self._name([plain, own] if len(slot.name) > 1 else [own], "value"), call, slot)
            self._blanks.append(blank)
        return self._answer(blank) or Ref("context", blank.name)

    def _name(self, names: list[str], otherwise: str) -> str:
        return fresh(names, [*self._context, *self._conditions, *(blank.name for blank in self._blanks)], otherwise)

    def _answer(self, blank: Blank) -> Literal | None:
        """The answer as a value of the input's type, if it is one."""
        text, shape = self._answers.get(blank.question, "").strip(), blank.slot.shape
        tokens = tokenize(text[:100])
        value: Scalar = {str(choice).lower(): choice for choice in shape.enum}.get(text.lower(), text)
        if shape.type == "boolean":
            value = {"true": True, "yes": True, "false": False, "no": False}.get(text.lower())
        elif shape.type in ("number", "integer") and len(tokens) == 1 and tokens[0].sort in NUMERIC:
            value = tokens[0].value
        return Literal(value) if text and value is not None and not shape.misfit(value) else None


def _is_same(blank: Blank, call: Call, slot: Slot) -> bool:
    """Two different capabilities that both lack an `orderId` lack the same one."""
    is_id = slot.sort in ("code", "email") and slot.label not in ("id", "to")
    alike = (blank.slot.label, blank.slot.shape.type) == (slot.label, slot.shape.type)
    return is_id and alike and blank.call.profile is not call.profile
