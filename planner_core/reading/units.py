"""A number of the request in the unit that a field counts in."""

import re
from decimal import Decimal
from functools import lru_cache

from planner_core.reading.english import split_words
from planner_core.reading.reader import Reading
from planner_core.reading.slots import Slot
from planner_core.values import number

# Each unit's measure, and its size in that measure's smallest unit.
_SIZES = {
    "time": {
        "ms millisecond": 1,
        "sec second": 1000,
        "min minute": 60_000,
        "h hr hour": 3_600_000,
        "day": 86_400_000,
        "week": 604_800_000,
        "fortnight": 1_209_600_000,
    },
    "calendar": {"month": 1, "yr year": 12},
    "money": {"cent pence penny": 1, "dollar euro pound usd eur gbp": 100},
    "weight": {"g gram": 1, "kg kilogram kilo": 1000},
    "data": {"mb meg megabyte": 1, "gb gig gigabyte": 1000},
    "share": {"percent percentage": 1, "fraction": 100},
}
_UNITS = {
    name + plural: (measure, size)
    for measure, sizes in _SIZES.items()
    for names, size in sizes.items()
    for name in names.split()
    for plural in ("", "s")
}
_CURRENCIES = (r"\$|dollar|\busd\b", r"€|\beuro?s?\b", r"£|pounds|\bgbp\b")
_BEFORE_UNIT = ("-", "+", "more", "extra", "further", "additional", "whole", "full")
type Unit = tuple[str, int]


def unit_at(reading: Reading, at: int) -> Unit | None:
    """The unit of the number at a token."""
    token = reading.tokens[at]
    if token.sort in ("money", "percent"):
        return _UNITS["dollar" if token.sort == "money" else "percent"]
    after = [
        word for word in reading.words(range(at + 1, min(at + 3, len(reading.tokens)))) if word not in _BEFORE_UNIT
    ]
    return _UNITS.get("sec" if after[:1] == ["s"] else "".join(after[:1]).partition("-")[0])


@lru_cache(maxsize=10_000)
def unit_of(slot: Slot) -> Unit | None:
    if re.search(r"\b0 (to|and) 1\b(?!\.?\d)|as a (decimal|ratio)", slot.shape.description):
        return _UNITS["fraction"]
    # "Payments missed in the last year" are not counted in years.
    description = re.sub(r"\b(last|past|this|next) (\d+ )?(day|week|month|year)s?\b", "", slot.shape.description)
    description = re.sub(r"(smallest|minor) (currency )?units?", "cents", description)
    words = split_words(f"{slot.shape.unit} {slot.label} {description}".replace("%", " percent "))
    # In a description, these two are far more often "minimum" and "2nd".
    return next((_UNITS[word] for word in words if word in _UNITS and word not in ("min", "second")), None)


def measured(reading: Reading, at: int, slot: Slot) -> int | Decimal | None:
    """The number at a token as `slot` counts it: 2 days are 48 hours. None where they measure different things."""
    value, given, wanted = reading.tokens[at].value, unit_at(reading, at), unit_of(slot)
    if not isinstance(value, int | Decimal):
        return None
    paid_in = _currencies(" ".join(token.text for token in reading.tokens[at : at + 2]))
    counted_in = _currencies(f"{slot.shape.unit} {slot.shape.description}")
    if paid_in and counted_in and paid_in.isdisjoint(counted_in):
        return None
    if not given and wanted == _UNITS["cent"]:
        return None  # A bare 500 may be dollars as well as cents.
    if not given or not wanted or given == wanted:
        return value
    return number(Decimal(value) * given[1] / wanted[1]) if given[0] == wanted[0] else None


def amounts(reading: Reading, at: int, slot: Slot) -> set[int | Decimal]:
    """What the number at a token may be as a value of `slot`: one amount, if both say what they count in."""
    if unit_at(reading, at) and unit_of(slot):
        amount = measured(reading, at, slot)
        return set() if amount is None else {amount}
    found = equivalents(reading, at)
    return found | {100 * value for value in found if unit_of(slot) == _UNITS["cent"]}


def equivalents(reading: Reading, at: int) -> set[int | Decimal]:
    """The number at a token, in each unit of its measure."""
    value, given = reading.tokens[at].value, unit_at(reading, at)
    if not isinstance(value, int | Decimal):
        return set()
    sizes = _SIZES[given[0]].values() if given else ()
    return {value, *(number(Decimal(value) * given[1] / size) for size in sizes if given)}


@lru_cache(maxsize=10_000)
def _currencies(text: str) -> frozenset[str]:
    return frozenset(pattern for pattern in _CURRENCIES if re.search(pattern, text.lower()))
