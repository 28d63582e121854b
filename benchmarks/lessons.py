"""A case as examples for the scorers: the search is walked along the right answer, and each choice is recorded."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from benchmarks.cases import Case
from benchmarks.network import Example
from planner_core.analysis.predictions import Json
from planner_core.language import Binary, Expression, ListOf, Literal, parse_expression, refs, walk
from planner_core.planners.offline.binding import Setting
from planner_core.planners.offline.calls import Call, Guard, Source
from planner_core.planners.offline.options import options
from planner_core.planners.offline.rivals import Comparison, with_leads
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Table
from planner_core.planners.offline.search import Decision, Search, Sketch
from planner_core.planners.offline.twins import repeated_for
from planner_core.reading import Clause
from planner_core.values import number

_WITHHELD = 0.1
"""The weight of an example made by taking the right capability away, which teaches what a gap looks like."""
_UNGROUNDED = 0.25
"""The same, for taking away the value that a condition tests."""


class Lesson:
    def __init__(self, case: Case, scene: Scene, *, choices: bool) -> None:
        self.bindings: list[Example] = []
        self.choices: list[Example] = []
        self.groundings: list[Example] = []
        self.case, self.scene, self.search = case, scene, Search(scene, {}, self._grounded)
        self.steps = {step["id"]: step for step in case.answer["steps"]}
        self.meant = self._aligned()
        self._taught = {step["id"] for step in self.meant.values()}
        # Some sets name the capabilities only.
        self._has_inputs = (
            any(step["inputs"] for step in self.steps.values()) and not {"order", "foil"} & case.answer.keys()
        )
        sketch = Sketch()
        for clause in scene.reading.tasks:
            setting, step = self.search.setting(clause, sketch.calls), self.meant.get(clause)
            if choices and not (step and case.answer.get("foil")) and not repeated_for(self.search.binder, setting):
                self.choices += self._choices(setting, step)
            if step:
                sketch = self.search.decided(sketch, setting, Decision("planned", (self._call(setting, step),)))

    def _choices(self, setting: Setting, step: Json | None) -> Iterator[Example]:
        found = options(self.search.binder, setting)
        right = [step is not None and option.call.profile.id == step["capability"] for option in found]
        if found and (any(right) or not step):
            yield Example([Table.of([option.features for option in found])], right)
        if step and "uncovered" in self.case.answer:
            others = options(self.search.binder, setting, self.scene.index.profiles[step["capability"]])
            needed = {other["capability"] for other in self.steps.values()}
            if rows := [option.features for option in others if option.call.profile.id not in needed]:
                yield Example([Table.of(rows)], [False] * len(rows), _WITHHELD)

    def _grounded(self, _: Scene, found: Sequence[Comparison]) -> Comparison | None:
        right = [self._is_tested(comparison.guard) for comparison in found]
        if not any(right):
            if self.case.answer.get("foil"):
                self.groundings.append(Example([Table.of([comparison.features for comparison in found])], right))
            return None
        self.groundings.append(Example([Table.of([comparison.features for comparison in found])], right))
        # The context may hold a copy of what a look-up gives, and either would do.
        labels = {
            c.guard.reads[0].slot.label
            for c, is_right in zip(found, right, strict=True)
            if is_right and c.guard.reads[0].slot
        }
        if rows := [c.features for c in found if (slot := c.guard.reads[0].slot) and slot.label not in labels]:
            self.groundings.append(Example([Table.of(with_leads(rows))], [False] * len(rows), _UNGROUNDED))
        return found[right.index(True)]

    def _is_tested(self, guard: Guard) -> bool:
        """Whether some comparison of the answer's guards reads the same values, against the same constant."""
        read = {(s.call.profile.id if s.call else "context", s.slot.label) for s in guard.reads if s.slot}
        ours = _constants(guard.test)
        guards = (parse_expression(step["guard"]) for step in self.steps.values() if step.get("guard"))
        for node in (node for test in guards for node in walk(test) if isinstance(node, Binary)):
            theirs = {
                (self.steps[ref.name]["capability"], ref.path[-1]) if ref.source == "step" else ("context", ref.name)
                for ref in refs(node)
                if ref.path or ref.source != "step"
            }
            if node.operator not in ("and", "or") and theirs == read and (not ours or ours & _constants(node)):
                return True
        return False

    def _call(self, setting: Setting, step: Json) -> Call:
        profile = self.scene.index.profiles[step["capability"]]
        if not self._has_inputs:
            return self.search.binder.bind(setting, profile)
        bound = {}
        for slot in profile.inputs:
            wanted = step["inputs"].get(slot.label, {})
            if (supplier := wanted.get("step")) in self.steps and supplier not in self._taught:
                self._taught.add(supplier)
                self._call(replace(setting, serving=(*setting.serving, profile)), self.steps[supplier])
            offers, tables = self.search.binder.offers(setting, profile, slot)
            right = [self._is_right(offer, wanted) for offer in offers]
            # Where the answer rewords the request, or reads an output that was not offered, there is nothing to learn.
            reworded = not any(right) and ("step" in wanted or self._is_reworded(wanted))
            if offers and not reworded:
                self.bindings.append(Example(tables, right))
            if found := [offer for offer, is_right in zip(offers, right, strict=True) if is_right]:
                bound[slot.label] = min(found, key=lambda offer: abs(offer.span.start - setting.clause.first))
        return Call(profile, setting.clause, bound)

    def _is_right(self, offer: Source, wanted: Json) -> bool:
        if "step" in wanted:
            gives = offer.call and offer.call.profile.id == self.steps[wanted["step"]]["capability"]
            return bool(gives and offer.slot and offer.slot.label == wanted["field"])
        if "context" in wanted:
            return [(ref.source, ref.name) for ref in offer.refs] == [("context", wanted["context"])]
        if "literal" not in wanted or offer.refs:
            return False
        parts = offer.value.parts if isinstance(offer.value, ListOf) else (offer.value,)
        values = wanted["literal"] if isinstance(wanted["literal"], list) else [wanted["literal"]]
        return [_plain(part.value) for part in parts if isinstance(part, Literal)] == list(map(_plain, values))

    def _is_reworded(self, wanted: Json) -> bool:
        words = _plain(wanted.get("literal", "")).strip("[]{}").replace("'", "").split()
        return any(word[:5] in self.scene.reading.text.lower() for word in words if len(word) > 2)

    def _aligned(self) -> dict[Clause, Json]:
        """The step that each clause asks for. The answers do not say, so the likest pairs are taken first."""
        reading, steps = self.scene.reading, list(self.steps.values())
        gaps = [text.lower() for text in self.case.answer.get("uncovered", ())]
        tasks = [task for task in reading.tasks if not any(reading.quote(task.span).lower() in gap for gap in gaps)]
        pairs = []
        for turn, clause in enumerate(tasks):
            for place, step in enumerate(steps):
                apart = abs((turn + 0.5) / len(tasks) - (place + 0.5) / len(steps))
                pairs.append((self._likeness(clause, step) - 0.2 * apart, turn, place))
        meant: dict[Clause, Json] = {}
        for likeness, turn, place in sorted(pairs, reverse=True):
            if (
                likeness > -0.05
                and tasks[turn] not in meant
                and all(step is not steps[place] for step in meant.values())
            ):
                meant[tasks[turn]] = steps[place]
        return meant

    def _likeness(self, clause: Clause, step: Json) -> float:
        profile, query = self.scene.index.profiles[step["capability"]], self.scene.queries[clause]
        match = self.scene.index.compare(query, profile)
        text = self.scene.reading.quote(clause.span).lower()
        spelled = [_plain(bound["literal"]) in text for bound in step["inputs"].values() if "literal" in bound]
        likeness = match.score + 0.15 * any(spelled) + (0.1 if clause.kind == "instruction" else -0.1)
        # A look-up that only feeds another step is often not asked for at all.
        feeds = any(
            f"{step['id']}'" in str(other["inputs"]) or f"{step['id']}." in (other.get("guard") or "")
            for other in self.steps.values()
        )
        return likeness - 0.33 * (feeds and profile in self.scene.index.suppliers)


def _plain(value: object) -> str:
    return str(number(value) if isinstance(value, float) else value).lower()


def _constants(test: Expression) -> set[object]:
    return {node.value for node in walk(test) if isinstance(node, Literal) and node.value}
