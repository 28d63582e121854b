"""The model planner, run again on what a model once answered."""

from collections.abc import Sequence
from dataclasses import dataclass

from planner_core.planners.basis import is_repair
from planner_core.planners.model.client import Message
from planner_core.planners.model.prompt import Task
from planner_core.planners.model.reply import Fault
from planner_core.planners.model.talk import Talk
from planner_core.planners.planner import Brief, Decline, ModelCall, Proposal


@dataclass(frozen=True)
class RecordedModel:
    """The answers are read, checked and weighed by the code that a live draft runs."""

    calls: Sequence[ModelCall]
    name: str = "model"
    priority: int = 100

    def plan(self, brief: Brief) -> Proposal | Decline:
        script = _Script(list(self.calls))
        talk = Talk(script, Task(brief), repairs=sum(map(is_repair, self.calls)))
        tally = talk.hold(())
        if script.left and (finds := script.left[0].finds):
            tally = tally.or_second(talk.hold(()), finds)
        return tally.outcome((), ())


@dataclass
class _Script:
    left: list[ModelCall]
    name: str = "The model"

    def ask(self, messages: Sequence[Message]) -> str | Fault:
        if not self.left:
            return Fault("EMPTY", "The record holds no answer to this.")
        call = self.left.pop(0)
        return Fault(call.fault, "Its answer could not be used.") if call.fault else call.answer
