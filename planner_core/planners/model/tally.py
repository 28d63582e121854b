"""What is kept from the rounds of one talk with a model."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from planner_core.findings import Finding, errors
from planner_core.language import show_line
from planner_core.plan import Plan
from planner_core.planners.model.answer import Answer
from planner_core.planners.model.reply import Fault
from planner_core.planners.planner import Brief, Candidate, Decline, ModelCall, Proposal

_CHECK = "Check that it is not needed."


@dataclass
class Tally:
    """What the rounds have given so far. A later round cannot take back a valid plan or an admitted gap."""

    brief: Brief
    valid: dict[str, Candidate] = field(default_factory=dict)
    invalid: list[Candidate] = field(default_factory=list)
    uncovered: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    fault: Fault | None = None
    """Why the rounds stopped, unless they gave all the valid plans that they were going to."""

    @property
    def used(self) -> list[str]:
        """The capabilities that its plans call."""
        return [step.capability for one in (*self.valid.values(), *self.invalid) for step in one.plan.steps]

    def add(self, answer: Answer) -> dict[int, list[Finding]]:
        """Returns the errors of each invalid plan, by its number in the answer."""
        findings, invalid, fresh = {}, [], []
        for number, candidate in enumerate(answer.candidates, 1):
            if found := errors(self.brief.check(candidate.plan)):
                findings[number] = found
                invalid.append(candidate)
            elif candidate.plan.hash not in self.valid:
                self.valid[candidate.plan.hash] = candidate
            else:
                continue
            fresh.append(candidate.plan)
        if fresh:
            losses = (loss for old in self.invalid for loss in _losses(old.plan, fresh))
            self.notes = list(dict.fromkeys([*self.notes, *losses]))
            self.invalid = invalid
        self.uncovered = list(dict.fromkeys([*self.uncovered, *answer.unsupported]))
        return findings

    def outcome(self, notes: Sequence[str], calls: Sequence[ModelCall]) -> Proposal | Decline:
        count, fault = self.brief.count, self.fault
        if not self.valid:
            assert fault
            return Decline(fault.reason, fault.detail, self.uncovered, self.invalid[:count], calls)
        unmended = [f"Not every plan could be mended. {fault.detail}"] if fault else []
        plans = [*self.valid.values(), *self.invalid][:count]
        return Proposal(plans, self.uncovered, [*self.notes, *unmended, *notes], calls)

    def or_second(self, second: Tally, finds: Mapping[str, Sequence[str]]) -> Tally:
        """This answer, or the one to a second search, which gave `finds` for each gap."""
        # A gap is closed by a step that was found for it, in every plan, and never by the model's silence.
        plans = [{step.capability for step in one.plan.steps} for one in second.valid.values()]
        still = [gap for gap in self.uncovered if not plans or not all(own & {*finds.get(gap, ())} for own in plans)]
        if self.valid and still == self.uncovered:
            if second.fault and second.fault.reason != "NOT_COVERED":
                self.notes.append(f"A second search for what is not covered came to nothing. {second.fault.detail}")
            return self
        second._succeed(self, still)
        return second

    def _succeed(self, earlier: Tally, gaps: Sequence[str]) -> None:
        """Takes the place of the answer to an earlier shortlist, of which `gaps` are still open."""
        self.uncovered = list(dict.fromkeys([*gaps, *self.uncovered]))
        if not self.valid:
            self.invalid = self.invalid or earlier.invalid
        elif best := next(iter(earlier.valid.values()), None):
            lost = (step for step in best.plan.steps if step.capability not in self.used)
            self.notes += [f"After a second search, the model left out `{show_line(step)}`. {_CHECK}" for step in lost]


def _losses(old: Plan, mended: Sequence[Plan]) -> Iterator[str]:
    """The easiest way to pass is to delete what was wrong, and the result looks right. So the user is told."""
    before = _parts(old)
    after = max(map(_parts, mended), key=lambda parts: len(parts.keys() & before.keys()))
    gone = [text for id, text in before.items() if id not in after]
    if len(after) < len(before):
        yield from (f"While mending a plan, the model left out `{text}`. {_CHECK}" for text in gone)
    for step in old.steps:
        heirs = [plan.by_id[step.id] for plan in mended if step.id in plan.by_id]
        if step.guard and any(heir.guard is None for heir in heirs):
            yield f"While mending a plan, the model took the condition off `{show_line(step)}`. {_CHECK}"


def _parts(plan: Plan) -> dict[str, str]:
    """Each step, readable or not, by its id."""
    unreadable = {line.finding.place.step or line.text: line.text for line in plan.unreadable}
    return {step.id: show_line(step) for step in plan.steps} | unreadable
