"""A warm DuckDB engine for each file, which is attached for one transaction at a time.

Starting an engine takes several times longer than attaching a file to one. Nothing of the file outlives its
transaction, so there is no cache to go stale, and other processes can open it in between.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from itertools import count
from pathlib import Path

import duckdb
from duckdb import DuckDBPyConnection

MEMORY = Path(":memory:")

_numbers = count()


def confined(path: Path) -> DuckDBPyConnection:
    """A new engine that can open no file but `path`, and reach no network."""
    engine = duckdb.connect(
        config={
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            # A commit then only writes the log, so it cannot fail after it has taken effect.
            "checkpoint_threshold": "1TB",
            "temp_directory": "",
        }
    )
    files = [f"{path}{suffix}" for suffix in ("", ".wal", ".wal.checkpoint", ".wal.recovery")]
    engine.execute(
        f"""SET allowed_paths = [{", ".join(map(literal, files))}]; SET enable_external_access = false;
        SET python_enable_replacements = false"""
    )
    return engine


def literal(text: object) -> str:
    """For the statements that take no parameters."""
    return "'{}'".format(str(text).replace("'", "''"))


@contextmanager
def attached(path: Path) -> Iterator[DuckDBPyConnection]:
    """The caller holds the file's lock. What it has not committed is rolled back."""
    engine, name = _warm(path, os.getpid()), f"records{next(_numbers)}"
    try:
        with engine.cursor() as connection:
            connection.execute(f"ATTACH {literal(path)} AS {name} (TYPE duckdb); USE {name}")
            yield connection
    finally:
        try:
            with engine.cursor() as connection:
                connection.execute(f"DETACH DATABASE IF EXISTS {name}")
        except duckdb.Error:
            # The log could not be folded into the file, as on a full disk. It holds what was committed.
            _warm.cache_clear()
            with suppress(duckdb.Error):
                engine.close()


@lru_cache(maxsize=4)
def _warm(path: Path, _process: int) -> DuckDBPyConnection:
    """An engine's threads do not survive a fork, so each process has its own."""
    return confined(path)
