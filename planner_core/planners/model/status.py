"""The line that a waiting user sees while an answer streams in."""

import re
import time
from collections.abc import Callable
from dataclasses import dataclass

from pydantic import TypeAdapter, ValidationError

from planner_core.planners.model.answer import without_reasoning
from planner_core.planners.model.reply import Reply

INTERVAL = 0.1
"""The fewest seconds between two lines."""

_LONGEST = 300
# As far as it has arrived, without an escape that is only half there.
_RATIONALE = re.compile(r'"rationale"\s*:\s*"((?:[^"\\]|\\u[0-9a-fA-F]{4}|\\[^u])*)')
_STEP = re.compile(r'"\s*[\w`\-]+\s*=\s*[\w`.\-]+\(')
_TEXT = TypeAdapter(str)


@dataclass
class Status:
    progress: Callable[[str], None]
    _shown: str = ""
    _due: float = 0

    def show(self, reply: Reply) -> None:
        if time.monotonic() < self._due or not (reply.text or reply.thinking):
            return
        if (line := _line(reply)) != self._shown:
            self.progress(line)
            self._shown = line
        self._due = time.monotonic() + INTERVAL


def _line(reply: Reply) -> str:
    name, words = reply.endpoint.name, without_reasoning(reply.endpoint.hide(reply.text))
    if not (found := list(_RATIONALE.finditer(words))):
        return f"{name} is {'answering' if words else 'thinking'} (characters: {reply.thinking + len(reply.text):,})."
    steps = len(_STEP.findall(words, found[-1].end()))
    place = f"plan {len(found)}" + f", step {steps}" * bool(steps)
    return f"{name} is writing {place}: {_readable(found[-1][1])}".rstrip(": ")


def _readable(escaped: str) -> str:
    """A model's words reach a terminal, so they hold no control character."""
    try:
        text = _TEXT.validate_json(f'"{escaped}"')
    except ValidationError:
        text = escaped
    return "".join(filter(str.isprintable, " ".join(text.split())))[:_LONGEST]
