"""The one way into the DuckDB file: take the file lock, attach the file, run one transaction, detach it.

DuckDB reads a file's header before it takes its own lock, so processes that retry on that lock lose committed rows.
Every access, reads too, therefore holds an outer lock, and holds it over nothing slow.
"""

import errno
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import duckdb
from filelock import FileLock, Timeout

from planner_core.errors import WorkspaceError
from planner_core.store.engine import MEMORY, attached
from planner_core.store.migrations import migrate
from planner_core.store.session import Session

FILE = "plandesk.duckdb"
KEY_FILE = "signing.key"
RUNS = "runs"
_GATE, _LOCK = "gate.lock", "store.lock"


@dataclass(frozen=True)
class Store:
    folder: Path
    patience: float
    """Seconds to wait for the lock."""
    tenants: tuple[str, ...] | None = None

    @property
    def path(self) -> Path:
        return self.folder / FILE

    @contextmanager
    def read(self) -> Iterator[Session]:
        """A workspace that does not exist reads as empty, and is not created."""
        with self.held() as path, transaction(path, self.tenants) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """All that is done in the block is stored, or none of it."""
        with self.locked():
            if not self.path.exists():
                self._create()
            with transaction(self.path, self.tenants) as session:
                yield session

    @contextmanager
    def held(self) -> Iterator[Path]:
        """The file to read, which nobody else may open meanwhile."""
        with self._explained(), ExitStack() as stack:
            if self.folder.is_file():
                raise NotADirectoryError(0, "it is a file, not a folder")
            # During a restore, the file is absent for a moment.
            if used := self.path.exists() or (self.folder / _LOCK).exists():
                stack.enter_context(self._locked())
            self._refuse_if_lost()
            yield self.path if used and self.path.exists() else MEMORY

    @contextmanager
    def locked(self) -> Iterator[None]:
        """The folder, which is made if need be."""
        with self._explained():
            self._make_folder()
            with self._locked():
                yield

    def _make_folder(self) -> None:
        if stray := next((mark for mark in "?\\" if mark in self.folder.as_posix()), None):
            raise OSError(errno.EINVAL, f"DuckDB cannot open a path that holds `{stray}`")
        if not self.folder.is_dir():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            (self.folder / ".gitignore").write_text("# Holds a signing key.\n*\n")

    def _create(self) -> None:
        """Under another name first, so that a process killed now leaves no half-made file to be taken for damage."""
        self._refuse_if_lost()
        new = self.folder / "new.duckdb"
        for leftover in self.folder.glob(f"{new.name}*"):
            leftover.unlink()
        with transaction(new):
            pass
        if log_of(new).exists():
            raise OSError(errno.ENOSPC, "there was no room to finish making its file")
        new.rename(self.path)

    def _refuse_if_lost(self) -> None:
        """Starting afresh would sign a second version 1 of a flow with the same key."""
        if any((self.folder / name).exists() for name in (KEY_FILE, f"{FILE}.wal")) and not self.path.exists():
            raise WorkspaceError(
                f"{self.path} is missing, though this workspace has been used.",
                "Restore it from a back-up, or choose another workspace.",
            )

    @contextmanager
    def _locked(self) -> Iterator[None]:
        # Whoever holds the gate is next in line. Without it, a busy process takes the lock again and starves the rest.
        gate, lock = (FileLock(self.folder / name, self.patience, poll_interval=0.005) for name in (_GATE, _LOCK))
        with ExitStack() as held:
            with gate:
                held.enter_context(lock)
            yield

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except Timeout:
            raise WorkspaceError(
                f"The workspace {self.folder} has been locked by another process for {self.patience:g} seconds.",
                "Nothing was changed. Try again when it has finished, or stop it.",
            ) from None
        except OSError as error:
            raise WorkspaceError(
                f"Cannot use the workspace {self.folder}: {error.strerror}.",
                "Check that it is a folder that you may write to, on a disk with room.",
            ) from None
        except (duckdb.Error, UnicodeDecodeError) as error:
            raise self._diagnosis(str(error).partition("\n")[0]) from None

    def _diagnosis(self, cause: str) -> WorkspaceError:
        if any(words in cause for words in ("lock on file", "being used by another", "different configuration")):
            return WorkspaceError(
                f"{self.path} is locked: another program has it open.",
                "Nothing was changed. Close that program, and use a copy of the file for your own queries.",
            )
        if any(words in cause for words in ("No space", "Permission denied", "Read-only", "File too large", "quota")):
            return WorkspaceError(
                f"Cannot write {self.path}: {cause}",
                "Nothing was changed. Make room on the disk, or mend its permissions.",
            )
        return WorkspaceError(
            f"{self.path} is damaged, or is not a workspace's file ({cause}).",
            "It was left as it is. Restore it from a back-up, or choose another workspace.",
        )


@contextmanager
def transaction(path: Path, tenants: tuple[str, ...] | None = None) -> Iterator[Session]:
    with attached(path) as connection:
        connection.begin()
        migrate(connection)
        yield Session(connection, tenants)
        connection.commit()


def log_of(path: Path) -> Path:
    """It holds what was committed and is not yet in the file, as after a crash."""
    return path.with_name(f"{path.name}.wal")


def copy_database(path: Path, to: Path) -> Path:
    """The caller holds the lock. Of a workspace that does not exist, nothing is copied."""
    for source, target in ((path, to), (log_of(path), log_of(to))):
        if path != MEMORY and source.exists():
            shutil.copyfile(source, target)
    return to
