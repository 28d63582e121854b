"""Where a condition runs into its instruction with no mark between them."""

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
    PARTICLES,
    PREPOSITIONS,
    SUBJECTS,
    acts,
    is_participle,
    is_plural,
    listed,
    verb_of,
)
from planner_core.reading.forms import starts_command
from planner_core.reading.idioms import tells
from planner_core.reading.tokens import Token

_BINDING = DETERMINERS | SUBJECTS | AUXILIARIES | NEGATIONS | listed("to of don't")
"""A verb after one of these is no command."""
_DUE = re.compile(r"(is|are|has|have|needs?) to be|(should|must|can) |gets? |goes |go |needs? ")
_CONSEQUENCES = listed(
    "get gets go goes need needs should must pay pays qualify qualifies require requires belong belongs can may will"
)
_OTHER_BRANCH = listed("otherwise else and or but if unless everyone everything anyone anything")
_MESSAGES = listed("note email text sms comment remark")


def parted(chunk: Chunk, tokens: Sequence[Token]) -> Iterator[Chunk]:
    words = [token.word for token in tokens[chunk.first : chunk.stop]]
    if chunk.cues & {"if", "unless"} or "after" in chunk.cues or words[0] == "for":
        found = _command_after_condition(chunk, tokens, words)
    else:
        found = _rule(chunk, tokens, words) or _after_a_limit(chunk, words)
    for part in found or [chunk]:
        yield from _with_a_message(part, tokens) or [part]


def _after_a_limit(chunk: Chunk, words: list[str]) -> list[Chunk]:
    """As in "below $5 it is not worth it"."""
    offset = next((at for at, word in enumerate(words[:6]) if word.partition("'")[0] in SUBJECTS - {"who"}), 0)
    if offset < 2 or not (has_comparison(words[:3]) and words[0] in PREPOSITIONS | {"past", "beyond"}):
        return []
    at = chunk.first + offset
    return [
        replace(chunk, stop=at, closer=",", cues=chunk.cues | {"if"}),
        replace(chunk, start=at, first=at, cues={","}),
    ]


def _with_a_message(chunk: Chunk, tokens: Sequence[Token]) -> list[Chunk]:
    """The second action of "close it with a note on the file"."""
    words = [token.word for token in tokens[chunk.first : chunk.stop]]
    for offset in range(len(words) - 2):
        if words[offset] == "with" and _is_an_action(words[offset + 1 :]):
            at = chunk.first + offset
            # "Email it with a note saying why" is one message.
            if any(acts(verb_of(word)) & {"tell", "note"} for word in words[:offset]) or chunk.cues & {"if", "unless"}:
                return []
            second = replace(chunk, start=at, first=at + 1, cues={"and", "wish"})
            return [replace(chunk, stop=at, closer=""), second] if offset else [replace(second, start=chunk.start)]
    return []


def _is_an_action(words: list[str]) -> bool:
    """Whether what follows "with" is "a note on the file", or "the certificate emailed to her"."""
    if words[0] in ("a", "an") and _MESSAGES.intersection(words[1:3]):
        return True
    done = next((at for at, word in enumerate(words[2:5], 2) if is_participle(word)), 0)
    after = "".join(words[done + 1 : done + 2])
    return (
        words[0] == "the"
        and done > 0
        and (after in PARTICLES - {"on", "in"} or (after == "to" and tells(verb_of(words[done]))))
    )


def _command_after_condition(chunk: Chunk, tokens: Sequence[Token], words: list[str]) -> list[Chunk]:
    """As in "if he is a member give him credit" and "for new customers we need a deposit"."""
    following = {token.word for token in tokens[chunk.stop + 1 : chunk.stop + 2]}
    has_comma = chunk.closer == "," and not following & _OTHER_BRANCH
    for offset in range(2, min(len(words) - 1, 40)):
        at, word = chunk.first + offset, words[offset]
        head = replace(chunk, stop=at, closer=",")
        if words[0] == "for" and word in ("we", "i") and words[offset + 1] in ("need", "want") and at + 2 < chunk.stop:
            return [head, replace(chunk, start=at, first=at + 2, cues={",", "wish"})]
        commands = not has_comma and words[offset - 1] not in _BINDING and starts_command(tokens[at : chunk.stop])
        commands = commands and not has_comparison(words[offset : offset + 2])
        is_due = not has_comma and word in ("it", "they", "he", "she") and words[offset - 1] not in FUNCTION_WORDS
        is_due = is_due and words[offset - 1] not in ("leave", "let")
        commands = commands or (is_due and bool(_DUE.match(" ".join(words[offset + 1 : offset + 4]))))
        commands = commands or (word in ("there", "there's") and "nothing" in words[offset + 1 : offset + 3])
        if commands or (word == "there's" and not has_comma and has_comparison(words[:offset])):
            return [head, replace(chunk, start=at, first=at, cues={","})]
    return []


def _rule(chunk: Chunk, tokens: Sequence[Token], words: list[str]) -> list[Chunk]:
    """A rule about a kind of thing: "gold members get free delivery", "orders over $500 need approval"."""
    offset = next((at for at in range(2, min(len(words), 16)) if _opens_a_consequence(words, at)), 0)
    subject = [word for word in words[:offset] if word not in ("just", "only", "also", "ever", "always")]
    if not offset or chunk.cues & {"asks", "wish", "not", "else", "same", "because", "so"} or _is_command(words):
        return []
    plain = not any(token.is_value for token in tokens[chunk.first : chunk.first + offset])
    kind = (
        1 < len(subject) < 4
        and plain
        and (is_plural(subject[-1]) or subject[-1] in ("staff", "people"))
        and not FUNCTION_WORDS.intersection(subject)
    )
    which = len(subject) > 2 and is_plural(subject[0]) and subject[1] in ("who", "that", "with", "without")
    if not (kind or which or (has_comparison(subject) and words[0] not in SUBJECTS | {"the", "this"})):
        return []
    at = chunk.first + offset
    return [
        replace(chunk, stop=at, closer=",", cues=chunk.cues | {"if"}),
        replace(chunk, start=at, first=at, cues={",", "rule"}),
    ]


def _is_command(words: list[str]) -> bool:
    return bool(acts(words[0]) - {"buy"}) and not has_comparison(words[:3])


def _opens_a_consequence(words: list[str], at: int) -> bool:
    word, after = words[at], "".join(words[at + 1 : at + 2])
    if words[at - 1] in ("to", "that", "which", "who"):
        return False
    if word in ("has", "have", "is", "are", "you", "we"):
        is_due = (
            after == "to"
            or (word in ("we", "you") and bool(acts(after)))
            or after in ("can", "should", "must")
            or (is_participle(after) and acts(verb_of(after)))
        )
        return bool(is_due) and has_comparison(words[:at])
    return word in _CONSEQUENCES
