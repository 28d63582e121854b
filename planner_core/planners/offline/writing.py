"""A sketch written out as a plan, with its messages, its blanks, and the guards that follow from the others."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial, reduce

from planner_core.language import Binary, Expression, Function, Loop, Ref, Step, Unary
from planner_core.plan import Plan
from planner_core.planners.offline import messages
from planner_core.planners.offline.blanks import Blanks
from planner_core.planners.offline.calls import Call, Calls, Source, spelled_by
from planner_core.planners.offline.logic import conjuncts, excludes, opposite, or_else
from planner_core.planners.offline.named import ITEM
from planner_core.planners.offline.naming import fresh, names_for
from planner_core.planners.offline.ordering import Order, actions_before, approvals_first, ordered
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.search import Sketch, condition_input
from planner_core.reading.english import lemmas
from planner_core.reading.restrictions import is_partial
from planner_core.reading.slots import Slot

_AT_ONCE = re.compile(r"\b(now|immediately|(right|straight) away)\b", re.I)
_MEANWHILE = re.compile(r"\b(regardless|anyway|while (we|you) wait)\b", re.I)


class Writer:
    def __init__(self, scene: Scene, sketch: Sketch, answers: Mapping[str, str], *, checked: bool = False) -> None:
        """With `checked`, every step that answers yes or no holds back the changes after it, as an approval does."""
        self.scene, self.sketch, self.checked = scene, sketch, checked
        self.calls = approvals_first(sketch.calls)
        self.blanks = Blanks(scene.values, answers)
        self._ids: dict[str, str] = {}
        for call in self.calls:
            self._ids[call.id] = fresh(names_for(call), self._ids.values())
        self._conditions = {
            condition_input(condition): self.blanks.condition(scene.reading.terms(condition.span))
            for condition in sketch.unplaced
        }
        self._steps = [self._step(call) for call in self.calls]

    def plan(self, order: Order) -> Plan:
        return Plan((*self.blanks.inputs, *ordered(self.calls, self._steps, order)))

    def _before(self, call: Call) -> Calls:
        return self.calls[: self.calls.index(call)]

    def _step(self, call: Call) -> Step:
        reported = self._reported(call)
        tests = self._tests(call)
        tests += [_ran(act) for act in reported if _may_skip(act, call) or not set(self._tests(act)) <= set(tests)]
        values = ((slot.label, self._value(call, slot, reported)) for slot in call.profile.inputs)
        step = Step(
            self._ids[call.id],
            call.profile.id,
            tuple((name, value) for name, value in values if value),
            reduce(partial(Binary, "and"), tests) if tests else None,
            Loop(self._item(call), call.loop.value) if call.loop else None,
        )
        return step.rewritten(partial(self._renamed, call))

    def _tests(self, call: Call) -> list[Expression]:
        if not (guard := self._guard(call)):
            return [*self._approvals(call)]
        for gate in self._allowing(call):
            if gate.profile.verdict and (case := self._guard(gate)):
                passed = Ref("step", gate.id, gate.profile.verdict.path)
                if widened := or_else(guard, case, passed):
                    return [widened, *self._approvals(call, gate)]
        return [guard, *self._approvals(call)]

    def _allowing(self, call: Call) -> list[Call]:
        """Approvals like that of "refund it up to $500; anything more needs approval", which allow other cases."""
        alike = [other for other in self.calls if other.profile is call.profile]
        if len(alike) > 1 or call.profile.capability.effect != "irreversible" or call.profile.message:
            return []
        return [gate for gate in self._before(call) if gate.profile.asks_approval and not self._is_tested(gate)]

    def _value(self, call: Call, slot: Slot, reported: list[Call]) -> Expression | None:
        if source := call.bound.get(slot.label):
            if any(ref.source == "context" and ref.name in self.scene.assumed for ref in source.refs):
                return self.blanks.value(self._ids[call.id], call, slot)
            return self._from_either_branch(source, call)
        if slot is call.profile.message:
            text = messages.compose(self.scene, call, reported)
            if text := messages.with_results(self.scene, call, self._before(call), text):
                return text
        if slot.sort == "money" and call.profile.changes and (approved := self._approved_sum(call)):
            return approved
        if slot.label == "reason" and (text := messages.reason_for(self.scene, call)):
            return text
        if slot.required and call.profile.asks_approval and call.profile.is_free_text(slot):
            later = (
                other for other in self.calls[self.calls.index(call) + 1 :] if not other.clause.is_apart(call.clause)
            )
            if text := messages.request_for(
                self.scene, [one for one in later if one.profile.changes and not one.profile.message]
            ):
                return text
        if slot.required or self._is_wanted(call, slot):
            return self.blanks.value(self._ids[call.id], call, slot)
        return None

    def _approved_sum(self, call: Call) -> Expression | None:
        """In "get approval to refund $45, then refund it", the refund is of those $45."""
        for gate in (gate for gate in self._before(call) if gate.profile.asks_approval):
            said = self.scene.reading.terms(gate.clause.span)
            sums = (gate.bound.get(slot.label) for slot in gate.profile.inputs if slot.sort == "money")
            spelled = [source.value for source in sums if source and source.span and source.span[0] in gate.clause.span]
            if spelled and self.scene.meanings.best(call.profile.wording.verbs[:1], said) == 1:
                return spelled[0]
        return None

    def _is_wanted(self, call: Call, slot: Slot) -> bool:
        """Whether an optional sum was asked for in a way that was not understood. Left out, it would mean the whole."""
        reading = self.scene.reading
        if slot.sort != "money" or call.implied or call.profile.capability.effect not in ("write", "irreversible"):
            return False
        used = {*spelled_by(self.calls), *(at for limit in reading.limits_in(call.clause) for at in limit.span)}
        lost = any(reading.tokens[at].sort in ("money", "percent") and at not in used for at in call.clause.span)
        return lost or is_partial(reading, call.clause)

    def _from_either_branch(self, source: Source, user: Call) -> Expression:
        """Where the same capability is called on each branch, a step after both takes whichever ran."""
        giver, value = source.call, source.value
        if not giver or not isinstance(value, Ref):
            return value
        twins = [
            replace(value, name=call.id)
            for call in self._before(user)
            if call.profile is giver.profile and call.id != giver.id
            if call.clause.is_apart(giver.clause) and not call.clause.is_apart(user.clause)
        ]
        return Function("first", (*twins, value)) if twins else value

    def _reported(self, message: Call) -> list[Call]:
        """The actions that a message tells of. Of two on opposite branches, neither can be claimed."""
        before = actions_before(message, self.calls) if message.profile.message else []
        own = conjuncts(guard) if (guard := self._guard(message)) else []
        possible = (one for one in before if not any(excludes(a, b) for a in self._tests(one) for b in own))
        told = [action for action in possible if messages.reports(self.scene, message, action)]
        return [action for action in told if not any(action.clause.is_apart(other.clause) for other in told)]

    def _guard(self, call: Call) -> Expression | None:
        users = [other for other in self.calls if any(s.call and s.call.id == call.id for s in other.sources)]
        if not call.implied:
            # A look-up that was asked for in one case is needed in all, if a step outside that case uses it.
            outside = any(not set(call.clause.provisos) <= set(user.clause.provisos) for user in users)
            is_shared = outside and call.only_reads and "read" in call.profile.acts
            return call.guard.test if call.guard and not is_shared else None
        # A step that was added for others is needed only when one of them runs.
        if self._is_tested(call) or any(user.loop and not call.loop for user in users):
            return None
        tests = list(dict.fromkeys(map(self._guard, users)))
        if not tests or None in tests or (len(tests) > 1 and call.only_reads):
            return None
        return reduce(partial(Binary, "or"), filter(None, tests))

    def _approvals(self, call: Call, settled: Call | None = None) -> Iterator[Expression]:
        """What is asked for after an approval is meant to depend on it, even where no condition says so."""
        is_urgent = "but" in call.clause.cues and _AT_ONCE.search(self.scene.reading.quote(call.clause.span))
        is_meanwhile = _MEANWHILE.search(self.scene.reading.quote(range(call.clause.start, call.clause.stop)))
        if not call.profile.changes or call.clause.cues & {"always", "together"} or is_urgent or is_meanwhile:
            return
        # In "get approval, then refund it. If that is refused, tell her", only the telling has its own condition.
        upto = () if call.profile.message else self.calls[: self.calls.index(call) + 1]
        for gate in self._before(call):
            verdict = gate.profile.verdict if self.checked or gate.profile.asks_approval else None
            if (
                not verdict
                or gate is settled
                or self._is_tested(gate, upto if gate.clause.may_ask else ())
                or gate.clause.is_apart(call.clause)
                or ((guard := self._guard(call)) and self._guard(gate) == opposite(guard))
                or (gate.loop and not call.loop)
            ):
                continue
            passed = Ref("step", gate.id, verdict.path)
            skippable = self._guard(gate) not in (None, self._guard(call))
            yield Binary("or", Unary("not", _ran(gate)), passed) if skippable else passed

    def _is_tested(self, call: Call, by: Calls = ()) -> bool:
        """Whether the guard of some call, or of one of those given, reads it, directly or not."""
        guards = (other.guard for other in by or self.calls if other.guard)
        readers = (source.call for guard in guards for source in guard.reads if source.call)
        return any(call.id == needed.id for reader in readers for needed in (reader, *reader.suppliers))

    def _item(self, call: Call) -> str:
        words = call.loop.slot.name if call.loop and call.loop.slot else ()
        return fresh([*(lemmas(word).get("NOUN", word) for word in words[-1:]), ITEM], self._ids.values())

    def _renamed(self, call: Call, node: Expression) -> Expression:
        if not isinstance(node, Ref):
            return node
        if node.source == "context":
            return self._conditions.get(node, node)
        return replace(node, name=self._ids[node.name] if node.source == "step" else self._item(call))


def _may_skip(action: Call, message: Call) -> bool:
    """Whether the action can be skipped in a run where the message is not."""
    own = set(message.clause.provisos)
    guarded = (call for call in (action, *action.suppliers) if call.guard)
    unshared = any(not call.clause.provisos or not own.issuperset(call.clause.provisos) for call in guarded)
    return unshared or bool(action.loop and not message.loop)


def _ran(call: Call) -> Expression:
    return Function("ran", (Ref("step", call.id),))
