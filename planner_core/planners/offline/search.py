"""The search for whole plans: a beam over the clauses, where each choice is weighed with the calls before it."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal as Among

from planner_core.language import Literal, Ref
from planner_core.planners.offline import named
from planner_core.planners.offline.binding import Binder, Setting, is_per_item
from planner_core.planners.offline.calls import Call, Calls, Guard, Source, joined, spelled_by
from planner_core.planners.offline.guards import Chooser, Grounder, combined, negated
from planner_core.planners.offline.options import Option, likelihoods, options
from planner_core.planners.offline.pipelines import staged
from planner_core.planners.offline.rivals import likeliest
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.twins import done_with_its_head, own_guard, repeated_for, sent_on, twins
from planner_core.reading import Clause
from planner_core.reading.idioms import tells
from planner_core.reading.reader import MOST_TASKS
from planner_core.reading.restrictions import is_about_another, narrowed, spares

_WIDTH = 3
_CLOSE = 1.2
"""How far behind, in log odds, a reading may fall and still be kept."""
_WIRED = 0.4
"""What it is worth that a call uses the output of an earlier one, which speaks for both."""
_IRREVERSIBLE = 0.5
"""What cannot be undone is planned only if it is likelier than all else together. Otherwise it is asked about."""
_LEAST = 1e-6
_MOST_GUARDS = 12
_LONG = 12
"""Past this many clauses only the best reading is followed."""


@dataclass(frozen=True)
class Decision:
    outcome: Among["planned", "restated", "unplanned"]
    calls: Calls = ()
    chance: float = 1.0
    ranked: tuple[str, ...] = ()
    """The ids of the capabilities that were weighed, likeliest first."""


@dataclass(frozen=True)
class Sketch:
    """A plan as far as it has been found."""

    calls: Calls = ()
    score: float = 0.0
    decisions: Mapping[Clause, Decision] = field(default_factory=dict)
    guards: Mapping[Clause, Guard] = field(default_factory=dict)
    """For each condition, the guard that is true when it holds."""
    unplaced: tuple[Clause, ...] = ()
    """The conditions that no value answers. Each is guarded by an input, for a person to answer."""


def condition_input(condition: Clause) -> Ref:
    """The input that stands for an unplaced condition until the plan is written out."""
    return Ref("context", f"?{condition.first}")


class Search:
    def __init__(self, scene: Scene, picks: Mapping[Clause, str | None], choose: Chooser = likeliest) -> None:
        """`picks` holds a person's answers: the capability that a clause means, or None for none."""
        self.scene, self.binder, self.picks, self._choose = scene, Binder(scene), picks, choose

    def sketches(self) -> list[Sketch]:
        """The likeliest readings of the whole request, best first."""
        tasks = self.scene.reading.tasks
        beam = [Sketch()]
        for clause in tasks[:MOST_TASKS]:
            grown = sorted((new for old in beam for new in self._grow(old, clause)), key=lambda sketch: -sketch.score)
            width = _WIDTH if len(tasks) <= _LONG else 1
            beam = [sketch for sketch in grown[:width] if sketch.score >= grown[0].score - _CLOSE]
        return beam

    def setting(self, clause: Clause, calls: Calls) -> Setting:
        return Setting(clause, calls, self._list_for(clause, calls))

    def _grow(self, sketch: Sketch, clause: Clause) -> Iterator[Sketch]:
        setting = self.setting(clause, sketch.calls)
        if clause in self.picks:
            profile = self.scene.index.profiles.get(self.picks[clause] or "")
            calls = self._with_twins(setting, self.binder.bind(setting, profile)) if profile else ()
            yield self.decided(sketch, setting, Decision("planned" if calls else "unplanned", calls))
            return
        if again := repeated_for(self.binder, setting):
            yield self.decided(sketch, setting, Decision("planned", (again,)))
            return
        if done := done_with_its_head(self.scene, setting):
            yield self.decided(sketch, setting, Decision("restated", done))
            return
        found = options(self.binder, setting)
        odds = likelihoods(self.scene, found)
        weighed = sorted(zip(odds, found, strict=True), key=lambda pair: -pair[0])
        ranked = tuple(option.call.profile.id for _, option in weighed)
        # Capabilities that are much alike share their odds, so whether to plan at all goes by their sum.
        something = sum(odds)
        likeliest_yet = 1 - something
        for chance, option in weighed[:2]:
            # A reading that the beam would drop is not worth guarding.
            share = something * chance / (weighed[0][0] or 1)
            if share < likeliest_yet * math.exp(-_CLOSE - _WIRED):
                continue
            is_a_guess = chance < _IRREVERSIBLE and option.call.profile.capability.effect == "irreversible"
            # That someone wants a thing done is no order to do it, where the request has orders of its own.
            is_a_guess = is_a_guess or (clause.form == "hearsay" and clause.kind == "possible")
            if self._is_forbidden(option.call) or chance < _LEAST or (is_a_guess and not option.call.profile.message):
                continue
            likeliest_yet = max(likeliest_yet, share)
            if self._restates(option, sketch):
                grown = self.decided(sketch, setting, Decision("restated", self._same(option, sketch), chance, ranked))
            else:
                grown = self.decided(
                    sketch, setting, Decision("planned", self._with_twins(setting, option.call), chance, ranked)
                )
            yield replace(
                grown,
                score=sketch.score + math.log(share) + _WIRED * option.features["wired"],
            )
        echoed = next((self._same(o, sketch) for _, o in weighed if self._echoes(o, sketch)), ())
        nothing = Decision("restated" if echoed else "unplanned", echoed, 1 - something, ranked)
        yield replace(self.decided(sketch, setting, nothing), score=sketch.score + math.log(max(1 - something, 1e-9)))

    def _with_twins(self, setting: Setting, call: Call) -> Calls:
        *before, last = staged(self.binder, setting, call)
        onward = sent_on(self.binder, replace(setting, calls=joined(setting.calls, before)), last)
        return (*before, *twins(self.scene, last), *onward)

    def decided(self, sketch: Sketch, setting: Setting, decision: Decision) -> Sketch:
        """The sketch with one more clause settled, and the calls for it guarded."""
        if decision.outcome == "planned":
            guarded = []
            for call in decision.calls:
                sketch, call = self._guarded(sketch, setting, call)
                sketch = replace(sketch, calls=joined(sketch.calls, [call]))
                guarded.append(next(known for known in sketch.calls if known.id == call.id))
            decision = replace(decision, calls=tuple(guarded))
        return replace(sketch, decisions={**sketch.decisions, setting.clause: decision})

    def _guarded(self, sketch: Sketch, setting: Setting, call: Call) -> tuple[Sketch, Call]:
        parts: list[Guard] = []
        for condition, holds in (*call.clause.provisos, *self._prohibitions(call), *self._limits(call)):
            if condition not in sketch.guards:
                # In "charge the card and ship it if that goes through", the charge is what the condition is about.
                between = any(call.clause.first < task.first < condition.first for task in self.scene.reading.tasks)
                read = (source.call for part in parts for source in part.reads if source.call)
                known = joined(sketch.calls, [*([call] if between else call.suppliers), *read])
                earlier = next((guard.reads for guard in reversed(list(sketch.guards.values()))), ())
                within = Setting(condition, known, setting.loop)
                grounder = Grounder(self.binder, call, self._choose)
                found = grounder.guard(within, earlier) if len(sketch.guards) < _MOST_GUARDS else None
                unplaced = sketch.unplaced if found else (*sketch.unplaced, condition)
                guards = {**sketch.guards, condition: found or Guard(condition_input(condition))}
                sketch = replace(sketch, guards=guards, unplaced=unplaced)
            guard = own_guard(self.scene, call, condition, sketch.guards[condition])
            if not any(source.call and source.call.id == call.id for source in guard.reads):
                parts.append(guard if holds else negated(guard))
        if not parts:
            return sketch, call
        guard = combined("and", parts)
        per_item = any(is_per_item(source, setting.loop) for source in guard.reads)
        return sketch, replace(call, guard=guard, loop=setting.loop if per_item else call.loop)

    def _limits(self, call: Call) -> list[tuple[Clause, bool]]:
        """The limit in "refund orders over $500" is a condition, unless the call takes the number as an input."""
        used = call.spelled
        found = self.scene.reading.limits_in(call.clause, message=bool(call.profile.message))
        return [
            (limit, True)
            for limit in found
            if not used.intersection(self.scene.reading.values_in(limit.span) or limit.span)
        ]

    def _prohibitions(self, call: Call) -> list[tuple[Clause, bool]]:
        """A prohibition that holds only in some cases guards the action, where that is asked for elsewhere."""
        found = [self._cases(clause, call) for clause in self._forbidding(call)]
        own = {condition for condition, _ in call.clause.provisos}
        return [(condition, not holds) for cases in found for condition, holds in cases if condition not in own]

    def _is_forbidden(self, call: Call) -> bool:
        return any(not self._cases(clause, call) for clause in self._forbidding(call))

    def _forbidding(self, call: Call) -> list[Clause]:
        scene = self.scene
        about = scene.forbidden.get(call.profile.id, [])
        if call.profile.changes:
            about = [*about, *(c for c in scene.reading.clauses if spares(scene.reading, c, call.clause))]
        if call.profile.message and tells(scene.queries[call.clause].verb):
            # "Email finance. Do not email the customer" is about two messages.
            about = [clause for clause in about if clause.provisos]
        return [clause for clause in about if not is_about_another(scene.reading, clause, scene.action(call))]

    def _cases(self, prohibition: Clause, call: Call) -> tuple[tuple[Clause, bool], ...]:
        """The conditions under which a prohibition holds. With none, it always does."""
        cases = narrowed(self.scene.reading, self.scene.index, prohibition, self.scene.action(call))
        return prohibition.provisos[-1:] or (((cases, True),) if cases else ())

    def _same(self, option: Option, sketch: Sketch) -> Calls:
        same = (call for call in sketch.calls if call.profile is option.call.profile)
        return tuple(
            call for call in same if call.implied or set(call.clause.provisos) <= set(option.call.clause.provisos)
        )[-1:]

    def _restates(self, option: Option, sketch: Sketch) -> bool:
        """Whether it asks again for a call that is there, with no value of its own."""
        call, same = option.call, self._same(option, sketch)
        if not same or call.profile.capability.effect != "unknown" or not call.profile.inputs:
            return False
        fresh = self.scene.reading.values_in(call.clause.span) & spelled_by([call]) - spelled_by(sketch.calls)
        return not fresh

    def _echoes(self, option: Option, sketch: Sketch) -> bool:
        """Whether a clause that gets no call says nothing more than one that is there."""
        same, clause = self._same(option, sketch), option.call.clause
        fresh = self.scene.reading.values_in(clause.span) - spelled_by(sketch.calls)
        verb_fits = option.match.signs["verb described"] >= 0.7 or clause.form != "command"
        return bool(same) and not fresh and verb_fits and option.features["rest explained"] >= 0.8

    def _list_for(self, clause: Clause, calls: Calls) -> Source | None:
        """The list that "each item" means: one that the plan has, or else one that it can look up."""
        if not clause.each:
            return None
        scene = self.scene
        noun = scene.reading.terms(clause.each)
        at_hand = [*scene.context, *(s for call in calls if not call.loop for s in named.outputs(scene, call, clause))]

        def fit(source: Source) -> float:
            assert source.slot
            if source.slot.shape.type != "array":
                return 0
            return (
                scene.meanings.best(noun[-1:], source.slot.name) + scene.meanings.overlap(noun, source.slot.about)
                if noun
                else 1
            )

        if (best := max(reversed(at_hand), key=fit, default=None)) and fit(best) >= 0.75:
            return best
        for helper in scene.helpers if noun else ():
            wanted = max(helper.outputs, key=lambda slot: fit(Source(Literal(None), slot=slot)), default=None)
            if wanted and fit(Source(Literal(None), slot=wanted)) >= 1.2:
                call = self.binder.look_up(Setting(clause, calls), helper, (helper,))
                if call:
                    return call.output(wanted)
        return None
