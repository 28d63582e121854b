"""Where a request is about several things, and the plan does its work, or its test, for one. Each is a gap."""

from collections.abc import Iterator

from planner_core.planners.offline.calls import Call
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.search import Sketch
from planner_core.reading import Reading
from planner_core.reading.english import is_plural, listed, stem
from planner_core.reading.tokens import prefix_of

_PICKING = listed("oldest earliest earlier older original previous other largest biggest smallest larger smaller")
_SEVERAL = listed("both all two three four five")


def one_for_all(scene: Scene, sketch: Sketch) -> Iterator[range]:
    reading = scene.reading
    changes = [call for call in sketch.calls if call.profile.capability.effect in ("write", "irreversible")]
    for call in changes:
        if not call.loop and [other.profile for other in changes].count(call.profile) == 1:
            yield from _plurals(reading, call)
    for condition, guard in sketch.guards.items():
        words = reading.words(condition.span)
        if words[0] in ("either", "both") and len({source.value for source in guard.reads}) == 1 and "or" not in words:
            yield reading.shown(condition)
            continue
        tested = _ids(reading, *(source.call for source in guard.reads if source.call)) - {*words}
        for call in (call for call in changes if tested & _ids(reading, call)):
            alike = [other for other in changes if other.profile is call.profile and not other.guard]
            prefixes = {*map(prefix_of, tested)}
            others = {id for other in alike for id in _ids(reading, other) if prefix_of(id) in prefixes} - tested
            # "Refund A and B. Over $300 needs approval" tests only A.
            yield from [reading.shown(condition)] if others and call in alike else []


def _plurals(reading: Reading, call: Call) -> Iterator[range]:
    """The "both charges" or "oldest charge" of a call that takes the latest."""
    things = {stem(word) for slot in call.profile.inputs if slot.sort == "code" for word in slot.thing[:1]}
    takes_many = any(slot.shape.type in ("array", "integer") for slot in call.profile.inputs)
    span = call.clause.span if not (takes_many or call.profile.message) else range(0)
    given = {word for source in call.bound.values() if source.slot for word in source.slot.about}
    for at in call.clause.span[:-1] if given else ():
        word, thing = reading.words(range(at, at + 2))
        if word in _PICKING - given and stem(thing) in things and not call.profile.message:
            yield range(at, at + 2)
    for at in (at for at in span if reading.tokens[at].word in _SEVERAL):
        for place in range(at + 1, min(at + 4, span.stop)):
            if is_plural(word := reading.tokens[place].word) and stem(word) in things:
                yield range(at, place + 1)


def _ids(reading: Reading, *calls: Call) -> set[str]:
    """The ids that these calls, or their look-ups, are given."""
    return {reading.tokens[at].word for call in calls for at in call.spelled if reading.tokens[at].sort == "code"}
