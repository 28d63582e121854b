"""One test of a condition read as a comparison of one value: with choices, a number, another value, truth or text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from planner_core.language import Binary, Expression, Function, ListOf, Literal, Unary
from planner_core.planners.offline.calls import Call, Guard, spelled_by
from planner_core.planners.offline.choices import named_choices
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.subjects import Subject, said_at
from planner_core.reading.conditions import OPPOSITES, Test
from planner_core.reading.counts import SAID_OF_ANY, counts, says_none, speaks_of
from planner_core.reading.english import (
    FAILURES,
    FUNCTION_WORDS,
    SUCCESSES,
    Words,
    denying,
    lemmas,
    listed,
    split_words,
    stem,
    verb_of,
)
from planner_core.reading.units import measured, unit_at, unit_of

_NUMBERS = ("number", "integer")
_NAMED = 0.6
_FAR = -0.25
"""The nearness of a value that lies three look-ups away."""
_COPULAS = listed("is are was were isn't aren't it's they're he's she's equals not")
_SOME = listed(
    """any anything some someone anyone somebody anybody overdue late in there there's available has have left free
    remaining outstanding still"""
)
_WANTED = listed("requested needed required wanted ordered")
_TURNS = listed("not no never without outside false unless")
"""Words that make a description say the opposite of its other words."""
_ANY_VALUE = listed("count number figure value level")
_GOOD = SUCCESSES | listed(
    "eligible available healthy paid match agree force current cover verify confirm complete sign"
)


def opposite(test: Expression) -> Expression:
    match test:
        case Unary("not", inner):
            return inner
        case Binary("and" | "or" as operator, left, right):
            return Binary("or" if operator == "and" else "and", opposite(left), opposite(right))
        case Binary(operator, left, right) if operator in OPPOSITES:
            return Binary(OPPOSITES[operator], left, right)
    return Unary("not", test)


@dataclass(frozen=True)
class Comparison:
    guard: Guard
    score: float
    used: frozenset[int] = frozenset()
    """The tokens that named what the value is compared with."""


@dataclass
class Comparer:
    scene: Scene
    test: Test
    subjects: Sequence[Subject]
    governed: Call

    def comparisons(self) -> list[Comparison]:
        """Every way to read the test, best first. None of them takes its negation into account."""
        found = ((self._read(subject), subject) for subject in self.subjects)
        scored = [Comparison(c.guard, c.score + s.nearness + self._meant[s], c.used) for c, s in found if c]
        return sorted(scored, key=lambda comparison: -comparison.score)

    def choice(self, subject: Subject, *, alone: bool = True) -> Comparison | None:
        """Unless `alone`, the other words may be about another value."""
        test = self.test
        found = named_choices(self.scene, subject.slot, sorted((*test.subject, *test.numbers)))
        used = frozenset(at for choice in found for at in choice.span)
        if not found or not used.issuperset(test.numbers) or test.operator not in ("", "==", "!="):
            return None
        rest = said_at(self.scene, [at for at in test.subject if at not in used])
        explained, sureness = subject.explains(rest), min(choice.chance for choice in found)
        # "High" is a choice of many fields, so the other words must not speak of something else.
        common = "ADJ" in lemmas(self.scene.reading.tokens[min(used)].word) or sureness < 1
        if alone and rest and explained < (0.3 if common or len(rest) > 2 else 0) and self._meant[subject] < 0.4:
            return None
        holds = _among(subject.source.value, [choice.value for choice in found], test.operator)
        return Comparison(Guard(holds, (subject.source,)), 1 + sureness / 2 + explained + subject.named(rest) / 2, used)

    def _read(self, subject: Subject) -> Comparison | None:
        shape, test = subject.slot.shape, self.test
        given = spelled_by([subject.source.call]) if subject.source.call else set()
        if given.intersection(test.numbers) and (test.numbers[1:] or not test.operator):
            # In "under 3 visits in the last 60 days", the look-up takes the 60.
            numbers = tuple(at for at in test.numbers if at not in given)
            window = {near for at in given.intersection(test.numbers) for near in (at - 1, at + 1)}
            rest = replace(test, numbers=numbers, subject=tuple(at for at in test.subject if at not in window))
            return replace(self, test=rest)._read(subject)
        if shape.enum and (found := self.choice(subject)):
            return found
        if shape.type in (*_NUMBERS, "array"):
            value = Function("len", (subject.source.value,)) if shape.type == "array" else subject.source.value
            if test.numbers:
                return self._amount(subject, value)
            if {"enough", "sufficient", "insufficient"} & self._words:
                return self._enough(subject, value)
            return self._against(subject, value) if test.operator else self._any(subject, value)
        if shape.type == "boolean" and not test.numbers:
            return self._truth(subject)
        return self._text(subject) if shape.type == "string" and not shape.enum else None

    @cached_property
    def _words(self) -> set[str]:
        return {self.scene.reading.tokens[at].word for at in self.test.subject}

    @cached_property
    def _meant(self) -> dict[Subject, float]:
        """How near the meaning of the whole test is to each value's description, for those of a fitting type."""
        places = (*self.test.subject, *self.test.numbers)
        fitting = [s for s in self.subjects if (s.slot.shape.type in _NUMBERS) or not self.test.numbers]
        fitting = [s for s in fitting if s.slot.shape.enum or s.slot.shape.type != "string" or not s.source.call]
        text = self.scene.reading.quote(range(min(places), max(places) + 1)) if places else ""
        asked, *described = self.scene.meanings.vectors([text, *(subject.text for subject in fitting)])
        near = {subject: float(asked @ vector) for subject, vector in zip(fitting, described, strict=True)}
        return {subject: near.get(subject, 0.0) for subject in self.subjects}

    def _fit(self, said: Words, subject: Subject) -> float | None:
        """How well `said` speaks of the value, or None if it speaks of something else."""
        if _ANY_VALUE.issuperset(said) and subject.named(said) < 1:
            # "It" or "the count" is whatever the instruction, or the step that gave the value, was about.
            call, reading = subject.source.call, self.scene.reading
            hints = reading.terms(self.governed.clause.span) + self.governed.profile.wording.name
            hints += reading.terms(call.clause.span) if call and not call.implied else ()
            return 0.5 * self.scene.meanings.overlap(subject.slot.about[:4], hints)
        explained, named, meant = subject.explains(said), subject.named(said), self._meant[subject]
        fits = (
            (named >= _NAMED and explained >= (0.3 if named == 1 else 0.4))
            or explained > 0.9
            or (meant >= 0.42 and explained >= 0.3)
            or (bool(self.test.numbers) and explained >= 0.2 and self._stands_out(subject))
        )
        return explained + named + subject.whole_name(said) / 2 if fits else None

    def _stands_out(self, subject: Subject) -> bool:
        """Whether the test means much more nearly this value than any other, and it is one of the thing at hand."""
        rivals = (self._meant[other] for other in self.subjects if other.text != subject.text)
        return subject.nearness > -0.1 and self._meant[subject] >= max(0.35, max(rivals, default=0) + 0.15)

    def _amount(self, subject: Subject, value: Expression) -> Comparison | None:
        test, reading, slot = self.test, self.scene.reading, subject.slot
        amounts = [measured(reading, at, slot) for at in test.numbers]
        if None in amounts or len(amounts) != 1 + (test.operator == "between"):
            return None
        unit, wanted = unit_at(reading, test.numbers[-1]), unit_of(slot)
        same_unit = bool(unit and (wanted or slot.sort == {"share": "percent"}.get(unit[0], unit[0])))
        said = said_at(self.scene, [at for at in test.subject if not (same_unit and at == test.numbers[-1] + 1)])
        if unit and not same_unit:
            counts_it = subject.named(
                said_at(self.scene, [test.numbers[-1] + 1][: test.numbers[-1] + 1 in test.subject])
            )
            if (
                slot.shape.type == "array"
                or slot.sort != "number"
                or (unit[0] != "money" and counts_it < _NAMED and unit[0] != "share")
            ):
                return None
        # Few values count in hours or percent, so such a unit nearly names the value.
        by_unit = (
            same_unit and unit is not None and unit[0] != "money" and (len(said) < 3 or subject.explains(said) > 0.25)
        )
        fit = self._fit(said, subject)
        # In "under 20 meg" the last step's only number is meant, whatever the unit is called.
        others = [s for s in self.subjects if s.source.call is subject.source.call and s.slot.shape.type in _NUMBERS]
        only_one = subject.source.call and subject.nearness >= 0.5 and len(others) == 1
        only_unit = only_one and test.subject == test.against and len(said) == 1 and not lemmas(said[0])
        if (
            fit is None
            and not only_unit
            and not (by_unit and max(subject.explains(said), self._meant[subject] - 0.1) >= 0.15)
        ):
            return None
        # "She is over 65" does not speak of just any number that could be looked up about her.
        hinted = unit or "age" in slot.name or (self._words & _SOME and counts(slot.about, "left"))
        if subject.nearness <= 0 and subject.named(said) < 0.3 and (not hinted or subject.nearness < _FAR):
            return None
        score = (subject.explains(said) if fit is None else fit) + (0.5 if same_unit else -0.3 * bool(wanted))
        score += 0.2 * (unit is not None and unit == wanted and unit[0] == "time")
        score += 1.0 * bool(self._words & {"left", "remaining"} and counts(subject.slot.about, "left"))
        # "The applicant is under 18" can only speak of one of the applicant's numbers.
        score += 0.3 * ("age" in slot.name and not unit and bool(said) and subject.named(said) < _NAMED)
        low, *high = map(Literal, amounts)
        # "The count is 3" asks for exactly 3, and "we have 3" for at least that.
        exactly = not amounts[0] or reading.tokens[test.numbers[0] - 1].word in _COPULAS
        holds = Binary(test.operator or ("==" if exactly else ">="), value, low)
        if high:
            holds = Binary("and", Binary(">=", value, low), Binary("<=", value, high[0]))
        return Comparison(Guard(holds, (subject.source,)), score - 0.3 * (slot.shape.type == "array"))

    def _against(self, subject: Subject, value: Expression) -> Comparison | None:
        """A comparison with another value: "above the configured threshold"."""
        test = self.test
        said = said_at(self.scene, [at for at in test.subject if at not in test.against])
        other_said = said_at(self.scene, test.against)
        others = [
            (other.named(other_said) + other.whole_name(other_said) + other.nearness, other.source)
            for other in self.subjects
            if other.slot.shape.type in _NUMBERS
            and other is not subject
            and self.scene.meanings.best(other_said, other.slot.about[: len(other.slot.name) + 1]) >= 0.7
            if len({unit_of(other.slot), unit_of(subject.slot)} - {None}) < 2
        ]
        if not others or test.operator == "between" or (fit := self._fit(said, subject)) is None:
            return None
        other_fit, other = max(others, key=lambda pair: pair[0])
        return Comparison(Guard(Binary(test.operator, value, other.value), (subject.source, other)), fit + other_fit)

    def _enough(self, subject: Subject, value: Expression) -> Comparison | None:
        """Enough for the one amount that the instruction takes, or else that the context asks for."""
        numeric = (slot for slot in self.governed.profile.inputs if slot.shape.type in _NUMBERS)
        amounts = [source for slot in numeric if (source := self.governed.bound.get(slot.label))]
        amounts = amounts or [
            s.source for s in self.subjects if s.slot.shape.type in _NUMBERS and _WANTED.intersection(s.slot.name)
        ]
        said = said_at(self.scene, self.test.subject)
        fit = self._fit(said, subject) or (0.5 if len(said) < 2 and counts(subject.slot.about, "left") else None)
        if len(amounts) != 1 or fit is None or amounts[0].value == value:
            return None
        holds = Binary("<" if "insufficient" in self._words else ">=", value, amounts[0].value)
        return Comparison(Guard(holds, (subject.source, amounts[0])), fit + counts(subject.slot.about, "left"))

    def _any(self, subject: Subject, value: Expression) -> Comparison | None:
        """Whether a count is above zero, as in "it is in stock", "it is full" and "they owe us money"."""
        words, said = self._words, said_at(self.scene, self.test.subject)
        if "all" in words:
            return None  # "All are in" is about the whole, and one count does not tell that.
        none = says_none(words)
        if speaks_of(words, subject.slot.about):
            rest = tuple(word for word in said if word not in SAID_OF_ANY)
            fit = 1 + subject.explains(rest) if not rest or subject.explains(rest) >= 0.4 else None
        else:
            # "There are many" and "it is high" judge the count, and do not ask whether there is one.
            judges = any(subject.named((word,)) < _NAMED and lemmas(word).keys() >= {"ADJ"} for word in said)
            asks = (words & _SOME or none or self.test.negated) and not judges and (none or "out" not in words)
            fit = self._fit(said, subject) if asks and subject.named(said) >= _NAMED else None
        if fit is None:
            return None
        return Comparison(
            Guard(Binary("==" if none else "!=" if self.test.negated else ">", value, Literal(0)), (subject.source,)),
            fit - 0.7,
        )

    def _truth(self, subject: Subject) -> Comparison | None:
        name, tokens = subject.slot.name, self.scene.reading.tokens
        words = [tokens[at].word for at in self.test.subject]
        stems = {*map(stem, name)}
        others = [word for word in words if stem(word) not in stems]
        denials = denying(words, (*name, *split_words(subject.slot.label)))
        described = (
            set(others).intersection(subject.slot.about)
            if not _TURNS.intersection(split_words(subject.slot.shape.description))
            else set()
        )
        verdicts = [
            word for word in others if word not in {*denials, *described} and _forms(word) & (FAILURES | SUCCESSES)
        ]
        said = said_at(self.scene, [at for at in self.test.subject if tokens[at].word not in verdicts + denials])
        is_bad = any(_forms(word) & FAILURES for word in name)
        judges = is_bad or any(_forms(word) & _GOOD for word in subject.slot.about) or len(others) < len(words)
        if self.test.operator and subject.named(said_at(self.scene, self.test.against)) < 1:
            return None
        if verdicts and judges:
            # "It fails" says which way, and the other words need only say of what.
            fit = (
                1 + subject.explains(said)
                if not said or subject.explains(said) >= 0.4 or self._meant[subject] >= 0.4
                else None
            )
            fails = any(_forms(word) & FAILURES for word in verdicts) != is_bad
        else:
            # An encoder cannot tell a word from its opposite, so mere likeness of meaning is not enough here.
            plain = not _TURNS.intersection(split_words(subject.slot.shape.description))
            named = self.scene.meanings.best(said, subject.slot.about if plain else name)
            sure = denials or (named >= 0.65 and subject.explains(said) >= 0.4)
            fit = (
                subject.explains(said) + subject.named(said) + subject.whole_name(said) / 2 + bool(denials)
                if sure
                else None
            )
            fails = False
        if fit is None or (verdicts and not judges):
            return None
        holds = Unary("not", subject.source.value) if fails != bool(denials) else subject.source.value
        return Comparison(Guard(holds, (subject.source,)), fit)

    def _text(self, subject: Subject) -> Comparison | None:
        """In "the exit type is involuntary", the words that do not name the value are what it must equal."""
        test, tokens, meanings = self.test, self.scene.reading.tokens, self.scene.meanings
        if test.numbers or test.operator not in ("", "==", "!=") or subject.slot.sort in ("date", "time", "prose"):
            return None
        sample = self.scene.value_of(subject.source)
        naming = [at for at in test.subject if meanings.best(tokens[at].terms, subject.slot.name) >= 0.75]
        copula = next((at for at in test.subject if tokens[at].word in _COPULAS), -1)
        # With no "is", the value is what the last small word leads to: "it comes from the UK".
        copula = (
            max((at for at in test.subject[:-1] if tokens[at].word in FUNCTION_WORDS), default=-1)
            if copula < 0
            else copula
        )
        spoken = (
            at for at in test.subject if said_at(self.scene, [at]) or tokens[at].is_value or tokens[at].text.isupper()
        )
        rest = [at for at in spoken if at not in naming and at > copula]
        named = subject.whole_name(said_at(self.scene, naming))
        # Today's value shows what kind of word the field holds.
        kin = (
            meanings.best(self.scene.reading.terms(tuple(rest)), (sample.lower(),))
            if isinstance(sample, str) and len(sample) < 30
            else meanings.best(self.scene.reading.terms(tuple(rest[-1:])), subject.slot.name)
        )
        if not rest or len(rest) > 3 or not (named >= 0.5 or subject.again or kin >= 0.45):
            return None
        if subject.slot.sort and any(tokens[at].sort == "word" for at in rest):
            return None
        if any(tokens[at].word in ("or", "nor") for at in range(rest[0], rest[-1])) or len(rest) == 1:
            texts = [str(tokens[at].value) for at in rest]
        elif rest[-1] - rest[0] < len(rest):
            texts = [self.scene.reading.quote(range(rest[0], rest[-1] + 1))]
        else:
            return None
        values = [Literal(_cased_like(sample, text)) for text in texts]
        guard = Guard(_among(subject.source.value, values, test.operator), (subject.source,))
        return Comparison(guard, 0.4 + named + kin, frozenset(rest))


def _among(value: Expression, choices: Sequence[Expression], operator: str) -> Expression:
    distinct = tuple(dict.fromkeys(choices))
    holds = Binary("==", value, distinct[0]) if len(distinct) == 1 else Binary("in", value, ListOf(distinct))
    return opposite(holds) if operator == "!=" else holds


def _cased_like(sample: object, text: str) -> str:
    """A field whose values are all in one case is compared in that case."""
    if not isinstance(sample, str) or not text.isalpha():
        return text
    return text.upper() if sample.isupper() else text.lower() if sample.islower() and text.istitle() else text


def _forms(word: str) -> set[str]:
    return {word, verb_of(word)}
