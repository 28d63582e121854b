"""The requests that a flow answers: exact wordings, and templates with typed slots."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from planner_core.errors import InputError
from planner_core.flows.wording import Token, keys, slot_key, tokens
from planner_core.hashing import digest
from planner_core.language import show_value
from planner_core.records import Record
from planner_core.values import Scalar, number

type SlotKind = Literal["pattern", "choice", "number", "integer", "text", "email", "date", "channel", "file", "uuid"]
type Values = dict[str, Scalar]
type Way = tuple[str, ...]
"""The keys of the tokens that may stand in one place of a trigger."""

KINDS: dict[SlotKind, tuple[str, str]] = {
    "number": ("a number, 0 or more", "12.50"),
    "integer": ("a whole number, 0 or more", "12"),
    "text": ("any quoted text", '"some text"'),
    "email": ("any email address", "name@example.com"),
    "date": ("a date, written like 2030-01-31", "2030-01-31"),
    "channel": ("any channel, written like #general", "#general"),
    "file": ("any file's name or path", "report.csv"),
    "uuid": ("any UUID", "12345678-1234-1234-1234-123456789012"),
}
"""What each kind that needs no pattern or choices reads, and an example."""

_HOLE = r"\{(?P<name>[^\W\d][\w-]*)(?::(?P<form>[^{}\s]+))?\}"
_HOLE_OR_ESCAPED = re.compile(rf"(?P<escape>\{{)?{_HOLE}(?(escape)\}})")


class Slot(Record):
    """A place in a template, which gives the flow's input of that name its value."""

    name: str
    kind: SlotKind
    pattern: str = ""
    """As in `ORD-#` or `ch_*`: `#` is digits, and `*` letters and digits. Never a regular expression."""
    choices: tuple[Scalar, ...] = ()
    example: Scalar = None
    """The value that it was made from, if any."""

    @property
    def noun(self) -> str:
        if self.kind == "choice":
            return f"one of {', '.join(map(str, self.choices))}"
        if self.kind == "pattern":
            return f"an id like {self.pattern.replace('#', '123').replace('*', 'A1B2')}"
        return KINDS[self.kind][0]

    @cached_property
    def ways(self) -> dict[Way, str]:
        """Each with an example of it."""
        if self.kind == "choice":
            return {way: spelt for way, (spelt, _) in self._spellings.items()}
        example = re.sub("[#*]", "1", self.pattern) if self.kind == "pattern" else KINDS[self.kind][1]
        return {(slot_key(self.pattern or self.kind),): example}

    def value(self, found: Sequence[Token]) -> Scalar:
        """Of tokens that are one of its ways."""
        if self.kind == "choice":
            return self._spellings[tuple(token.key for token in found)][1]
        return number(found[0].text.replace(",", "")) if self.kind in ("number", "integer") else found[0].text

    @cached_property
    def _spellings(self) -> dict[Way, tuple[str, Scalar]]:
        """A spelling that two choices share stands for neither."""
        found: dict[Way, dict[Scalar, str]] = {}
        for choice in self.choices:
            for way, spelt in spellings(choice).items():
                found.setdefault(way, {})[choice] = spelt
        return {
            way: (spelt, choice)
            for way, meant in found.items()
            for choice, spelt in meant.items()
            if way and len(meant) == 1
        }


def spellings(choice: Scalar) -> dict[Way, str]:
    """`IN_PROGRESS` is also typed as two words."""
    text = choice if isinstance(choice, str) else show_value(choice)
    return {tuple(token.key for token in tokens(spelt)): spelt for spelt in (text, text.replace("_", " "))}


class Part(NamedTuple):
    """A fixed token of a trigger, or a slot."""

    ways: Mapping[Way, str]
    slot: Slot | None = None

    def fits(self, offered: Sequence[Sequence[str]], at: int) -> Iterator[int]:
        """Where it could end, if it began at this one of the tokens whose keys are `offered`."""
        for way in self.ways:
            if len(way) <= len(offered) - at and all(key in offered[at + step] for step, key in enumerate(way)):
                yield at + len(way)


class Trigger(Record):
    wording: str
    """`{name}` stands for a slot, `"{name}"` for one of quoted text, and `{{name}}` for those very characters."""
    slots: tuple[Slot, ...] = ()

    @cached_property
    def parts(self) -> tuple[Part, ...]:
        named, text, places = {slot.name: slot for slot in self.slots}, "", {}
        for piece in pieces(self.wording):
            if isinstance(piece, Hole):
                if piece.name not in named:
                    raise InputError(f"The trigger “{self.wording}” does not say what `{piece.name}` is.")
                # Where a value would run into its neighbour, as a number does after a minus sign, so does this.
                slot, start = named[piece.name], len(text)
                text += "x" if slot.kind in ("choice", "text") else "".join(slot.ways.values())
                places[start, len(text)] = slot
            else:
                text += piece
        parts = []
        for token in tokens(text):
            if (place := (token.start, token.end)) in places and token.quoted == (places[place].kind == "text"):
                parts.append(Part(places[place].ways, places.pop(place)))
            else:
                parts.append(Part({(token.key,): text[token.start - token.quoted : token.end + token.quoted]}))
        for slot in places.values():
            raise InputError(
                f"The slot `{slot.name}` does not stand alone in “{self.wording}”.",
                'A slot is a whole word, as in {orderId:ORD-#}, or all of a quoted text, as in "{note}".',
            )
        return tuple(parts)

    @property
    def signature(self) -> int:
        """The same for triggers that match the same requests."""
        return int(digest([sorted(part.ways) for part in self.parts])[:15], 16)

    def readings(self, goal: Sequence[Token]) -> list[Values]:
        """The slots' values, if it matches the whole goal. With more than one, the goal is ambiguous."""
        offered = [keys(token) for token in goal]
        states: list[tuple[int, Values]] = [(0, {})]
        for part in self.parts:
            ahead: list[tuple[int, Values]] = []
            for at, values in states:
                for end in part.fits(offered, at):
                    read = {part.slot.name: part.slot.value(goal[at:end])} if part.slot else {}
                    # A slot that stands twice is one value. Two readings up to a place are enough to know of.
                    if read | values == values | read and sum(place == end for place, _ in ahead) < 2:
                        ahead.append((end, values | read))
            states = ahead
        return [values for at, values in states if at == len(goal)]

    def filled(self, fill: Callable[[Slot], str]) -> str:
        """The wording as it would be typed, with a text in the place of each slot."""
        named = {slot.name: slot for slot in self.slots}
        return "".join(fill(named[one.name]) if isinstance(one, Hole) else one for one in pieces(self.wording))


class Hole(NamedTuple):
    name: str
    form: str = ""


def pieces(wording: str) -> Iterator[str | Hole]:
    at = 0
    for found in _HOLE_OR_ESCAPED.finditer(wording):
        yield wording[at : found.start()]
        yield found[0][1:-1] if found["escape"] else Hole(found["name"], found["form"] or "")
        at = found.end()
    yield wording[at:]


def escaped(text: str) -> str:
    """`text` as a wording with no slot."""
    return re.sub(_HOLE, r"{\g<0>}", text)
