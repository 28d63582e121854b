"""What a plan leaves out: what its coverage finds, together with what its planner admitted."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace

from planner_core.analysis.coverage import Coverage, Passage
from planner_core.plan import Plan


def with_admitted(coverage: Coverage, goal: str, admitted: Iterable[str]) -> tuple[Coverage, tuple[str, ...]]:
    """The coverage with the admitted instructions marked too, and every gap once. Either witness is enough."""
    touched = {text: _touched(coverage, goal, text) for text in admitted}
    marked = {passage for passages in touched.values() for passage in passages}
    found = [passage.text for passage in coverage.passages if passage.kind == "uncovered" and passage not in marked]
    passages = (one.model_copy(update={"kind": "uncovered"}) if one in marked else one for one in coverage.passages)
    return coverage.model_copy(update={"passages": tuple(passages)}), tuple(dict.fromkeys([*touched, *found]))


def with_answers(coverage: Coverage, plan: Plan, answers: Mapping[str, str]) -> Coverage:
    """A person who said which capability an instruction means knows better than the trace."""
    passages, findings = list(coverage.passages), coverage.findings
    unasked = {found.place.step for found in findings if found.code == "UNASKED_EFFECT"}
    for question, capability in answers.items():
        steps = tuple(step.id for step in plan.steps if step.capability == capability)
        for at, passage in enumerate(passages):
            if steps and not passage.steps and question == instruction_id(passage.start, passage.end):
                passages[at] = passage.model_copy(update={"kind": "covered", "steps": steps})
                meant = next((id for id in steps if id in unasked), None)
                findings = tuple(one for one in findings if (one.code, one.place.step) != ("UNASKED_EFFECT", meant))
    return Coverage(passages=tuple(passages), findings=findings)


def instruction_id(start: int, end: int) -> str:
    """The id of the question about the instruction at this place in the request."""
    return f"instruction:{start}-{end}"


def is_mended(gap: str, goal: str, before: Plan, after: Plan, coverage: Coverage) -> bool:
    """Whether an edit closed the gap, which takes a step that changed. `coverage` is that of `after`."""
    old = {replace(step, id="", after=()) for step in before.steps}
    passages = _touched(coverage, goal, gap)
    changed = any(replace(after.by_id[id], id="", after=()) not in old for one in passages for id in one.steps)
    removed = before.hash != after.hash and any(passage.kind == "excluded" for passage in passages)
    return (changed or removed) and all(passage.kind != "uncovered" for passage in passages)


def _touched(coverage: Coverage, goal: str, text: str) -> list[Passage]:
    """None, where a model put the instruction in its own words."""
    found = re.search(r"\s+".join(map(re.escape, text.strip(" .").split())), goal, re.I)
    return [one for one in coverage.passages if found and one.start < found.end() and found.start() < one.end]
