"""The model planner: ask, check, send the findings back, and keep what is valid."""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from planner_core.errors import InputError
from planner_core.findings import Finding, errors
from planner_core.language import show_line
from planner_core.plan import Plan
from planner_core.planners.model import prompt
from planner_core.planners.model.answer import SCHEMA, Answer, read_answer, without_reasoning
from planner_core.planners.model.client import Client
from planner_core.planners.model.providers import locate
from planner_core.planners.model.reply import Fault
from planner_core.planners.planner import Brief, Candidate, Decline, Proposal
from planner_core.settings import Settings

_CHECK = "Check that it is not needed."


class ModelPlanner:
    """Keeps nothing between drafts, so threads may share one."""

    name = "model"
    priority = 100

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def plan(self, brief: Brief) -> Proposal | Decline:
        deadline = time.monotonic() + self._settings.deadline
        try:
            client = Client(locate(self._settings), SCHEMA, deadline, brief.progress)
        except InputError as error:
            return Decline("REJECTED", str(error))
        tally = _Tally(brief)
        fault = self._converse(client, brief, tally)
        if not tally.valid:
            assert fault
            return Decline(fault.reason, fault.detail, tally.uncovered, tally.invalid[: brief.count], client.calls)
        candidates = [*tally.valid.values(), *tally.invalid][: brief.count]
        notes = list(tally.notes)
        if fault:
            notes.append(f"Not every plan could be mended. {fault.detail}")
        if client.schema_refused:
            notes.append("The server refused the answer's schema, so the model was asked by prompt alone.")
        return Proposal(candidates, tally.uncovered, notes, client.calls)

    def _converse(self, client: Client, brief: Brief, tally: _Tally) -> Fault | None:
        """Fills `tally`. Returns why it stopped, unless it has all the valid plans that it is going to get."""
        name, repairs = client.endpoint.name, self._settings.repairs
        messages = opening = prompt.opening(brief)
        for attempt in range(repairs + 1):
            brief.progress(
                f"Asking {name} to mend its answer ({attempt} of {repairs})." if attempt else f"Asking {name}."
            )
            said = client.ask(messages)
            if isinstance(said, Fault):
                return said
            if not (words := without_reasoning(said)):
                return Fault("EMPTY", f"{name} gave an empty answer. Try again, or choose another model.")
            brief.progress("Checking the answer.")
            answer = read_answer(words)
            findings = tally.add(answer)
            if len(tally.valid) >= brief.count or (tally.valid and not findings and not answer.problem):
                return None
            if not answer.candidates and not answer.problem:
                if answer.unsupported:
                    return Fault("NOT_COVERED", f"{name} found no capability for this. Add one, or reword the request.")
                return Fault("EMPTY", f"{name} gave no plan and no reason. Try again, or reword the request.")
            # Only the last answer goes back, so that the prompt does not outgrow a small context.
            messages = [*opening, *prompt.repair(words, answer.problem, findings)]
        first = answer.problem or next(iter(findings.values()))[0].message
        return Fault("INVALID_PLAN", f"The answer of {name} did not pass. {first} Mend the plan, or draft again.")


@dataclass
class _Tally:
    """What the rounds have given so far. A later round cannot take back a valid plan or an admitted gap."""

    brief: Brief
    valid: dict[str, Candidate] = field(default_factory=dict)
    invalid: list[Candidate] = field(default_factory=list)
    uncovered: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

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
