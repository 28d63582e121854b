"""The form of a model's answer, and how its words become plans."""

import json
import re
from dataclasses import dataclass
from typing import Any

from pydantic import JsonValue, ValidationError

from planner_core.errors import InputError
from planner_core.language import parse_lines
from planner_core.plan import Plan
from planner_core.planners.model.revision import applied, removal
from planner_core.planners.planner import Candidate
from planner_core.records import Record


def _object(**properties: object) -> dict[str, object]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


_TEXTS = {"type": "array", "items": {"type": "string"}}
# Flat, with every field required and no union, pattern or length: all that every provider's strict mode takes.
SCHEMA = _object(
    plans={"type": "array", "items": _object(rationale={"type": "string"}, steps=_TEXTS)}, unsupported=_TEXTS
)

# Some chat templates write the opening tag themselves, so only the closing one arrives.
_REASONING = re.compile(r"\A(?:.*?</think(?:ing)?>|\s*<think(?:ing)?>.*)", re.S)
_START = re.compile(r'\{\s*"(?:plans|unsupported)"\s*:')


@dataclass(frozen=True)
class Answer:
    candidates: tuple[Candidate, ...] = ()
    unsupported: tuple[str, ...] = ()
    problem: str = ""
    """Why the words are not an answer. Nothing is salvaged from such words: half a plan looks like a whole one."""


class _Plan(Record):
    rationale: str
    steps: list[JsonValue]


class _Answer(Record):
    plans: list[_Plan]
    unsupported: tuple[str, ...] = ()


def without_reasoning(text: str) -> str:
    """Reasoning often holds a first try at the answer, which must not be taken for it."""
    try:
        json.loads(text)
    except ValueError, RecursionError:
        return _REASONING.sub("", text).strip()
    return text


def read_answer(text: str, base: Plan | None = None) -> Answer:
    """Code fences and prose round the one JSON object are passed over. With `base`, the lines are changes to it."""
    try:
        given = _Answer.model_validate_json(_only_object(text))
        plans = (Candidate(_plan(plan.steps, base), plan.rationale) for plan in given.plans)
        return Answer(tuple(plans), tuple(filter(None, map(str.strip, given.unsupported))))
    except InputError as error:
        return Answer(problem=error.message)
    except ValidationError as error:
        first = error.errors()[0]
        return Answer(problem=f"The JSON is wrong at `{'.'.join(map(str, first['loc']))[:80]}`: {first['msg']}.")


def _plan(entries: list[JsonValue], base: Plan | None) -> Plan:
    if base is None:
        return Plan.parse("\n".join(map(_line, entries)))
    names = [removal(entry.strip()) if isinstance(entry, str) else None for entry in entries]
    changes = _plan([entry for entry, name in zip(entries, names, strict=True) if not name], None)
    return applied(base, changes.lines, list(filter(None, names)))


def _only_object(text: str) -> str:
    if not (start := _START.search(text)):
        raise InputError('The answer holds no JSON object with "plans".')
    try:
        _, end = json.JSONDecoder(object_pairs_hook=_once).raw_decode(text, start.start())
    except ValueError, RecursionError:
        raise InputError("The JSON is cut off or malformed.") from None
    # After a bracket that closed too soon, the rest of the answer would be taken for prose.
    if _START.search(text, end) or re.match(r'\s*[,\]}{"]', text[end:]):
        raise InputError("The answer holds more than one JSON object.")
    return text[start.start() : end]


def _once(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(merged := dict(pairs)) < len(pairs):
        raise InputError("A JSON object has the same key twice.")
    return merged


def _line(entry: JsonValue) -> str:
    """An entry of `steps` as a line that stands alone, marked as unreadable if it would not.

    The parser skips a comment, and joins a lone `if ...` to the line above, where it would guard the wrong step.
    """
    text = entry.strip() if isinstance(entry, str) else json.dumps(entry, ensure_ascii=False)
    lines = parse_lines(text)
    if lines and parse_lines(f"above = open(\n{text}")[1:] == lines:
        return text
    return " ".join(["??", *text.split()])
