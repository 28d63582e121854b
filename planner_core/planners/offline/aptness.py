"""The features that only a declared effect gives: whether a call does the kind of thing that its clause asks for."""

from collections.abc import Sequence

from planner_core.planners.offline.binding import Setting
from planner_core.planners.offline.calls import Call, sources, spelled_by
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Features
from planner_core.reading import Clause
from planner_core.reading.english import acts, is_noun
from planner_core.reading.idioms import LIGHT_VERBS, MEDIA, is_vague, may_look, tells
from planner_core.reading.slots import Slot
from planner_core.reading.tokens import prefix_of

_BROAD_ACTS = {"read", "create", "update", "move", "tell", "verify", "save", "enrol", "request"}
_ENDINGS = {"cancel", "delete", "disable", "undo", "reject", "repay", "close"}
"""With these, a value may as well describe what is taken away: "cancel her move to premium"."""


def aptness(scene: Scene, setting: Setting, call: Call, known: Features) -> Features:
    """`known` holds the call's other features."""
    if call.profile.capability.effect == "unknown":
        return {}
    kind = "message" if call.profile.message else "change" if call.profile.changes else "look-up"
    own = {"": 1, **_verb(scene, call, known), **_things(scene, call, known), **_values(scene, setting, call)}
    own["support"] = max(own["verb fits"], own["deed named"], own["own choice"], own["second id"], own["own amount"])
    own["support"] *= not call.missing
    own["remark unsupported"] = (call.clause.kind == "possible") * (1 - max(own["verb fits"], own["own choice"]))
    return {**{f"{kind} {name}".strip(): value for name, value in own.items()}, **_medium(scene, call)}


def is_baseless(call: Call, features: Features) -> bool:
    """Whether no word of the clause speaks of this call. No score lets such a one be made, if it cannot be undone."""
    if "message" in features:
        is_unsaid = (
            features["message verb is foreign"] or max(features["act said"], features["message verb fits"]) < 0.2
        )
        return bool(
            is_unsaid
            and not features["a message"]
            and not features["message own id"] * features["message verb is vague"]
        )
    if "change" not in features:
        return (
            "look-up" in features
            and not features["explained by all"]
            and not features["look-up verb looks"]
            and not features["own values"]
        )
    said = max(features[f"change {sign}"] for sign in ("verb fits", "deed named", "own choice", "second id"))
    if features["change verb looks"] and not features["change verb is vague"]:
        return said < 0.7
    # A sum alone may show what is meant, but not surely enough for what cannot be undone.
    summed = features["change own amount"] and call.profile.capability.effect != "irreversible"
    if features["change verb is foreign"] and not summed:
        return said < 0.3 and features["change meaning"] < 0.3
    is_named = max(features["change verb fits"], features["own verb found"]) >= 0.7
    has_values = features["change own choice"] or features["change own amount"] or features["change second id"]
    is_strange = features["change object strange"] > 0.5 or features["change verb tells"]
    if call.profile.capability.effect == "irreversible" and not is_named and not has_values and is_strange:
        return True  # "Send a gift card" shares a word with `charge_card`, and no more.
    is_remark = call.clause.kind == "possible" and not call.clause.head
    takes_up = features["change takes up a result"] or features["change takes up the background"]
    is_empty = features["change verb is vague"] and not takes_up and features["change meaning"] < 0.3
    return bool(is_remark or is_empty) and max(said, features["change own amount"]) < 0.5


def _verb(scene: Scene, call: Call, known: Features) -> Features:
    clause, profile, verb = call.clause, call.profile, scene.queries[call.clause].verb
    vague = is_vague(verb)
    fits = max(known["same verb"], 0.9 * known["verb named"], 0.8 * known["verb described"]) * (verb not in LIGHT_VERBS)
    fits = max(fits, known["approval sought"])
    rivals = (m for m in scene.matches[clause][:12] if m.profile is not profile and scene.reaches(m.profile))
    return {
        "verb fits": fits,
        "verb is vague": vague,
        "verb is foreign": not vague and fits < 0.55,
        "verb is another's": fits < 0.7 and not vague and any(m.signs["same verb"] >= 0.75 for m in rivals),
        "verb is particular": bool(acts(verb) & profile.acts - _BROAD_ACTS),
        "verb looks": bool(verb) and may_look(verb),
        "verb tells": tells(verb),
        "verb ends": bool(acts(verb) & _ENDINGS) and not profile.acts & _ENDINGS,
        "asked as a question": clause.form == "question",
    }


def _things(scene: Scene, call: Call, known: Features) -> Features:
    """An act that the catalog lacks mostly shows in a noun that it does not know."""
    reading, meanings, profile, query = scene.reading, scene.meanings, call.profile, scene.queries[call.clause]
    spent = reading.terms(tuple(spelled_by([call, *call.suppliers])))
    nouns = [word for word in query.object if word not in spent and is_noun(word) and not word.startswith("whoever")]
    near = profile.vocabulary + tuple(word for other in call.suppliers for word in other.profile.vocabulary)
    deeds = tuple(
        word for word in profile.wording.name if word in profile.act_terms and word not in profile.wording.verbs
    )
    earlier = range(max(0, call.clause.first - 25), call.clause.first)
    before, own = reading.terms(earlier), tuple(word for word in profile.wording.about[:8] if word not in profile.thing)
    both = meanings.vectors([reading.quote(range(earlier.start, call.clause.stop))])[0]
    pointed = not nouns or "one" in reading.words(call.clause.span)
    return {
        "deed named": meanings.best(query.terms, deeds),
        "object strange": 1 - min((meanings.nearest(word, near) for word in nouns), default=1),
        "object head strange": 1 - meanings.nearest(nouns[-1], near) if nouns else 0,
        "object new to the catalog": any(not scene.index.knows(word) for word in nouns),
        "no object": not nouns,
        "object is a pronoun": pointed,
        "spoken of before": pointed * meanings.best(own, before),
        "named before": meanings.overlap(own, before),
        "meant with the words before": float(both @ meanings.vectors([profile.wording.text])[0]),
        "rest explained": known["rest explained"],
        "meaning": known["meaning of the act"],
        "incomplete": bool(call.missing),
    }


def _values(scene: Scene, setting: Setting, call: Call) -> Features:
    clause, profile = call.clause, call.profile
    taken, before = spelled_by(setting.calls), {source.value for source in sources(setting.calls)}
    given = [(slot, source) for slot in profile.inputs if (source := call.bound.get(slot.label))]
    own = [(slot, source) for slot, source in given if source.span and source.span.start in clause.span]
    homes = [scene.reading.clause_at[s.span.start] for _, s in given if s.span and s.span.start not in taken]
    return {
        "own choice": max((source.chance for slot, source in own if slot.shape.enum), default=0),
        "own amount": any(slot.shape.type in ("number", "integer") for slot, _ in own),
        "own id": any(slot.sort == "code" for slot, _ in own),
        "own address": any(slot.sort in ("email", "phone", "channel") for slot, _ in own),
        "second id": takes_a_value(scene, clause, [slot for slot in profile.inputs if slot.required][1:]),
        "takes up the background": sum(bool(home and home.kind == "background") for home in homes) / 2,
        "takes from another task": any(home and home is not clause and home.kind == "instruction" for home in homes),
        "takes up a result": any(
            s.call in setting.calls and s.call and not s.call.implied and s.value not in before for _, s in given
        ),
        "takes up the context": sum(not s.span and not s.call and s.value not in before for _, s in given) / 2,
        "done already": any(other.id == call.id for other in setting.calls),
        "ids taken": sum(slot.sort == "code" for slot, _ in given) / 2,
        "borrows an amount": any(s.call and slot.shape.type in ("number", "integer") for slot, s in given),
        "least sure value": min((source.chance for _, source in given), default=1),
        "as on the other branch": any(o.profile is profile and o.clause.is_apart(clause) for o in setting.calls),
        "as in another case": any(
            o.profile is profile and o.clause.provisos not in ((), clause.provisos) and clause.provisos
            for o in setting.calls
        ),
        "done in any case": any(
            o.profile is profile and not o.implied and not o.clause.provisos for o in setting.calls
        ),
        "out of reach": not scene.reaches(profile),
    }


def _medium(scene: Scene, call: Call) -> Features:
    profile, verb = call.profile, scene.queries[call.clause].verb
    if not profile.message:
        return {}
    notes = "note" in acts(verb)
    return {
        "medium named": MEDIA.get(verb) == profile.medium or (notes and profile.takes_notes),
        "medium by default": tells(verb) and verb not in MEDIA and profile.medium == "email",
        "a note for a message": profile.takes_notes and not notes,
        "a message for a note": notes and not profile.takes_notes,
    }


def takes_a_value(scene: Scene, clause: Clause, inputs: Sequence[Slot]) -> bool:
    """Whether the clause has an id, a channel or a phone number of the very kind that one of the inputs takes."""
    tokens = [scene.reading.tokens[at] for at in clause.span if scene.reading.tokens[at].is_value]
    return any(
        (slot.prefix and slot.prefix == prefix_of(token.text))
        or (slot.sort == token.sort and token.sort in ("channel", "phone"))
        for slot in inputs
        for token in tokens
    )
