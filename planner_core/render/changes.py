"""A diff in sentences."""

from __future__ import annotations

from dataclasses import dataclass

from planner_core.analysis.diff import Change, Diff
from planner_core.language import Step
from planner_core.render.sentences import Narrator
from planner_core.render.words import EFFECTS, words


@dataclass(frozen=True)
class ChangeNarrator:
    diff: Diff
    old: Narrator
    new: Narrator

    def sentences(self) -> list[tuple[Change, str]]:
        return [(change, self.sentence(change)) for change in self.diff.changes]

    def sentence(self, change: Change) -> str:
        name = change.name or ""
        if change.before and change.after:
            return f"{self.new.name(change.after)} {self._altered(change, change.before, change.after, name)}."
        if change.after:
            return f"New step: {_whole(self.new, change.after)}"
        if change.before:
            return f"Removed step: {_whole(self.old, change.before)}"
        was, now = (plan.input_types.get(name, "undeclared") for plan in (self.diff.before, self.diff.after))
        return f"The type of the given {words(name)} is now {now}. It was {was}."

    def _altered(self, change: Change, before: Step, after: Step, name: str) -> str:
        old, new = self.old, self.new
        match change.kind:
            case "capability":
                return f"({EFFECTS[new.capability(after).effect]}) takes the place of {old.name(before)}"
            case "binding" if name not in before.inputs:
                return f"now sets {words(name)} to {new.binding(after, name)}"
            case "binding" if name not in after.inputs:
                return f"no longer sets {words(name)}. It was {old.binding(before, name)}"
            case "binding":
                return f"now sets {words(name)} to {new.binding(after, name)}. It was {old.binding(before, name)}"
            case "guard":
                now = f"now runs only if {new.condition(after.guard)}" if after.guard else "now has no condition"
                return f"{now}. " + (
                    f"It ran only if {old.condition(before.guard)}" if before.guard else "It had no condition"
                )
            case "loop":
                return f"now runs {new.loop(after)}. It ran {old.loop(before)}"
            case "waits":
                return f"now waits for {new.name(name)}"
        return f"no longer waits for {old.name(name)}"


def _whole(narrator: Narrator, step: Step) -> str:
    told = narrator.tell(step)
    values = "".join(f"; {name}: {value}" for name, value in told.values)
    return " ".join([f"“{told.title}” ({EFFECTS[told.effect]}){values}.", *told.timing])
