"""A workspace as one ZIP file, and back."""

import os
import re
import shutil
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from planner_core.errors import InputError
from planner_core.settings import SETTINGS_FILE
from planner_core.store.database import FILE, KEY_FILE, RUNS, Store, log_of
from planner_core.store.engine import MEMORY

FILES = (SETTINGS_FILE, KEY_FILE, log_of(Path(FILE)).name, FILE)
"""The database is last, so that a workspace that has it has the rest."""
_JOURNAL = re.compile(rf"{RUNS}/\w[\w.-]*\.jsonl")


def back_up(store: Store, out: Path) -> tuple[int, list[str]]:
    """The number of entries, and the files. Others wait while the records are copied, not while they are packed."""
    with _writing(out), TemporaryDirectory(dir=out.parent, prefix=".plandesk-") as scratch:
        folder = Path(scratch)
        with store.held() as path, _writing(out):
            if path == MEMORY:
                raise InputError(f"There is no workspace at {store.folder} to back up.", "Check `--workspace`.")
            for name in _present(store.folder):
                shutil.copyfile(store.folder / name, folder / name)
        with Store(folder, store.patience).read() as session:
            entries, _ = session.ledger.head()
        (packed := folder / "packed").touch(0o600)
        with ZipFile(packed, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            for name in _present(folder):
                (folder / name).chmod(0o600)
                archive.write(folder / name, name)
            # A journal only grows, and a last line that is cut short counts for nothing, so it needs no lock.
            for name in _journals(store.folder):
                archive.write(store.folder / name, name)
            names = archive.namelist()
        _sync(packed)
        packed.replace(out)
    return entries, names


@contextmanager
def unpacked(store: Store, file: Path) -> Iterator[Store]:
    """The workspace in a back-up, in a folder of its own inside the store's. No other file in it is read."""
    try:
        with ZipFile(file) as archive:
            members = [
                member
                for member in archive.infolist()
                if member.filename in FILES or _JOURNAL.fullmatch(member.filename)
            ]
            if FILE not in (member.filename for member in members):
                raise BadZipFile(f"it holds no {FILE}")
            with store.locked():
                scratch = TemporaryDirectory(dir=store.folder, prefix="restoring-")
            with scratch as folder:
                if (size := sum(member.file_size for member in members)) > shutil.disk_usage(folder).free:
                    raise InputError(f"There is no room for the {size >> 20:,} MB in {file}.", "Make room on the disk.")
                for member in members:
                    Path(archive.extract(member, folder)).chmod(0o600)
                yield Store(Path(folder), store.patience)
    except OSError as error:
        raise InputError(f"Cannot restore from {file}: {error.strerror}.", "Nothing was changed.") from None
    except (BadZipFile, zlib.error, EOFError, RuntimeError, UnicodeDecodeError) as error:
        raise InputError(
            f"{file} is damaged, or is not a back-up ({error}).", "Nothing was changed. `plandesk backup` writes one."
        ) from None


def swap_in(store: Store, restored: Store) -> Path | None:
    """Gives the folder that now holds what was there, itself a workspace. At no moment is a file without a name."""
    with store.locked():
        for name in _present(restored.folder):
            _sync(restored.folder / name)
        aside = None
        if old := _present(store.folder):
            aside = Path(mkdtemp(dir=store.folder, prefix=f"before-restore-{datetime.now(UTC):%Y%m%d-%H%M%S}-"))
            for name in reversed(old):
                (store.folder / name).rename(aside / name)
        for name in _present(restored.folder):
            (restored.folder / name).rename(store.folder / name)
    return aside


def add_journals(store: Store, restored: Store) -> int:
    """Only those that the workspace lacks: an older journal in place of a newer would have finished steps run again."""
    with store.locked():
        missing = [name for name in _journals(restored.folder) if not (store.folder / name).exists()]
        for name in missing:
            (store.folder / RUNS).mkdir(mode=0o700, exist_ok=True)
            (restored.folder / name).rename(store.folder / name)
    return len(missing)


def _journals(folder: Path) -> list[str]:
    return [f"{RUNS}/{path.name}" for path in sorted(folder.glob(f"{RUNS}/*.jsonl"))]


def _present(folder: Path) -> list[str]:
    return [name for name in FILES if (folder / name).exists()]


def _sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


@contextmanager
def _writing(out: Path) -> Iterator[None]:
    try:
        out.parent.mkdir(parents=True, exist_ok=True)
        yield
    except OSError as error:
        raise InputError(
            f"Cannot write {out}: {error.strerror}.", "Name a file in a folder that you may write to, with room."
        ) from None
