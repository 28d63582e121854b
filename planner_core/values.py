"""The values that plans work on: JSON's, with exact decimal numbers."""

import dataclasses
import re
from collections.abc import Mapping
from datetime import date
from decimal import Context, Decimal
from enum import Enum
from uuid import UUID

from pydantic import BaseModel

from planner_core.errors import InputError

type Scalar = bool | int | Decimal | str | None
type Value = Scalar | list[Value] | dict[str, Value]

MAX_DEPTH = 64
MAX_DIGITS = 400


def too_long() -> InputError:
    return InputError(f"A number has more than {MAX_DIGITS} digits.", "Use a shorter one, or put it in quotes.")


def too_deep() -> InputError:
    return InputError(f"A value is nested more than {MAX_DEPTH} levels deep.", "Flatten it.")


def number(raw: int | float | Decimal | str) -> int | Decimal:
    """The one form of a number: an int when whole, else a Decimal with no trailing zeros."""
    exact = Decimal(str(raw) if isinstance(raw, float) else raw)
    if not exact.is_finite():
        raise InputError(f"{raw} is not a number that a plan can use.", "Use a finite number.")
    if max(abs(exact.adjusted()) + 1, len(exact.as_tuple().digits)) > MAX_DIGITS:
        raise too_long()
    return int(exact) if exact == int(exact) else exact.normalize(Context(prec=MAX_DIGITS))


def to_value(raw: object, depth: int = 0) -> Value:
    """Python data as a plan sees it. A float becomes the decimal that it prints as, so 0.1 is exactly 0.1."""
    if depth > MAX_DEPTH:
        raise too_deep()
    match raw:
        case Enum():
            return to_value(raw.value, depth)
        case None | bool() | str():
            return raw
        case int() | float() | Decimal():
            return number(raw)
        case Mapping():
            return {str(key): to_value(item, depth + 1) for key, item in raw.items()}
        case list() | tuple():
            return [to_value(item, depth + 1) for item in raw]
        case date():
            return raw.isoformat()
        case UUID():
            return str(raw)
        case BaseModel():
            return to_value(raw.model_dump(by_alias=True), depth)
    if type(raw).__module__ == "numpy" and hasattr(raw, "tolist"):
        return to_value(raw.tolist(), depth + 1)
    if dataclasses.is_dataclass(raw):
        return to_value({field.name: getattr(raw, field.name) for field in dataclasses.fields(raw)}, depth)
    raise InputError(
        f"A value of type {type(raw).__name__} cannot be used in a plan.",
        "Use text, numbers, true or false, lists and objects.",
    )


class OutputError(InputError):
    """A handler has run, and what it returned is no value."""


def to_output(returned: object) -> Value:
    try:
        return to_value(returned)
    except InputError as error:
        raise OutputError(error.message, error.fix) from None


def is_unicode(text: str) -> bool:
    """False for text with half a surrogate pair, which is how undecodable bytes reach Python."""
    return not re.search("[\ud800-\udfff]", text)
