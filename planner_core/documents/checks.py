"""What is refused in a document of either format."""

from decimal import Decimal, DecimalException

from planner_core.errors import InputError
from planner_core.values import is_unicode, number, too_long

MAX_BYTES = 20_000_000


def decoded(data: bytes | str, name: str) -> str:
    try:
        return (data if isinstance(data, bytes) else data.encode()).decode("utf-8-sig")
    except UnicodeError:
        raise InputError(f"{name} is not UTF-8 text.", "Save it as UTF-8.") from None


def exact(text: str) -> int | Decimal:
    try:
        return number(text)
    except DecimalException:
        raise too_long() from None


def refuse_large(data: bytes | str, name: str, limit: int) -> None:
    if len(data) > limit:
        raise InputError(f"{name} is larger than the limit of {limit:,} bytes.", "Keep only what is needed.")


def refuse_surrogates(text: str) -> None:
    if not is_unicode(text):
        raise InputError("Some text holds half of a character (a lone surrogate).", "Remove it, or complete it.")


def empty(name: str) -> InputError:
    return InputError(f"{name} is empty.", "Check that it is the right one, and that it was saved.")


def twice(key: str, where: str = "") -> InputError:
    return InputError(f"The key `{key[:100]}` is given twice{where}.", "Keep the one that is meant.")


def within(place: str, error: InputError) -> InputError:
    return InputError(f"{place}: {error.message}", error.fix)
