"""The capabilities that a clause may ask for, each bound, with the features that speak for it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from planner_core.planners.offline.binding import Binder, Setting
from planner_core.planners.offline.calls import Call, sources
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Features, Table, chances
from planner_core.reading import Clause
from planner_core.reading.english import acts
from planner_core.reading.idioms import LIGHT_VERBS, MEDIA, may_look, tells
from planner_core.reading.index import Match
from planner_core.reading.profiles import Profile
from planner_core.reading.reader import MOST_TASKS
from planner_core.reading.slots import Slot
from planner_core.reading.tokens import prefix_of

_WEIGHED = 7
_BROAD_ACTS = {"read", "create", "update", "move", "tell", "verify", "save", "enrol", "request"}
_VAGUE = {"specific", "some", "several", "assistance", "help", "information", "relevant", "result", "results"}
_FAR_BEHIND = 0.28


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
    near += [match for match in allowed if match not in near and _takes_a_value(scene, clause, match.profile.inputs)][
        :5
    ]
    if _is_told(scene, clause):
        near += [match for match in allowed if match not in near and match.profile.message][:3]
    found = []
    for match in near:
        call = binder.bind(setting, match.profile)
        rival = max((other.score for other in allowed if other is not match), default=None)
        standing = {"score": match.score, "behind": allowed[0].score - match.score, "first": match is allowed[0]}
        standing["lead"] = 0.1 if rival is None else max(-0.2, min(match.score - rival, 0.2))
        features = {**match.signs, **standing, **_of_clause(scene, clause), **_of_call(scene, setting, call, match)}
        found.append(Option(call, match, features))
    return [replace(option, features={**option.features, **_among_ready(option, found)}) for option in found]


def _among_ready(option: Option, found: Sequence[Option]) -> Features:
    """How it stands among the calls that have all their inputs, which are often far fewer than those worded alike."""
    ready = [other for other in found if not other.call.missing and other is not option]
    leads = {
        f"{sign}, lead among the ready": max(-0.3, min(0.3, option.features[sign] - best)) * 3
        for sign in ("score", "meaning of the act", "values used")
        for best in [max((other.features[sign] for other in ready), default=option.features[sign] - 0.1)]
    }
    return {} if option.call.missing else {"ready": 1, **leads}


def likelihoods(scene: Scene, found: Sequence[Option]) -> list[float]:
    """The probability of each option. What they leave of 1 is that none is meant."""
    scores = scene.scorers.choice(Table.of([option.features for option in found])).tolist()
    complete = [option.features["rest explained"] for option in found if not option.call.missing]
    ready = any(option.features["same verb"] >= 0.7 for option in found if not option.call.missing)
    for at, option in enumerate(found):
        if option.features["effect known"] and not option.call.missing:
            scores[at] += 3 * (option.features["rest explained"] - max(complete)) + _prior(scene, option)
        elif (
            option.features["effect known"] and len(option.call.missing) == 1 and not ready and _is_named(scene, option)
        ):
            scores[at] += 5  # The examples never lack a value, and people often do.
    return chances(scores)


def _is_named(scene: Scene, option: Option) -> bool:
    """Whether the clause's verb is the capability's own, with nothing else in the clause unexplained."""
    features = option.features
    broad = acts(scene.queries[option.call.clause].verb) & {"read", "create", "update"}
    named = features["same verb"] == 1 and (not broad or features["name found"] >= 0.75)
    return bool(named and features["rest explained"] >= 0.6 and not features["address left"])


def _prior(scene: Scene, option: Option) -> float:
    """What the examples are too few to give its due, for a call with a declared effect and all its inputs."""
    features, profile, verb = option.features, option.call.profile, scene.queries[option.call.clause].verb
    if profile.medium:
        # Where the clause does not say how to tell someone, it is by email.
        return tells(verb) * (2.5 if verb in MEDIA else 1 + 2 * (profile.medium == "email"))
    particular = features["same verb"] == 1 or bool(acts(verb) & profile.acts - _BROAD_ACTS)
    return (
        1.5 * (features["verb and thing"] >= 0.7)
        + 1.5 * (particular and not acts(verb) & {"read", "create"} and features["rest explained"] >= 0.3)
        + 2 * (features["light verb"] and (features["object is its own"] or features["all it names is used"]))
        + 2 * (features["same verb"] == 1 and not acts(verb) & _BROAD_ACTS and features["rest explained"] >= 0.5)
        - 3 * (profile.changes and features["object unknown"] and features["meaning of the act"] < 0.25)
        - 3 * (features["light verb"] and not profile.changes and features["rest explained"] < 0.3)
        + 1.5 * features["meaning of the act, lead among the ready"]
        + 2 * min(0, features["values used, lead among the ready"])
        + 2.5 * (features.get("form question", 0) and features["values used"] == 1)
    )


def exact_values(scene: Scene, span: range) -> set[int]:
    return {at for at in span if scene.reading.tokens[at].is_value}


def spelled_by(calls: Sequence[Call]) -> set[int]:
    """The tokens that these calls take values from."""
    return {at for source in sources(calls) for at in source.span}


def _may(scene: Scene, clause: Clause, match: Match) -> bool:
    """No score lets a change be made that the clause does not speak of, or where its verb names another."""
    profile, signs, verb = match.profile, match.signs, scene.queries[clause].verb
    effect = profile.capability.effect
    if not match.possible or effect == "unknown" or (effect == "read" and may_look(verb)):
        return match.possible
    if clause.kind == "possible" and not verb and min(signs["act said"], signs["name found most"]) < 0.75:
        return False  # It is more likely a remark.
    if (
        signs["same verb"] >= 0.7
        or (signs["verb named"] == 1 and effect != "read")
        or (profile.message and _is_told(scene, clause))
    ):
        return True
    if acts(verb) and acts(verb) <= {"read", "verify"}:
        return signs["name found most"] >= 0.7
    if verb and verb not in LIGHT_VERBS and not acts(verb) & {"create", "move", "update", "request"}:
        if signs["other act"] and signs["meaning of the act"] < 0.3 and signs["verb described"] < 0.7:
            return False
        rivals = (other for other in scene.matches[clause] if other.profile.changes and other.score > match.score - 0.1)
        if profile.message or any(max(other.signs["same verb"], other.signs["verb named"]) == 1 for other in rivals):
            return False
    if _takes_a_value(scene, clause, profile.inputs[1:]):
        return True
    return signs["act said"] >= 0.5 or signs["meaning of the act"] + signs["act said"] / 2 >= 0.3


def _is_told(scene: Scene, clause: Clause) -> bool:
    verb = scene.queries[clause].verb
    addressed = any(scene.reading.tokens[at].sort in ("email", "channel", "phone") for at in clause.span)
    return tells(verb) or "tell" in acts(verb) or verb == "go" or (addressed and (verb in LIGHT_VERBS or not verb))


def _takes_a_value(scene: Scene, clause: Clause, inputs: Sequence[Slot]) -> bool:
    tokens = [scene.reading.tokens[at] for at in clause.span if scene.reading.tokens[at].is_value]
    return any(
        (slot.prefix and slot.prefix == prefix_of(token.text))
        or (slot.sort == token.sort and token.sort in ("channel", "phone"))
        for slot in inputs
        for token in tokens
    )


def _accounted(scene: Scene, setting: Setting, call: Call, slot: Slot) -> float:
    """How surely an input has a value, or is at least spoken of."""
    source = call.bound.get(slot.label)
    return source.chance if source else scene.meanings.overlap(slot.name, scene.terms[:150]) / 3


def _of_clause(scene: Scene, clause: Clause) -> Features:
    query, tasks = scene.queries[clause], scene.reading.tasks
    own = [task for task in tasks[:MOST_TASKS] if task is clause or task.kind == "instruction"]
    before, _, after = [None, *own, None][own.index(clause) : own.index(clause) + 3]

    def likeness(other: Clause | None) -> float:
        if not other:
            return 0
        theirs = scene.queries[other]
        vectors = scene.meanings.vectors([query.whole or query.text, theirs.whole or theirs.text])
        return (float(vectors[0] @ vectors[1]) + scene.meanings.overlap(query.around, theirs.around)) / 2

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
        "said besides": "also" in clause.cues,
        "like the task before": likeness(before),
        "like the task after": likeness(after),
        "task after spells it out": likeness(after) * bool(after and not after.cues & {"then", "also", "and"}),
        "spells out the task before": likeness(before) * (not clause.cues & {"then", "also", "and"}),
        "vague": bool(_VAGUE.intersection(scene.reading.words(clause.span))),
        "has twins": bool(query.whole) and not clause.head,
        "joined by and": "and" in clause.cues,
        "opens a sentence": bool(clause.cues & {".", "?", "!", "\n"}),
    }


def _of_call(scene: Scene, setting: Setting, call: Call, match: Match) -> Features:
    clause, profile, reading = setting.clause, call.profile, scene.reading
    required = [slot for slot in profile.inputs if slot.required and not profile.is_free_text(slot)]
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
    previously = [
        m.score
        for call in setting.calls[-1:]
        for m in scene.matches[clause]
        if m.profile is call.profile and call.profile is not profile
    ]
    spent = {*reading.terms(tuple(used)), *(word for at in used for word in scene.index.kind_at(reading, at))}
    left = tuple(term for term in scene.queries[clause].terms if term not in spent)
    known = profile.vocabulary + tuple(word for other in added for word in other.profile.wording.about)
    known += tuple(word for source in call.bound.values() if source.slot for word in source.slot.about)
    meanings, query = scene.meanings, scene.queries[clause]
    sends = profile.message is not None and _is_told(scene, clause)
    # The words beside a message's address describe the message.
    unknown = (
        [] if sends and tells(query.verb) and not call.missing else [meanings.nearest(term, known) for term in left]
    )
    act = match.signs["act said"]
    objects = [meanings.nearest(term, known) for term in query.object if term in left]
    thing = sum(objects) / len(objects) if objects else float(not call.missing)
    own_things = tuple(word for word in profile.wording.name if word in profile.act_terms and not profile.message)
    earlier = [other.profile.wording.name for other in setting.calls[-4:] if other.profile is not profile]
    later = [other for other in reading.tasks if other.first > clause.first][:3]
    wanted_later = [
        s
        for other in later
        for m in scene.matches.get(other, [])[:3]
        if m.profile is not profile
        for s in m.profile.inputs[:6]
    ]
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
        "name in request": meanings.overlap(profile.wording.name[:6], scene.terms[:150]),
        "maker unnamed": len(profile.wording.name) > 3
        and meanings.nearest(profile.wording.name[0], scene.terms[:150]) < 0.7,
        "the last call fits too": max(0.0, max(previously, default=0) - match.score + 0.15) * 3 * bool(previously),
        "fields in request": scene.meanings.overlap(profile.field_terms[:16], scene.terms[:150]),
        "looks and reads": looks and effect == "read",
        "looks and changes": looks and effect in ("write", "irreversible"),
        "acts and reads": not looks and effect == "read",
        "effect known": effect != "unknown",
        "a message": sends,
        "a message with an address": sends
        * min((s.chance for s in call.bound.values()), default=0)
        * (not call.missing),
        "a message by its verb": sends * match.signs["same verb"],
        "told without a message": tells(query.verb) and not profile.message and effect != "unknown",
        "act and thing": act * thing,
        "verb and thing": match.signs["same verb"] * thing,
        "act and inputs": act * (not call.missing) * (effect != "unknown"),
        "object is its own": effect != "read" and meanings.best(query.object, own_things) >= 0.75,
        "all it names is used": effect != "read" and not left and bool(own) and len(required) > 1,
        "object unknown": bool(objects) and max(objects) < 0.35 and not profile.message,
        "light verb": query.verb in LIGHT_VERBS,
        "like the calls before": max((meanings.overlap(profile.wording.name, name) for name in earlier), default=0),
        "same maker as before": any(
            len(name) > 3 and name[0] == profile.wording.name[0] for name in earlier if profile.wording.name
        ),
        "fed": max(
            (meanings.overlap(s.name, other.profile.output_terms) for s in required for other in setting.calls[-4:]),
            default=0,
        ),
        "feeds": max((meanings.overlap(s.name, profile.output_terms) for s in wanted_later), default=0),
        "inputs accounted for": min((_accounted(scene, setting, call, slot) for slot in required[:8]), default=0.7),
    }
