"""One talk with a model: ask, check, and send the findings back."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Protocol

from planner_core.planners.model import prompt
from planner_core.planners.model.answer import Answer, read_answer, without_reasoning
from planner_core.planners.model.client import Message
from planner_core.planners.model.prompt import Task
from planner_core.planners.model.reply import Fault
from planner_core.planners.model.revision import is_unchanged
from planner_core.planners.model.tally import Tally


class Asker(Protocol):
    """A server, or the record of what one said."""

    @property
    def name(self) -> str: ...

    def ask(self, messages: Sequence[Message]) -> str | Fault: ...


@dataclass
class Talk:
    client: Asker
    task: Task
    repairs: int
    """For the whole draft."""
    repaired: int = 0

    def hold(self, opening: Sequence[Message]) -> Tally:
        tally = Tally(self.task.brief)
        tally.fault = self._converse(opening, tally)
        return tally

    def _converse(self, opening: Sequence[Message], tally: Tally) -> Fault | None:
        name, brief, messages = self.client.name, self.task.brief, opening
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
            messages = [*opening, *prompt.repair(words, answer.problem, findings)]
        return said

    def _read(self, words: str) -> Answer:
        answer = read_answer(words, base := self.task.base)
        if base is None:
            return answer
        return replace(answer, candidates=tuple(c for c in answer.candidates[:1] if not is_unchanged(base, c.plan)))

    def _nothing(self, answer: Answer) -> Fault:
        name = self.client.name
        if answer.unsupported:
            return Fault("NOT_COVERED", f"{name} found no capability for this. Add one, or reword the request.")
        if self.task.base is None:
            return Fault("EMPTY", f"{name} gave no plan and no reason. Try again, or reword the request.")
        return Fault("EMPTY", f"{name} changed nothing. Say which step should change, and how.")
