"""A condition of the request as a guard over values that the plan has or can look up."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce

from planner_core.language import Binary, Expression, Function, ListOf, Literal, Unary
from planner_core.planners.offline import named
from planner_core.planners.offline.binding import Binder, Setting
from planner_core.planners.offline.calls import Guard, Source, joined
from planner_core.planners.offline.choices import named_choices
from planner_core.planners.offline.units import measured, unit_at, unit_of
from planner_core.reading import Clause
from planner_core.reading.conditions import Test, tests
from planner_core.reading.english import FAILURES, SUCCESSES, lemmas, listed, verb_of
from planner_core.reading.meanings import Words
from planner_core.reading.tokens import prefix_of

_OPPOSITES = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "=="}
_EMPTY_WORDS = listed(
    """come go get add belong mark show turn look seem stand sit say return report find rate currently now overall ago
    hand left remain actually back theyre anything something everything thing one result set list classify flag"""
)
_MOST_TESTS = 6
_NAMED = 0.6


def opposite(test: Expression) -> Expression:
    match test:
        case Unary("not", inner):
            return inner
        case Binary("and" | "or" as operator, left, right):
            return Binary("or" if operator == "and" else "and", opposite(left), opposite(right))
        case Binary(operator, left, right) if operator in _OPPOSITES:
            return Binary(_OPPOSITES[operator], left, right)
    return Unary("not", test)


def combined(operator: str, guards: Sequence[Guard]) -> Guard:
    test = reduce(lambda left, right: Binary(operator, left, right), (guard.test for guard in guards))
    return Guard(test, tuple(source for guard in guards for source in guard.reads))


@dataclass(frozen=True)
class _Reading:
    """One way to read a test."""

    guard: Guard
    score: float
    used: frozenset[int] = frozenset()
    """The tokens that named the value compared with."""


@dataclass
class Grounder:
    """Reads one condition. Any test that it cannot place makes it give up the whole, since half a guard is a wrong one."""

    binder: Binder
    setting: Setting
    governed: Clause
    earlier: tuple[Source, ...] = ()
    """What the last condition read, which "if it is high" reads again."""

    def __post_init__(self) -> None:
        self.scene = self.binder.scene
        self.reading, self.meanings = self.scene.reading, self.scene.meanings

    def guard(self) -> Guard | None:
        either = tests(self.reading.tokens, self.setting.clause.span)
        if sum(map(len, either)) > _MOST_TESTS or len(self.setting.clause.span) > 60:
            return None
        alternatives = []
        for group in either:
            parts = []
            for test in group:
                if not (part := self._test(test)):
                    return None
                parts.append(part)
                calls = joined(self.setting.calls, (source.call for source in part.reads if source.call))
                self.setting, self.earlier = replace(self.setting, calls=calls), part.reads
            alternatives.append(combined("and", parts))
        return combined("or", alternatives)

    def _test(self, test: Test) -> Guard | None:
        subjects = list(self._subjects(self._said(test.subject)))
        readings = [
            replace(found, score=found.score + nearness)
            for source, nearness in subjects
            if (found := self._read(test, source, subjects))
        ]
        if not readings:
            return None
        best = max(readings, key=lambda found: found.score)
        guard = replace(best.guard, test=opposite(best.guard.test)) if test.negated else best.guard
        # "It is an EU order over $500" makes a second test with no "and".
        rest = Test(tuple(at for at in test.subject if at not in best.used))
        more = [
            found
            for source, nearness in subjects
            if nearness > 0
            and source.value != best.guard.reads[0].value
            and (found := self._choice(rest, source, alone=False))
        ]
        if more and test.negated:
            return None
        return combined("and", [guard, *(found.guard for found in more[:1])])

    def _subjects(self, said: Words) -> Iterator[tuple[Source, float]]:
        """Every value that could be tested, and how near at hand it is."""
        setting = self.setting
        again = {source.value for source in self.earlier}
        at_hand = [
            (source, 0.4) for source in (*self.scene.context, *(named.items(setting.loop) if setting.loop else ()))
        ]
        for back, call in enumerate(reversed(setting.calls[-8:])):
            if not call.loop or (setting.loop and call.loop.value == setting.loop.value):
                at_hand += [
                    (source, 0.3 if back else 0.45) for source in named.outputs(self.scene, call, setting.clause)
                ]
        for source, nearness in at_hand:
            yield source, nearness + 0.15 * (source.value in again)
        hints = said or self.reading.terms(self.governed.span)
        helpers = [helper for helper in self.scene.helpers if helper.capability.effect == "read"]
        helpers.sort(key=lambda helper: -self.meanings.overlap(hints, helper.vocabulary + self._choices_of(helper.id)))
        for helper in helpers[:5]:
            if call := self.binder.look_up(setting, helper, (helper,)) or self.binder.look_up(setting, helper, ()):
                added = sum(other not in setting.calls for other in call.suppliers)
                implied = replace(call, implied=True)
                yield from ((source, -0.15 * added) for source in named.outputs(self.scene, implied, setting.clause))

    def _choices_of(self, id: str) -> Words:
        outputs = self.scene.index.profiles[id].outputs
        return tuple(str(choice).lower() for slot in outputs for choice in slot.shape.enum[:12])

    def _read(self, test: Test, source: Source, subjects: list[tuple[Source, float]]) -> _Reading | None:
        assert source.slot
        shape = source.slot.shape
        if shape.enum and (found := self._choice(test, source)):
            return found
        if shape.type in ("number", "integer", "array"):
            return self._amount(test, source, subjects)
        if shape.type == "boolean" and not test.numbers and not test.operator:
            return self._truth(test, source)
        return self._text(test, source) if shape.type == "string" and not shape.enum else None

    def _choice(self, test: Test, source: Source, *, alone: bool = True) -> _Reading | None:
        assert source.slot
        found = named_choices(self.scene, source.slot, test.subject)
        used = frozenset(at for choice in found for at in choice.span)
        if not found or not used.issuperset(test.numbers) or test.operator not in ("", "==", "!="):
            return None
        rest = self._said([at for at in test.subject if at not in used])
        explained, named_as = self._fit(rest, source)
        if alone and len(rest) > 1 and explained < 0.35:
            return None
        # "High" is a choice of many fields, so a lone other word must not speak of something else.
        if (
            alone
            and len(rest) == 1
            and explained < 0.2
            and "NOUN" not in lemmas(self.reading.tokens[min(used)].word).keys() - {"ADJ"}
        ):
            return None
        values = tuple(dict.fromkeys(choice.value for choice in found))
        holds = (
            Binary("==", source.value, values[0]) if len(values) == 1 else Binary("in", source.value, ListOf(values))
        )
        guard = Guard(opposite(holds) if test.operator == "!=" else holds, (source,))
        return _Reading(guard, 1 + min(choice.chance for choice in found) / 2 + explained + named_as / 2, used)

    def _amount(self, test: Test, source: Source, subjects: list[tuple[Source, float]]) -> _Reading | None:
        assert source.slot
        slot = source.slot
        value = Function("len", (source.value,)) if slot.shape.type == "array" else source.value
        if not test.numbers:
            return self._against(test, source, value, subjects) if test.operator else self._any(test, source, value)
        amounts = [measured(self.reading, at, slot) for at in test.numbers]
        if None in amounts or len(amounts) != 1 + (test.operator == "between"):
            return None
        unit = unit_at(self.reading, test.numbers[-1])
        same_unit = bool(unit and (unit_of(slot) or slot.sort == {"share": "percent"}.get(unit[0], unit[0])))
        if (
            unit
            and not same_unit
            and (slot.shape.type == "array" or slot.sort != "number" or unit[0] in ("time", "calendar"))
        ):
            return None
        said = self._said([at for at in test.subject if not (unit and at == test.numbers[-1] + 1)])
        explained, named_as = self._fit(said, source)
        telling = same_unit and unit is not None and unit[0] != "money"
        if (
            said
            and not (explained >= 0.5 and (named_as >= _NAMED or explained > 0.9))
            and not (telling and len(said) < 3)
        ):
            return None
        score = (
            explained
            + named_as
            + self._whole_name(said, source) / 2
            + (0.5 if same_unit else -0.3 * bool(unit_of(slot)))
        )
        limits = [Literal(amount) for amount in amounts]
        if test.operator == "between":
            holds = Binary("and", Binary(">=", value, limits[0]), Binary("<=", value, limits[1]))
        else:
            holds = Binary(test.operator or ("==" if not amounts[0] or self._is(test) else ">="), value, limits[0])
        return _Reading(Guard(holds, (source,)), score - 0.3 * (slot.shape.type == "array"))

    def _against(
        self, test: Test, source: Source, value: Expression, subjects: list[tuple[Source, float]]
    ) -> _Reading | None:
        """A comparison with another value: "above the configured threshold"."""
        said, other_said = self._said([at for at in test.subject if at not in test.against]), self._said(test.against)
        explained, named_as = self._fit(said, source)
        others = [
            (self._fit(other_said, other)[1] + self._whole_name(other_said, other) + nearness, other)
            for other, nearness in subjects
            if other.slot and other.slot.shape.type in ("number", "integer") and other.value != source.value
            if self._fit(other_said, other)[1] >= _NAMED
        ]
        if not others or test.operator == "between" or (said and named_as < _NAMED):
            return None
        fit, other = max(others, key=lambda pair: pair[0])
        score = explained + named_as + self._whole_name(said, source) + fit
        return _Reading(Guard(Binary(test.operator, value, other.value), (source, other)), score)

    def _any(self, test: Test, source: Source, value: Expression) -> _Reading | None:
        """ "There are any left", "it is in stock" and "it is out of stock" ask whether a count is above zero."""
        assert source.slot
        words = {self.reading.tokens[at].word for at in test.subject}
        said = self._said([at for at in test.subject if self.reading.tokens[at].word != "empty"])
        explained, named_as = self._fit(said, source)
        asks = words & {"any", "some", "in", "out", "empty", "there", "available", "has", "have"} or test.negated
        if (
            not asks
            or source.slot.shape.type == "number"
            or unit_of(source.slot)
            or explained < 0.8
            or named_as < _NAMED
        ):
            return None
        holds = Binary("==" if words & {"out", "empty"} else ">", value, Literal(0))
        return _Reading(Guard(holds, (source,)), explained + named_as - 0.5)

    def _truth(self, test: Test, source: Source) -> _Reading | None:
        assert source.slot
        words = [self.reading.tokens[at].word for at in test.subject]
        own = [word for word in words if self.meanings.nearest(word, source.slot.name) == 1]
        verdicts = [word for word in words if word not in own and {word, verb_of(word)} & (FAILURES | SUCCESSES)]
        denied = [
            word
            for word in words
            if word not in own
            and any(word == f"{no}{name}" for no in ("un", "in", "non", "non-") for name in source.slot.name)
        ]
        said = self._said([at for at in test.subject if self.reading.tokens[at].word not in verdicts + denied])
        explained, named_as = self._fit(said, source)
        outcome = any(
            {word, verb_of(word)} & (FAILURES | SUCCESSES | {"eligible", "available", "healthy", "paid"})
            for word in source.slot.about
        )
        if verdicts and not outcome and not own:
            return None
        if not (denied or (named_as >= _NAMED and explained >= 0.45) or (verdicts and (not said or explained >= 0.45))):
            return None
        fails = bool(denied) or any({word, verb_of(word)} & FAILURES for word in verdicts)
        is_failure = any({word, verb_of(word)} & FAILURES for word in source.slot.name)
        holds = Unary("not", source.value) if fails != (is_failure and bool(verdicts)) else source.value
        return _Reading(
            Guard(holds, (source,)),
            explained + named_as + self._whole_name(said, source) / 2 + bool(verdicts or denied),
        )

    def _text(self, test: Test, source: Source) -> _Reading | None:
        """ "The exit type is involuntary": the words that do not name the value are what it must equal."""
        assert source.slot
        tokens, name = self.reading.tokens, source.slot.name
        naming = [at for at in test.subject if self.meanings.best(tokens[at].terms, name) >= 0.75]
        again = any(source.value == other.value for other in self.earlier)
        if test.numbers or not ((naming and self._whole_name(self._said(naming), source) >= 0.5) or again):
            return None
        copula = next((at for at in test.subject if tokens[at].word in ("is", "are", "isn't", "was", "it's")), -1)
        rest = [
            at
            for at in test.subject
            if at not in naming
            and at > copula
            and (tokens[at].terms or tokens[at].is_value or tokens[at].text.isupper())
        ]
        if source.slot.sort == "date" or test.operator not in ("", "==", "!=") or not rest or len(rest) > 3:
            return None
        if source.slot.sort and any(tokens[at].sort == "word" for at in rest):
            return None
        apart = any(tokens[at].word in ("or", "nor") for at in range(rest[0], rest[-1]))
        if not apart and rest[-1] - rest[0] >= len(rest):
            return None
        whole = tokens[rest[0]].value if len(rest) == 1 else self.reading.quote(range(rest[0], rest[-1] + 1))
        values = [
            self._spelling(str(text), source) for text in ([tokens[at].value for at in rest] if apart else [whole])
        ]
        holds = Binary("in", source.value, ListOf(tuple(values))) if apart else Binary("==", source.value, values[0])
        guard = Guard(opposite(holds) if test.operator == "!=" else holds, (source,))
        return _Reading(guard, 0.5 + self._whole_name(self._said(naming), source), frozenset(rest))

    def _spelling(self, text: str, source: Source) -> Literal:
        """In capitals, if the values of this field are."""
        sample = self.scene.value_of(source)
        return Literal(text.upper() if isinstance(sample, str) and sample.isupper() and text.isalpha() else text)

    def _is(self, test: Test) -> bool:
        """ "The count is 3" asks for exactly 3; "we have 3" for at least that."""
        return self.reading.tokens[test.numbers[0] - 1].word in ("is", "are", "was", "it's", "not")

    def _said(self, places: Sequence[int]) -> Words:
        tokens, kinds = self.reading.tokens, self.scene.index.kinds
        terms = (term for at in places for term in kinds.get(prefix_of(tokens[at].text)) or tokens[at].terms)
        return tuple(dict.fromkeys(term for term in terms if term == "rate" or verb_of(term) not in _EMPTY_WORDS))

    def _fit(self, said: Words, source: Source) -> tuple[float, float]:
        """How much of what is said the value accounts for, and how surely the value itself is named."""
        assert source.slot
        slot, call = source.slot, source.call
        if not said:
            hints = self.reading.terms(self.governed.span) + (
                self.reading.terms(call.clause.span) if call and not call.implied else ()
            )
            return 0.5 * self.meanings.overlap(slot.about[:4], hints), 0.0
        owner = call.profile.wording.name if call else ()
        given = (
            tuple(t for s in call.bound.values() for t in self.reading.terms(s.span) + (s.slot.name if s.slot else ()))
            if call
            else ()
        )
        inputs = tuple(word for taken in call.profile.inputs for word in taken.name) if call else ()
        around = slot.about + owner + given + inputs + (call.profile.wording.about if call else ())
        # "Order" does not tell an order's total from its weight.
        own = tuple(word for word in slot.about if word in slot.name or word not in owner + inputs)
        return self.meanings.overlap(said, around), self.meanings.best(said, own)

    def _whole_name(self, said: Words, source: Source) -> float:
        assert source.slot
        return self.meanings.overlap(source.slot.name, said)
