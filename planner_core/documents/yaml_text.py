"""YAML that means what the same JSON would, within limits on nesting and aliases."""

import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import islice
from typing import Any

import simplejson
import yaml

from planner_core.documents.checks import empty, exact, refuse_surrogates, twice, within
from planner_core.documents.json_text import MEANT_AS_JSON
from planner_core.errors import InputError
from planner_core.values import MAX_DEPTH, Scalar, Value, to_value, too_deep

MAX_REPEATED = 500_000
"""How many values a YAML file's aliases may stand for in all. Text counts once more for each 100 characters."""

# With a long unsigned exponent, as in `123e4567`, it is a hexadecimal id.
_NUMBER = re.compile(r"-?(?:(?:0|[1-9][0-9]*)(?:\.[0-9]+)?|\.[0-9]+)(?:[eE](?:[-+][0-9]+|[0-9]{1,3}))?")
_WORDS: dict[str, Scalar] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
}
_TAG = "tag:yaml.org,2002:"
_TAGGED: dict[str, tuple[type, ...]] = {
    f"{_TAG}null": (type(None),),
    f"{_TAG}bool": (bool,),
    f"{_TAG}int": (int,),
    f"{_TAG}float": (int, Decimal),
}


def write_yaml(data: object) -> str:
    """YAML that gives the same value here and in readers that take `NO` for false or `010` for eight."""
    # The Python emitter, so that the bytes do not depend on which libyaml is installed.
    # Text on its own gets a `---`, since it could otherwise be taken for JSON.
    node, alone = _node(value := to_value(data)), isinstance(value, str)
    return yaml.serialize(node, Dumper=yaml.SafeDumper, allow_unicode=True, width=sys.maxsize, explicit_start=alone)


def parse_yaml(text: str, name: str) -> Value:
    reader = _YamlReader(yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))
    try:
        documents = list(islice(reader.documents(), 2))
    except yaml.MarkedYAMLError as error:
        # Some releases of libyaml look far enough ahead to meet their own limit first.
        if "nesting depth" in str(error.problem):
            raise within(name, too_deep()) from None
        mark, opened = error.problem_mark, error.context_mark
        place = f" at line {mark.line + 1}, column {mark.column + 1}" if mark else ""
        context = f" ({error.context} from line {opened.line + 1})" if opened and error.context else ""
        raise InputError(f"{name} is not valid YAML{place}: {error.problem}{context}.", _yaml_fix(text)) from None
    except yaml.YAMLError as error:
        raise InputError(
            f"{name} is not valid YAML: {str(error).splitlines()[0]}.", "Remove that character, or escape it."
        ) from None
    except InputError as error:
        raise within(f"{name}, line {reader.line}", error) from None
    if len(documents) > 1:
        raise InputError(f"{name} holds more than one YAML document.", "Remove the `---` between them, or keep one.")
    if not documents:
        raise empty(name)
    try:
        # Copies what aliases share, and measures the depth that they add.
        return to_value(documents[0])
    except InputError as error:
        raise within(name, error) from None


def _yaml_fix(text: str) -> str:
    if text.lstrip().startswith("```"):
        return "Remove the ``` lines around it."
    if pasted := re.search(r"(?:^|[ :-])\xa0", text, re.M):
        line = text.count("\n", 0, pasted.end()) + 1
        return f"Line {line} has a no-break space: type an ordinary one."
    return "Indent with spaces, not tabs, and put quotes around text that holds `: ` or starts with a symbol."


@dataclass
class _YamlReader:
    """Builds values from the parser's events. libyaml's own composer recurses in C, and a deep file would crash it."""

    events: Iterator[Any]
    anchors: dict[str, tuple[Value, int]] = field(default_factory=dict)
    size: int = 0
    repeated: int = 0
    line: int = 1

    def documents(self) -> Iterator[Value]:
        for event in self.events:
            if _kind(event) == "DocumentStart" and not _is_plain(first := next(self.events), ""):
                yield self.value(first, 0)

    def value(self, event: Any, depth: int, as_key: bool = False) -> Value:
        self.line, kind, before = event.start_mark.line + 1, _kind(event), self.size
        if depth > MAX_DEPTH:
            raise too_deep()
        if kind == "Alias":
            return self.alias(event.anchor)
        value: Value
        self.size += 1
        if kind == "Scalar":
            self.size += len(event.value) // 100
            value = event.value if as_key else _scalar(event)
        elif event.tag not in (None, "!", f"{_TAG}seq", f"{_TAG}map"):
            raise _unknown_tag(event.tag)
        elif kind == "SequenceStart":
            value = [self.value(item, depth + 1) for item in self.until("SequenceEnd")]
        else:
            value = self.mapping(depth + 1)
        if event.anchor:
            self.anchors[event.anchor] = value, self.size - before
        return value

    def until(self, end: str) -> Iterator[Any]:
        while _kind(event := next(self.events)) != end:
            yield event

    def mapping(self, depth: int) -> dict[str, Value]:
        own: dict[str, Value] = {}
        merged: dict[str, Value] | None = None
        for event in self.until("MappingEnd"):
            key, merges = self.value(event, depth, as_key=True), _is_plain(event, "<<")
            if not isinstance(key, str):
                raise InputError("A key is not text.", "Put quotes around it.")
            if (merged is not None) if merges else (key in own):
                raise twice(key)
            value = self.value(next(self.events), depth)
            if merges:
                merged = _merged(value if isinstance(value, list) else [value])
            else:
                own[key] = value
        return merged | own if merged else own

    def alias(self, anchor: str) -> Value:
        if anchor not in self.anchors:
            raise InputError(
                f"`*{anchor}` names no complete value before it.", f"Define `&{anchor}` first, or put text in quotes."
            )
        value, size = self.anchors[anchor]
        self.size += size
        self.repeated += size
        if self.repeated > MAX_REPEATED:
            raise InputError(f"Its aliases expand to more than {MAX_REPEATED:,} values.", "Use fewer aliases.")
        return value


def _kind(event: object) -> str:
    return type(event).__name__.removesuffix("Event")


def _is_plain(event: Any, text: str) -> bool:
    return _kind(event) == "Scalar" and not event.style and not event.tag and event.value == text


def _merged(sources: list[Value]) -> dict[str, Value]:
    merged: dict[str, Value] = {}
    for source in reversed(sources):
        if not isinstance(source, dict):
            raise InputError("`<<` merges something that is not an object.", "Give it an alias of an object.")
        merged |= source
    return merged


def _scalar(event: Any) -> Scalar:
    text: str = event.value
    if event.tag in ("!", f"{_TAG}str", f"{_TAG}timestamp") or (event.style and not event.tag):
        return text
    value = _plain(text)
    if event.tag and type(value) not in _TAGGED.get(event.tag, ()):
        raise _unknown_tag(event.tag)
    return value


def _plain(text: str) -> Scalar:
    """Only what JSON would call a number, a boolean or null is one. `NO`, `010` and `12:30` are text."""
    return exact(text) if _NUMBER.fullmatch(text) else _WORDS.get(text, text)


def _unknown_tag(tag: str) -> InputError:
    return InputError(f"The tag `{tag.replace(_TAG, '!!')}` cannot be read here.", "Remove it, or put text in quotes.")


def _node(value: Value) -> yaml.Node:
    match value:
        case dict():
            return yaml.MappingNode(f"{_TAG}map", [(_node(key), _node(item)) for key, item in value.items()])
        case list():
            return yaml.SequenceNode(f"{_TAG}seq", [_node(item) for item in value])
        case str():
            refuse_surrogates(value)
            return yaml.ScalarNode(f"{_TAG}str", value, style=_style(value))
        case Decimal():
            return yaml.ScalarNode(f"{_TAG}float", f"{value:f}")
    return yaml.ScalarNode(_TAG + ("null" if value is None else type(value).__name__), simplejson.dumps(value))


def _style(text: str) -> str | None:
    """None leaves it to the emitter, which quotes whatever YAML 1.1 would misread."""
    if not text.replace("\n", "").isprintable():
        return '"'
    if "\n" in text:
        return "|"
    numeric = re.fullmatch(r"[-+]?(?:[0-9._]+(?:[eE][-+]?[0-9]+)?|0o[0-7]+)", text)
    return "'" if numeric or text in ("y", "Y", "n", "N") or MEANT_AS_JSON.match(text) else None
