"""The unit that a description states, and whether two units are one."""

import re
from collections.abc import Iterator

from planner_core.catalog.fields import innermost
from planner_core.language.shapes import Shape, unit_in

_NAMES = {
    "cents": "cent ct ¢",
    "pence": "penny",
    "euros": "euro eur €",
    "dollars": "dollar usd $",
    "pounds": "pound gbp £",
    "percent": "% percentage pct",
    "milliseconds": "millisecond ms",
    "seconds": "second sec secs s",
    "minutes": "minute min mins",
    "hours": "hour h hr hrs",
    "days": "day",
    "weeks": "week",
    "months": "month",
    "years": "year",
    "grams": "gram g",
    "kilograms": "kilogram kg kilo kilos",
    "bytes": "byte",
    "megabytes": "megabyte mb",
    "gigabytes": "gigabyte gb",
}
_KNOWN = {spelling: unit for unit, more in _NAMES.items() for spelling in (unit, *more.split())}
_MINOR = "cents or local equivalent"
_KNOWN |= {_MINOR: "cents", "minor units": "cents", "us dollars": "dollars"}
_STATED = re.compile(
    r"(\b(?:not|never|than|of) )?\bin (?:the |whole )?(?:(?:US|USD|euro|EUR) )?"
    r"(cents|pence|dollars|euros|pounds|percent"
    r"|milliseconds|ms|seconds|minutes|hours|days|weeks|months|years|bytes|grams|kilograms|kg"
    r"|(?:smallest|lowest) (?:currency |common )?(?:unit|denomination)|minor (?:currency )?units?)\b",
    re.I,
)


def stated_unit(description: str) -> str:
    """Only where a number's description says "in cents" or the like, and names no other unit."""
    found = {
        _MINOR if " " in unit else _KNOWN[unit.lower()] for denied, unit in _STATED.findall(description) if not denied
    }
    if found == {"cents", _MINOR} or (found == {"cents"} and "equivalent" in description):
        return _MINOR
    if len(found) != 1 or re.search(r"\bepoch\b|\bsince\b|timestamp", description, re.I):
        return ""
    return found.pop()


def same_unit(one: str, other: str) -> bool | None:
    """None where they are spelt differently, and one is not a unit that is known here."""
    first, second = (" ".join(unit.casefold().split()) for unit in (one, other))
    if first.removesuffix("s") == second.removesuffix("s") and max(len(first), len(second)) > 2:
        return True
    if first not in _KNOWN or second not in _KNOWN:
        return first == second or None
    return _KNOWN[first] == _KNOWN[second] or {first, second} == {"pence", _MINOR}


def unit_clashes(one: Shape, other: Shape, path: str = "") -> Iterator[tuple[str, str, str]]:
    """Each part that the two have in different units: its path, such as `.price`, and the two units."""
    first, second = unit_in(one), unit_in(other)
    if first and second and not same_unit(first, second):
        yield path, first, second
    for field in innermost(one).fields:
        if part := innermost(other).field(field.name):
            yield from unit_clashes(field, part, f"{path}.{field.name}")
