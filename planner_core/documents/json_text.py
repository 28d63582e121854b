"""JSON with exact numbers, in which no key may be given twice."""

import re
from collections import Counter
from itertools import count, islice

import simplejson

from planner_core.documents.checks import (
    MAX_BYTES,
    decoded,
    empty,
    exact,
    refuse_large,
    refuse_surrogates,
    twice,
    within,
)
from planner_core.errors import InputError
from planner_core.values import Value, to_value, too_deep

# YAML could read much broken JSON, with another meaning: `{"limit": }` would hold a null.
MEANT_AS_JSON = re.compile(r'\s*+(?:[{\[]|/[/*]|"(?:[^"\\]|\\.)*+"\s*\Z)')


def parse_json(text: str, name: str) -> Value:
    refuse_large(text, name, MAX_BYTES)
    text, objects = decoded(text, name), count()
    if not text.strip():
        raise empty(name)

    def unique(pairs: list[tuple[str, Value]]) -> dict[str, Value]:
        found, rank = dict(pairs), next(objects)
        if len(found) < len(pairs):
            [(key, _)] = Counter(key for key, _ in pairs).most_common(1)
            raise twice(key, f" in the object that ends on line {_closing_line(text, rank)}")
        return found

    try:
        value = to_value(simplejson.loads(text, parse_float=exact, parse_int=exact, object_pairs_hook=unique))
        if re.search(r"\\u[dD]", text):
            refuse_surrogates(simplejson.dumps(value, ensure_ascii=False))
    except simplejson.JSONDecodeError as error:
        cause = error.msg.replace("%r", "").removesuffix(" at").removesuffix(" starting").strip()
        raise InputError(
            f"{name} is not valid JSON at line {error.lineno}, column {error.colno}: {cause[0].lower()}{cause[1:]}.",
            "Correct it there. JSON takes straight double quotes, and no comments or trailing commas.",
        ) from None
    except RecursionError:
        raise within(name, too_deep()) from None
    except InputError as error:
        raise within(name, error) from None
    return value


def to_json(data: object) -> str:
    return simplejson.dumps(to_value(data), indent=2, ensure_ascii=False) + "\n"


def _closing_line(text: str, rank: int) -> int:
    """The line on which the JSON object that closes in this turn ends."""
    ends = (found.start() for found in re.finditer(r'"(?:[^"\\]|\\.)*+"|}', text) if found[0] == "}")
    return text.count("\n", 0, next(islice(ends, rank, None))) + 1
