"""Words that name something which a plan could have used, and did not. They show a part that was not understood."""

from collections.abc import Iterator
from functools import cached_property

from planner_core.language import Literal, walk
from planner_core.planners.offline.calls import Call, Guard, sources, spelled_by
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.search import Sketch
from planner_core.planners.offline.subjects import Subject, said_at
from planner_core.reading import Clause
from planner_core.reading.english import DENIALS, DETERMINERS, PEOPLE, Words, is_noun, listed, stem, terms
from planner_core.reading.profiles import Profile
from planner_core.reading.tokens import NUMERIC, prefix_of

_GENERAL = listed("id email no url ref full")
_REFUSALS = DENIALS | listed("but instead though")
_WAYS = listed("to as via into onto")
_MOST_CAPABILITIES = 60


class Leftovers:
    def __init__(self, scene: Scene, sketch: Sketch) -> None:
        self.scene, self.calls = scene, sketch.calls
        self._guards = sketch.guards.items()
        self._used = spelled_by(sketch.calls) | {at for condition in sketch.guards for at in condition.span}
        self._held = {str(scene.value_of(source)).lower() for source in sources(sketch.calls)}
        self._read = [source.slot for source in sources(sketch.calls) if source.slot]

    def spans(self) -> Iterator[range]:
        reading = self.scene.reading
        for clause in reading.clauses:
            own = [call.profile for call in self.calls if call.clause is clause and not call.implied]
            is_told = any(profile.message or profile.asks_approval for profile in own)
            span = reading.addressing(clause) if is_told else clause.span
            left = [at for at in span if at not in self._used and reading.tokens[at].word not in self._held]
            if own or (clause.kind == "background" and clause.form != "courtesy"):
                quotes = bool(own) and not is_told
                yield from (range(at, at + 1) for at in left if self._is_lost(at, clause, quotes=quotes))
            is_declared = any(profile.capability.effect != "unknown" for profile in own)
            # What an approval is for must be planned, if anything is to wait for it.
            names_acts = not is_told or (any(profile.asks_approval for profile in own) and self._acts_too)
            if (is_declared and self._names(self._values + self._acts * names_acts, span, left)) or (
                clause.kind == "excluded" and self._names(self._flags, span, left)
            ):
                yield reading.shown(clause)
            if clause.kind == "background" and self._is_a_wish(clause) and self._names(self._deeds, span, left):
                yield reading.shown(clause)
        yield from (reading.shown(condition) for condition, guard in self._guards if self._is_loose(condition, guard))
        yield from (span for call in self.calls for span in self._other_ways(call))

    def _is_a_wish(self, clause: Clause) -> bool:
        """Whether it says what someone wants, and nothing turns that down."""
        reading = self.scene.reading
        words, later = reading.words(clause.span), reading.words(range(clause.first, len(reading.tokens)))
        is_refused = not _REFUSALS.isdisjoint(later)
        return clause.form == "hearsay" and "wants" in words and not is_refused

    def _is_loose(self, condition: Clause, guard: Guard) -> bool:
        """Whether it names nothing that its guard reads, and says other things: "she has sent the item back"."""
        scene = self.scene
        if condition.chance("do") >= 0.5 and "if" in condition.cues and len(condition.span) > 5:
            return True  # It has swallowed the action that it leads into.
        read = [Subject(scene, source, source.slot, 0) for source in guard.reads if source.slot]
        is_an_answer = any(source.call and source.call.profile.asks_approval for source in guard.reads)
        if not read or is_an_answer or any(scene.reading.tokens[at].sort in NUMERIC for at in condition.span):
            return False
        said = tuple(word for word in said_at(scene, condition.span) if word not in PEOPLE)
        texts = (str(node.value) for node in walk(guard.test) if isinstance(node, Literal))
        compared = terms(" ".join(texts))
        is_named = max(scene.meanings.best(said, compared), *(subject.named(said) for subject in read)) >= 0.7
        astray = [word for word in said if all(subject.explains((word,)) < 0.5 for subject in read)]
        return not is_named and len(astray) > 1

    def _other_ways(self, call: Call) -> Iterator[range]:
        """The "as store credit" or "to PayPal" of a payment that cannot be undone, and has no input for that."""
        reading, profile = self.scene.reading, call.profile
        if profile.capability.effect != "irreversible" or all(slot.sort != "money" for slot in profile.inputs):
            return
        known = (*profile.vocabulary, *(word for other in call.suppliers for word in other.profile.vocabulary), *PEOPLE)
        for lead in (at for at in call.clause.span[1:-1] if reading.tokens[at].word in _WAYS):
            first = lead + 1 + (reading.tokens[lead + 1].word in DETERMINERS)
            said = reading.terms(call.clause.span[first - call.clause.first :][:1])
            if said and first not in self._used and self.scene.meanings.best(said, known) < 0.7 and is_noun(said[0]):
                yield range(lead, call.clause.stop)

    def _is_lost(self, at: int, clause: Clause, *, quotes: bool) -> bool:
        """An id that the catalog could take, or a quotation. "Not ORD-2" and "ORD-2 stands" rule an id out."""
        reading, token = self.scene.reading, self.scene.reading.tokens[at]
        beside = (other for other in reading.clauses if other.sentence == clause.sentence)
        is_ruled_out = "not" in reading.words(range(max(at - 1, 0), at)) or any(
            other.kind == "excluded" and not clause.may_ask for other in beside
        )
        is_id = prefix_of(token.text) in self.scene.index.kinds and not is_ruled_out
        return is_id or (quotes and token.sort == "quoted" and token.value not in self.scene.index.profiles)

    def _names(self, names: list[Words], span: range, left: list[int]) -> bool:
        """Whether all of some name is said, and a part of it means nothing that the plan has."""
        reading, meanings = self.scene.reading, self.scene.meanings
        said = {*map(stem, reading.terms(span))}
        fresh = {stem(term) for term in reading.terms(tuple(left)) if meanings.nearest(term, self._known) < 0.7}
        roots = ({stem(word) for word in name if word not in _GENERAL} for name in names)
        return any(own <= said and own & fresh for own in roots)

    @cached_property
    def _acts_too(self) -> bool:
        return any(one.changes and not (one.message or one.asks_approval) for one in (c.profile for c in self.calls))

    @cached_property
    def _known(self) -> Words:
        known = [word for call in self.calls for word in (*call.profile.wording.about, *call.profile.input_terms)]
        known += (
            word for call in self.calls if call.only_reads and not call.implied for word in call.profile.output_terms
        )
        known += (word for slot in self._read for word in slot.about)
        return (*known, *(word for text in sorted(self._held) for word in terms(text)))

    @cached_property
    def _values(self) -> list[Words]:
        """The names of the context's values, and of what look-ups could give."""
        outputs = (slot for helper in self.scene.helpers if self.scene.reaches(helper) for slot in helper.outputs)
        slots = (*(source.slot for source in self.scene.context if source.slot), *outputs)
        return [slot.name for slot in slots if slot not in self._read]

    @cached_property
    def _flags(self) -> list[Words]:
        """Those that "never to a vulnerable customer" may mean."""
        helpers = (helper for helper in self.scene.helpers if self.scene.reaches(helper))
        return [slot.name for helper in helpers for slot in helper.outputs if slot.shape.type == "boolean"]

    @cached_property
    def _changes(self) -> list[Profile]:
        profiles = (one for one in self.scene.index.profiles.values() if one.changes and self.scene.reaches(one))
        return list(profiles)[:_MOST_CAPABILITIES]

    @cached_property
    def _deeds(self) -> list[Words]:
        """The verbs of the changes that could be made and are not, and names such as "store credit"."""
        planned = {call.profile for call in self.calls}
        others = [one for one in self._changes if one not in planned and not one.message]
        names = [one.wording.name[1:] for one in others if one.deed and len(one.wording.name) > 2]
        return names + [one.wording.verbs[:1] for one in others]

    @cached_property
    def _acts(self) -> list[Words]:
        """Those, and the choices that any change takes."""
        slots = (slot for one in self._changes for slot in one.inputs)
        return self._deeds + [terms(str(choice)) for slot in slots for choice in slot.shape.enum[:30]]
