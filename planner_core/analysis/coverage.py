"""How much of a request a plan carries out, and what it does beyond the request, whoever wrote the plan."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Literal

from planner_core.findings import Finding, Place
from planner_core.language import Literal as Constant
from planner_core.language import Step, refs, show_value, walk
from planner_core.plan import Plan
from planner_core.reading import Clause
from planner_core.reading.guarding import is_guarded
from planner_core.reading.restrictions import narrowed, unkept
from planner_core.reading.tracing import Trace
from planner_core.records import Record

if TYPE_CHECKING:
    from planner_core.reading.index import Index, Taught

type Kind = Literal["covered", "uncovered", "condition", "background", "excluded"]


class Passage(Record):
    """A stretch of the request: `goal[start:end]`."""

    start: int
    end: int
    text: str
    kind: Kind
    """`uncovered` is an instruction with no step, a condition that a step lacks, or a prohibition that one breaks."""
    steps: tuple[str, ...] = ()
    """The ids of the steps that carry it out, that it governs, or that break it."""


class Coverage(Record):
    passages: tuple[Passage, ...]
    """In the order of the text, and never overlapping. Only marks and joining words stand between them."""
    findings: tuple[Finding, ...] = ()
    """Warnings: `UNASKED_EFFECT`, `EXCLUDED_ACTION`, `MISSING_CONDITION`, `MISSING_VALUE` and `UNSTATED_VALUE`."""

    @property
    def uncovered(self) -> list[str]:
        """What blocks approval until it is planned or waived."""
        return [passage.text for passage in self.passages if passage.kind == "uncovered"]


def cover(goal: str, plan: Plan, index: Index, taught: Taught | None = None) -> Coverage:
    """Needs no context values, and takes invalid plans too. `index` is that of the plan's catalog."""
    return _Audit(Trace(index.read(goal, _flags(plan)), plan, index, taught)).coverage()


class _Audit:
    def __init__(self, trace: Trace) -> None:
        self.trace, self.reading = trace, trace.reading
        self.findings: list[Finding] = []

    def coverage(self) -> Coverage:
        passages = tuple(map(self._passage, self.reading.clauses))
        findings = (*self.findings, *self._unasked(), *self._unstated())
        return Coverage(passages=passages, findings=tuple(dict.fromkeys(findings)))

    def _passage(self, clause: Clause) -> Passage:
        judge = {"condition": self._condition, "excluded": self._prohibition}.get(clause.kind, self._instruction)
        kind, steps = judge(clause)
        kind = "uncovered" if self.reading.is_foreign(clause) else kind
        start, end = self.reading.place(self.reading.shown(clause))
        ids = tuple(dict.fromkeys(step.id for step in self.trace.plan.steps if step in steps))
        return Passage(start=start, end=end, text=self.reading.text[start:end], kind=kind, steps=ids)

    def _instruction(self, clause: Clause) -> tuple[Kind, list[Step]]:
        trace, reading = self.trace, self.reading
        unheld = {
            at for at in clause.span if reading.tokens[at].is_value and not trace.holds(list(trace.plan.steps), at)
        }
        if not (steps := trace.asked.get(clause)):
            return ("uncovered" if reading.must_be_covered(clause, unheld) else "background"), []
        asked = [step for found in trace.asked.values() for step in found]
        steps = [*steps, *(other for step in steps for other in trace.suppliers(step) if other not in asked)]
        main = trace.index.profiles[steps[0].capability]
        limits = reading.limits_in(clause, message=bool(main.message))
        inputs = [replace(step, guard=None) for step in steps]
        lacked = [
            limit.span
            for limit in limits
            if not any(trace.holds(inputs, at) for at in reading.values_in(limit.span) or limit.span)
            if not is_guarded(trace, steps[0], limit, holds=True)
        ]
        # "If so" has no passage of its own.
        echoed = ((condition, holds) for condition, holds in clause.provisos if condition not in reading.clauses)
        lacked += [
            condition.span for condition, holds in echoed if not is_guarded(trace, steps[0], condition, holds=holds)
        ]
        if clause.each and not trace.repeats(clause, steps[0]):
            lacked.append(clause.each)
        lacked += [range(at, at + 1) for at in sorted(reading.values_in(clause.span)) if trace.misreads(steps[0], at)]
        lacked += unkept(reading, trace.index, clause, trace.action(steps[0]))
        for span in lacked:
            self._lacks(steps[0], span)
        for at in sorted(unheld) if not lacked else ():
            token = reading.tokens[at]
            is_name = token.word == "one" or (token.sort == "code" and token.word in main.vocabulary)
            if token.sort in ("email", "channel", "phone") or not (main.message or is_name):
                message = f"The request says {token.text}, which is nowhere in the plan."
                self._warn("MISSING_VALUE", steps[0], message, "Check the step's inputs.")
        return ("uncovered" if lacked else "covered"), steps

    def _condition(self, condition: Clause) -> tuple[Kind, list[Step]]:
        trace = self.trace
        governed = [
            (step, holds != (clause.kind == "excluded"))
            for clause, steps in (*trace.asked.items(), *trace.forbidden.items())
            for other, holds in clause.provisos
            if other is condition
            for step in steps
            if step is steps[0] or trace.index.profiles[step.capability].changes
        ]
        # In "charge it and ship it if that works", the condition is about the charge, which cannot wait for it.
        tested = {
            id for step, _ in governed if step.guard for id in Step("", "", guard=step.guard).reads if id != step.id
        }
        lacking = [
            step
            for step, holds in governed
            if step.id not in tested and not is_guarded(trace, step, condition, holds=holds)
        ]
        for step in lacking:
            self._lacks(step, self.reading.shown(condition))
        bans = any(other is condition for clause in trace.forbidden for other, _ in clause.provisos)
        if lacking or not (governed or bans):
            return "uncovered", lacking
        return "condition", [step for step, _ in governed]

    def _prohibition(self, clause: Clause) -> tuple[Kind, list[Step]]:
        # One that holds only under a condition is judged with that condition.
        trace = self.trace
        breaking = [
            step
            for step in trace.forbidden.get(clause, [])
            for cases in [narrowed(self.reading, trace.index, clause, trace.action(step))]
            if not clause.provisos and not (cases and is_guarded(trace, step, cases, holds=False))
        ]
        for step in breaking:
            message = f"The request says “{self.reading.quote(self.reading.shown(clause))}”, but `{step.id}` does that."
            self._warn("EXCLUDED_ACTION", step, message, "Remove the step.")
        return ("uncovered" if breaking else "excluded"), breaking

    def _lacks(self, step: Step, span: range) -> None:
        message = f"`{step.id}` does not keep to “{self.reading.quote(span)}”."
        self._warn("MISSING_CONDITION", step, message, "Give it a guard or a loop that says the same.")

    def _warn(self, code: str, step: Step, message: str, fix: str) -> None:
        self.findings.append(_warning(code, step, message, fix))

    def _unasked(self) -> Iterator[Finding]:
        trace = self.trace
        accounted = [step for steps in (*trace.asked.values(), *trace.forbidden.values()) for step in steps]
        for step in trace.plan.steps:
            profile = trace.index.profiles.get(step.capability)
            is_awaited = profile and profile.asks_approval and any(step.id in other.reads for other in accounted)
            if profile and profile.changes and step not in accounted and not is_awaited:
                message = f"`{step.id}` has an effect, and nothing in the request seems to ask for it."
                yield _warning("UNASKED_EFFECT", step, message, "Remove it, unless it is meant.")

    def _unstated(self) -> Iterator[Finding]:
        for step in self.trace.plan.steps:
            profile = self.trace.index.profiles.get(step.capability)
            prose = {slot.label for slot in profile.inputs if slot.sort == "prose"} if profile else set()
            parts = [*(value for name, value in step.bindings if name not in prose), *filter(None, [step.guard])]
            for node in (node for part in parts for node in walk(part)):
                if isinstance(node, Constant) and not self.trace.is_stated(node.value):
                    message = f"`{step.id}` uses {show_value(node.value)}, which is nowhere in the request."
                    yield _warning("UNSTATED_VALUE", step, message, "Check it, or make it an input of the flow.")


def _warning(code: str, step: Step, message: str, fix: str) -> Finding:
    return Finding(code=code, severity="warning", message=message, fix=fix, place=Place(line=step.line, step=step.id))


def _flags(plan: Plan) -> list[str]:
    """The context values that its guards read."""
    return [ref.name for step in plan.steps if step.guard for ref in refs(step.guard) if ref.source == "context"]
