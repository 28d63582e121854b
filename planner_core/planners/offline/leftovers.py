"""Words that name something which a plan could have used, and did not. They show a part that was not understood."""

from collections.abc import Iterator
from functools import cached_property

from planner_core.planners.offline.calls import sources, spelled_by
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.search import Sketch
from planner_core.reading import Clause
from planner_core.reading.english import Words, listed, stem, terms
from planner_core.reading.tokens import prefix_of

_GENERAL = listed("id email no url ref")
_MOST_CAPABILITIES = 60


class Leftovers:
    def __init__(self, scene: Scene, sketch: Sketch) -> None:
        self.scene, self.calls = scene, sketch.calls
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
            if (is_declared and self._names(self._values + self._acts * (not is_told), span, left)) or (
                clause.kind == "excluded" and self._names(self._flags, span, left)
            ):
                yield reading.shown(clause)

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
    def _acts(self) -> list[Words]:
        """The verbs of the changes that could be made and are not, and the choices that any takes."""
        profiles = (one for one in self.scene.index.profiles.values() if one.changes and self.scene.reaches(one))
        changes, planned = list(profiles)[:_MOST_CAPABILITIES], {call.profile for call in self.calls}
        choices = [terms(str(choice)) for one in changes for slot in one.inputs for choice in slot.shape.enum[:30]]
        return choices + [one.wording.verbs[:1] for one in changes if one not in planned and not one.message]
