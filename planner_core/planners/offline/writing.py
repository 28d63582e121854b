"""A sketch written out as a plan: readable ids, inputs for what is missing, messages, and the order of the steps."""

from __future__ import annotations

import itertools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal as Among

from planner_core.language import Binary, Expression, Function, Input, Literal, Loop, Ref, Shape, Step, Unary, show_name
from planner_core.plan import Plan
from planner_core.planners.offline import messages
from planner_core.planners.offline.calls import Call, Calls, Source, joined
from planner_core.planners.offline.named import ITEM
from planner_core.planners.offline.options import spelled_by
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.search import Sketch, condition_input
from planner_core.reading.english import acts, lemmas, split_words
from planner_core.reading.restrictions import is_partial
from planner_core.reading.slots import Slot
from planner_core.reading.tokens import NUMERIC, tokenize

Order = Among["free", "careful", "written"]
"""Steps wait only where they must; or irreversible ones also wait for the rest; or each waits for the one before."""


@dataclass(frozen=True)
class Gap:
    """A required input that the request gives no value for."""

    name: str
    call: Call
    slot: Slot


def value_question(name: str) -> str:
    return f"value:{name}"


class Writer:
    def __init__(self, scene: Scene, sketch: Sketch, answers: Mapping[str, str], *, checked: bool = False) -> None:
        """With `checked`, every step that answers yes or no holds back the changes after it, as an approval does."""
        self.checked = checked
        self.scene, self.sketch, self.answers = scene, sketch, answers
        self.calls = _approvals_first(sketch.calls)
        self.gaps: list[Gap] = []
        self.ids: dict[str, str] = {}
        for call in self.calls:
            self.ids[call.id] = _fresh(_names_for(call), self.ids.values())
        self._inputs: dict[str, Shape] = {}
        self._conditions: dict[Expression, Expression] = {}
        for condition in sketch.unplaced:
            name = self._declare(
                [_camel(scene.reading.terms(condition.span)[:4]) or "condition"], Shape(type="boolean")
            )
            self._conditions[condition_input(condition)] = Ref("context", name)
        self._steps = [self._step(at, call) for at, call in enumerate(self.calls)]

    def plan(self, order: Order) -> Plan:
        steps = [replace(step, after=self._waits(at, order)) for at, step in enumerate(self._steps)]
        if order == "careful":
            steps = self._careful(steps)
        inputs = (Input(name, shape) for name, shape in self._inputs.items())
        return Plan((*inputs, *Plan(tuple(steps)).graph.essences))

    def _step(self, at: int, call: Call) -> Step:
        values = {name: self._value(source, call) for name, source in call.bound.items()}
        tests = [test] if (test := self._guard(call)) else []
        for gate, passed in self._gates(call):
            skippable = self._guard(gate) not in (None, self._guard(call))
            tests.append(Binary("or", Unary("not", _ran(gate)), passed) if skippable else passed)
        if slot := call.profile.message:
            reported = [other for other in self._actions_before(at) if messages.reports(self.scene, call, other)]
            # With a branch for each outcome, something is done either way, but neither can be claimed.
            sure = [other for other in reported if not any(self._apart(other, rival) for rival in reported)]
            tests += [_ran(other) for other in sure if self._may_skip(other, call)]
            if slot.label not in values and (text := messages.compose(self.scene, call, sure)):
                values[slot.label] = text
        for slot in call.profile.inputs:
            if slot.label == "reason" and slot.label not in values and (text := messages.reason_for(self.scene, call)):
                values[slot.label] = text
            if slot.label not in values and (slot.required or self._is_wanted(call, slot)):
                values[slot.label] = self._asked_for(call, slot)
        bindings = tuple((slot.label, values[slot.label]) for slot in call.profile.inputs if slot.label in values)
        guard = next(iter(tests), None)
        for test in tests[1:]:
            guard = guard and Binary("and", guard, test)
        loop = Loop(self._item(call), call.loop.value) if call.loop else None
        return Step(self.ids[call.id], call.profile.id, bindings, guard, loop).rewritten(
            lambda node: self._renamed(node, call)
        )

    def _is_wanted(self, call: Call, slot: Slot) -> bool:
        """Whether an optional sum was asked for in a way that was not understood. Left out, it would mean the whole."""
        reading = self.scene.reading
        if slot.sort != "money" or call.implied or call.profile.capability.effect not in ("write", "irreversible"):
            return False
        used = {*spelled_by(self.calls), *(at for limit in reading.limits_in(call.clause) for at in limit.span)}
        lost = any(reading.tokens[at].sort in ("money", "percent") and at not in used for at in call.clause.span)
        return lost or is_partial(reading, call.clause)

    def _value(self, source: Source, user: Call) -> Expression:
        """Where the same capability is called on each branch, a step after both takes whichever ran."""
        giver = source.call
        twins = [c for c in self.calls if giver and c.profile is giver.profile and self._apart(c, giver)]
        twins = [
            twin for twin in twins if not self._apart(twin, user) and self.calls.index(twin) < self.calls.index(user)
        ]
        if not twins or not isinstance(source.value, Ref):
            return source.value
        return Function("first", (*(replace(source.value, name=twin.id) for twin in twins), source.value))

    def _guard(self, call: Call) -> Expression | None:
        """A step that was added for others is needed only when one of them runs."""
        if not call.implied:
            return call.guard.test if call.guard else None
        users = [other for other in self.calls if any(s.call and s.call.id == call.id for s in other.sources)]
        tests = list(dict.fromkeys(self._guard(user) for user in users))
        if not tests or None in tests or self._is_read(call) or any(user.loop and not call.loop for user in users):
            return None
        later = {other.id for other in self.calls[self.calls.index(call) :]}
        if len(tests) > 1 or any(s.call and s.call.id in later for u in users if u.guard for s in u.guard.reads):
            return None
        return tests[0]

    def _gates(self, call: Call) -> list[tuple[Call, Expression]]:
        """What is asked for after an approval is meant to depend on it, even where no condition says so."""
        return [
            (other, Ref("step", other.id, verdict.path))
            for other in self.calls[: self.calls.index(call)]
            if (verdict := other.profile.verdict) and (self.checked or other.profile.asks_approval)
            if call.profile.changes and not self._is_read(other) and not self._apart(call, other)
            if not other.loop or call.loop
        ]

    def _is_read(self, call: Call) -> bool:
        """Whether a guard reads it, directly or not."""
        readers = (source.call for other in self.calls if other.guard for source in other.guard.reads if source.call)
        return any(call.id == needed.id for reader in readers for needed in (reader, *reader.suppliers))

    def _may_skip(self, action: Call, message: Call) -> bool:
        """Whether the action can be skipped in a run where the message is not."""
        own = set(message.clause.provisos)
        if action.loop and not message.loop:
            return True
        return any(
            call.guard and not own.issuperset(call.clause.provisos or [None]) for call in (action, *action.suppliers)
        )

    def _actions_before(self, at: int) -> list[Call]:
        call = self.calls[at]
        changes = (other for other in self.calls[:at] if other.profile.changes and not other.profile.message)
        files = {
            source.call.id
            for source in call.bound.values()
            if source.call and source.slot and source.slot.sort == "url"
        }
        return [
            other
            for other in changes
            if not self._apart(call, other)
            and not other.implied
            and other.id not in files
            and not other.profile.asks_approval
        ]

    def _apart(self, call: Call, other: Call) -> bool:
        """Whether they stand on opposite branches of a condition."""
        return any((condition, not holds) in other.clause.provisos for condition, holds in call.clause.provisos)

    def _waits(self, at: int, order: Order) -> tuple[str, ...]:
        call = self.calls[at]
        earlier = [other for other in self.calls[:at] if not self._apart(call, other)]
        waits = [
            other for other in earlier if other.clause in call.clause.follows and not (call.implied and call.only_reads)
        ]
        if call.profile.message and "together" not in call.clause.cues:
            waits += self._actions_before(at)
        for other in earlier if "together" not in call.clause.cues else ():
            effects = {call.profile.capability.effect, other.profile.capability.effect}
            # Of steps whose effect is not declared, nobody can say that their order does not matter.
            if order == "written" or "unknown" in effects or self._same_record(call, other):
                waits.append(other)
        named = self._steps[at].reads
        return tuple(dict.fromkeys(self.ids[other.id] for other in waits if self.ids[other.id] not in named))

    def _same_record(self, call: Call, other: Call) -> bool:
        """Two changes to one order or ticket keep the order in which they were asked for."""
        ids = [
            {
                source.value
                for slot in each.profile.inputs
                if slot.sort == "code" and (source := each.bound.get(slot.label))
            }
            for each in (call, other)
        ]
        return bool(ids[0] & ids[1]) and not call.only_reads and not other.only_reads

    def _careful(self, steps: list[Step]) -> list[Step]:
        for at, call in enumerate(self.calls):
            if call.profile.capability.effect == "irreversible":
                graph = Plan(tuple(steps)).graph
                others = [
                    step.id
                    for place, (step, other) in enumerate(zip(steps, self.calls, strict=True))
                    if not other.profile.capability.may_be_irreversible and at not in graph.ancestors[place]
                    if not self._apart(call, other) and step.id not in steps[at].waits_for
                ]
                steps[at] = replace(steps[at], after=(*steps[at].after, *others))
        return Plan(tuple(steps)).graph.order

    def _asked_for(self, call: Call, slot: Slot) -> Expression:
        """The answer that was given for a missing value, else an input of the plan."""
        shape = slot.shape.model_copy(update={"nullable": False})
        for gap in self.gaps:
            # Two steps that both lack the order's id lack the same one.
            if (
                (gap.slot.label, gap.slot.shape.type) == (slot.label, shape.type)
                and slot.sort in ("code", "email")
                and gap.call.profile is not call.profile
                and slot.label not in ("id", "to")
            ):
                return self._answer(gap) or Ref("context", gap.name)
        plain = _camel(split_words(slot.label)) or "value"
        own = _camel((*split_words(self.ids[call.id]), *split_words(slot.label)))
        gap = Gap(self._declare([plain, own] if len(slot.name) > 1 else [own], shape), call, slot)
        self.gaps.append(gap)
        if answer := self._answer(gap):
            del self._inputs[gap.name]
        return answer or Ref("context", gap.name)

    def open_gaps(self) -> list[Gap]:
        return [gap for gap in self.gaps if gap.name in self._inputs]

    def _answer(self, gap: Gap) -> Literal | None:
        text, shape = self.answers.get(value_question(gap.name), "").strip(), gap.slot.shape
        tokens = tokenize(text[:100])
        choices = {str(choice).lower(): choice for choice in shape.enum}
        value: str | int | Decimal | None = choices.get(text.lower(), text)
        if shape.type == "boolean":
            value = {"true": True, "yes": True, "false": False, "no": False}.get(text.lower())
        elif shape.type in ("number", "integer") and len(tokens) == 1 and tokens[0].sort in NUMERIC:
            value = tokens[0].value
        return Literal(value) if text and value is not None and not shape.misfit(value) else None

    def _declare(self, names: list[str], shape: Shape) -> str:
        name = _fresh(names, [*self._inputs, *self.scene.values, *(gap.name for gap in self.gaps)])
        self._inputs[name] = shape
        return name

    def _item(self, call: Call) -> str:
        words = call.loop.slot.name if call.loop and call.loop.slot else ()
        return _fresh([*(lemmas(word).get("NOUN", word) for word in words[-1:]), ITEM], self.ids.values())

    def _renamed(self, node: Expression, call: Call) -> Expression:
        if isinstance(node, Ref) and node.source != "context":
            return replace(node, name=self.ids[node.name] if node.source == "step" else self._item(call))
        return self._conditions.get(node, node) if isinstance(node, Ref) else node


def _approvals_first(calls: Calls) -> Calls:
    """In "Refund it. Anything over $500 needs approval", the approval is named last and meant to come first."""
    changes = {call.id for call in calls if call.profile.changes and not call.profile.asks_approval}
    approvals = (call for call in calls if call.profile.asks_approval and call.clause.form != "command")
    return joined(joined((), (call for call in approvals if changes.isdisjoint(s.id for s in call.suppliers))), calls)


def _ran(call: Call) -> Expression:
    return Function("ran", (Ref("step", call.id),))


def _names_for(call: Call) -> list[str]:
    """An action is named for its verb, `refund`, and for its object where the verb says little: `order`."""
    words = [word for word in call.profile.wording.name if len(word) < 14][-3:] or ["step"]
    verb, things = words[0], words[1:]
    if len(call.profile.wording.name) > 3:
        return [
            "_".join(call.profile.wording.about[len(call.profile.wording.name) :][:1] or words[-1:]),
            "_".join(words),
        ]
    empty = acts(verb) & {"read", "create", "compute"} or verb in ("send", "post", "set", "request", "run")
    short = ("_".join(things) if call.only_reads else things[-1]) if things and empty else verb
    choices = (str(source.value.value) for source in call.bound.values() if isinstance(source.value, Literal))
    marked = [f"{short}_{choice.lower()}" for choice in choices if choice.isalpha() and len(choice) < 12]
    return [short, *marked[:1], "_".join(words)]


def _fresh(names: list[str], taken: Iterable[str]) -> str:
    used = {*taken, "input"}
    plain = [name for name in names if name.isascii() and show_name(name) == name] or ["step"]
    numbered = (f"{plain[0]}{count}" for count in itertools.count(2))
    return next(name for name in itertools.chain(plain, numbered) if name not in used)


def _camel(words: Iterable[str]) -> str:
    joined = "".join(word.capitalize() for word in dict.fromkeys(words))
    return joined[:1].lower() + joined[1:]
