"""A case that is kept with a flow, and run again on each revision of its plan."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime

from planner_core.analysis.cases import Case, Trial
from planner_core.analysis.examination import Examination
from planner_core.analysis.matching import match
from planner_core.errors import InputError
from planner_core.language import Expression, Literal, Shape, Step, Template
from planner_core.language.tree import children, context_name
from planner_core.language.typed import typed_value
from planner_core.plan import Plan
from planner_core.records import Record
from planner_core.values import Value


class SavedCase(Record):
    case: Case
    plan: str
    """The text of the plan that it was saved on, whose step ids it uses."""
    calls: tuple[str, ...]
    """What that plan did with it, which is what is expected of later ones."""
    failed: bool
    by: str
    at: datetime

    @classmethod
    def of(cls, trial: Trial, plan: Plan, by: str, at: datetime) -> SavedCase:
        calls, failed = tuple(trial.outcome.elements()), trial.progress.status == "failed"
        return cls(case=trial.case, plan=plan.text, calls=calls, failed=failed, by=by, at=at)

    def run_on(self, examination: Examination) -> Rerun:
        old, new = Plan.parse(self.plan), examination.plan
        pairs = [(old.steps[a], new.steps[b]) for a, b in match(old, new).items()]
        ids = {was.id: now.id for was, now in pairs if was.capability == now.capability}

        def renamed[Item](by_step: dict[str, Item]) -> dict[str, Item]:
            return {ids[id]: item for id, item in by_step.items() if id in ids}

        failures = tuple(renamed(dict.fromkeys(self.case.failures)))
        update = {"outputs": renamed(self.case.outputs), "failures": failures, "expected": renamed(self.case.expected)}
        lacking = {name: shape for name, shape in new.inputs.items() if name not in {*self.case.context, *old.inputs}}
        filled = dict(
            found for pair in reversed(pairs) for parts in _parts(*pair) for found in _written(*parts, lacking)
        )
        case = self.case.model_copy(update={**update, "context": self.case.context | filled})
        return Rerun(self, examination.dry_run(case))


def _parts(was: Step, now: Step) -> Iterator[tuple[Expression, Expression]]:
    yield from ((was.inputs[name], value) for name, value in now.bindings if name in was.inputs)
    if was.guard and now.guard:
        yield was.guard, now.guard


def _written(was: Expression, now: Expression, lacking: Mapping[str, Shape]) -> Iterator[tuple[str, Value]]:
    """For each input in `lacking`, the value that the earlier plan had written in its place."""

    def name(node: Expression) -> str | None:
        return own if (own := context_name(node)) in lacking else None

    if isinstance(was, Literal) and (own := name(now)):
        yield own, was.value
    elif isinstance(now, Template) and isinstance(was, Literal | Template):
        text = "\0".join(was.texts) if isinstance(was, Template) else str(was.value)
        holes = ("([^\0]+?)" if name(part) else "\0" for part in now.parts)
        pattern = re.escape(now.texts[0]) + "".join(map(str.__add__, holes, map(re.escape, now.texts[1:]), strict=True))
        if found := re.fullmatch(pattern, text):
            for own, typed in zip(filter(None, map(name, now.parts)), found.groups(), strict=True):
                with suppress(InputError):
                    yield own, typed_value(typed, lacking[own], own)
    elif type(was) is type(now):
        for parts in zip(children(was), children(now), strict=False):
            yield from _written(*parts, lacking)


@dataclass(frozen=True)
class Rerun:
    saved: SavedCase
    trial: Trial

    @property
    def lost(self) -> list[str]:
        """The calls that were expected and not made."""
        return list((Counter(self.saved.calls) - self.trial.outcome).elements())

    @property
    def gained(self) -> list[str]:
        return list((self.trial.outcome - Counter(self.saved.calls)).elements())

    @property
    def passes(self) -> bool:
        return not (self.lost or self.gained) and self.saved.failed == (self.trial.progress.status == "failed")
