"""One clause that asks for several steps on a list: "last month's orders by country, as a chart"."""

from dataclasses import replace

from planner_core.planners.offline.binding import Binder, Setting
from planner_core.planners.offline.calls import Call, Calls, joined, spelled_by
from planner_core.planners.offline.choices import named_choices
from planner_core.planners.offline.spelled import lead_of
from planner_core.reading.english import stem
from planner_core.reading.profiles import Profile


def staged(binder: Binder, setting: Setting, call: Call) -> Calls:
    """The call, with each look-up on lists whose choice the clause names and that no call takes up, in their order."""
    if call.profile.capability.effect == "unknown" or not (call.profile.message or _stage(call.profile)):
        return (call,)
    spent = spelled_by([*setting.calls, call, *call.suppliers])
    there = {other.profile for other in (call, *call.suppliers)}
    named = [p for p in binder.scene.helpers if _stage(p) and p not in there and _is_named(binder, setting, p, spent)]
    if not named:
        return (call,)
    added = (other.profile for other in call.suppliers if other not in setting.calls and _stage(other.profile))
    calls: Calls = ()
    for profile in sorted({*named, *added, call.profile}, key=lambda profile: (_stage(profile) or 5, profile.id)):
        bound = binder.bind(replace(setting, calls=joined(setting.calls, calls)), profile)
        if not bound.missing or profile is call.profile:
            calls += (bound,)
    # A message tells of a list by its file, or else is only about it.
    return calls if not call.profile.message or len(calls) > 1 else (call,)


def _stage(profile: Profile) -> int:
    """1 for what gives a list, 2 for what reshapes one, 3 for what makes a file of one, and 4 for its other users."""
    takes = any(slot.shape.type == "array" and slot.required for slot in profile.inputs)
    gives = any(slot.shape.type == "array" for slot in profile.outputs)
    if not takes:
        return int(gives and not profile.changes and not profile.thing)
    return 2 if gives else 3 if profile.gives_a_file else 4


def _is_named(binder: Binder, setting: Setting, profile: Profile, spent: set[int]) -> bool:
    scene = binder.scene
    span = [at for at in scene.reading.addressing(setting.clause) if at not in spent]
    choices = [
        choice
        for slot in profile.inputs
        if slot.shape.enum and (slot.required or _stage(profile) > 1)
        for choice in named_choices(scene, slot, span)
        if choice.chance >= 0.9 or (_stage(profile) == 3 and choice.chance >= 0.7)
    ]
    if _stage(profile) > 1 and stem(scene.queries[setting.clause].verb) == stem(profile.wording.name[0]):
        return True
    if _stage(profile) == 2:
        return any(lead_of(scene.reading, choice.span.start) == "by" for choice in choices)
    return bool(choices)
