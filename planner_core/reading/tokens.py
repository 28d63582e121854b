"""A request as words, marks and values, each with its place in the text."""

import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property, lru_cache
from typing import Literal, cast

from planner_core.reading.english import terms
from planner_core.values import Scalar, number

type Sort = Literal[
    "bullet", "quoted", "url", "email", "channel", "date", "time", "phone", "path", "money", "percent", "number",
    "code", "word", "mark", "cited",
]  # fmt: skip
"""A line that starts with `>` is `cited`: someone else's words, which give neither instructions nor values."""
NUMERIC = ("money", "percent", "number")

_MONTH = r"(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}\.?"
_DAY = r"\d{1,2}(?:st|nd|rd|th)?"
_DIGITS = r"(?:\d{1,3}(?:,\d{3}){1,8}(?!\d)|\d{1,30})(?:\.\d{1,30})?"
_SCALES = {"k": 10**3, "thousand": 10**3, "m": 10**6, "million": 10**6, "billion": 10**9}
_AMOUNT = rf"{_DIGITS}(?:k\b| (?:thousand|million|billion)\b)?"
_SMALL = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|(?:thir|four|fif|six|seven|eigh|nine)teen"
    "|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand|million"
)
_SPELLED = rf"(?i:(?:{_SMALL})(?:(?:[ -]|(?<=hundred) and )(?:{_SMALL})){{0,8}})\b"
_UNITS = "ms|s|secs?|mins?|h|hrs?|d|[kmc]?m|[km]?g|lbs?|ml|(?i:[kmgt]b)|[kMG]?Hz|k?[VW]|A|x"
_IN_QUOTES = r"""(?<!\w)['‘](?:[^'’\n]|(?<=\w)['’](?=\w)){1,600}['’](?!\w)"""
_WRITTEN_DATE = rf"(?:{_MONTH} {_DAY}|{_DAY} (?:of )?{_MONTH}),? \d{{4}}\b"
_FILE = r"\w[\w-]{0,80}(?:/[\w-]{1,80}){0,12}\.[a-z][a-z0-9]{1,7}\b(?![.@]\w)"
_CURRENCY = r"(?= (?i:dollars?|euros?|pounds|bucks|usd|eur|gbp)\b)"
_SIGN = r"(?:(?<![\w-])-)?"
_PERIOD = "(?:hour|day|week|fortnight|month|year|night)"
# "A" is a number in "at least a year", and "one" is none in "this one".
_ARTICLE = (
    r"(?:(?:(?<=least )|(?<=than )|(?<=over )|(?<=under )|(?<=within )|(?<=for )|(?<=by ))an?"
    r"|another|an extra|a further)"
    rf"(?= {_PERIOD}\b)|\ba(?= free {_PERIOD}\b)"
)
_PHONE = (
    r"\+\d[\d ()-]{5,18}\d|(?:\(\d{3}\) ?|\d{3}[-. ])\d{3}[-. ]\d{4}\b|[2-9]\d\d-0\d{3}\b"
    r"|\(?0\d{1,4}\)?[ -]?\d{3,4}[ -]?\d{3,4}\b(?![-.]\d)"
)
# A channel may be named in words: "the Front Office channel". In "the sales channel is web" it is a field.
_NAMED_CHANNEL = (
    r"(?<=[Tt]he )(?:[A-Z][\w&-]*(?: (?:& )?[A-Z][\w&-]*){0,2}?"
    r"|(?!same|team|right|chat|slack)[a-z][\w-]*)"
    r"(?= (?:(?:Slack|Teams|chat) )?(?:channel|chat)\b(?! (?:is|was|isn't|=)))"
)
_RANK = r"\d{1,4}(?:st|nd|rd|th)\b(?! of)"
_PRONOUN = r"(?i:(?<=this )one|(?<=that )one|(?<!least )(?<!than )one(?! \w)|one (?:of|is|was|for|too|in|that))\b"
_PATTERNS: dict[Sort, str] = {
    "cited": r"(?m:^[ \t]*>[> \t]*[^\W\d].*)",
    "bullet": r"(?m:^[ \t]*(?:[-*•]|\d{1,2}[.)])(?=\s))|(?<!\S)(?:\(?[1-9]\)|\([a-h]\))(?=\s)|(?<=[-:] )1\.(?= )",
    "quoted": r""""[^"\n]{1,600}"|“[^”\n]{1,600}”|`[^`\n]{1,600}`|""" + _IN_QUOTES,
    "url": r"(?:https?://|www\.)[^\s,;]*[\w/]",
    "email": r"\w[\w.+-]{0,80}@\w+(?:[.-]\w+)*",
    "channel": r"(?<!\w)[#@][^\W\d][\w-]*|" + _NAMED_CHANNEL,
    "date": r"\d{4}-\d\d-\d\d(?:T[\d:]+Z?)?|\d\d?/\d\d?/\d{4}|" + _WRITTEN_DATE,
    "time": r"\d\d?(?::\d\d){1,2}(?: ?(?i:[ap]m)\b)?|\d\d? ?(?i:[ap]m)\b",
    "phone": _PHONE,
    "path": r"(?<![\w/])(?:[A-Z]:|~|\.)?[/\\][\w./\\-]*\w|" + _FILE,
    "money": rf"[$€£]\s?{_DIGITS}(?:[kmM]\b| (?:thousand|million|billion)\b)?|(?:{_AMOUNT}|{_SPELLED}){_CURRENCY}",
    "percent": rf"{_SIGN}(?:{_DIGITS}|{_SPELLED}) ?(?:%|per ?cent\b)"
    r"|(?:(?<=than )|(?<=least )|(?<=over )|(?<=under ))half\b(?! (?:an?|of|the)\b)",
    "number": rf"{_ARTICLE}|(?<=than ){_RANK}|{_SIGN}{_AMOUNT}(?=(?:{_UNITS})\b|-(?!way\b)[a-z]{{3}}|(?![\w]|[-./]\w))"
    rf"|(?!{_PRONOUN}){_SPELLED}(?:(?![-_]\w)|(?=-{_PERIOD}\b))|(?i:a dozen\b)"
    r"|(?<![\w-])\d{1,3}(?=[-–]\d{1,3}(?:%|:| (?!or\b|and\b)\S))",
    "code": r"#?(?=(?:\w|[./-](?=\w)){0,60}?[\d_])\w+(?:[./-]\w+)*|[A-Z]{2,}(?:-[A-Z]+)+\b",
    "word": r"(?:[A-Za-z]\.){2,}|(?:Mrs?|Ms|Dr|St|Inc|Ltd|vs|etc)\.|\w+(?:['’&-]\w+)*",
    "mark": r"(?<=\d)['’]s\b|->|=>|[<>!=]=|--|\n|\S",
}
_TOKEN = re.compile("|".join(f"(?P<{sort}>{pattern})" for sort, pattern in _PATTERNS.items()))


@dataclass(frozen=True)
class Token:
    text: str
    start: int
    sort: Sort

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    @cached_property
    def word(self) -> str:
        return self.text.lower().replace("’", "'")

    @property
    def is_value(self) -> bool:
        return self.sort not in ("word", "mark", "bullet", "cited")

    @cached_property
    def terms(self) -> tuple[str, ...]:
        if self.sort == "word":
            joined = (self.word.replace("-", ""),) if "-" in self.word else ()
            return () if "'" in self.word and not self.word.endswith("'s") else terms(self.text) + joined
        return (self.word,) if self.sort == "code" and len(self.text) <= 4 else ()

    @cached_property
    def value(self) -> Scalar:
        """A number as a number, a date as ISO 8601, a quotation without its marks, and all else as typed."""
        with suppress(ValueError, OverflowError):
            if self.sort in NUMERIC:
                return _number(self.word)
            if self.sort == "date" and re.search("[A-Za-z]{3}", self.text):
                from dateutil.parser import parse

                return parse(self.text).date().isoformat()
        return self.text[1:-1] if self.sort == "quoted" else self.text


def tokenize(text: str) -> tuple[Token, ...]:
    tokens: list[Token] = []
    counted = 0
    for found in _TOKEN.finditer(text):
        token = Token(found[0], found.start(), cast(Sort, found.lastgroup))
        if token.sort == "bullet" and not text[: token.start].endswith("\n") and token.text == "1.":
            counted = 1
        elif (
            counted
            and token.text == "."
            and tokens[-1].text == str(counted + 1)
            and token.start == tokens[-1].end < len(text) - 1
        ):
            # A list that was begun within a line goes on within it.
            counted += 1
            token = Token(f"{counted}.", tokens.pop().start, "bullet")
        tokens.append(token)
    return tuple(tokens)


@lru_cache(maxsize=10_000)
def sort_of(text: str) -> Sort:
    """What a whole text is, if it is one value."""
    found = _TOKEN.fullmatch(text[:200])
    return cast(Sort, found.lastgroup) if found else "word"


@lru_cache(maxsize=10_000)
def prefix_of(text: str) -> str:
    """The letters that mark a kind of id: `ord` for `ORD-881`."""
    found = re.fullmatch(r"([A-Za-z]{1,6}(?=[-_])|[A-Za-z]{2,6})(?:[-_][\w-]+|\d+)", text)
    return found[1].lower() if found and sort_of(text) == "code" else ""


def pattern_of(text: str) -> str:
    """The look of an id: `A9` for `B204`, and `9` for `101`."""
    return re.sub(r"\d+", "9", re.sub(r"[^\W\d]+", "A", text))


def _number(text: str) -> int | Decimal:
    if digits := re.search(rf"(-?{_DIGITS}) ?([a-z]*)", text):
        return number(Decimal(digits[1].replace(",", "")) * _SCALES.get(digits[2], 1))
    if text == "a dozen":
        return 12
    if text.partition(" ")[0] in ("a", "an", "another"):
        return 1
    if text == "half":
        return 50
    from text_to_num import text2num

    return int(text2num(re.sub(r" ?(%|per ?cent)$", "", text), "en"))
