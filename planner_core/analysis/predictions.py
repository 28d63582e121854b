"""Plans as predictions in the benchmark format, and the figures that compare predictions with the right answers."""

import itertools
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from planner_core.errors import PlandeskError
from planner_core.language import (
    UNKNOWN,
    Binary,
    Expression,
    ListOf,
    Literal,
    Ref,
    Template,
    Unknown,
    parse_expression,
    refs,
    show,
    truth,
    walk,
)
from planner_core.plan import Plan
from planner_core.values import Value

type Json = Mapping[str, Any]
"""A case or a prediction, as `json.loads` gives it."""

type _Variable = tuple[str, tuple[str | int, ...]]
_PARTS = ("node", "edge", "param_name", "param_value")
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=", "in")
_MALFORMED = (AttributeError, KeyError, TypeError, ValueError, RecursionError, PlandeskError)


def prediction(id: str, plan: Plan | None, uncovered: Sequence[str] = ()) -> dict[str, Any]:
    """The prediction for the case `id`, ready for `json.dumps`. No plan is a refusal."""
    plan = plan or Plan()
    steps = plan.steps
    return {
        "id": id,
        "steps": [
            {
                "id": step.id,
                "capability": step.capability,
                "guard": step.guard and show(step.guard),
                "inputs": {name: _binding(value) for name, value in step.bindings},
            }
            for step in steps
        ],
        "edges": [
            [source, step.id]
            for step in steps
            for source in dict.fromkeys(r.name for _, value in step.bindings for r in refs(value) if r.source == "step")
        ],
        "order": [[steps[edge.source].id, steps[edge.target].id] for edge in plan.graph.direct],
        "uncovered": list(uncovered),
    }


def figures(cases: Sequence[Json], predictions: Iterable[Json]) -> dict[str, float | None]:
    """The benchmark's figures, to three places. One that these cases cannot measure is None.

    A missing or malformed prediction is wrong, and counts as `unusable`. A malformed case raises KeyError or TypeError.
    """
    by_id = {found.get("id"): found for found in predictions}
    marks = [_Mark.of(case, by_id.get(case["id"], {})) for case in cases]
    judged = [mark for mark in marks if "uncovered" in mark.case]
    guarded = [mark for mark in judged if any(step.get("guard") for step in mark.case["steps"])]
    with_inputs = [mark.exact and mark.right["param_value"] == mark.given["param_value"] for mark in marks]
    return {
        "cases": len(cases),
        "unusable": sum(not mark.usable for mark in marks),
        **{f"{part}_f1": _f1(marks, part) for part in _PARTS},
        "exact_match": _share(mark.exact for mark in marks),
        "exact_match_with_inputs": _share(with_inputs) if any(mark.right["param_value"] for mark in marks) else None,
        "same_outcomes": _share(mark.usable and _same_outcomes(mark.case, mark.predicted) for mark in guarded),
        "gap_recall": _share(bool(mark.predicted.get("uncovered")) for mark in judged if mark.case["uncovered"]),
        "gap_false_alarms": _share(bool(m.predicted.get("uncovered")) for m in judged if not m.case["uncovered"]),
        "refusal_precision": _share(not mark.right["node"] for mark in marks if mark.refused),
        "refusal_recall": _share(mark.refused for mark in marks if not mark.right["node"]),
    }


def _binding(value: Expression) -> dict[str, Any]:
    match value:
        # The format has no types, so an output that is only put into a text or a list is that output.
        case Template(("", ""), (Ref() as inner,)) | ListOf((Ref() as inner,)):
            return _binding(inner)
        case Ref("step", name, path):
            return {"step": name, "field": show(Ref("step", "_", path)).removeprefix("_").removeprefix(".") or None}
        case Ref("context", name, ()):
            return {"context": name}
        case Literal(constant):
            return {"literal": float(constant) if isinstance(constant, Decimal) else constant}
        case ListOf(parts) if all(isinstance(part, Literal) for part in parts):
            return {"literal": [_binding(part)["literal"] for part in parts]}
    return {"expression": show(value)}


@dataclass(frozen=True)
class _Mark:
    """One case beside its prediction."""

    case: Json
    predicted: Json
    right: dict[str, Counter[tuple[str, ...]]]
    given: dict[str, Counter[tuple[str, ...]]]
    usable: bool

    @classmethod
    def of(cls, case: Json, predicted: Json) -> _Mark:
        right = _contents(case, case)
        try:
            return cls(case, predicted, right, _contents(predicted, case), usable=True)
        except _MALFORMED:
            return cls(case, predicted, right, _contents({"steps": []}, case), usable=False)

    @property
    def exact(self) -> bool:
        return self.usable and all(self.right[part] == self.given[part] for part in ("node", "edge"))

    @property
    def refused(self) -> bool:
        return self.usable and not self.given["node"]


def _contents(plan: Json, case: Json) -> dict[str, Counter[tuple[str, ...]]]:
    """A plan's capabilities, edges, inputs and values, with no step ids. The case says which count."""
    named = defaultdict(lambda: "?", {step["id"]: step["capability"] for step in plan["steps"]})
    free = {(s["capability"], name) for s in case["steps"] for name, bound in s["inputs"].items() if bound.get("free")}
    inputs = [(s["capability"], name, bound) for s in plan["steps"] for name, bound in s.get("inputs", {}).items()]
    edges = set(map(tuple, plan.get("order" if "order" in case else "edges", [])))
    return {
        "node": Counter((step["capability"],) for step in plan["steps"]),
        "edge": Counter((named[source], named[target]) for source, target in edges),
        "param_name": Counter((id, name) for id, name, _ in inputs),
        "param_value": Counter(
            (id, name, _spelling(bound, named)) for id, name, bound in inputs if (id, name) not in free
        ),
    }


def _spelling(bound: Json, named: Mapping[str, str]) -> str:
    if "step" in bound:
        return f"step {named[bound['step']]} {bound.get('field') or ''}"
    if "context" in bound:
        return f"context {bound['context']}"
    value = bound.get("literal", bound)
    if isinstance(value, list | dict):
        return f"literal {json.dumps(value, sort_keys=True)}"
    return f"literal {int(value) if isinstance(value, float) and value.is_integer() else value}"


def _f1(marks: Sequence[_Mark], part: str) -> float | None:
    if not any(mark.right[part] for mark in marks):
        return None
    shared = sum(len(set(mark.right[part]) & set(mark.given[part])) for mark in marks)
    return round(2 * shared / sum(len(mark.right[part]) + len(mark.given[part]) for mark in marks), 3)


def _share(outcomes: Iterable[bool]) -> float | None:
    every = list(outcomes)
    return round(sum(every) / len(every), 3) if every else None


class _Trial:
    """A plan run on made-up values, as the scope that its guards are evaluated in."""

    def __init__(self, plan: Json) -> None:
        self.steps = {step["id"]: step for step in plan["steps"]}
        self.guards = {id: parse_expression(step["guard"]) for id, step in self.steps.items() if step.get("guard")}
        self.world: Mapping[_Variable, Value] = {}

    def variable(self, ref: Ref) -> _Variable:
        """Both plans read the same value where they read the same field of the same capability."""
        if ref.source == "step" and ref.name in self.steps:
            return self.steps[ref.name]["capability"], ref.path
        return ref.source, (ref.name, *ref.path)

    def read(self, ref: Ref) -> Value | Unknown:
        skipped = ref.source == "step" and ref.name in self.steps and not self.ran(ref.name)
        return UNKNOWN if skipped else self.world[self.variable(ref)]

    def ran(self, step: str) -> bool:
        fed = all(self.ran(bound["step"]) for bound in self.steps[step].get("inputs", {}).values() if "step" in bound)
        return fed and (step not in self.guards or truth(self.guards[step], self) is True)

    def outcome(self, world: Mapping[_Variable, Value]) -> Counter[str]:
        self.world = world
        return Counter(step["capability"] for id, step in self.steps.items() if self.ran(id))


def _same_outcomes(case: Json, predicted: Json) -> bool:
    try:
        right, given = _Trial(case), _Trial(predicted)
        tried = _worth_trying((right, given))
        worlds = (dict(zip(tried, values, strict=True)) for values in itertools.product(*tried.values()))
        return all(right.outcome(world) == given.outcome(world) for world in worlds)
    except _MALFORMED:
        return False


def _worth_trying(trials: Iterable[_Trial]) -> dict[_Variable, list[Value]]:
    """For each value that a guard reads: both sides of every threshold, and every text that it is compared with."""
    tried: dict[_Variable, set[int | Decimal | str]] = {}
    for trial in trials:
        for node in (node for guard in trial.guards.values() for node in walk(guard)):
            if isinstance(node, Ref) and (node.path or node.source == "context"):
                tried.setdefault(trial.variable(node), set())
            elif isinstance(node, Binary) and node.operator in _COMPARISONS:
                values = (part.value for part in walk(node) if isinstance(part, Literal))
                constants = [value for value in values if value is not None and not isinstance(value, bool)]
                for ref, constant in itertools.product(refs(node), constants or [1] * (len(refs(node)) > 1)):
                    around = [constant] if isinstance(constant, str) else [constant - 1, constant, constant + 1]
                    tried.setdefault(trial.variable(ref), set()).update(around)
    return {key: [*seen, "(other)"] if len(seen) == 1 else [*seen] or [True, False] for key, seen in tried.items()}
