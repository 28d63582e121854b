"""One test of a condition read as a comparison of one value: with choices, a number, another value, truth or text."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from planner_core.language import Binary, Expression, Function, ListOf, Literal, Unary
from planner_core.planners.offline.calls import Call, Guard, spelled_by
from planner_core.planners.offline.choices import named_choices, nearest_choice
from planner_core.planners.offline.logic import opposite
from planner_core.planners.offline.rivals import Comparison, with_leads
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Features
from planner_core.planners.offline.subjects import Subject, said_at
from planner_core.reading.conditions import Test
from planner_core.reading.counts import SAID_OF_ANY, counts, says_none, speaks_of
from planner_core.reading.english import (
    FUNCTION_WORDS,
    Words,
    is_participle,
    lemmas,
    listed,
)
from planner_core.reading.flags import direction
from planner_core.reading.units import measured, unit_at, unit_of

_NUMBERS = ("number", "integer")
_NAMED = 0.6
_NAMED_OUTRIGHT = {
    "outright": 1,
    "no words": 0,
    "named": 1,
    "whole name": 0.5,
    "explained": 1,
    "only its owner named": 0,
}
_COPULAS = listed("is are was were isn't aren't it's they're he's she's equals not")
_SOME = listed(
    """any anything some someone anyone somebody anybody overdue late in there there's available has have left free
    remaining outstanding still"""
)
_HAVING = listed("has have hasn't haven't already yet")
_LATER = dict.fromkeys(listed("ship shipped dispatched sent"), listed("delivered")) | {
    "started": listed("finished completed")
}
"""What has been delivered has also shipped."""
_WANTED = listed("requested needed required wanted ordered")
_ANY_VALUE = listed("count number figure value level")


@dataclass
class Comparer:
    scene: Scene
    test: Test
    subjects: Sequence[Subject]
    governed: Call

    def comparisons(self) -> list[Comparison]:
        """Every way to read the test that types, units and direction allow, leaving its negation aside."""
        found = [(comparison, subject) for subject in self.subjects if (comparison := self._read(subject))]
        said = said_at(self.scene, [at for at in self.test.subject if not self.scene.reading.tokens[at].is_value])
        if named := [s for _, s in found if min(self.scene.meanings.best(said, s.slot.name), s.explains(said)) >= 0.9]:
            # What is named outright is meant, however near at hand another value is.
            found = [(c, s) for c, s in found if s in named or c.used or c.features.get("named", 1) >= 0.5]
        if not found:
            return []
        places = (*self.test.subject, *self.test.numbers)
        text = self.scene.reading.quote(range(min(places), max(places) + 1))
        texts = [text, self.scene.reading.quote(self._before) or text, *(subject.text for _, subject in found)]
        asked, before, *described = self.scene.meanings.vectors(texts)
        rows = [
            {
                **comparison.features,
                **subject.standing,
                "meant": float(asked @ vector),
                "meant before": float(before @ vector),
                "named before": subject.named(self._said_before),
                "whole name before": subject.whole_name(self._said_before),
                "name said": subject.whole_name(self.scene.reading.terms(self.test.subject)),
                "one of few": 1 / len(found),
                "like what is done": self.scene.meanings.overlap(subject.own[:4], self.governed.profile.vocabulary),
                "taken by what is done": any(s.value == subject.source.value for s in self.governed.bound.values()),
                "of what is done to": bool(self._things & _things(subject.source.call)),
            }
            for (comparison, subject), vector in zip(found, described, strict=True)
        ]
        return [replace(c, features=row) for (c, _), row in zip(found, with_leads(rows), strict=True)]

    def choice(self, subject: Subject) -> Comparison | None:
        test, places = self.test, sorted((*self.test.subject, *self.test.numbers))
        found = named_choices(self.scene, subject.slot, places)
        if not found and not test.numbers:
            unnamed = [at for at in places if subject.named(self.scene.reading.tokens[at].terms) < 1]
            found = list(filter(None, [nearest_choice(self.scene, subject.slot, unnamed)]))
        used = frozenset(at for choice in found for at in choice.span)
        if not found or not used.issuperset(test.numbers) or test.operator not in ("", "==", "!="):
            return None
        tokens = self.scene.reading.tokens
        # "High-risk" names the value along with its choice.
        halves = (tokens[at].word.partition("-")[2] for at in sorted(used) if len(used) == 1)
        own = tuple(half for half in halves if half and not any(half in str(c.value).lower() for c in found))
        features = {
            **self._fit(own + said_at(self.scene, [at for at in test.subject if at not in used]), subject),
            "a choice": 1,
            "choice named": min(choice.chance for choice in found),
            # "High" is a choice of many fields, so the other words must not speak of something else.
            "a common choice": "ADJ" in lemmas(self.scene.reading.tokens[min(used)].word),
        }
        is_loose = features["a common choice"] or features["choice named"] < 0.7
        if is_loose and features.get("words astray") and features["explained"] < 0.3 and features["named"] < _NAMED:
            return None
        choices = [choice.value for choice in found]
        if _HAVING & {tokens[at].word for at in range(max(0, min(used) - 3), min(used))}:
            later = {stage for at in used for stage in _LATER.get(tokens[at].word, ())}
            choices += [Literal(choice) for choice in subject.slot.shape.enum if str(choice).lower() in later]
        holds = _among(subject.source.value, choices, test.operator)
        return Comparison(Guard(holds, (subject.source,)), features, used)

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
    def _things(self) -> set[Expression]:
        return _things(self.governed)

    def _fit(self, said: Words, subject: Subject) -> Features:
        """How well `said` speaks of the value."""
        if _ANY_VALUE.issuperset(said) and subject.named(said) < 1:
            # "It" or "the count" is whatever the instruction, or the step that gave the value, was about.
            call, reading = subject.source.call, self.scene.reading
            hints = reading.terms(self.governed.clause.span) + self.governed.profile.wording.name
            hints += tuple(w for slot in self.governed.profile.inputs if slot.sort == "money" for w in slot.about)
            hints += reading.terms(call.clause.span) if call and not call.implied else ()
            return {"no words": 1, "hinted": self.scene.meanings.overlap(subject.slot.about[:4], hints)}
        explained, named = subject.explains(said), subject.named(said)
        return {
            "explained": explained,
            "named": named,
            "whole name": subject.whole_name(said),
            "words astray": min(sum(subject.explains((word,)) < 0.3 for word in said), 3) / 2,
            "only its owner named": named < 0.4 and explained > 0.7,
        }

    def _amount(self, subject: Subject, value: Expression) -> Comparison | None:
        test, reading, slot = self.test, self.scene.reading, subject.slot
        amounts = [measured(reading, at, slot) for at in test.numbers]
        if None in amounts or len(amounts) != 1 + (test.operator == "between"):
            return None
        unit, wanted, after = unit_at(reading, test.numbers[-1]), unit_of(slot), test.numbers[-1] + 1
        same_unit = bool(unit and (wanted or slot.sort == {"share": "percent"}.get(unit[0], unit[0])))
        said = said_at(self.scene, [at for at in test.subject if not (same_unit and at == after)])
        counts_it = subject.named(said_at(self.scene, [after][: after in test.subject]))
        if unit and not same_unit:
            is_plain = slot.shape.type != "array" and slot.sort == "number"
            if not is_plain or (unit[0] not in ("money", "share") and counts_it < _NAMED):
                return None
        if unit and unit[0] == "money" and not same_unit and subject.again and subject.named(said) < _NAMED:
            return None  # After a test of a score, "it is under $500" is about something else.
        is_named = self.scene.meanings.best(said, slot.name) >= _NAMED
        if slot.shape.type == "array" and said and not is_named and counts_it < _NAMED:
            return None  # "Orders above 50" does not count their lines.
        if self._is_anothers(subject) and slot.sort != "money" and subject.named(said) < _NAMED:
            return None
        features = {
            **self._fit(said, subject),
            "an amount": 1,
            "same unit": same_unit,
            "same rare unit": bool(same_unit and unit and unit[0] != "money"),
            "very unit": unit is not None and unit == wanted,
            "unit unmatched": bool(unit) and not same_unit,
            "unit unsaid": bool(wanted) and not unit,
            "counts it": counts_it,
            "counts what is left": bool(self._words & {"left", "remaining", "hand", "stock"})
            and counts(slot.about, "left"),
            "an age": "age" in slot.name and not unit,
            "a length": slot.shape.type == "array",
        }
        if features.get("no words") and (features["very unit"] or slot.sort == "money"):
            features |= _NAMED_OUTRIGHT  # A bare "over 500" is about money, and few values count in days.
        elif features["counts what is left"]:
            features |= _NAMED_OUTRIGHT
        elif _is_unspoken_of(features) and not self._is_in_mind(subject):
            return None
        features["unspoken of"] = _is_unspoken_of(features)
        low, *high = map(Literal, amounts)
        # "The count is 3" asks for exactly 3, and "we have 3" for at least that.
        exactly = not amounts[0] or reading.tokens[test.numbers[0] - 1].word in _COPULAS
        holds = Binary(test.operator or ("==" if exactly else ">="), value, low)
        if high:
            holds = Binary("and", Binary(">=", value, low), Binary("<=", value, high[0]))
        return Comparison(Guard(holds, (subject.source,)), features)

    def _is_in_mind(self, subject: Subject) -> bool:
        """Whether it was tested, asked for or named just before."""
        call = subject.source.call
        if not call or subject.again or not call.implied or subject.named(self._said_before) >= 0.7:
            return True
        # So is the one count that a look-up gives, in "fewer than 10 of SKU-1".
        is_ours = any(source.span and source.span.start in self.test.subject for source in call.bound.values())
        return is_ours and len(call.profile.outputs) == 1 and "of" in self._words

    def _is_anothers(self, subject: Subject) -> bool:
        """Whether the test names an id, and the value is of something further off."""
        tokens, call = self.scene.reading.tokens, subject.source.call
        ids = {Literal(tokens[at].value) for at in self.test.subject if tokens[at].sort == "code"}
        return bool(ids and call and call.suppliers and ids.isdisjoint(_things(call)))

    @cached_property
    def _before(self) -> range:
        first = min((*self.test.subject, *self.test.numbers))
        return range(max(0, first - 30), first)

    @cached_property
    def _said_before(self) -> Words:
        return said_at(self.scene, self._before)

    def _against(self, subject: Subject, value: Expression) -> Comparison | None:
        """A comparison with another value: "above the configured threshold"."""
        test = self.test
        said = said_at(self.scene, [at for at in test.subject if at not in test.against])
        other_said = said_at(self.scene, test.against)
        others = [
            (other.named(other_said) + other.whole_name(other_said) + other.nearness, other)
            for other in self.subjects
            if other.slot.shape.type in _NUMBERS
            and self.scene.meanings.best(other_said, other.slot.about[: len(other.slot.name) + 1]) >= 0.7
        ]
        fit, other = max(others, key=lambda pair: pair[0], default=(0, subject))
        if (
            other is subject
            or test.operator == "between"
            or (other.source.call is subject.source.call is not None and other.slot.sort != subject.slot.sort)
            or len({unit_of(other.slot), unit_of(subject.slot)} - {None}) > 1
        ):
            return None
        features = {
            **self._fit(said, subject),
            "against a value": fit / 2,
            "against a like value": self.scene.meanings.best(subject.own, other.own),
            "against a sibling": other.source.call is subject.source.call,
        }
        return Comparison(
            Guard(Binary(test.operator, value, other.source.value), (subject.source, other.source)), features
        )

    def _enough(self, subject: Subject, value: Expression) -> Comparison | None:
        """Enough for the one amount that the instruction takes, or else that the context asks for."""
        numeric = (slot for slot in self.governed.profile.inputs if slot.shape.type in _NUMBERS)
        amounts = [source for slot in numeric if (source := self.governed.bound.get(slot.label))]
        amounts = amounts or [
            s.source for s in self.subjects if s.slot.shape.type in _NUMBERS and _WANTED.intersection(s.slot.name)
        ]
        if len(amounts) != 1 or amounts[0].value == value:
            return None
        holds = Binary("<" if "insufficient" in self._words else ">=", value, amounts[0].value)
        features = {**self._fit(said_at(self.scene, self.test.subject), subject), "a count": 1}
        features["its kind of count"] = counts(subject.slot.about, "left")
        return Comparison(Guard(holds, (subject.source, amounts[0])), features)

    def _any(self, subject: Subject, value: Expression) -> Comparison | None:
        """Whether a count is above zero, as in "it is in stock", "it is full" and "they owe us money"."""
        words, said = self._words, said_at(self.scene, self.test.subject)
        if "all" in words and not says_none(words):
            return None  # "All are in" is about the whole, and one count does not tell that.
        none, its_kind = says_none(words), speaks_of(words, subject.slot.about)
        if its_kind:
            said = tuple(word for word in said if word not in SAID_OF_ANY)
        else:
            # "There are many" and "it is high" judge the count, and do not ask whether there is one.
            judges = any(
                subject.named((word,)) < _NAMED and "ADJ" in lemmas(word) for word in said if word not in SAID_OF_ANY
            )
            if judges or not said or not (none or ((words & _SOME or self.test.negated) and "out" not in words)):
                return None
        if "covers" in words or ("full" in words and not its_kind) or (said and subject.explains(said) < 0.25):
            return None  # It is set against another value, or nothing is said of this one.
        holds = Binary("==" if none else "!=" if self.test.negated else ">", value, Literal(0))
        features = {**self._fit(said, subject), "a count": 1, "its kind of count": its_kind}
        tokens = self.scene.reading.tokens
        had = (at for at in self.test.subject[1:] if tokens[at - 1].word in ("has", "have"))
        done = (at for at in had if is_participle(tokens[at].word))
        is_an_event = any((act := said_at(self.scene, [at])) and subject.explains(act) < _NAMED for at in done)
        is_astray = (
            features.get("words astray", 0) >= 1 or max(features.get(s, 1) for s in ("named", "explained")) < 0.4
        )
        if not its_kind and (is_astray or is_an_event):
            return None  # "She has sent the item back" says more than that there are items.
        if its_kind and features.get("explained", 1) >= 0.4:
            features |= _NAMED_OUTRIGHT
        return Comparison(Guard(holds, (subject.source,)), features)

    def _truth(self, subject: Subject) -> Comparison | None:
        tokens = self.scene.reading.tokens
        words = [tokens[at].word for at in self.test.subject]
        if self.test.operator and subject.named(said_at(self.scene, self.test.against)) < 1:
            return None
        if not (way := direction(self.scene.meanings, words, subject.slot)):
            return None
        said = said_at(
            self.scene, [at for at in self.test.subject if tokens[at].word not in way.verdicts + way.denials]
        )
        features = {
            **self._fit(said, subject),
            "a truth": 1,
            "by a verdict": bool(way.verdicts),
            "by a denial": bool(way.denials),
            "verdict of the last step": bool(way.verdicts) and subject.nearness >= 0.5,
        }
        if subject.is_unasked and (subject.is_beside(said) or (way.verdicts and features.get("explained", 0) < 0.5)):
            return None  # "If that fails" and "once the customer confirms" are about no check that nobody asked for.
        if way.denials:
            features |= {**_NAMED_OUTRIGHT, "outright": 0, "explained": features.get("explained", 1)}
        holds = subject.source.value if way.holds else Unary("not", subject.source.value)
        return Comparison(Guard(holds, (subject.source,)), features)

    def _text(self, subject: Subject) -> Comparison | None:
        """In "the exit type is involuntary", the words that do not name the value are what it must equal."""
        test, tokens, meanings = self.test, self.scene.reading.tokens, self.scene.meanings
        sample = self.scene.value_of(subject.source)
        sort = "" if isinstance(sample, str) and sample.isalpha() else subject.slot.sort
        if test.numbers or test.operator not in ("", "==", "!=") or sort in ("date", "time", "prose"):
            return None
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
        if not rest or len(rest) > 3 or not (named >= 0.5 or subject.again or kin >= (0.25 if sample else 0.45)):
            return None
        if sort and any(tokens[at].sort == "word" for at in rest):
            return None
        if any(tokens[at].word in ("or", "nor") for at in range(rest[0], rest[-1])) or len(rest) == 1:
            texts = [str(tokens[at].value) for at in rest]
        elif rest[-1] - rest[0] < len(rest):
            texts = [self.scene.reading.quote(range(rest[0], rest[-1] + 1))]
        else:
            return None
        values = [Literal(_cased_like(sample, text)) for text in texts]
        guard = Guard(_among(subject.source.value, values, test.operator), (subject.source,))
        features = {
            "a text": 1,
            "whole name": named,
            "named": named,
            "explained": max(named, kin),
            "like its value": kin,
        }
        return Comparison(guard, features, frozenset(rest))


def _things(call: Call | None) -> set[Expression]:
    """The values that it is given."""
    return {source.value for source in call.bound.values()} if call else set()


def _is_unspoken_of(features: Features) -> bool:
    """Whether no word or unit points to the value: "she is over 65" is not about just any number of hers."""
    is_unnamed = features.get("no words") or features.get("only its owner named")
    return bool(is_unnamed) and not (features["same unit"] or features["an age"] > features["unit unsaid"])


def _among(value: Expression, choices: Sequence[Expression], operator: str) -> Expression:
    distinct = tuple(dict.fromkeys(choices))
    holds = Binary("==", value, distinct[0]) if len(distinct) == 1 else Binary("in", value, ListOf(distinct))
    return opposite(holds) if operator == "!=" else holds


def _cased_like(sample: object, text: str) -> str:
    """A field whose values are all in one case is compared in that case."""
    if not isinstance(sample, str) or not text.isalpha():
        return text
    return text.upper() if sample.isupper() else text.lower() if sample.islower() and text.istitle() else text
