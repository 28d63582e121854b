"""The errors that a user can act on. Each names its cause and its fix."""

from collections.abc import Iterable
from difflib import get_close_matches


class PlandeskError(Exception):
    def __init__(self, message: str, fix: str = "") -> None:
        super().__init__(message, fix)
        self.message, self.fix = message, fix

    def __str__(self) -> str:
        return f"{self.message} {self.fix}".strip()


class InputError(PlandeskError):
    """Input that cannot be read, or that names something that does not exist."""


class RefusedError(PlandeskError):
    """An action that was understood and is not allowed."""


class WorkspaceError(PlandeskError):
    """A workspace that is locked, damaged or cannot be written."""


def suggest(wrong: str, known: Iterable[str], otherwise: str = "") -> str:
    """The fix for a name that does not exist: the nearest known name, else the choices if few, else `otherwise`."""
    names = {name.casefold(): name for name in known}
    if close := get_close_matches(wrong.casefold()[:100], names, n=1):
        return f"Did you mean `{names[close[0]]}`?"
    choices = f"Choose from {', '.join(f'`{name}`' for name in names.values())}." if 0 < len(names) <= 12 else ""
    return f"{choices} {otherwise}".strip()
