"""A person's word on a call whose outcome is unknown."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, get_args

from planner_core.errors import InputError, RefusedError, suggest
from planner_core.plan import Call, Done, Failed, Result
from planner_core.plan.interpreter import CallKey
from planner_core.runtime.outcomes import label
from planner_core.runtime.run import Run
from planner_core.values import to_value

Verdict = Literal["done", "failed", "retry"]


@dataclass(frozen=True)
class Decision:
    step: str
    verdict: Verdict
    by: str
    output: Mapping[str, object] | None = None

    def __post_init__(self) -> None:
        if self.verdict not in get_args(Verdict):
            raise InputError(f"`{self.verdict}` is not a decision.", suggest(self.verdict, get_args(Verdict)))
        if self.output is not None and self.verdict != "done":
            raise InputError("Only a step that is done has an output.", "Leave the output out, or decide `done`.")

    def on(self, run: Run) -> tuple[CallKey, Result | None]:
        """The call that it settles, and its result. With none, the call is made again."""
        calls = {label(call.key): call for call in run.unanswered}
        if self.step not in calls:
            raise RefusedError(
                f"`{self.step}` is not waiting for a decision. {run.headline}", suggest(self.step, calls)
            )
        call = calls[self.step]
        if self.verdict == "done":
            return call.key, self._done(run, call)
        return call.key, Failed(f"{self.by} decided that it failed.") if self.verdict == "failed" else None

    def _done(self, run: Run, call: Call) -> Done:
        """A result is final, so an output that later steps could not use is refused now."""
        output, gives = to_value(self.output or {}), run.flow.catalog.by_id[call.capability].gives
        if not isinstance(output, dict):
            raise InputError("The output is not a set of named values.", 'Write it like {"refundId": "re_1"}.')
        if missing := [field.name for field in gives.fields if field.name not in output]:
            example = ", ".join(f'"{name}": ...' for name in missing)
            raise InputError(
                f"Later steps read the output of `{self.step}`.",
                f"Give it, as in {{{example}}}, with null for a value that it did not have.",
            )
        if why := gives.misfit({name: value for name, value in output.items() if value is not None}):
            raise InputError(f"The output of `{self.step}` {why}.", "Correct it.")
        return Done(output)
