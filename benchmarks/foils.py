"""Requests that a catalog cannot carry out, made up from its own ids. They teach the scorers what a gap looks like."""

import random
from collections.abc import Iterator
from dataclasses import replace

from benchmarks.cases import Case
from planner_core.reading.english import acts, listed
from planner_core.reading.index import Index

_VERBS = sorted(
    listed(
        """rename duplicate merge translate insure archive print split anonymise appraise mortgage photograph sell
        sponsor relabel recall lend donate inherit nominate calibrate redesign laminate subsidise benchmark rehearse"""
    )
)
_DEEDS = sorted(listed("change update add order book arrange send set_up cancel reset issue remove"))
_THINGS = sorted(
    listed(
        """nickname taxi gift_basket password parking_space interpreter warranty birthday_card newsletter locker logo
        postal_address tax_form survey training_course uniform security_deposit brochure catering photo"""
    )
)
_CONDITIONS = sorted(
    listed(
        """it_is_raining the_auditor_agrees there_has_been_a_flood they_live_more_than_20_miles_away it_is_a_weekend
        the_wind_is_over_40_knots they_speak_French the_union_objects it_has_more_than_3_floors the_tide_is_high
        the_director_is_on_holiday morale_is_low they_have_over_500_followers the_photos_are_blurry"""
    )
)
_EACH = 4


def foils(case: Case, index: Index) -> Iterator[Case]:
    """For the catalog of `case`: acts that it lacks on things that it knows, and conditions that it cannot test."""
    chance = random.Random(case.set)
    changes = [p for p in index.profiles.values() if p.changes and p.thing and p.inputs[0].prefix]
    known = {act for profile in index.profiles.values() for act in profile.acts}
    verbs = [verb for verb in _VERBS if not index.knows(verb) and known.isdisjoint(acts(verb))]
    things = [thing for thing in _THINGS if not any(map(index.knows, thing.split()))]
    for turn in range(_EACH if changes else 0):
        profile = chance.choice(changes)
        slot = profile.inputs[0]
        id = f"{slot.prefix.upper()}-{chance.randrange(100, 999)}"
        named = chance.choice([id, f"{profile.thing[0]} {id}"])
        act = f"{chance.choice(verbs).capitalize()} {named}"
        deed = f"{chance.choice(_DEEDS).capitalize()} {chance.choice(['the', 'a'])} {chance.choice(things)} for {named}"
        condition = chance.choice(_CONDITIONS)
        step = {"id": "s1", "capability": profile.id, "inputs": {slot.label: {"literal": id}}}
        guarded = f"If {condition}, {profile.wording.title} {id}"
        for kind, request, gap, steps in ((0, act, act, []), (1, deed, deed, []), (2, guarded, condition, [step])):
            answer = {"id": f"foil-{turn}-{kind}", "request": f"{request}.", "steps": steps, "uncovered": [gap]}
            yield replace(case, answer=answer | {"foil": True})
