"""A condition of the request as a guard over values that the plan has or can look up."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import reduce

from planner_core.language import Binary
from planner_core.planners.offline.binding import Binder, Setting
from planner_core.planners.offline.calls import Call, Guard, Source, joined
from planner_core.planners.offline.comparisons import Comparer, opposite
from planner_core.planners.offline.subjects import of_the_thing, said_at, subjects
from planner_core.reading.conditions import Test, tests

_MOST_TESTS, _MOST_TOKENS = 6, 60
_TIE = 0.03


def combined(operator: str, guards: Sequence[Guard]) -> Guard:
    test = reduce(lambda left, right: Binary(operator, left, right), (guard.test for guard in guards))
    return Guard(test, tuple(source for guard in guards for source in guard.reads))


def negated(guard: Guard) -> Guard:
    return replace(guard, test=opposite(guard.test))


def guard_for(binder: Binder, setting: Setting, governed: Call, earlier: Sequence[Source]) -> Guard | None:
    """The guard for the condition of `setting`. `earlier` is what the last condition read.

    None if any one of its tests cannot be placed, since half a guard is a wrong one.
    """
    either = tests(binder.scene.reading.tokens, setting.clause.span)
    if sum(map(len, either)) > _MOST_TESTS or len(setting.clause.span) > _MOST_TOKENS:
        return None
    alternatives = []
    for group in either:
        parts = []
        for test in group:
            part = _placed(binder, setting, test, governed, earlier)
            if not part or (_cuts(binder, test) and _is_a_flag(part)):
                part = _either(binder, setting, test, governed, earlier)
            if not part:
                return None
            parts.append(part)
            earlier = part.reads
            setting = replace(setting, calls=joined(setting.calls, (s.call for s in part.reads if s.call)))
        alternatives.append(combined("and", parts))
    return combined("or", alternatives)


def _cuts(binder: Binder, test: Test) -> list[int]:
    return [at for at in test.subject if binder.scene.reading.tokens[at].word == "or"]


def _is_a_flag(guard: Guard) -> bool:
    return any(source.slot and source.slot.shape.type == "boolean" for source in guard.reads)


def _either(binder: Binder, setting: Setting, test: Test, governed: Call, earlier: Sequence[Source]) -> Guard | None:
    """Two tests for "she is a donor or a subscriber", where no one value has both as its choices."""
    cuts = _cuts(binder, test)
    if len(cuts) != 1 or test.operator or test.numbers:
        return None
    sides = (tuple(at for at in test.subject if at < cuts[0]), tuple(at for at in test.subject if at > cuts[0]))
    first, second = (_placed(binder, setting, Test(side), governed, earlier) for side in sides)
    if not first or not second:
        return None
    either = first if first.test == second.test else combined("or", [first, second])
    return negated(either) if test.negated else either


def _placed(binder: Binder, setting: Setting, test: Test, governed: Call, earlier: Sequence[Source]) -> Guard | None:
    scene = binder.scene
    hints = said_at(scene, test.subject) or (*scene.reading.terms(governed.clause.span), *governed.profile.input_terms)
    known = of_the_thing(scene, test.subject, subjects(binder, setting, hints, earlier))
    if not (found := Comparer(scene, test, known, governed).comparisons()):
        return None
    best, *others = found
    if any(o.score > best.score - _TIE and o.guard.test != best.guard.test for o in others):
        return None
    # "It is an EU order over $500" makes a second test with no "and".
    rest = Comparer(
        scene, Test(tuple(at for at in test.subject if at not in {*best.used, *test.against})), known, governed
    )
    tested = best.guard.reads[0]
    given = {at for source in (tested.call.bound.values() if tested.call else ()) for at in source.span}
    beside = (s for s in known if s.source.value != tested.value and (s.nearness > 0 or s.source.call is tested.call))
    more = [
        second.guard
        for subject in beside
        if (second := rest.choice(subject, alone=False)) and not second.used & given and second.score >= 1.5
        if not any(
            tested.slot and scene.meanings.best(scene.reading.tokens[at].terms, tested.slot.about) >= 0.7
            for at in second.used
        )
    ]
    if test.negated:
        return None if more else negated(best.guard)
    return combined("and", [best.guard, *more[:1]])
