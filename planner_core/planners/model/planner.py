"""The model planner: ask, check, send the findings back, and search again for what is said to be missing."""

import time
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from planner_core.errors import InputError
from planner_core.plan import Plan
from planner_core.planners.model import prompt
from planner_core.planners.model.answer import SCHEMA
from planner_core.planners.model.client import Client
from planner_core.planners.model.prompt import Opening, Task
from planner_core.planners.model.providers import locate
from planner_core.planners.model.reply import Fault
from planner_core.planners.model.talk import Talk
from planner_core.planners.model.tally import Tally
from planner_core.planners.planner import Brief, Decline, ModelCall, Proposal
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
        talk = Talk(client, task, self._settings.repairs)
        tally, notes = talk.hold(opening.messages), []
        if len(opening.shown) < (size := len(task.brief.catalog.capabilities)):
            notes.append(f"The model was shown the {len(opening.shown)} likeliest of {size:,} capabilities.")
            tally = self._look_again(talk, client.calls, opening, tally)
        return tally.outcome([*client.notes, *notes], client.calls)

    def _look_again(self, talk: Talk, calls: list[ModelCall], opening: Opening, first: Tally) -> Tally:
        """A part that the model calls unsupported may only have been missed by the search."""
        brief = talk.task.brief
        if not first.uncovered or (first.fault and first.fault.reason not in ("NOT_COVERED", "INVALID_PLAN")):
            return first
        brief.progress("Searching the catalog again for what is missing.")
        finds = {
            gap: tuple(id for id in self._search(brief, gap) if id not in opening.shown)[:_MOST_FINDS]
            for gap in first.uncovered[:_MOST_GAPS]
        }
        if not (unseen := [id for turn in zip_longest(*finds.values()) for id in turn if id]):
            return first
        try:
            again = self.opening(talk.task, [*first.used, *unseen[:_MOST_FINDS]])
        except InputError as error:
            return first.or_second(Tally(brief, fault=Fault("TRUNCATED", str(error))), finds)
        at, second = len(calls), talk.hold(again.messages)
        calls[at] = calls[at].model_copy(update={"finds": finds})
        return first.or_second(second, finds)
