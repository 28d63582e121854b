"""A diff in sentences."""

from dataclasses import dataclass, replace

from planner_core.analysis.diff import Change, Diff
from planner_core.language import Step, show_line
from planner_core.render.sentences import Narrator, Told, told_apart
from planner_core.render.words import EFFECTS, words


@dataclass(frozen=True)
class ToldChange:
    change: Change
    headline: str
    was: str = ""
    now: str = ""
    step: Told | None = None
    """The whole of a step that was added or removed."""

    def __str__(self) -> str:
        if self.step:
            values = "".join(f"; {name}: {value}" for name, value in self.step.values)
            return " ".join([f"{self.headline[:-1]} ({EFFECTS[self.step.effect]}{values}).", *self.step.timing])
        return f"{self.headline} Was: {self.was}. Now: {self.now}." if self.now else self.headline


@dataclass(frozen=True)
class ChangeNarrator:
    diff: Diff
    old: Narrator
    new: Narrator

    @classmethod
    def of(cls, diff: Diff, old: Narrator, new: Narrator) -> ChangeNarrator:
        """A step that is in both plans has one title, and no other step has it."""
        before, after = old.places, new.places
        pairs = {id(diff.before.steps[a]): id(diff.after.steps[b]) for a, b in diff.pairs.items()}
        heirs = {one: other for one, other in pairs.items() if before[one][0] == after[other][0]}
        gone = {-key: (name, f"former {place}") for key, (name, place) in before.items() if key not in heirs}
        titles = told_apart(after | gone)
        old_titles = {key: titles[heirs.get(key, -key)] for key in before}
        return cls(diff, replace(old, numbered=old_titles), replace(new, numbered=titles))

    def __str__(self) -> str:
        return "\n".join(map(str, self.story())) or "The plans behave the same."

    @property
    def renumbers(self) -> bool:
        """Some step is told by a number that it has only in the second plan."""
        titles = self.old.titles
        return any(
            titles[key] != name and not titles[key].endswith(place) for key, (name, place) in self.old.places.items()
        )

    def story(self) -> list[ToldChange]:
        return [self.tell(change) for change in self.diff.changes]

    def tell(self, change: Change) -> ToldChange:
        name = change.name or ""
        if change.before and change.after:
            what, was, now = self._altered(change, change.before, change.after, name)
            return ToldChange(change, f"{self.new.name(change.after)} {what}.", was, now)
        if change.after:
            return ToldChange(change, f"{self.new.name(change.after)} is added.", step=self.new.tell(change.after))
        if change.before:
            return ToldChange(change, f"{self.old.name(change.before)} is removed.", step=self.old.tell(change.before))
        was, now = (plan.input_types.get(name, "undeclared") for plan in (self.diff.before, self.diff.after))
        return ToldChange(change, f"The given {words(name)} has another type.", was, now)

    def _altered(self, change: Change, before: Step, after: Step, name: str) -> tuple[str, str, str]:
        sides = (self.old, before), (self.new, after)
        match change.kind:
            case "capability":
                what = "takes the place of another action"
                was, now = (f"{teller.name(step)}, which {_effect(teller, step)}" for teller, step in sides)
            case "binding":
                what = f"is given another value for {words(name)}"
                was, now = (teller.binding(step, name) if name in step.inputs else "left out" for teller, step in sides)
            case "guard":
                what = "has another condition"
                was, now = (
                    f"only if {teller.condition(step.guard)}" if step.guard else "no condition"
                    for teller, step in sides
                )
            case "loop":
                what = "repeats differently"
                was, now = (teller.loop(step) for teller, step in sides)
            case "waits":
                return f"now waits for {self.new.name(name)}", "", ""
            case _:
                return f"no longer waits for {self.old.name(name)}", "", ""
        # Words can blur what the plan language cannot, such as `max_amount` and `maxAmount`.
        return (what, was, now) if was != now else (what, show_line(before), show_line(after))


def _effect(narrator: Narrator, step: Step) -> str:
    effect = narrator.capability(step).effect
    return "has an unknown effect" if effect == "unknown" else EFFECTS[effect]
