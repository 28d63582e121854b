"""A condition of the request as a guard over values that the plan has or can look up."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from planner_core.language import Binary
from planner_core.planners.offline.approving import on_the_answer
from planner_core.planners.offline.binding import Binder, Setting
from planner_core.planners.offline.calls import Call, Guard, Source, joined
from planner_core.planners.offline.comparisons import Comparer
from planner_core.planners.offline.logic import opposite
from planner_core.planners.offline.rivals import Comparison
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.subjects import Subject, of_the_thing, said_at, subjects
from planner_core.reading.approvals import answer_in, awaits_approval
from planner_core.reading.conditions import UNKNOWN_WAY, Test, tests
from planner_core.reading.english import acts, verb_of

_MOST_TESTS, _MOST_TOKENS = 6, 60

type Chooser = Callable[[Scene, Sequence[Comparison]], Comparison | None]


def combined(operator: str, guards: Sequence[Guard]) -> Guard:
    test = reduce(lambda left, right: Binary(operator, left, right), dict.fromkeys(guard.test for guard in guards))
    return Guard(test, tuple(source for guard in guards for source in guard.reads))


def negated(guard: Guard) -> Guard:
    return replace(guard, test=opposite(guard.test))


@dataclass(frozen=True)
class Grounder:
    """Finds the guard for one condition, which governs the call `governed`."""

    binder: Binder
    governed: Call
    choose: Chooser

    def guard(self, setting: Setting, earlier: Sequence[Source]) -> Guard | None:
        """The guard for the condition of `setting`. `earlier` is what the last condition read.

        None if any one of its tests cannot be placed, since half a guard is a wrong one.
        """
        either = tests(self.binder.scene.reading.tokens, setting.clause.span)
        if sum(map(len, either)) > _MOST_TESTS or len(setting.clause.span) > _MOST_TOKENS:
            return None
        alternatives = []
        for group in either:
            parts = []
            for test in group:
                part = on_the_answer(self.binder, setting, test) or self._placed(setting, test, earlier)
                if not part or (self._cuts(test) and _is_a_flag(part)):
                    part = self._either(setting, test, earlier)
                if not part:
                    return None
                parts.append(part)
                earlier = part.reads
                setting = replace(setting, calls=joined(setting.calls, (s.call for s in part.reads if s.call)))
            alternatives.append(combined("or" if _are_choices(parts) else "and", parts))
        return combined("or", alternatives)

    def _cuts(self, test: Test) -> list[int]:
        return [at for at in test.subject if self.binder.scene.reading.tokens[at].word == "or"]

    def _either(self, setting: Setting, test: Test, earlier: Sequence[Source]) -> Guard | None:
        """Two tests for "she is a donor or a subscriber", where no one value has both as its choices."""
        cuts = self._cuts(test)
        if len(cuts) != 1 or test.operator or test.numbers:
            return None
        sides = (tuple(at for at in test.subject if at < cuts[0]), tuple(at for at in test.subject if at > cuts[0]))
        first, second = (self._placed(setting, Test(side), earlier) for side in sides)
        if not first or not second:
            return None
        either = first if first.test == second.test else combined("or", [first, second])
        return negated(either) if test.negated else either

    def _placed(self, setting: Setting, test: Test, earlier: Sequence[Source]) -> Guard | None:
        scene, governed = self.binder.scene, self.governed
        if test.operator == UNKNOWN_WAY:
            return None
        hints = said_at(scene, test.subject)
        before = said_at(scene, range(max(0, setting.clause.first - 12), setting.clause.first))
        hints = hints or (*before, *scene.reading.terms(governed.clause.span), *governed.profile.input_terms)
        known = of_the_thing(scene, test.subject, subjects(self.binder, setting, hints, earlier))
        found = Comparer(scene, test, known, governed).comparisons() if test.subject or test.numbers else []
        tokens = scene.reading.tokens
        if not test.numbers and awaits_approval([tokens[at].word for at in test.subject]):
            # "Once finance approves" is not about whose department is finance.
            found = [one for one in found if not one.used or answer_in([tokens[at].word for at in sorted(one.used)])]
        if not found or not (best := self.choose(scene, found)):
            return None
        more = self._further(test, best, known)
        if test.negated:
            return None if more else negated(best.guard)
        return combined("and", [best.guard, *more[:1]])

    def _further(self, test: Test, best: Comparison, known: Sequence[Subject]) -> list[Guard]:
        """The second test of "it is an EU order over $500", which has no "and"."""
        scene, tested = self.binder.scene, best.guard.reads[0]
        places = tuple(at for at in test.subject if at not in {*best.used, *test.against})
        rest = Comparer(scene, Test(places), known, self.governed)
        given = {at for source in (tested.call.bound.values() if tested.call else ()) for at in source.span}
        beside = (
            s for s in known if s.source.value != tested.value and (s.nearness > 0 or s.source.call is tested.call)
        )
        return [
            second.guard
            for subject in beside
            if subject.slot.shape.enum and (second := rest.choice(subject))
            if not second.used & given and second.features["choice named"] >= 0.9
            if second.features["choice named"] == 1
            or not any(acts(verb_of(scene.reading.tokens[at].word)) for at in second.used)
            if not any(
                tested.slot and scene.meanings.best(scene.reading.tokens[at].terms, tested.slot.about) >= 0.7
                for at in second.used
            )
        ]


def _are_choices(parts: Sequence[Guard]) -> bool:
    """Whether they are those of "gold and silver members", which no one value can both be."""
    equal = [part.test.left for part in parts if isinstance(part.test, Binary) and part.test.operator == "=="]
    return len(equal) == len(parts) and len({*equal}) == 1


def _is_a_flag(guard: Guard) -> bool:
    return any(source.slot and source.slot.shape.type == "boolean" for source in guard.reads)
