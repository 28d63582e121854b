"""The one normalisation of a request: its tokens, and the kinds of value that each could be.

Claiming, colliding and matching all read text through `tokens`. A pattern is no regular expression but a form that is
computed from a token, so matching one is a comparison, and none can be slow.
"""

import re
import unicodedata
from collections.abc import Iterable
from datetime import date
from typing import NamedTuple

from planner_core.flows.names import folded
from planner_core.masking import holds_mask, masked

MAX_VALUE = 254

_APOSTROPHE = r"(?<=\w)['’](?=\w)"
_TOKEN = re.compile(
    rf"""(?<!\w) (?: ["“] (?P<double>[^"“”]*+) ["”] | ['‘] (?P<single>(?:[^'‘’]|{_APOSTROPHE})*+) ['’] ) (?!\w)
    # A sign, a decimal point and a comma between digits belong to their word: -5, .5 and 1,5 never hold a 5.
    | (?: [-+−–]?\.?(?=\d) | [\#@](?=[^\W\d]) | [~.]{{0,2}}/ )? \w
      (?: (?: [^\s,;"“”'‘’()\[\]{{}}] | (?<=\d),(?=\d) | {_APOSTROPHE}(?![sS]\b) )* \w )?
    | \S""",
    re.X,
)
_GROUPED = r"[1-9]\d{0,2}(?:,\d{3})+"
_NUMBER = re.compile(rf"(?:0|[1-9]\d*|{_GROUPED})(?:\.\d+)?", re.A)
# A thousand in one country is 1 in the next.
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}", re.A)
_FORMS = {
    "email": re.compile(r"\w[\w.+'-]*@[a-z\d-]+(?:\.[a-z\d-]+)*"),
    "channel": re.compile(r"#[a-z][\w-]*"),
    "file": re.compile(r"(?!.*\.\.)[\w./-]*\w\.[a-z][a-z\d]{1,3}"),
    "uuid": re.compile(r"[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}"),
}
_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_NUMBERED = re.compile(r"(?=.*\d)\+?[a-z\d][\w./:-]*")
_PREFIXED = re.compile(r"[a-z]+(?:[-_][a-z\d]+)+")


class Token(NamedTuple):
    key: str
    """What is compared: no case, no spacing, and one style of quotation mark."""
    text: str
    """As typed, without the marks around quoted text."""
    start: int
    end: int
    quoted: bool = False


def normal(text: str) -> str:
    """As a `Request` keeps its goal."""
    return masked(unicodedata.normalize("NFC", text))


def tokens(text: str) -> list[Token]:
    """Words, quoted texts and single marks. A final full stop is left out."""
    found = []
    for match in _TOKEN.finditer(text):
        part = match.lastgroup or 0
        key = folded(match[part]).replace("’", "'")
        found.append(Token(f'"{key}"' if part else key, match[part], *match.span(part), quoted=bool(part)))
    return found[:-1] if len(found) > 1 and found[-1].key == "." != found[-2].key else found


def joined(words: Iterable[str]) -> str:
    """Tokens as a sentence, near enough to be read."""
    return re.sub(r" (?=[,.;:!?%)])|(?<=[($]) | (?=' s\b)|(?<= ') (?=s\b)", "", " ".join(words))


def forms(token: Token) -> list[str]:
    """The kinds of slot and the patterns that could read it. A plain word has none."""
    if token.quoted:
        is_plain = "".join(token.text.split()).isprintable() and not holds_mask(token.text)
        return ["text"] if token.text.strip() and is_plain else []
    word = token.key
    if word.isalpha() or len(word) > MAX_VALUE or not token.text.isascii():
        return []
    found = [kind for kind, form in _FORMS.items() if form.fullmatch(word)]
    if _NUMBER.fullmatch(word) and not reads_two_ways(word):
        found += ["number"] if "." in word else ["number", "integer"]
    if _is_date(word):
        found.append("date")
    return found + patterns(word)


def patterns(word: str) -> list[str]:
    """`ORD-#`, where `#` is digits, and `ORD-*`, where `*` is letters and digits after a prefix."""
    numbered = [re.sub(r"\d+", "#", word)] if word.isascii() and _NUMBERED.fullmatch(word.lower()) else []
    prefixed = [re.sub(r"(?<=[-_])[^-_]+", "*", word)] if word.isascii() and _PREFIXED.fullmatch(word.lower()) else []
    return numbered + prefixed


def reads_two_ways(word: str) -> bool:
    return bool(_TWO_WAYS.fullmatch(word))


def keys(token: Token) -> list[str]:
    """All that a trigger could have in its place: the token itself, or a slot."""
    return [token.key, *map(slot_key, forms(token))]


def slot_key(form: str) -> str:
    """No token has this key, since a brace is a token of its own."""
    return f"{{{form.lower()}}}"


def _is_date(word: str) -> bool:
    try:
        return bool(_DATE.fullmatch(word) and date.fromisoformat(word))
    except ValueError:
        return False
