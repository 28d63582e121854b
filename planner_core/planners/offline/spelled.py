"""The values spelled out in a request that an input could take, with the features that speak for each."""

import math
import re
from decimal import Decimal
from functools import cache, cached_property

import numpy as np

from planner_core.language import Expression, ListOf, Literal, Shape
from planner_core.planners.offline.calls import Source
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Column, Features, Table
from planner_core.reading import Clause, Mention, Reading
from planner_core.reading.conditions import limits
from planner_core.reading.english import DETERMINERS, RELATIVE_DAYS, Words, is_verb, lemmas, listed
from planner_core.reading.profiles import Profile
from planner_core.reading.slots import ADDRESSES, Slot
from planner_core.reading.tokens import NUMERIC, pattern_of, prefix_of, sort_of
from planner_core.reading.units import measured, unit_at, unit_of

_MOST = 80
_STEPS = np.array([2, 3, 4])
_STREET = re.compile(r"\d+[a-zA-Z]? [A-Z][a-z]+( |$)")
_PLACES = listed("address street location place site venue destination origin name title")
_SHORTEST_PHONE = 7
_TAKEN_OFF = listed("less minus excluding deducting withholding keeping")
_DEDUCTIONS = listed("deduction deduct withhold discount fee")
_LEADS = {
    "to": listed("to into onto until through"),
    "from": listed("from between since"),
    "for": listed("for about regarding"),
    "of": listed("of"),
    "with": listed("with using via including"),
    "in": listed("in at on near"),
    "by": listed("by"),
    "named": listed("named called titled as is are : = ( like"),
    "and": listed("and , or"),
}


def lead_of(reading: Reading, at: int) -> str:
    """The kind of small word that leads up to a token, past any determiner."""
    words = [word for word in reading.words(range(max(0, at - 2), at)) if word not in DETERMINERS]
    return next((kind for kind, leads in _LEADS.items() if words and words[-1] in leads), "")


def placing(reading: Reading, clause: Clause, at: int) -> dict[str, float]:
    """Where a token stands in relation to a clause."""
    home = reading.clause_at[at]
    gap = 0 if at in clause.span else min(abs(at - clause.first), abs(at - clause.stop + 1))
    return {
        "in the clause": at in clause.span,
        "in a twin clause": home is not clause and home is not None and (home.head or home) is (clause.head or clause),
        "in the sentence": home is not None and home.sentence == clause.sentence,
        "later": at >= clause.stop,
        "in another instruction": home is not None and home is not clause and home.kind == "instruction",
        "in the background": home is not None and home is not clause and home.kind in ("background", "possible"),
        "gap": math.log1p(gap) / 3,
        "just after": at >= clause.stop
        and not any(clause.stop <= t.first <= at and t.verb for t in reading.tasks if not t.head),
    }


class Spelled:
    """The mentions within reach of one clause."""

    def __init__(self, scene: Scene, clause: Clause) -> None:
        self.scene, self.clause, self.reading = scene, clause, scene.reading
        near = [mention for mention in self.reading.mentions if self._in_reach(mention)]
        near.sort(key=lambda mention: (not mention.is_exact, abs(mention.span.start - clause.first)))
        self.mentions = sorted(near[:_MOST], key=lambda mention: (mention.span.start, mention.span.stop))
        self._first = np.array([mention.span.start for mention in self.mentions], int)
        self._last = np.array([mention.span.stop - 1 for mention in self.mentions], int)
        self._sorts = np.array([mention.sort for mention in self.mentions], str)
        self._is_particular = np.isin(self._sorts, ("money", "percent", "date", "time", "path", *ADDRESSES))
        self._prefixes = np.array([prefix_of(str(mention.value)) for mention in self.mentions], str)
        self._patterns = np.array([pattern_of(str(mention.value)) for mention in self.mentions], str)
        self._texts: dict[tuple[str, str, bool, bool], list[tuple[int, Source]]] = {}
        self._table = Table.of([self._features(mention) for mention in self.mentions])
        self._cues, self._vector = cache(self._cues_of), cache(self._vector_of)
        self.offers = cache(self._offers)

    def _offers(self, profile: Profile, slot: Slot) -> tuple[list[Source], Table]:
        values = self._values(profile, slot)
        rows = np.array([at for at, _ in values], int)
        if not len(rows):
            return [], Table(0, {})
        name, about = self._cues(slot.name), self._cues(slot.about)
        rivals = [self._cues(other.name)["around"] for other in profile.inputs[:12] if other is not slot]
        own, sorts, prefixes = self._table.columns, self._sorts, self._prefixes
        kin = [other for other in profile.inputs if (other.shape.type, other.sort) == (slot.shape.type, slot.sort)]
        columns: dict[str, Column | float] = {
            **own,
            **{f"name {side}": column for side, column in name.items()},
            **{f"description {side}": column for side, column in about.items()},
            "name around, over rivals": name["around"] - np.max(rivals, axis=0) if rivals else name["around"],
            "example inside": self._cues(slot.examples)["throughout"],
            "capability throughout": self._cues(profile.wording.about)["throughout"],
            "capability before": self._cues(profile.wording.name)["before"],
            "kind of thing": self._vectors @ self._vector(slot.name),
            "kind of thing described": self._vectors @ self._vector(slot.about + slot.examples),
            "same sort": sorts == slot.sort,
            "other sort": (sorts != slot.sort) & self._is_particular,
            "same prefix": (prefixes == slot.prefix) & (prefixes != ""),
            "same pattern": self._patterns == slot.pattern,
            "role": slot.role * (np.asarray(own.get("led by to", 0)) - np.asarray(own.get("led by from", 0))),
        }
        table = {key: column[rows] if isinstance(column, np.ndarray) else column for key, column in columns.items()}
        # "The GCD of 12 and 18" gives its numbers in the order of the inputs.
        exact = (np.asarray(table["exact"]) * np.asarray(table["in the sentence"])) > 0
        table["in turn"] = exact & (np.cumsum(exact) - 1 == kin.index(slot))
        table["only one"] = exact & (exact.sum() == 1)
        return [source for _, source in values], Table(len(rows), table)

    def _values(self, profile: Profile, slot: Slot) -> list[tuple[int, Source]]:
        """Each mention that can be a value of the input, by its place."""
        # With no declared effect, all plain text inputs take the same ones.
        if slot.shape.enum or slot.shape.type in ("boolean", "object"):
            return []
        is_plain = (
            profile.capability.effect == "unknown" and slot.shape.type in ("string", "array") and not slot.shape.items
        )
        key = (slot.shape.type, slot.prefix, slot.sort == "channel", _takes_only_an_id(slot))
        if is_plain and key in self._texts:
            return self._texts[key]
        counts = slot.shape.type in ("number", "integer")
        fitting = ((at, one) for at, one in enumerate(self.mentions) if one.is_exact or not counts)
        values = ((at, self._value(mention, slot, profile)) for at, mention in fitting)
        found = [(at, Source(value, self.mentions[at].span)) for at, value in values if value]
        if is_plain:
            self._texts[key] = found
        return found

    def _in_reach(self, mention: Mention) -> bool:
        home = self.reading.clause_at[mention.span.start]
        if home is None or home.form == "courtesy":
            return False
        if (
            home.kind in ("condition", "excluded")
            and home is not self.clause
            and mention.sort not in ("code", *ADDRESSES)
        ):
            return home.kind == "condition" and mention.sort in ("name", "quoted")
        if (home.kind == "condition" or "because" in home.cues) and any(
            mention.span.start in span for span in limits(self.reading.tokens, home.span)
        ):
            return False
        near = home.sentence == self.clause.sentence or home.kind != "instruction"
        return mention.whole or (near and abs(home.sentence - self.clause.sentence) < 2)

    def _features(self, mention: Mention) -> Features:
        reading, span = self.reading, mention.span
        tokens = [reading.tokens[at] for at in span]
        parts, opening = lemmas(tokens[-1].word), lemmas(tokens[0].word)
        before = reading.tokens[span.start - 1] if span.start else None
        after = reading.tokens[span.stop] if span.stop < len(reading.tokens) else None
        return {
            **placing(reading, self.clause, span.start),
            "spelled": 1,
            f"is {mention.sort}": 1,
            f"led by {lead_of(reading, span.start)}": 1,
            "exact": mention.is_exact,
            "whole": mention.whole,
            "length": math.log(len(span)),
            "capitals": sum(token.text[0].isupper() for token in tokens) / len(tokens),
            "holds a number": not mention.is_exact and any(token.sort in NUMERIC for token in tokens),
            "holds a comma": mention.sort == "name" and any(token.text == "," for token in tokens),
            "is a year": isinstance(mention.value, int) and 1900 < mention.value < 2100,
            "is a fraction": isinstance(mention.value, Decimal),
            "in words": mention.sort in NUMERIC and tokens[0].text.isalpha(),
            "ends in a noun": "NOUN" in parts,
            "ends in an adjective": "ADJ" in parts,
            "ends in a verb": parts.keys() == {"VERB"},
            "opens with a verb": "VERB" in opening and "NOUN" not in opening,
            "unknown word": not parts and not mention.is_exact,
            "after a determiner": before is not None and before.word in DETERMINERS,
            "after the verb": span.start == self.clause.first + 1,
            "after a term": before is not None and bool(before.terms),
            "before a term": after is not None and bool(after.terms),
            "after a capital": before is not None and before.text[0].isupper() and span.start > self.clause.first + 1,
            "before a capital": after is not None and after.text[0].isupper(),
            "before of": after is not None and after.word == "of",
            "before a value": after is not None and after.is_value,
        }

    def _cues_of(self, words: Words) -> dict[str, Column]:
        """How like `words` the tokens in and around each mention are."""
        like = np.concatenate([self.scene.like(words), np.zeros(10)])
        first, last, total = self._first, self._last, np.concatenate([[0], np.cumsum(like)])
        before = np.maximum(like[first - 1], like[first - 2] * self._bridged[first - 1])
        earlier = like[first[:, None] - _STEPS].max(axis=1)
        after, later = like[last + 1], like[last[:, None] + _STEPS].max(axis=1)
        return {
            "before": before,
            "earlier": earlier,
            "after": after,
            "later": later,
            "around": before + after * 0.7 + earlier * 0.5 + later * 0.2,
            "first": like[first],
            "last": like[last],
            "throughout": (total[last + 1] - total[first]) / (last + 1 - first),
        }

    @cached_property
    def _bridged(self) -> Column:
        """Whether a token is a small word that ties a label to its value, as in "a size of 5"."""
        return np.array(
            [
                not token.terms and not token.is_value and token.word not in (",", "and", ".")
                for token in self.reading.tokens
            ]
        )

    @cached_property
    def _vectors(self) -> Column:
        return np.array([self._vector(self.reading.terms(mention.span)) for mention in self.mentions])

    def _vector_of(self, words: Words) -> Column:
        total: Column = self.scene.meanings.vectors(words or ["value"]).sum(axis=0)
        return total * (bool(words) / (float(np.linalg.norm(total)) or 1))

    def _value(self, mention: Mention, slot: Slot, profile: Profile) -> Expression | None:
        """What the mention is as a value of this input, if it can be one."""
        if slot.shape.type == "array":
            item = Slot(slot.shape.items or Shape(), slot.path)
            if not slot.shape.items and not mention.items and profile.capability.effect != "unknown":
                return None
            items = [self._value(part, item, profile) for part in mention.items or [mention]]
            return ListOf(tuple(filter(None, items))) if all(items) else None
        if slot.shape.enum or slot.shape.type in ("boolean", "object"):
            return None
        if slot.shape.type in ("number", "integer") or (slot.shape.type == "any" and mention.sort in NUMERIC):
            before = self.reading.words(range(max(0, mention.span.start - 3), mention.span.start))
            if _TAKEN_OFF.intersection(before) and "than" not in before and not _DEDUCTIONS.intersection(slot.about):
                return None  # "Refund it less $5" does not refund $5.
            if mention.sort == "percent" and slot.sort != "percent" and not unit_of(slot) and profile.changes:
                return None
            amount = measured(self.reading, mention.span.start, slot) if mention.sort in NUMERIC else None
            if mention.sort == "quoted" and str(mention.value).isascii() and str(mention.value).isdigit():
                amount = int(str(mention.value)[:30])
            return (
                None
                if amount is None or (slot.shape.type == "integer" and not isinstance(amount, int))
                else Literal(amount)
            )
        if not self._may_be(mention, slot, profile):
            return None
        if mention.sort == slot.sort == "channel" and str(mention.value)[0] not in "#@":
            if any(self.scene.form(source)[0] == "channel" for source in self.scene.context):
                return None  # "The incident channel" describes the one in the context.
            if "#" in slot.shape.description:
                return Literal("#" + str(mention.value).lower().replace(" ", "-"))
        if slot.sort in ADDRESSES and not mention.is_exact and self.clause.verb == "let":
            return Literal(str(mention.value).removesuffix(" know"))
        as_typed = mention.sort == "number" and self.reading.quote(mention.span).isdigit()
        return Literal(
            self.reading.quote(mention.span) if as_typed or mention.sort == "percent" else str(mention.value)
        )

    def _may_be(self, mention: Mention, slot: Slot, profile: Profile) -> bool:
        if not mention.is_exact and RELATIVE_DAYS.intersection(self.reading.words(mention.span)):
            return False  # A flow is frozen, and tomorrow is not.
        before = mention.span.start - 1
        if not mention.is_exact and self.reading.tokens[before].sort == "number" and unit_at(self.reading, before):
            return False  # It is the unit of that number.
        sort = sort_of(str(mention.value)) if mention.sort == "quoted" else mention.sort
        prefix = prefix_of(str(mention.value))
        if (
            slot.prefix
            and prefix != slot.prefix
            and (prefix in self.scene.index.kinds or sort not in ("code", "number") or _is_a_name(mention))
        ):
            return mention.sort == "quoted" and not prefix and " " not in str(mention.value)
        if profile.capability.effect == "unknown":
            return sort != "email" or not _takes_only_an_id(slot)
        kind = self.scene.index.kinds.get(prefix, ())
        if kind and prefix != slot.prefix and self.scene.meanings.best(kind, slot.about) < 0.7:
            return False
        is_street = bool(_STREET.match(str(mention.value)))
        if slot.sort == "street" or (is_street and not _PLACES.intersection(slot.about)):
            return slot.sort == "street" and (is_street or mention.sort == "quoted")
        if slot.pattern == "9" and not slot.prefix and sort == "name":
            return False
        if sort == "number" and (slot.prefix or (slot.sort == "code" and len(str(mention.value)) < 3)):
            # "Order 881" may be an order's id, and any other number is not.
            return self.scene.meanings.best(self.reading.terms((max(0, mention.span.start - 1),)), slot.name) == 1
        # Where the catalog says what a call does, a loose phrase is not let in as its id, address or message.
        if slot.sort in ADDRESSES:
            alias = bool(
                {"alias", "team", "group", "department", "mailbox"}.intersection(slot.about)
            ) and self._is_bare_name(mention)
            dialled = (slot.sort, sort) == ("phone", "number") and len(str(mention.value)) >= _SHORTEST_PHONE
            alias = alias or (slot.sort == "channel" and "#" not in slot.shape.description and mention.sort == "name")
            return sort == slot.sort or alias or dialled or (slot.sort, sort) == ("url", "path")
        if slot.sort == "code" or (not slot.sort and "code" in slot.about):
            return (
                sort in ("code", "number", "name")
                or mention.sort == "quoted"
                or (len(mention.span) == 1 and "-" in str(mention.value) and not slot.prefix)
            )
        if slot.sort == "date":
            return sort == "date"
        if profile.is_free_text(slot):
            label = self.reading.words(range(max(0, mention.span.start - 1), mention.span.start))
            return mention.sort == "quoted" and not {"titled", "called", "named", "subject"}.intersection(label)
        return mention.whole or mention.sort != "phrase" or len(mention.span) < 3

    def _is_bare_name(self, mention: Mention) -> bool:
        """Whether it stands as "finance" does in "send it to finance" and in "email finance the report"."""
        tokens, first = self.reading.tokens, mention.span.start
        if mention.is_exact or not mention.whole or first not in self.reading.whole(self.clause):
            return False
        if any(tokens[at].word.endswith("'s") for at in mention.span):
            return False
        if first == self.clause.first and self.clause.form != "command":
            return len(mention.span) == 1 and not mention.items  # "Accounts will need an email."
        if tokens[first - 1].word == "to":
            return not (is_verb(tokens[first].word) and mention.span.stop < self.clause.stop)
        return first == self.clause.first + 1 and self.clause.form == "command"


def _is_a_name(mention: Mention) -> bool:
    """Whether it is like `express_pay`, and no serial number."""
    return bool(re.fullmatch("[a-z]+(_[a-z]+)+", str(mention.value)))


def _takes_only_an_id(slot: Slot) -> bool:
    return slot.name[-1:] == ("id",) and "email" not in slot.about
