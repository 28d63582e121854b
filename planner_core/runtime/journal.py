"""A run's journal: a file of JSON lines that only grows. The first is the job, and each other a call's outcome."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO

from filelock import FileLock, Timeout

from planner_core.errors import InputError, RefusedError, WorkspaceError
from planner_core.runtime.outcomes import Outcomes, dumps, loads, read_entries
from planner_core.runtime.run import RUN_ID, Job
from planner_core.settings import variable

FORMAT = 1
_SUFFIX = ".jsonl"


@dataclass
class Journal:
    folder: Path
    id: str
    _file: BinaryIO | None = None

    @property
    def path(self) -> Path:
        return self.folder / f"{self.id}{_SUFFIX}"

    def job(self) -> Job | None:
        with self._explained():
            if not self.path.exists():
                return None
            with self.path.open("rb") as file, self._readable():
                first = loads(file.readline())
                if first["format"] != FORMAT:
                    raise InputError(f"{self.path} is of format {first['format']}.", "Upgrade Plandesk to read it.")
                return Job(self.id, first["flow"], dict(first["context"]))

    def outcomes(self) -> Outcomes:
        """A last line that was cut short counts for nothing: no call waits on a line that is not whole."""
        with self._explained(), self._readable():
            return read_entries(list(map(loads, self.path.read_bytes().split(b"\n")[1:-1])))

    @contextmanager
    def held(self, new: Job | None = None) -> Iterator[None]:
        """For one writer at a time. The system frees the lock of a process that is killed."""
        with self._explained():
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            lock = self._lock()
            try:
                # Long enough to outlast someone who only looks.
                lock.acquire(timeout=0.25)
            except Timeout:
                raise self._taken() from None
        try:
            with self._explained():
                if new:
                    self._create(new)
                os.truncate(self.path, self.path.read_bytes().rfind(b"\n") + 1)
                self._file = self.path.open("ab")
            yield
        finally:
            self._close()
            lock.release()

    def is_held(self) -> bool:
        with self._explained():
            try:
                with self._lock().acquire(timeout=0.1):
                    return False
            except Timeout:
                return True

    def append(self, entry: dict[str, Any]) -> None:
        """Once this returns, the line outlives the process. To outlive the machine it needs `sync`."""
        with self._writing() as file:
            file.write(_line(entry))
            file.flush()

    def sync(self) -> None:
        with self._writing() as file:
            os.fsync(file.fileno())

    def _create(self, job: Job) -> None:
        if self.path.exists():
            raise self._taken()
        draft = self.path.with_suffix(".new")
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "wb") as file:
            file.write(_line({"format": FORMAT, "flow": job.flow, "context": job.context}))
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self.path)
        # Not every system can sync a folder.
        with suppress(OSError):
            folder = os.open(self.folder, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    def _lock(self) -> FileLock:
        return FileLock(self.path.with_suffix(".lock"), thread_local=False, fallback_to_soft=False)

    def _taken(self) -> RefusedError:
        return RefusedError(f"The run {self.id} is being run elsewhere.", "Wait until that has stopped.")

    def _close(self) -> None:
        file, self._file = self._file, None
        if file:
            with suppress(OSError):
                file.close()

    @contextmanager
    def _writing(self) -> Iterator[BinaryIO]:
        """After one failure nothing more is written, so that only the last line can be torn."""
        with self._explained():
            if not self._file:
                raise OSError(0, "an earlier write failed")
            try:
                yield self._file
            except OSError:
                self._close()
                raise

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            raise WorkspaceError(
                f"The journal {self.path} cannot be used: {error.strerror}.",
                f"Mend that. If the run {self.id} had begun, resume it; else another folder will do (`--journal`).",
            ) from None

    @contextmanager
    def _readable(self) -> Iterator[None]:
        try:
            yield
        except ValueError, KeyError, TypeError:
            raise WorkspaceError(
                f"The journal {self.path} is damaged, so it is not known what has run.", "Restore it from a back-up."
            ) from None


def personal_folder() -> Path:
    """For the journals of someone who has no workspace."""
    return Path(variable("XDG_STATE_HOME") or Path.home() / ".local" / "state") / "plandesk" / "runs"


def run_ids(folder: Path) -> list[str]:
    """The most recently written first."""
    files = sorted(folder.glob(f"*{_SUFFIX}"), key=lambda file: file.stat().st_mtime_ns, reverse=True)
    return [file.stem for file in files if RUN_ID.fullmatch(file.stem)]


def _line(data: object) -> bytes:
    return f"{dumps(data)}\n".encode()
