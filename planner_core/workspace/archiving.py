"""Backing a workspace up, and restoring it."""

from contextlib import suppress
from dataclasses import dataclass
from os.path import lexists
from pathlib import Path

from planner_core.errors import InputError, PlandeskError, RefusedError, WorkspaceError
from planner_core.flows import Flow
from planner_core.flows.history import History
from planner_core.render.words import counted, listed
from planner_core.settings import Settings
from planner_core.store import Store
from planner_core.store.backups import add_journals, back_up, swap_in, unpacked
from planner_core.store.database import KEY_FILE, RUNS
from planner_core.workspace.base import Base
from planner_core.workspace.keys import stored_key
from planner_core.workspace.verification import verify


@dataclass(frozen=True)
class Backup:
    file: str
    entries: int
    holds_key: bool
    runs: int

    def __str__(self) -> str:
        key = " It holds the private signing key, with which anyone could sign flows: keep it as you would a password."
        runs = f" It holds the values that {counted(self.runs, 'run')} worked on." * bool(self.runs)
        return f"Wrote {self.file}, with {counted(self.entries, 'ledger entry')}.{key * self.holds_key}{runs}"


@dataclass(frozen=True)
class Restored:
    entries: int
    set_aside: str | None
    """The folder that holds what was there before."""
    warnings: tuple[str, ...]

    def __str__(self) -> str:
        aside = f" What was there is now the workspace {self.set_aside}." if self.set_aside else ""
        return "\n".join([f"Restored {counted(self.entries, 'ledger entry')}.{aside}", *self.warnings])


class Archiving(Base):
    def backup(self, file: str | Path) -> Backup:
        """The records, signing key, settings and run journals, in a new file that only its owner may read."""
        self._keeper(None)
        if lexists(file) or self.owns(Path(file)):
            raise InputError(f"{file} already exists, or is one of the workspace's own files.", "Choose another name.")
        entries, names = back_up(self._store, Path(file).absolute())
        return Backup(str(file), entries, KEY_FILE in names, sum(name.startswith(f"{RUNS}/") for name in names))

    def restore(self, file: str | Path, *, by: str | None = None) -> Restored:
        """Put a back-up in place, once it has been checked. What was there is kept in a folder inside the workspace."""
        who = self._keeper(by)
        with unpacked(self._store, Path(file)) as restored:
            try:
                Settings.load(restored.folder)
                key = stored_key(restored.folder)
                found = verify(restored, key.public_key() if key else None)
            except PlandeskError as error:
                cause = error.message.replace(f"{restored.folder}/", "its ")
                raise InputError(f"{file} cannot be restored: {cause}", "Nothing was changed.") from None
            if not found.holds:
                raise RefusedError(
                    f"The ledger in {file} does not verify. {found.problems[0].message}",
                    "Nothing was changed. Use an earlier back-up. To look into this one, unzip it: it is a workspace.",
                )
            with restored.write() as session:
                session.ledger.append("RESTORED", "workspace", who, {"entries": found.entries, "head": found.head})
            aside, runs = swap_in(self._store, restored), add_journals(self._store, restored)
        warnings = self._undone(aside, found.head) if aside else []
        if runs:
            warnings.append(
                f"{counted(runs, 'run')} came back as of the back-up. Before resuming one, check what it did since."
            )
        return Restored(found.entries, str(aside) if aside else None, tuple(warnings))

    def _undone(self, aside: Path, head: str) -> list[str]:
        """What was done after the back-up, if the old file can still say."""
        with suppress(WorkspaceError):
            with Store(aside, self.settings.lock_wait).read() as old:
                shared, (last, _) = old.entry_with(head) or 0, old.ledger.head()
                histories = old.histories()
            with self._store.read() as session:
                usable = {flow.signature for one in session.histories() for flow in _unrevoked(one)}
            revoked = (one.version(number) for one in histories for number in one.revoked)
            back = [flow.ref for flow in revoked if flow.signature in usable]
            lost = f"{counted(last - shared, 'entry')} of the old ledger {'is' if last - shared == 1 else 'are'}"
            return [
                *[f"{lost} not in the back-up."] * (last > shared),
                *[f"The back-up does not know that {listed(back)} had been revoked. Revoke again."] * bool(back),
            ]
        return ["The old records cannot be read, so what was done since the back-up is not known."]

    def _keeper(self, by: str | None) -> str | None:
        if self.tenants is not None:
            raise RefusedError("A back-up holds every tenant's records.", "Ask someone who sees every tenant.")
        return self._maybe_actor(by, "admin")


def _unrevoked(history: History) -> list[Flow]:
    return [flow for flow in history.versions if flow.version not in history.revoked]
