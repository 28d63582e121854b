"""The capabilities that a clause may ask for, each bound, and how likely each is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from planner_core.planners.offline import evidence
from planner_core.planners.offline.binding import Binder, Setting
from planner_core.planners.offline.calls import Call
from planner_core.planners.offline.choices import named_choices
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Features, Table, chances
from planner_core.planners.offline.spelled import lead_of
from planner_core.reading import Clause
from planner_core.reading.english import acts
from planner_core.reading.idioms import LIGHT_VERBS, MEDIA, may_look, tells
from planner_core.reading.index import Match
from planner_core.reading.profiles import Profile
from planner_core.reading.slots import Slot
from planner_core.reading.tokens import prefix_of
from planner_core.reading.units import unit_at, unit_of

_WEIGHED = 7
_BROAD_ACTS = {"read", "create", "update", "move", "tell", "verify", "save", "enrol", "request"}
_ENDINGS = {"cancel", "delete", "disable", "undo", "reject", "repay", "close"}
"""With these, a value may as well describe what is taken away: "cancel her move to premium"."""
_FAR_BEHIND = 0.28
_FAR_BEHIND_UNDECLARED = 0.2
"""With no declared effects there are no look-ups to make up for weak wording, so fewer are worth binding."""


@dataclass(frozen=True, eq=False)
class Option:
    call: Call
    match: Match
    features: Features


def options(binder: Binder, setting: Setting, without: Profile | None = None) -> list[Option]:
    """`without` is a capability to do as if the catalog lacked."""
    scene, clause = binder.scene, setting.clause
    allowed = [match for match in scene.matches[clause] if match.profile is not without and _may(scene, clause, match)]
    first = allowed[: _WEIGHED if clause.kind == "instruction" else 3]
    near = [match for match in first if allowed[0].score - match.score < _reach(match)]
    # One that has the clause's verb, takes one of its values or can send its message is weighed however it ranks.
    near += [m for m in allowed if m not in near and m.profile.thing and m.signs["same verb"] == 1][:3]
    near += [m for m in allowed if m not in near and _takes_a_value(scene, clause, m.profile.inputs)][:5]
    near += [m for m in allowed if m not in near and m.profile.message and scene.is_told(clause)][:3]
    found, said = [], evidence.of_clause(scene, clause)
    for match in near:
        call = binder.bind(setting, match.profile)
        rival = max((other.score for other in allowed if other is not match), default=None)
        standing = {"score": match.score, "behind": allowed[0].score - match.score, "first": match is allowed[0]}
        standing["lead"] = 0.1 if rival is None else max(-0.2, min(match.score - rival, 0.2))
        found.append(Option(call, match, {**standing, **said, **evidence.of_call(scene, setting, call, match)}))
    return [replace(option, features={**option.features, **_among_ready(option, found)}) for option in found]


def _reach(match: Match) -> float:
    return _FAR_BEHIND_UNDECLARED if match.profile.capability.effect == "unknown" else _FAR_BEHIND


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
    outright = [option for option in found if not option.call.missing and _is_outright(scene, option)]
    for at, option in enumerate(found):
        scores[at] += 0 if not outright else 3 if option in outright else -3 * (option.features["same verb"] < 1)
        if option.features["effect known"] and not option.call.missing:
            scores[at] += 3 * (option.features["rest explained"] - max(complete)) + _prior(scene, option)
        elif len(option.call.missing) == 1 and not ready and _is_named(scene, option):
            scores[at] += 5  # The examples never lack a value, and people often do.
    return chances(scores)


def _is_outright(scene: Scene, option: Option) -> bool:
    """Whether the clause uses the capability's own verb, one that means little else, on a thing that it knows."""
    features, broad = option.features, acts(scene.queries[option.call.clause].verb) & _BROAD_ACTS
    return bool(
        features["effect known"] and features["same verb"] == 1 and not broad and features["verb and thing"] >= 0.6
    )


def _is_named(scene: Scene, option: Option) -> bool:
    """Whether the clause's verb is the capability's own, with nothing else in the clause unexplained."""
    features = option.features
    broad = acts(scene.queries[option.call.clause].verb) & {"read", "create", "update"}
    named = features["same verb"] == 1 and (not broad or features["name found"] >= 0.75)
    return bool(
        features["effect known"] and named and features["rest explained"] >= 0.6 and not features["address left"]
    )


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
        - 3 * (profile.changes and features["object unknown"] and features["meaning of the act"] < 0.25)
        - 3 * (features["light verb"] and not profile.changes and features["rest explained"] < 0.3)
        + 2 * (features["values used"] == 1 and _says_what_it_takes(scene, option.call.clause, profile))
        + 1.5 * features["meaning of the act, lead among the ready"]
        + 2 * min(0, features["values used, lead among the ready"])
        + 2.5 * (features.get("form question", 0) and features["values used"] == 1)
    )


def _may(scene: Scene, clause: Clause, match: Match) -> bool:
    """No score lets a change be made that the clause does not speak of, or where its verb names another."""
    profile, signs, verb = match.profile, match.signs, scene.queries[clause].verb
    effect = profile.capability.effect
    if not match.possible or effect == "unknown" or (effect == "read" and may_look(verb)):
        return match.possible
    if clause.kind == "possible" and clause.closer == ":" and signs["act said"] < 0.9:
        return False  # It is a heading.
    named = signs["act said"] if clause.form == "present" else min(signs["act said"], signs["name found most"])
    if clause.kind == "possible" and not verb and named < 0.75:
        return False  # It is more likely a remark.
    if (
        signs["same verb"] >= 0.7
        or (signs["verb named"] == 1 and effect != "read")
        or (profile.message and scene.is_told(clause))
    ):
        return True
    if acts(verb) and acts(verb) <= {"read", "verify"}:
        return signs["name found most"] >= 0.7
    if _says_what_it_takes(scene, clause, profile):
        return True
    if verb and verb not in LIGHT_VERBS and not acts(verb) & {"create", "move", "update", "request"}:
        if signs["other act"] and signs["meaning of the act"] < 0.3 and signs["verb described"] < 0.7:
            return False
        if profile.message or any(m.profile.changes and m.signs["verb named"] == 1 for m in scene.matches[clause]):
            return False
    if _takes_a_value(scene, clause, [slot for slot in profile.inputs if slot.required][1:]):
        return True
    return signs["act said"] >= 0.5 or signs["meaning of the act"] + signs["act said"] / 2 >= 0.3


def _says_what_it_takes(scene: Scene, clause: Clause, profile: Profile) -> bool:
    """Whether the clause has a value that only such a change needs: its second id, its unit, or "to" its choice."""
    reading, inputs = scene.reading, [slot for slot in profile.inputs if slot.required][1:]
    if profile.message or not profile.changes or acts(scene.queries[clause].verb) & _ENDINGS:
        return False
    targets = [at for at in clause.span if lead_of(reading, at) == "to"]
    units = {unit[0] for at in clause.span if reading.tokens[at].sort == "number" and (unit := unit_at(reading, at))}
    return _takes_a_value(scene, clause, inputs) or any(
        any(choice.chance == 1 for choice in named_choices(scene, slot, targets))
        or ((unit := unit_of(slot)) and unit[0] in units)
        for slot in inputs
    )


def _takes_a_value(scene: Scene, clause: Clause, inputs: Sequence[Slot]) -> bool:
    tokens = [scene.reading.tokens[at] for at in clause.span if scene.reading.tokens[at].is_value]
    return any(
        (slot.prefix and slot.prefix == prefix_of(token.text))
        or (slot.sort == token.sort and token.sort in ("channel", "phone"))
        for slot in inputs
        for token in tokens
    )
