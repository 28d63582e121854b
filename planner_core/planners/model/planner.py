"""The model planner: ask, check, send the findings back, and search again for what is said to be missing."""

from __future__ import annotations

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import zip_longest

from planner_core.errors import InputError
from planner_core.plan import Plan
from planner_core.planners.model import prompt
from planner_core.planners.model.answer import SCHEMA, Answer, read_answer, without_reasoning
from planner_core.planners.model.client import Client
from planner_core.planners.model.prompt import Opening, Task
from planner_core.planners.model.providers import locate
from planner_core.planners.model.reply import Fault
from planner_core.planners.model.revision import is_unchanged
from planner_core.planners.model.tally import Tally
from planner_core.planners.planner import Brief, Decline, Proposal
from planner_core.reading import Indexes
from planner_core.settings import Settings

_MOST_GAPS, _MOST_FINDS = 6, 20


class ModelPlanner:
    """Keeps nothing between drafts, so threads may share one."""

    name = "model"
    priority = 100

    def __init__(self, settings: Settings, indexes: Indexes | None = None) -> None:
        self._settings = settings
        self._indexes = indexes or Indexes(settings)

    def plan(self, brief: Brief) -> Proposal | Decline:
        return self._answer(Task(brief))

    def revise(self, brief: Brief, plan: Plan, instruction: str) -> Proposal | Decline:
        """One candidate, in which each line of `plan` that the model does not name is as it was."""
        if not instruction.strip():
            return Decline("EMPTY", "The instruction is empty. Say in words what should change.")
        return self._answer(Task(replace(brief, count=1), plan, instruction))

    def opening(self, task: Task, first: Sequence[str] = ()) -> Opening:
        """What the model is first sent. If the catalog must be searched, `first` goes ahead of what is found."""
        brief = task.brief

        def search() -> list[str]:
            called = [step.capability for step in task.base.steps] if task.base else []
            found = self._search(brief, task.instruction or brief.request.goal)
            return [id for id in dict.fromkeys([*called, *first, *found]) if id in brief.catalog.by_id]

        return prompt.opening(task, self._settings.prompt_budget, search)

    def _search(self, brief: Brief, text: str) -> list[str]:
        # It loads numpy, which a catalog that goes whole should not cost.
        from planner_core.planners.model.shortlist import shortlister

        return shortlister(self._indexes.of(brief.catalog, brief.progress)).ranked(text, brief.policies)

    def _answer(self, task: Task) -> Proposal | Decline:
        try:
            endpoint = locate(self._settings)
        except InputError as error:
            return Decline("REJECTED", str(error))
        try:
            opening = self.opening(task)
        except InputError as error:
            return Decline("TRUNCATED", str(error))
        # The clock starts here because indexing a new catalog, once, can take longer than the whole deadline.
        client = Client(endpoint, SCHEMA, time.monotonic() + self._settings.deadline, task.brief.progress)
        talk = _Talk(client, task, self._settings.repairs)
        tally, notes = talk.hold(opening), []
        if len(opening.shown) < (size := len(task.brief.catalog.capabilities)):
            notes.append(f"The model was shown the {len(opening.shown)} likeliest of {size:,} capabilities.")
            tally = self._look_again(talk, opening, tally)
        count, fault = task.brief.count, tally.fault
        if not tally.valid:
            assert fault
            return Decline(fault.reason, fault.detail, tally.uncovered, tally.invalid[:count], client.calls)
        unmended = [f"Not every plan could be mended. {fault.detail}"] if fault else []
        notes = [*tally.notes, *unmended, *client.notes, *notes]
        return Proposal([*tally.valid.values(), *tally.invalid][:count], tally.uncovered, notes, client.calls)

    def _look_again(self, talk: _Talk, opening: Opening, first: Tally) -> Tally:
        """A part that the model calls unsupported may only have been missed by the search."""
        brief = talk.task.brief
        if not first.uncovered or (first.fault and first.fault.reason not in ("NOT_COVERED", "INVALID_PLAN")):
            return first
        brief.progress("Searching the catalog again for what is missing.")
        finds = {
            gap: [id for id in self._search(brief, gap) if id not in opening.shown][:_MOST_FINDS]
            for gap in first.uncovered[:_MOST_GAPS]
        }
        if not (unseen := [id for turn in zip_longest(*finds.values()) for id in turn if id]):
            return first
        try:
            second = talk.hold(self.opening(talk.task, [*first.used, *unseen[:_MOST_FINDS]]))
        except InputError as error:
            second = Tally(brief, fault=Fault("TRUNCATED", str(error)))
        # A gap is closed by a step that was found for it, in every plan, and never by the model's silence.
        plans = [{step.capability for step in one.plan.steps} for one in second.valid.values()]
        still = [gap for gap in first.uncovered if not plans or not all(own & {*finds.get(gap, ())} for own in plans)]
        if first.valid and still == first.uncovered:
            if second.fault and second.fault.reason != "NOT_COVERED":
                first.notes.append(f"A second search for what is not covered came to nothing. {second.fault.detail}")
            return first
        second.succeed(first, still)
        return second


@dataclass
class _Talk:
    client: Client
    task: Task
    repairs: int
    """For the whole draft."""
    repaired: int = 0

    def hold(self, opening: Opening) -> Tally:
        tally = Tally(self.task.brief)
        tally.fault = self._converse(opening, tally)
        return tally

    def _converse(self, opening: Opening, tally: Tally) -> Fault | None:
        name, brief, messages = self.client.endpoint.name, self.task.brief, opening.messages
        brief.progress(f"Asking {name}.")
        while not isinstance(said := self.client.ask(messages), Fault):
            if not (words := without_reasoning(said)):
                return Fault("EMPTY", f"{name} gave an empty answer. Try again, or choose another model.")
            brief.progress("Checking the answer.")
            answer = self._read(words)
            findings = tally.add(answer)
            if len(tally.valid) >= brief.count or (tally.valid and not findings and not answer.problem):
                return None
            if not answer.candidates and not answer.problem:
                return self._nothing(answer)
            if self.repaired == self.repairs:
                first = answer.problem or next(iter(findings.values()))[0].message
                detail = f"The answer of {name} did not pass. {first} Mend the plan, or draft again."
                return Fault("INVALID_PLAN", detail)
            self.repaired += 1
            brief.progress(f"Asking {name} to mend its answer ({self.repaired} of {self.repairs}).")
            # Only the last answer goes back, so that the prompt does not outgrow a small context.
            messages = [*opening.messages, *prompt.repair(words, answer.problem, findings)]
        return said

    def _read(self, words: str) -> Answer:
        answer = read_answer(words, base := self.task.base)
        if base is None:
            return answer
        return replace(answer, candidates=tuple(c for c in answer.candidates[:1] if not is_unchanged(base, c.plan)))

    def _nothing(self, answer: Answer) -> Fault:
        name = self.client.endpoint.name
        if answer.unsupported:
            return Fault("NOT_COVERED", f"{name} found no capability for this. Add one, or reword the request.")
        if self.task.base is None:
            return Fault("EMPTY", f"{name} gave no plan and no reason. Try again, or reword the request.")
        return Fault("EMPTY", f"{name} changed nothing. Say which step should change, and how.")
