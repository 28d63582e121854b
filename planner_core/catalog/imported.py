"""What was read from one file, and all that was changed or left out on the way."""

import html
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Literal

from planner_core.catalog.capability import Capability, Catalog
from planner_core.errors import InputError
from planner_core.records import Record

MAX_CAPABILITIES = 20_000
MAX_DESCRIPTION = 1000

_BREAKS = re.compile(r"</?(?:p|br|div|ul|ol|li|blockquote|h[1-6]|table|t[rdh]|thead|tbody|pre|hr)\b[^<>]*>", re.I)
_MARKS = re.compile(r"</?(?:a|b|i|em|strong|code|span|tt|u|sup|sub|img|small)(?:\s[^<>]*)?/?>|\*\*", re.I)
_LINK = re.compile(r"!?\[([^\[\]]*)\]\([^()\s]*\)")


class Note(Record):
    """One thing that an import did, and the capabilities or parts of the file that it did it to."""

    kind: Literal["skipped", "changed"]
    reason: str
    subjects: tuple[str, ...] = ()


class Operation(Record):
    """Where a capability stands in its API."""

    method: str = ""
    path: str = ""
    tags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Imported:
    catalog: Catalog
    format: str
    file: str = ""
    """The name of an upload, or the whole path of a file on disk."""
    title: str = ""
    notes: tuple[Note, ...] = ()
    operations: dict[str, Operation] = field(default_factory=dict)


class LimitError(InputError):
    """Stops the whole import, where another error only skips one capability."""


@dataclass
class Report:
    """Gathers an import as a reader goes through a file."""

    file: str
    capabilities: dict[str, Capability] = field(default_factory=dict)
    operations: dict[str, Operation] = field(default_factory=dict)
    _notes: dict[tuple[Literal["skipped", "changed"], str], dict[str, None]] = field(default_factory=dict)
    _pending: list[str] = field(default_factory=list)

    def changed(self, *reasons: str) -> None:
        """Of the capability that is being read."""
        self._pending += reasons

    def note(self, kind: Literal["skipped", "changed"], reason: str, subject: str) -> None:
        self._notes.setdefault((kind, reason), {})[subject] = None

    @contextmanager
    def reading(self, subject: str) -> Iterator[None]:
        """An error in the block skips this one capability, with the error as the reason."""
        self._pending = []
        try:
            yield
        except LimitError as error:
            raise InputError(f"{self.file}: {error.message}", error.fix) from None
        except InputError as error:
            self.note("skipped", str(error), subject)
        else:
            for reason in self._pending:
                self.note("changed", reason, subject)

    def add(self, capability: Capability) -> None:
        if not is_name(capability.id):
            raise InputError("Its name is blank, over 200 characters long, or holds a character that cannot be seen.")
        if self.capabilities.setdefault(capability.id, capability) is not capability:
            raise InputError("An earlier entry has the same name, and is the one that was kept.")

    def expect(self, count: int) -> None:
        if count > MAX_CAPABILITIES:
            raise InputError(f"{self.file} has more than {MAX_CAPABILITIES:,} capabilities.", "Keep what is needed.")

    def description(self, *texts: object) -> str:
        """One text from a title and a longer account, which often begins by repeating the title."""
        parts = [part for text in texts if (part := plain(text))]
        if len(parts) > 1 and parts[1].casefold().startswith(parts[0].casefold().rstrip(".")):
            del parts[0]
        whole = " ".join([*(part if part[-1] in ".!?:" else f"{part}." for part in parts[:-1]), *parts[-1:]])
        if len(whole) > MAX_DESCRIPTION:
            self.changed(f"Its description is shortened to {MAX_DESCRIPTION:,} characters.")
        return shortened(whole, MAX_DESCRIPTION)

    def finished(self, format: str, title: str = "") -> Imported:
        notes = tuple(Note(kind=kind, reason=why, subjects=tuple(of)) for (kind, why), of in self._notes.items())
        if not self.capabilities:
            causes = [f"{note.subjects[0]}: {note.reason}" for note in notes if note.kind == "skipped"]
            raise InputError(
                f"{self.file} ({format}) holds no capability that can be imported.",
                " ".join(causes[:3]) or "Check that it is the right file, and that it lists at least one.",
            )
        catalog = Catalog(capabilities=tuple(self.capabilities.values()))
        return Imported(catalog, format, self.file, title, notes, self.operations)


def is_name(name: str) -> bool:
    return 0 < len(name) <= 200 and name.isprintable() and name == name.strip()


def plain(text: object) -> str:
    """A description without its HTML tags and link targets."""
    if not isinstance(text, str):
        return ""
    text = _LINK.sub(r"\1", _MARKS.sub("", _BREAKS.sub(" ", text[: 5 * MAX_DESCRIPTION])))
    return " ".join(html.unescape(text).split())


def shortened(text: str, most: int) -> str:
    """Whole sentences where it can."""
    if len(text) <= most:
        return text
    end = text.rfind(". ", 0, most)
    return text[: end + 1] if end > most // 4 else text[: most - 1].rstrip() + "…"


def some(names: Iterable[str], most: int = 6) -> str:
    """The first few, in a message."""
    every = [f"`{name}`" for name in names]
    return ", ".join(every[:most]) + (f" and {len(every) - most:,} more" if len(every) > most else "")
