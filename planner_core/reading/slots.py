"""What a field says of itself: its words, the sort of value that it holds, and its role."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from planner_core.language import Field, Shape
from planner_core.reading.english import (
    Words,
    listed,
    name_terms,
    split_words,
    terms,
)
from planner_core.reading.tokens import pattern_of, prefix_of, tokenize

type Path = tuple[str | int, ...]

_NAMED_SORTS = {
    "email": r"\be ?mail( address| addr| to)?$|^(cc|bcc|copy)\b",
    "url": r"\b(url|uri|link|permalink)$",
    "phone": r"\b(phone|mobile|telephone|cell|tel|msisdn)( number| no| num)?$",
    "date": r"\b(date|birthdate|deadline|dob)\b",
    "time": r"\btime$|\bat$",
    "path": r"\b(path|file|filename|directory)\b",
    "code": r"\b(id|ids|code|key|tag|sku|ref|reference|token)$",
    "prose": r"\b(body|text|message|note|notes|comment|content"
    r"|reason|summary|description|details|justification|explanation|grounds|wording|remarks?|memo|msg|narrative)$",
}
_DESCRIBED_SORTS = {
    "url": r"^(\w+ ){0,2}(url|link)\b",
    "phone": r"\b(phone|mobile|cell|telephone) (number|of|to)\b|^\S+ (mobile|phone)$",
    "channel": r"#[a-z]|the #|\bchannel name|^(\S+ ){0,3}(channel|chat)\b",
    "email": r"\be-?mail address|^(\S+ ){0,2}e-?mail( of\b|$|,| whose)"
    r"|^(recipient'?s? )?address (to|that)\b|^recipient address|\w@\w",
    "date": r"^(\w+ ){0,2}date\b|yyyy",
    "time": r"hh:mm",
    "path": r"^(the )?(file )?path\b",
    "code": r"\b(id|identifier|number|reference)\b|e\.g\.,? [a-z]+[-_]?\w*\d",
    "prose": r"\b(message|note) text|^(the )?(text|body|wording|words|content)\b|\btext$|^what (to|the \w+ says)",
}
ADDRESSES = ("email", "url", "phone", "channel")
_ID_WORDS = listed("id ids identifier number no num ref reference code key new current record unique")
_MEASURES = {
    "percent": r"percent|%|\brate\b",
    "money": r"dollar|pounds|[£$€]|\bgbp\b|\busd\b|euro|\beur\b|\bcents?\b"
    r"|\b(amount|price|cost|budget|salary|income|fee|revenue|spend)\b",
}
_TARGETS = listed("to new target destination recipient receiver end assignee receives receive")
_ORIGINS = listed("from current source old present start origin sender original previous")
_DEEPEST = 3


@dataclass(frozen=True, eq=False)
class Slot:
    """An input, an output, a part of an output or a context value."""

    shape: Shape
    path: Path
    required: bool = False
    implied_sort: str = ""
    """Its sort as its capability implies it, for where the field does not say."""
    implied_prefix: str = ""

    @cached_property
    def label(self) -> str:
        return next((key for key in reversed(self.path) if isinstance(key, str)), "")

    @cached_property
    def name(self) -> Words:
        words = (word for key in self.path if isinstance(key, str) for word in name_terms(key))
        return tuple(dict.fromkeys(words)) or split_words(self.label)

    @cached_property
    def about(self) -> Words:
        """The terms of its name and description, without the examples."""
        return tuple(dict.fromkeys(self.name + terms(self._parts[0])[:12]))

    @cached_property
    def thing(self) -> Words:
        """For an id, what it is the id of."""
        described = terms(self._parts[0])[:2]
        return tuple(dict.fromkeys(word for word in (*self.name, *described) if word not in _ID_WORDS))

    @cached_property
    def examples(self) -> Words:
        return terms(self._parts[1])

    @cached_property
    def prefix(self) -> str:
        """What its ids start with, where an example shows that."""
        return next(
            (found for token in tokenize(self._parts[1]) if (found := prefix_of(token.text))), self.implied_prefix
        )

    @cached_property
    def pattern(self) -> str:
        """The look of the id that its description gives as an example."""
        return next((pattern_of(token.text) for token in tokenize(self._parts[1]) if token.is_value), "")

    @cached_property
    def sort(self) -> str:
        """The sort of token that it holds, or `prose`, or nothing where that is not known."""
        name, description = " ".join(split_words(self.label)), self.shape.description.lower()
        if self.shape.type in ("number", "integer"):
            said = f"{name} {self.shape.unit.lower()} {description}"
            return next((sort for sort, pattern in _MEASURES.items() if re.search(pattern, said)), "number")
        if self.shape.enum or self.shape.type not in ("string", "any"):
            return ""
        by_name = (sort for sort, pattern in _NAMED_SORTS.items() if re.search(pattern, name))
        by_description = (sort for sort, pattern in _DESCRIBED_SORTS.items() if re.search(pattern, description))
        by_last_word = {"number": "code", "no": "code", "channel": "channel"}.get(name.rpartition(" ")[2], "")
        # A value of the context has no description, and there `salesChannel` is as likely as `slackChannel`.
        named, described = next(by_name, ""), next(by_description, "")
        # A `file` that is "the URL of a file" is a URL.
        found = described if named in ("path", "code") and described in ADDRESSES else named or described
        found = found or (by_last_word if description else "")
        if not found and re.search(r"\b(street|postal|home|site|delivery) address", f"{name} {description}"):
            return "street"
        return found if found in (*ADDRESSES, "prose") else self.implied_sort or found

    @cached_property
    def role(self) -> int:
        """1 where things go to it, -1 where they come from it."""
        words = {*split_words(self.label), *terms(self._parts[0])[:3]}
        return bool(words & _TARGETS) - bool(words & _ORIGINS)

    @cached_property
    def _parts(self) -> tuple[str, str]:
        said, *examples = re.split(
            r"e\.g\.?|such as|for example|\blike\b|options?:", self.shape.description, maxsplit=1
        )
        return said.partition(";")[0], "".join(examples)[:300]


def slots(fields: tuple[Field, ...], path: Path = ()) -> Iterator[Slot]:
    """Each field, and the fields of those that are objects."""
    for field in fields:
        yield Slot(field, (*path, field.name), field.required)
        if len(path) < _DEEPEST - 1:
            yield from slots(field.fields, (*path, field.name))
