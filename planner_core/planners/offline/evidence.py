"""The features that speak for or against a call as what a clause asks for. The fitted weights go by these names."""

import math
from dataclasses import dataclass
from functools import cached_property

from planner_core.planners.offline.binding import Setting
from planner_core.planners.offline.calls import Call, Source, spelled_by
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Features
from planner_core.reading import Clause
from planner_core.reading.english import Words, acts, is_gerund, listed
from planner_core.reading.idioms import LIGHT_VERBS, tells
from planner_core.reading.index import Match
from planner_core.reading.reader import MOST_TASKS
from planner_core.reading.slots import Slot

_VAGUE = listed("specific some several assistance help information relevant result results")


def of_clause(scene: Scene, clause: Clause) -> Features:
    """What tells whether a clause asks for anything at all, or only introduces the next."""
    query, tasks = scene.queries[clause], scene.reading.tasks
    own = [task for task in tasks[:MOST_TASKS] if task is clause or task.kind == "instruction"]
    before, _, after = [None, *own, None][own.index(clause) : own.index(clause) + 3]

    def likeness(other: Clause | None) -> float:
        if not other:
            return 0
        theirs = scene.queries[other]
        vectors = scene.meanings.vectors([query.whole or query.text, theirs.whole or theirs.text])
        return (float(vectors[0] @ vectors[1]) + scene.meanings.overlap(query.around, theirs.around)) / 2

    def valued(task: Clause) -> bool:
        return any(
            token.is_value or token.text[0].isupper() for token in scene.reading.tokens[task.first + 1 : task.stop]
        )

    spelled_out = bool(after and not after.cues & {"then", "also", "and"} and likeness(after) > 0.25)
    return {
        f"form {clause.form}": 1,
        "sure to ask": clause.kind == "instruction",
        "has a condition": bool(clause.provisos),
        **{f"tagged {role}": chance for role, chance in clause.roles.items()},
        "shares a verb": clause.head is not None,
        "has no verb": not clause.verb,
        "known act": bool(acts(query.verb)),
        "light verb": query.verb in LIGHT_VERBS,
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
        "by a gerund": is_gerund(scene.reading.tokens[clause.first].word),
        "has no value": not valued(clause),
        "task after has the values": not valued(clause) and bool(after and valued(after)) and spelled_out,
        "task after asks for it": spelled_out and bool(after and "asks" in after.cues) and "asks" not in clause.cues,
        "joined by and": "and" in clause.cues,
        "opens a sentence": bool(clause.cues & {".", "?", "!", "\n"}),
    }


def of_call(scene: Scene, setting: Setting, call: Call, match: Match) -> Features:
    found = _Evidence(scene, setting, call, match)
    ties = {} if found.declared else scene.kinship.features(setting.clause, call.profile, setting.calls)
    company = {**found.before(), **found.after(), **ties}
    return {**match.signs, **found.inputs(), **found.wording(), **found.effect(), **company}


@dataclass
class _Evidence:
    scene: Scene
    setting: Setting
    call: Call
    match: Match

    def __post_init__(self) -> None:
        self.clause, self.profile = self.setting.clause, self.call.profile
        self.query, self.meanings = self.scene.queries[self.clause], self.scene.meanings
        self.required = [s for s in self.profile.inputs if s.required and not self.profile.is_free_text(s)]
        self.added = [other for other in self.call.suppliers if other not in self.setting.calls]
        self.used = spelled_by([self.call, *self.added])
        self.declared = self.profile.capability.effect != "unknown"
        self.sends = self.profile.message is not None and self.scene.is_told(self.clause)

    def inputs(self) -> Features:
        """How well the clause's values and the call's inputs fit."""
        call, required, tokens = self.call, self.required, self.scene.reading.tokens
        values, taken = self.scene.reading.values_in(self.clause.span), spelled_by(self.setting.calls)
        found = sum(call.bound[slot.label].chance for slot in required if slot.label in call.bound)
        again = any(other.profile is self.profile for other in self.setting.calls)
        return {
            "inputs found": found / len(required) if required else 0.6,
            "inputs missing": min(len(call.missing), 3) / 2,
            "inputs accounted for": min(map(self._accounted, required[:8]), default=0.7),
            "takes nothing": not required,
            "own values": min(sum(source.chance for source in self._own), 3) / 2,
            "own choices": any(s.shape.enum and call.bound.get(s.label) in self._own for s in self.profile.inputs),
            "values used": len(values & self.used) / len(values) if values else 0,
            "values left": min(len(values - self.used), 3) / 2,
            "values taken": bool(values) and values <= taken,
            "address left": any(tokens[at].sort in ("channel", "email", "phone", "code") for at in values - self.used),
            "wired": max((s.chance for s in call.bound.values() if s.call in self.setting.calls), default=0),
            "look-ups": len(self.added) / 2,
            "again": again,
            "again with new values": again and bool(values & self.used - taken),
        }

    def wording(self) -> Features:
        """How well the call accounts for the words that its inputs leave over."""
        call, profile, meanings, signs = self.call, self.profile, self.meanings, self.match.signs
        known = profile.vocabulary + tuple(word for other in self.added for word in other.profile.wording.about)
        known += tuple(word for source in call.bound.values() if source.slot for word in source.slot.about)
        # The words beside a message's address describe the message.
        describes = self.sends and tells(self.query.verb) and not call.missing
        rest = [] if describes else [meanings.nearest(term, known) for term in self._left]
        objects = [meanings.nearest(term, known) for term in self.query.object if term in self._left]
        thing = sum(objects) / len(objects) if objects else float(not call.missing)
        own_things = tuple(word for word in profile.wording.name if word in profile.act_terms and not profile.message)
        acts_at_all, name, request = profile.capability.effect != "read", profile.wording.name, self.scene.terms[:150]
        return {
            "rest explained": sum(rest) / len(rest) if rest else 1,
            "rest unknown": min(sum(like < 0.35 for like in rest), 4) / 3,
            "act and thing": signs["act said"] * thing,
            "verb and thing": signs["same verb"] * thing,
            "act and inputs": signs["act said"] * (not call.missing) * self.declared,
            "object is its own": acts_at_all and meanings.best(self.query.object, own_things) >= 0.75,
            "object unknown": bool(objects) and max(objects) < 0.35 and not profile.message,
            "all it names is used": acts_at_all and not self._left and bool(self._own) and len(self.required) > 1,
            "topic": meanings.overlap(profile.wording.about[:12], request),
            "name in request": meanings.overlap(name[:6], request),
            "fields in request": meanings.overlap(profile.field_terms[:16], request),
            # A long id starts with the name of the product that it belongs to.
            "maker unnamed": len(name) > 3 and meanings.nearest(name[0], request) < 0.7,
        }

    def effect(self) -> Features:
        effect, looks = self.profile.capability.effect, bool(acts(self.query.verb) & {"read", "verify"})
        addressed = min((source.chance for source in self.call.bound.values()), default=0) * (not self.call.missing)
        return {
            "effect known": self.declared,
            "looks and reads": looks and effect == "read",
            "looks and changes": looks and effect in ("write", "irreversible"),
            "acts and reads": not looks and effect == "read",
            "a message": self.sends,
            "a message with an address": self.sends * addressed,
            "a message by its verb": self.sends * self.match.signs["same verb"],
            "told without a message": tells(self.query.verb) and not self.profile.message and self.declared,
        }

    def before(self) -> Features:
        """How it goes with the calls that are already there."""
        calls, overlap, name = self.setting.calls, self.meanings.overlap, self.profile.wording.name
        head = [other.profile for other in calls if other.clause is self.clause.head and not other.implied]
        others = [other.profile for other in calls[-4:] if other.profile is not self.profile]
        last = [call.profile for call in calls[-1:] if call.profile is not self.profile]
        leads = (m.score - self.match.score for m in self.scene.matches[self.clause] if m.profile in last)
        gives = [other.profile.output_terms for other in calls[-4:]]
        return {
            "as its head": self.profile in head,
            "head explains it": max((overlap(self._left, other.vocabulary) for other in head), default=0),
            "head has none": self.clause.head is not None and not head,
            "the last call fits too": max((max(0.0, lead + 0.15) * 3 for lead in leads), default=0),
            "like the calls before": max((overlap(name, other.wording.name) for other in others), default=0),
            "same maker as before": any(len(o.wording.name) > 3 and o.wording.name[:1] == name[:1] for o in others),
            "fed": max((overlap(slot.name, given) for slot in self.required for given in gives), default=0),
        }

    def after(self) -> Features:
        """How it goes with what the later clauses are likely to ask for."""
        tasks = (task for task in self.scene.reading.tasks if task.first > self.clause.first)
        later = [self.scene.matches.get(task, [])[:3] for task in tasks]
        scores = [match.score for matches in later for match in matches if match.profile is self.profile]
        takers = (match.profile for matches in later[:3] for match in matches if match.profile is not self.profile)
        wanted = (slot.name for profile in takers for slot in profile.inputs[:6])
        return {
            "better later": max(0.0, max(scores, default=0) - self.match.score) * 3,
            "also later": bool(scores),
            "feeds": max((self.meanings.overlap(name, self.profile.output_terms) for name in wanted), default=0),
        }

    @cached_property
    def _own(self) -> list[Source]:
        return [source for source in self.call.bound.values() if source.span and source.span.start in self.clause.span]

    @cached_property
    def _left(self) -> Words:
        """The clause's terms that no input has taken."""
        reading, index = self.scene.reading, self.scene.index
        spent = {*reading.terms(tuple(self.used)), *(word for at in self.used for word in index.kind_at(reading, at))}
        return tuple(term for term in self.query.terms if term not in spent)

    def _accounted(self, slot: Slot) -> float:
        """How surely an input has a value, or is at least spoken of."""
        source = self.call.bound.get(slot.label)
        return source.chance if source else self.meanings.overlap(slot.name, self.scene.terms[:150]) / 3
