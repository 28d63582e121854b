"""Where a condition runs into its instruction with no mark between them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from planner_core.reading.chunks import Chunk
from planner_core.reading.conditions import has_comparison
from planner_core.reading.english import (
    AUXILIARIES,
    DETERMINERS,
    FUNCTION_WORDS,
    NEGATIONS,
    SUBJECTS,
    acts,
    is_plural,
    listed,
)
from planner_core.reading.forms import starts_command
from planner_core.reading.tokens import Token

_BINDING = DETERMINERS | SUBJECTS | AUXILIARIES | NEGATIONS | listed("to of don't")
"""A verb after one of these is no command."""
_DUE = re.compile(r"(is|are|has|have|needs?) to be|(should|must) be|gets? \w+ed")
_CONSEQUENCES = listed("get gets go goes need needs should must pay pays qualify qualifies require requires")


def parted(chunk: Chunk, tokens: Sequence[Token]) -> Iterator[Chunk]:
    words = [token.word for token in tokens[chunk.first : chunk.stop]]
    if chunk.cues & {"if", "unless", "after"} or words[0] == "for":
        found = _command_after_condition(chunk, tokens, words)
    else:
        found = _rule(chunk, tokens, words)
    yield from found or [chunk]


def _command_after_condition(chunk: Chunk, tokens: Sequence[Token], words: list[str]) -> list[Chunk]:
    """As in "if he is a member give him credit" and "for new customers we need a deposit"."""
    following = {token.word for token in tokens[chunk.stop + 1 : chunk.stop + 2]}
    has_comma = chunk.closer == "," and not following & {"otherwise", "else", "and", "or", "but", "if"}
    for offset in range(2, min(len(words) - 1, 40)):
        at, word = chunk.first + offset, words[offset]
        head = replace(chunk, stop=at, closer=",")
        if words[0] == "for" and word in ("we", "i") and words[offset + 1] in ("need", "want") and at + 2 < chunk.stop:
            return [head, replace(chunk, start=at, first=at + 2, cues={",", "wish"})]
        commands = not has_comma and words[offset - 1] not in _BINDING and starts_command(tokens[at : chunk.stop])
        is_due = not has_comma and word in ("it", "they") and words[offset - 1] not in FUNCTION_WORDS
        commands = commands or (is_due and bool(_DUE.match(" ".join(words[offset + 1 : offset + 4]))))
        if commands or (word == "there's" and not has_comma and has_comparison(words[:offset])):
            return [head, replace(chunk, start=at, first=at, cues={","})]
    return []


def _rule(chunk: Chunk, tokens: Sequence[Token], words: list[str]) -> list[Chunk]:
    """A rule about a kind of thing: "gold members get free delivery", "orders over $500 need approval"."""
    offset = next((at for at, word in enumerate(words[2:12], 2) if word in _CONSEQUENCES), 0)
    subject = [word for word in words[:offset] if word not in ("just", "only", "also", "ever", "always")]
    if not offset or chunk.cues & {"asks", "wish", "not", "else", "same", "because", "so"} or acts(words[0]) - {"buy"}:
        return []
    plain = not any(token.is_value for token in tokens[chunk.first : chunk.first + offset])
    kind = (
        1 < len(subject) < 4
        and plain
        and (is_plural(subject[-1]) or subject[-1] in ("staff", "people"))
        and not FUNCTION_WORDS.intersection(subject)
    )
    which = len(subject) > 2 and is_plural(subject[0]) and subject[1] in ("who", "that", "with", "without")
    if not (kind or which or (has_comparison(subject) and words[0] not in SUBJECTS | {"the"})):
        return []
    at = chunk.first + offset
    return [
        replace(chunk, stop=at, closer=",", cues=chunk.cues | {"if"}),
        replace(chunk, start=at, first=at, cues={",", "rule"}),
    ]
