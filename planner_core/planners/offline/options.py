"""The capabilities that a clause may ask for, each bound, and how likely each is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from planner_core.planners.offline import evidence
from planner_core.planners.offline.aptness import aptness, is_baseless, takes_a_value
from planner_core.planners.offline.binding import Binder, Setting
from planner_core.planners.offline.calls import Call
from planner_core.planners.offline.choices import named_choices
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import PRIOR, Features, Table, chances
from planner_core.reading import Clause
from planner_core.reading.english import acts
from planner_core.reading.idioms import is_vague, may_look, only_changes
from planner_core.reading.index import Match
from planner_core.reading.profiles import Profile

_WEIGHED = 7
_FAR_BEHIND = 0.28
_FAR_BEHIND_UNDECLARED = 0.2
"""With no declared effects there are no look-ups to make up for weak wording, so fewer are worth binding."""
_COMPARED = ("score", "meaning of the act", "values used", "rest explained", "same verb", "act said", "own values")


@dataclass(frozen=True, eq=False)
class Option:
    call: Call
    match: Match
    features: Features


def options(binder: Binder, setting: Setting, without: Profile | None = None) -> list[Option]:
    """`without` is a capability to do as if the catalog lacked."""
    scene, clause = binder.scene, setting.clause
    allowed = [match for match in scene.matches[clause] if match.profile is not without and match.possible]
    found, said = [], evidence.of_clause(scene, clause)
    for match in _worth_binding(scene, clause, allowed):
        call = binder.bind(setting, match.profile)
        rival = max((other.score for other in allowed if other is not match), default=None)
        standing = {"score": match.score, "behind": allowed[0].score - match.score, "first": match is allowed[0]}
        standing["lead"] = 0.1 if rival is None else max(-0.2, min(match.score - rival, 0.2))
        features = {**standing, **said, **evidence.of_call(scene, setting, call, match)}
        found.append(Option(call, match, {**features, **aptness(scene, setting, call, features)}))
    more = ({**_among_ready(option, found), **_standing(scene, option, found)} for option in found)
    return [replace(option, features={**option.features, **own}) for option, own in zip(found, more, strict=True)]


def _worth_binding(scene: Scene, clause: Clause, allowed: Sequence[Match]) -> list[Match]:
    """The nearest in wording, and however they rank, those that fit the clause's verb, values or message."""
    first = allowed[: _WEIGHED if clause.kind == "instruction" else 4]
    near = [match for at, match in enumerate(first) if allowed[0].score - match.score < _reach(scene, match, at)]
    declared = [match for match in allowed if match.profile.capability.effect != "unknown"]

    def names_a_choice(profile: Profile) -> bool:
        return any(slot.shape.enum and named_choices(scene, slot, clause.span) for slot in profile.inputs)

    near += [m for m in declared if m not in near and m.signs["same verb"] >= 0.75 and scene.reaches(m.profile)][:3]
    near += [m for m in declared if m not in near and m.signs["same verb"] >= 0.75 and only_changes(clause.verb)][:2]
    near += [m for m in allowed if m not in near and takes_a_value(scene, clause, m.profile.inputs)][:5]
    near += [m for m in declared if m not in near and m.profile.message and scene.is_told(clause)][:3]
    near += [m for m in declared[:20] if m not in near and names_a_choice(m.profile)][:2]
    return (
        near + [m for m in declared if m not in near and scene.reaches(m.profile) and clause.kind == "instruction"][:4]
    )


def _reach(scene: Scene, match: Match, rank: int) -> float:
    """Ties to the other steps may make up for a low rank."""
    if match.profile.capability.effect != "unknown":
        return _FAR_BEHIND
    return _FAR_BEHIND_UNDECLARED - (0 if scene.goes_by_kinship else 0.02 * rank)


def _among_ready(option: Option, found: Sequence[Option]) -> Features:
    """How it stands among the calls that have all their inputs, which are often far fewer than those worded alike."""
    ready = [other for other in found if not other.call.missing and other is not option]
    leads = {
        f"{sign}, lead among the ready": max(-0.3, min(0.3, option.features[sign] - best)) * 3
        for sign in _COMPARED
        for best in [max((other.features[sign] for other in ready), default=option.features[sign] - 0.1)]
    }
    return {} if option.call.missing else {"ready": 1, **leads}


def likelihoods(scene: Scene, found: Sequence[Option]) -> list[float]:
    """The probability of each option. What they leave of 1 is that none is meant."""
    scorer = scene.scorers.undeclared if scene.goes_by_kinship else scene.scorers.choice
    scores = scorer(Table.of([option.features for option in found])).tolist()
    ready = any(one.features["same verb"] == 1 and not one.call.missing for one in found)
    for at, option in enumerate(found):
        if len(option.call.missing) == 1 and not ready and _is_named(scene, option):
            scores[at] = max(scores[at] + 5, 1.5)  # The examples never lack a value, and people often do.
        if option.features["baseless"] and option.call.profile.capability.effect == "irreversible":
            scores[at] = -math.inf
    if owner := _owner_of_the_verb(scene, found):
        for at, option in enumerate(found):
            if option is owner and option.features["change object strange"] < 0.5:
                scores[at] = max(scores[at], 1.5)
            elif option is not owner and _is_another_act(option):
                scores[at] = -math.inf
    return chances(scores)


def _owner_of_the_verb(scene: Scene, found: Sequence[Option]) -> Option | None:
    """The one change that is named by the instruction's own verb, where that verb means little else: "refund"."""
    alike = [one for one in found if one.features["same verb"] >= 0.75]
    own = [one for one in alike if one.features["same verb"] == 1] or alike
    if len(own) != 1 or "change" not in own[0].features or own[0].call.missing:
        return None
    clause = own[0].call.clause
    is_an_order = clause.kind == "instruction" and (clause.head or clause).form == "command"
    return own[0] if is_an_order and only_changes(scene.queries[clause].verb) else None


def _is_another_act(option: Option) -> bool:
    """Whether it is a change that no word of the clause names. To refund an order is not to cancel it."""
    signs = ("change verb fits", "change deed named", "change own choice")
    return "change" in option.features and max(option.features[sign] for sign in signs) < 0.7


def _standing(scene: Scene, option: Option, found: Sequence[Option]) -> Features:
    features, prior = option.features, 0.0
    if features.get("medium by default") and not option.call.missing:
        prior += 1.5  # Where the clause does not say how to tell someone, it is by email.
    if [option] == [other for other in found if _is_outright(scene, other)]:
        prior += 2 if features["effect known"] else 3
    if option.call.profile.has_many_options:
        # Its many unspoken inputs tell against it, since the examples have few such.
        is_spelled = features["id spelled out"] or features["name found"] == features["same verb"] == 1
        prior += 6 if is_spelled else 4 * (features["first"] and features["same verb"] >= 0.75)
    baseless = is_baseless(option.call, features)
    return {PRIOR: prior - 2 * baseless, "baseless": baseless}


def _is_outright(scene: Scene, option: Option) -> bool:
    """Whether the clause is a command with the capability's own verb, one that means little else, on a known thing."""
    features, query = option.features, scene.queries[option.call.clause]
    is_plain = option.call.clause.form == "command" and not is_vague(query.verb) and not may_look(query.verb)
    is_sure = features["effect known"] or only_changes(query.verb)
    is_ready = is_sure and features["same verb"] == 1 and not option.call.missing
    return bool(is_plain and is_ready and not option.call.profile.message and features["verb and thing"] >= 0.6)


def _is_named(scene: Scene, option: Option) -> bool:
    """Whether the clause's verb is the capability's own, with nothing else in the clause unexplained."""
    features = option.features
    broad = acts(scene.queries[option.call.clause].verb) & {"read", "create", "update"}
    named = features["same verb"] == 1 and (not broad or features["name found"] >= 0.75)
    return bool(
        features["effect known"] and named and features["rest explained"] >= 0.6 and not features["address left"]
    )
