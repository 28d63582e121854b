"""The capabilities that a clause may ask for, each bound, with the features that speak for it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

from planner_core.planners.offline.binding import Binder, Setting
from planner_core.planners.offline.calls import Call, sources
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Features
from planner_core.reading import Clause
from planner_core.reading.english import acts
from planner_core.reading.index import Match
from planner_core.reading.profiles import Profile
from planner_core.reading.tokens import prefix_of

_WEIGHED = 5
_FAR_BEHIND = 0.28
_ONLY_LOOKS = ("check", "see", "show", "list", "find", "find out", "look", "look up", "view", "fetch", "retrieve")


@dataclass(frozen=True)
class Option:
    call: Call
    match: Match
    features: Features


def options(binder: Binder, setting: Setting, without: Profile | None = None) -> list[Option]:
    scene, clause = binder.scene, setting.clause
    allowed = [match for match in scene.matches[clause] if match.profile is not without and _may(scene, clause, match)]
    near = [
        match
        for match in allowed[: _WEIGHED if clause.kind == "instruction" else 3]
        if match.score > allowed[0].score - _FAR_BEHIND
    ]
    # A capability that alone takes one of the clause's values is weighed however it is worded.
    near += [match for match in allowed if match not in near and _takes_a_value(scene, clause, match.profile)][:3]
    found = []
    for match in near:
        call = binder.bind(setting, match.profile)
        rival = max((other.score for other in allowed if other is not match), default=None)
        standing = {"score": match.score, "behind": allowed[0].score - match.score, "first": match is allowed[0]}
        standing["lead"] = 0.1 if rival is None else max(-0.2, min(match.score - rival, 0.2))
        features = {**match.signs, **standing, **_of_clause(scene, clause), **_of_call(scene, setting, call, match)}
        found.append(Option(call, match, features))
    return found


def exact_values(scene: Scene, span: range) -> set[int]:
    return {at for at in span if scene.reading.tokens[at].is_value}


def spelled_by(calls: Sequence[Call]) -> set[int]:
    """The tokens that these calls take values from."""
    return {at for source in sources(calls) for at in source.span}


def _may(scene: Scene, clause: Clause, match: Match) -> bool:
    """No score outweighs these: the opposite act, or a change where the clause only asks to look."""
    changes = match.profile.capability.effect in ("write", "irreversible")
    only_looks = clause.verb in _ONLY_LOOKS and match.signs["same verb"] < 0.7 and match.signs["verb named"] < 1
    return not (changes and (only_looks or match.signs["opposed"]))


def _takes_a_value(scene: Scene, clause: Clause, profile: Profile) -> bool:
    tokens = [scene.reading.tokens[at] for at in clause.span if scene.reading.tokens[at].is_value]
    return any(
        (slot.prefix and slot.prefix == prefix_of(token.text))
        or (slot.sort == token.sort and token.sort in ("channel", "phone"))
        for slot in profile.inputs
        for token in tokens
    )


def _of_clause(scene: Scene, clause: Clause) -> Features:
    query, tasks = scene.queries[clause], scene.reading.tasks
    return {
        f"form {clause.form}": 1,
        "sure to ask": clause.kind == "instruction",
        "shares a verb": clause.head is not None,
        "has no verb": not clause.verb,
        "known act": bool(acts(query.verb)),
        "terms": math.log1p(len(query.terms)) / 2,
        "no terms": not query.terms,
        "a heading": clause.closer == ":",
        "only task": len(tasks) == 1,
        "opens several": len(tasks) > 1 and clause is tasks[0],
        "said in turn": "then" in clause.cues,
        "wished for": "wish" in clause.cues,
        "joined by and": "and" in clause.cues,
        "opens a sentence": bool(clause.cues & {".", "?", "!", "\n"}),
    }


def _of_call(scene: Scene, setting: Setting, call: Call, match: Match) -> Features:
    clause, profile, reading = setting.clause, call.profile, scene.reading
    required = [slot for slot in profile.inputs if slot.required and slot is not profile.message]
    added = [other for other in call.suppliers if other not in setting.calls]
    values, used, before = exact_values(scene, clause.span), spelled_by([call, *added]), spelled_by(setting.calls)
    own = [source for source in call.bound.values() if source.span and source.span.start in clause.span]
    wired = [source.chance for source in call.bound.values() if source.call in setting.calls]
    same = [other for other in setting.calls if other.profile is profile]
    elsewhere = [
        m.score
        for other in reading.tasks
        for m in scene.matches.get(other, [])[:3]
        if m.profile is profile and other.first > clause.first
    ]
    left = tuple(term for term in scene.queries[clause].terms if term not in reading.terms(tuple(used)))
    known = profile.vocabulary + tuple(word for other in added for word in other.profile.wording.about)
    known += tuple(word for source in call.bound.values() if source.slot for word in source.slot.about)
    unknown = [scene.meanings.nearest(term, known) for term in left]
    looks, effect = bool(acts(scene.queries[clause].verb) & {"read", "verify"}), profile.capability.effect
    head = [other for other in setting.calls if other.clause is clause.head and not other.implied]
    return {
        "inputs found": sum(call.bound[s.label].chance for s in required if s.label in call.bound) / len(required)
        if required
        else 0.6,
        "inputs missing": min(len(call.missing), 3) / 2,
        "takes nothing": not required,
        "own values": min(sum(source.chance for source in own), 3) / 2,
        "own choices": any(slot.shape.enum and call.bound.get(slot.label) in own for slot in profile.inputs),
        "values used": len(values & used) / len(values) if values else 0,
        "values left": min(len(values - used), 3) / 2,
        "values taken": bool(values) and values <= before,
        "address left": any(reading.tokens[at].sort in ("channel", "email", "phone", "code") for at in values - used),
        "wired": max(wired, default=0),
        "look-ups": len(added) / 2,
        "rest explained": sum(unknown) / len(unknown) if unknown else 1,
        "rest unknown": min(sum(like < 0.35 for like in unknown), 4) / 3,
        "again": bool(same),
        "again with new values": bool(same) and bool(values & used - before),
        "as its head": any(other.profile is profile for other in head),
        "head explains it": max((scene.meanings.overlap(left, other.profile.vocabulary) for other in head), default=0),
        "head has none": clause.head is not None and not head,
        "better later": max(0.0, max(elsewhere, default=0) - match.score) * 3,
        "also later": bool(elsewhere),
        "topic": scene.meanings.overlap(profile.wording.about[:12], scene.terms[:150]),
        "fields in request": scene.meanings.overlap(profile.field_terms[:16], scene.terms[:150]),
        "looks and reads": looks and effect == "read",
        "looks and changes": looks and effect in ("write", "irreversible"),
        "acts and reads": not looks and effect == "read",
        "effect known": effect != "unknown",
        "a message": profile.message is not None and bool(acts(clause.verb) & {"tell", "note"}),
    }
