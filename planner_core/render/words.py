"""Ids and counts as people say them."""

import re
from collections.abc import Sequence

from planner_core.catalog import Effect

EFFECTS: dict[Effect, str] = {
    "read": "only reads",
    "write": "changes something",
    "irreversible": "cannot be undone",
    "unknown": "effect unknown",
}

_BOUNDARY = re.compile(r"[\W_]+|(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_ACRONYMS = {"api", "csv", "hr", "http", "id", "ip", "pdf", "sku", "sms", "sql", "sso", "url", "vat"}


def words(id: str, cased_as_in: str = "") -> str:
    """`latestChargeId` as "latest charge ID". A name in the middle of `cased_as_in` keeps its capitals."""
    names = {name.lower(): name for name in re.findall(r"(?<=\w )[A-Z]\w+", cased_as_in)}
    parts = [part.lower() for part in _BOUNDARY.split(id) if part]
    return " ".join(part.upper() if part in _ACRONYMS else names.get(part, part) for part in parts) or id


def sentence_case(text: str) -> str:
    return text[:1].upper() + text[1:]


def listed(items: Sequence[str], joint: str = "and") -> str:
    return f"{', '.join(items[:-1])} {joint} {items[-1]}" if len(items) > 1 else "".join(items)


def singular(unit: str) -> str:
    """Only where it is plain: "dollars" and "minutes", but not "ms", "inches" or "celsius"."""
    return re.sub(r"^([a-z]{2,}[^\Wehisu]e?)s$", r"\1", unit)


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun if count == 1 else re.sub('y$', 'ie', noun) + 's'}"
