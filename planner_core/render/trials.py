"""Cases in sentences: the values that decide one, and what the plan then does."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TYPE_CHECKING, cast

from planner_core.analysis.cases import MADE_TO_FAIL, MISSING, Fact, Missing, Trial
from planner_core.catalog import Effect
from planner_core.display import Displayed
from planner_core.documents import parse_json
from planner_core.language import ANY, Binary, Function, Shape, Step, refs
from planner_core.language.tree import written
from planner_core.plan import Call
from planner_core.plan.interpreter import Status
from planner_core.render.sentences import Narrator, title
from planner_core.render.words import counted, listed, sentence_case, words
from planner_core.values import Value

if TYPE_CHECKING:
    from planner_core.analysis.paths import PathTable
    from planner_core.analysis.proofs import Proof
    from planner_core.analysis.saved import Rerun

ENDINGS: dict[Status, str] = {"ran": "ran", "skipped": "skipped", "failed": "failed", "blocked": "not reached"}
_VERDICTS = {"succeeded": "The run succeeds.", "failed": "The run fails.", "nothing ran": "No step runs."}
_MOST_VALUES = 4


@dataclass(frozen=True)
class Act:
    """Something that happens in a case."""

    title: str
    text: str
    effect: Effect | None
    """None for a failure."""


@dataclass(frozen=True)
class ToldTrial(Displayed):
    trial: Trial
    narrator: Narrator

    def __str__(self) -> str:
        steps = (f"{self.narrator.title(step)}: {ending}. {why}".strip() for step, ending, why in self.steps)
        return "\n".join([*steps, self.verdict, *self.surprises])

    @property
    def verdict(self) -> str:
        return _VERDICTS[self.trial.progress.status]

    @property
    def facts(self) -> list[str]:
        return tell_facts(self.trial.facts, self.narrator)

    @property
    def acts(self) -> list[Act]:
        """What it changes, and where it fails."""
        acts = []
        for step in self.narrator.plan.graph.order:
            state, effect = self.trial.progress.steps[step.id], self.narrator.capability(step).effect
            if effect != "read" and (
                calls := [turn.call for turn in state.turns if turn.call and turn.status == "ran"]
            ):
                acts.append(self.act(step, calls))
            if state.status == "failed":
                acts.append(self.failure(step))
        return acts

    @property
    def steps(self) -> list[tuple[Step, str, str]]:
        """Each step, how it ended, and why or with what."""
        states = self.trial.progress.steps
        return [(step, ENDINGS[states[step.id].status], self._why(step)) for step in self.narrator.plan.graph.order]

    @property
    def surprises(self) -> list[str]:
        expected = self.trial.case.expected
        return [
            f"{self.narrator.name(id)} was expected to end as {expected[id]}, and it ended as {status}."
            for id, status in self.trial.surprises.items()
        ]

    def act(self, step: Step, calls: Sequence[Call], also: Iterable[str] = ()) -> Act:
        """With its amounts, and the inputs named in `also`."""
        amounts = (name for name, value in calls[0].inputs.items() if _is_number(value))
        given = [self._input(step, name, calls) for name in dict.fromkeys([*amounts, *also])]
        times = f", {len(calls):,} times" * (len(calls) > 1)
        text = self.narrator.title(step) + (f" ({'; '.join(given)})" if given else "") + times
        return Act(self.narrator.name(step), text, self.narrator.capability(step).effect)

    def failure(self, step: Step) -> Act:
        reason, name = self.trial.progress.steps[step.id].reason, self.narrator.name(step)
        return Act(name, f"{name} fails." + ("" if reason == MADE_TO_FAIL else f" {reason}"), None)

    def _input(self, step: Step, name: str, calls: Sequence[Call]) -> str:
        if name not in step.inputs:
            return f"{words(name)}: left out"
        values = [call.inputs[name] for call in calls]
        # The solver makes texts up, and where they come from says more than they do.
        if all(isinstance(value, int | Decimal) for value in values):
            return (
                f"{words(name)}: {tell_values(values, self.narrator, self.narrator.capability(step).takes.at([name]))}"
            )
        return f"{words(name)}: {self.narrator.binding(step, name)}"

    def _why(self, step: Step) -> str:
        state, narrator = self.trial.progress.steps[step.id], self.narrator
        if state.status == "ran":
            calls = [turn.call for turn in state.turns if turn.call]
            takes = narrator.capability(step).takes
            given = (
                f"{words(name)}: {tell_values([call.inputs[name] for call in calls], narrator, takes.at([name]))}"
                for name in step.inputs
            )
            items = [f"for {len(calls):,} of {counted(len(state.turns), 'item')}"] if step.loop else []
            return sentence_case("; ".join([*items, *given]))
        reason = state.reason
        for id in step.waits_for if state.status == "blocked" else ():
            reason = reason.replace(f"`{id}`", narrator.name(id))
        guarded = step.guard and reason.startswith("Its condition")
        return f"{reason} It runs only if {narrator.condition(step.guard)}." if guarded and step.guard else reason


@dataclass(frozen=True)
class ToldPaths(Displayed):
    table: PathTable
    narrator: Narrator

    @property
    def rows(self) -> list[ToldTrial]:
        return [ToldTrial(row, self.narrator) for row in self.table.rows]

    @property
    def is_one(self) -> bool:
        return len(self.table.rows) == 1 and not self.table.undecided

    @property
    def doubt(self) -> str:
        steps = listed([self.narrator.name(id) for id in self.table.undecided])
        return f"There may be other paths through {steps}. What happens on those is unknown." if steps else ""

    def __str__(self) -> str:
        rows = (f"{when(row.facts, alone=self.is_one)}: {does(row.acts)}" for row in self.rows)
        return "\n".join([*rows, self.doubt]).strip()


@dataclass(frozen=True)
class ToldRerun(Displayed):
    rerun: Rerun
    narrator: Narrator

    @property
    def name(self) -> str:
        return self.rerun.saved.case.name

    @property
    def passes(self) -> bool:
        return self.rerun.passes

    @property
    def changes(self) -> list[str]:
        told, rerun = ToldTrial(self.rerun.trial, self.narrator), self.rerun
        failures = [act.text for act in told.acts if act.effect is None and not rerun.saved.failed]
        mended = ["The run no longer fails."] * (rerun.saved.failed and rerun.trial.progress.status != "failed")
        sides = ("No longer", rerun.lost), ("Now", rerun.gained)
        return [*(f"{side}: {self._call(call)}." for side, calls in sides for call in calls), *failures, *mended]

    def __str__(self) -> str:
        return f"{self.name}: {'as when it was saved.' if self.passes else ' '.join(self.changes)}"

    def _call(self, signed: str) -> str:
        id, inputs = cast(tuple[str, dict[str, Value]], parse_json(signed, "A saved call"))
        capability = self.narrator.capability(Step("", id))
        given = (
            f"{words(name)}: {tell_values([value], self.narrator, capability.takes.at([name]))}"
            for name, value in inputs.items()
        )
        return title(capability) + (f" ({'; '.join(given)})" if inputs else "")


def when(facts: Sequence[str], *, alone: bool = False) -> str:
    """A case that no value decides is every case only if it stands `alone`."""
    return f"When {listed(facts)}" if facts else "Always" if alone else "Otherwise"


def does(acts: Sequence[Act]) -> str:
    return " ".join(act.text + "." * bool(act.effect) for act in acts) or "Nothing is changed."


def tell_facts(facts: Iterable[Fact], narrator: Narrator) -> list[str]:
    """Without the step that a value comes from, where no other value that the plan reads has its name."""
    brief = replace(narrator, brief=True, numbered=narrator.titles)
    names = Counter(brief.value(ref) for ref in {ref for step in narrator.plan.steps for ref in step.refs})

    def teller(fact: Fact) -> Narrator:
        # A flag's name says little without its step: “approved” by whom?
        is_flag = isinstance(fact.values[0], bool)
        return brief if not is_flag and all(names[brief.value(ref)] < 2 for ref in refs(fact.subject)) else narrator

    return list(dict.fromkeys(_fact(fact, teller(fact)) for fact in facts))


def tell_proof(proof: Proof, narrator: Narrator) -> str:
    steps = listed([narrator.name(id) for id in proof.steps])
    if proof.verdict in ("holds", "unknown"):
        return (
            f"Proved for {steps}, on every path."
            if proof.verdict == "holds"
            else f"It could not be proved for {steps}."
        )
    if not proof.example:
        return "It holds for each call. Whether it holds for their sum is not known."
    takes = narrator.capability(narrator.plan.by_id[proof.steps[0]]).takes
    given = [
        f"{words(name)}: {tell_values(values, narrator, takes.at([name]), each=True)}"
        for name, values in proof.given.items()
        if not any(isinstance(value, str) for value in values)
    ]
    inputs = f" ({'; '.join(given)})" if given else ""
    facts = tell_facts(proof.example.facts, narrator)
    start = f"{when(facts)}, the" if facts else "The"
    if proof.verdict == "broken":
        return f"{start} plan goes ahead with {steps}{inputs}, which this does not allow."
    return f"It holds for each call, but not for their sum. {start} plan repeats it: {steps}{inputs}."


def tell_values(
    values: Sequence[Value | Missing], narrator: Narrator, shape: Shape = ANY, *, each: bool = False
) -> str:
    """One for each item of a loop. Unless `each` is set, values that are all alike are told once."""
    told = [
        "not given" if value is MISSING else narrator.value(written(value), shape) for value in values[:_MOST_VALUES]
    ]
    alike = not each and all(value == values[0] for value in values)
    return told[0] if alike else listed(told + [f"{len(values) - _MOST_VALUES:,} more"] * (len(values) > _MOST_VALUES))


def _fact(fact: Fact, narrator: Narrator) -> str:
    subject, (value, *others) = fact.subject, fact.values
    if fact.step.loop and subject == Function("len", (fact.step.loop.over,)) and isinstance(value, int):
        return (
            f"there {'is' if value == 1 else 'are'} {counted(value, 'item')} in {narrator.value(fact.step.loop.over)}"
        )
    if others:
        return f"{narrator.value(subject)} is, item by item, {tell_values(fact.values, narrator, each=True)}"
    if value is MISSING:
        return narrator.condition(Function("exists", (subject,)), negated=True)
    if isinstance(value, bool):
        return narrator.condition(subject, negated=not value)
    return narrator.condition(Binary("==", subject, written(value)))


def _is_number(value: Value) -> bool:
    return isinstance(value, int | Decimal) and not isinstance(value, bool)
