"""Triggers that a request nearly matches, and how it differs from them. A near miss is only ever suggested."""

from collections.abc import Iterable, Iterator, Sequence
from difflib import SequenceMatcher

from planner_core.flows.triggers import Part, Trigger
from planner_core.flows.wording import Token, joined, keys, reads_two_ways, tokens
from planner_core.records import Record

MOST = 3
_ALIKE = 0.65
_MOST_DIFFERENCES = 3
_LONGEST_QUOTE = 80


class NearMiss(Record):
    flow: str
    """Its name."""
    trigger: Trigger
    differences: tuple[str, ...]
    """Each goes on from "The request"."""


def near_misses(goal: str, triggers: Iterable[tuple[str, Trigger]]) -> tuple[NearMiss, ...]:
    """Of triggers with their flows' names, the nearest of each of the nearest flows."""
    words = tokens(goal)
    found = (_compared(goal, words, name, trigger) for name, trigger in triggers)
    nearest: dict[str, NearMiss] = {}
    for _, miss in sorted(filter(None, found), key=lambda pair: (-pair[0], pair[1].flow)):
        nearest.setdefault(miss.flow, miss)
    return tuple(nearest.values())[:MOST]


def _compared(goal: str, words: Sequence[Token], name: str, trigger: Trigger) -> tuple[float, NearMiss] | None:
    if trigger.readings(words):
        return None
    parts = trigger.parts
    signs = [next(iter(part.ways), ("",))[0] for part in parts]
    ordered = sorted(zip(parts, signs, strict=True), key=lambda pair: pair[0].slot is None)
    meant = {key: sign for part, sign in ordered for way in part.ways for key in way}
    typed = [next((meant[key] for key in keys(word) if key in meant), word.key) for word in words]
    alignment = SequenceMatcher(None, signs, typed)
    edits = [edit for edit in alignment.get_opcodes() if edit[0] != "equal"]
    holds_all = len(parts) > 1 and all(edit[0] == "insert" for edit in edits)
    if alignment.ratio() < _ALIKE and not holds_all:
        return None
    told = [text for _, a, a_end, b, b_end in edits for text in _told(goal, parts[a:a_end], words[b:b_end])]
    differences = tuple(told[:_MOST_DIFFERENCES]) or ("does not give each input one value",)
    return alignment.ratio(), NearMiss(flow=name, trigger=trigger, differences=differences)


def _told(goal: str, parts: Sequence[Part], words: Sequence[Token]) -> Iterator[str]:
    typed = words and _quoted(goal[words[0].start - words[0].quoted : words[-1].end + words[-1].quoted])
    slot = parts[0].slot if len(parts) == 1 else None
    fixed = (f"{{{part.slot.name}}}" if part.slot else next(iter(part.ways.values())) for part in parts)
    wanted = slot.noun if slot else _quoted(joined(fixed))
    if slot and slot.kind in ("number", "integer") and words and reads_two_ways(words[0].key):
        yield f"has {typed}, which is another number in other countries (drop the mark, or add a fourth decimal)"
    elif words and parts:
        yield f"has {typed} in place of {wanted}"
    else:
        yield f"adds {typed}" if words else f"lacks {wanted}"


def _quoted(text: str) -> str:
    return f"“{text[:_LONGEST_QUOTE]}{'…' * (len(text) > _LONGEST_QUOTE)}”"
