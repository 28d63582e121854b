"""Names: when two people, flows or wordings are the same, and what a plan's reference names."""

import re
import unicodedata
from collections.abc import Iterable

from planner_core.errors import InputError

MAX_NAME = 80
FLOW_NAME = re.compile(rf"\w[\w \-]{{0,{MAX_NAME - 1}}}")
# Printable to Python, yet nothing is drawn: joiners, fillers and variation selectors.
_BLANK = re.compile("[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\ufe00-\ufe0f\U000e0100-\U000e01ef]")


def folded(text: str) -> str:
    """Ignores case and spacing, and nothing else: `5.00` never becomes `500`, nor `10²` `102`."""
    return " ".join(unicodedata.normalize("NFC", text).casefold().split())


def person(name: str) -> str:
    """A name with nothing hidden in it, so that `Ann`, `ann ` and `Ａnn` are one person once `folded`."""
    visible = "".join(c for c in unicodedata.normalize("NFKC", name or "") if c.isprintable() or c.isspace())
    visible = _BLANK.sub("", visible)
    if not any(map(str.isalnum, visible)) or len(visible) > MAX_NAME:
        raise InputError("Say who is acting.", f"Give a name of 1 to {MAX_NAME} characters.")
    return " ".join(visible.split())


def people(names: Iterable[str]) -> tuple[str, ...]:
    """Each person once, as first spelt."""
    found: dict[str, str] = {}
    for name in names:
        found.setdefault(folded(name), name)
    return tuple(found.values())


def flow_name(name: str) -> str:
    tidy = " ".join(unicodedata.normalize("NFC", name).split())
    if not FLOW_NAME.fullmatch(tidy):
        raise InputError(
            f"`{tidy[:MAX_NAME]}` cannot name a flow." if tidy else "The flow has no name.",
            f"Use up to {MAX_NAME} letters, digits, spaces, hyphens and underscores.",
        )
    return tidy


def draft_of(ref: str) -> str:
    """The first part of `DRAFT/plan-a`. Any other reference is of no draft, and gives nothing."""
    return ref.partition("/")[0] if "/" in ref else ""


def plan_of(ref: str) -> str:
    return ref.partition("/")[2]
