"""Text to tree. A line that cannot be read becomes a finding, and the other lines are still read."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import Any

from lark import Lark, UnexpectedInput, UnexpectedToken

from planner_core.errors import InputError
from planner_core.findings import Finding, Place
from planner_core.language.builder import Builder
from planner_core.language.grammar import COMMENT, GRAMMAR, QUOTED, STRING
from planner_core.language.tree import Expression, Line, Unreadable

MAX_PLAN = 200_000
MAX_LINE = 20_000

_QUOTED = re.compile(f"{STRING}|{QUOTED}|{COMMENT}|[\"'`].*")
_STEP_ID = re.compile(r"\s*`?([\w.\-]{1,100})`?\s*=")
_CLAUSE = re.compile(r"\s*(?:(?:if|for|after|and|or)\s+[^\s=]|&&|\|\|)")
_FORM = 'A step looks like `name = capability(input="value") if condition`.'
_FIXES = {
    **dict.fromkeys("“”‘’", 'Use straight quotes: "like this".'),
    **dict.fromkeys("\"'", "Close the text with the same quote, on the same line."),
    "=": "Compare with `==`, and give an input as `name=value`.",
    "%": "Write the number alone, without `%`.",
    "$": "Write the number alone, and name a value as `step.field`.",
    ";": "Put each step on a line of its own.",
    **dict.fromkeys("(.", "A plan holds no code. Its only functions are `ran`, `exists`, `first` and `len`."),
    "": "Finish the line, and close every bracket.",
}


def parse_lines(text: str) -> tuple[Line, ...]:
    if len(text) > MAX_PLAN:
        raise InputError(f"The plan has {len(text):,} characters, and the limit is {MAX_PLAN:,}.", "Split the flow.")
    return tuple(_parse_line(number, line) for number, line in _statements(text))


def parse_expression(text: str) -> Expression:
    """One value or guard. Raises `InputError` if it is not in the language."""
    expression: Expression = _parse(text, "expression")
    return expression


def _parse_line(number: int, text: str) -> Line:
    try:
        line: Line = replace(_parse(text, "line"), line=number)
    except InputError as error:
        step = _STEP_ID.match(text)
        place = Place(line=number, step=step[1] if step else None)
        text = text.encode(errors="backslashreplace").decode()
        return Unreadable(text, Finding(code="SYNTAX", message=error.message, fix=error.fix, place=place))
    return line


def _statements(text: str) -> Iterator[tuple[int, str]]:
    """Each statement with its line number. One goes on over indented lines in brackets, and lines that add a clause."""
    start, lines, depth = 0, list[str](), 0
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), 1):
        bare = _QUOTED.sub(lambda found: "" if found[0][0] == "#" else '""', line).strip()
        if not bare:
            continue
        inside = depth > 0 and (_indent(line) > _indent(lines[0]) or bare[0] in ")]}")
        if lines and not inside and not _CLAUSE.match(line):
            yield start, "\n".join(lines).strip()
            lines, depth = [], 0
        start = start if lines else number
        lines.append(line)
        depth += sum(map(bare.count, "([{")) - sum(map(bare.count, ")]}"))
    if lines:
        yield start, "\n".join(lines).strip()


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _parse(text: str, start: str) -> Any:
    if len(text) > MAX_LINE:
        raise InputError(f"The line is over {MAX_LINE:,} characters.", "Shorten it.")
    try:
        return _parser().parse(text, start)
    except UnexpectedInput as error:
        if isinstance(error, UnexpectedToken) and error.token.type == "$END":
            raise InputError("The line ends too early.", _FIXES[""]) from None
        rest = text[error.pos_in_stream or 0 :]
        shown = repr(rest.partition("\n")[0][:40])[1:-1]
        raise InputError(f"Cannot read `{shown}` at column {error.column}.", _FIXES.get(rest[:1], _FORM)) from None


@cache
def _parser() -> Lark:
    return Lark(GRAMMAR, parser="lalr", start=["line", "expression"], transformer=Builder(parse_expression))
