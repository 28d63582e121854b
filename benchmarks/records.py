"""Telemetry and writes in a workspace with a long ledger: `python -m benchmarks.records [ENTRIES]`.

A few real drafts are copied in SQL under new ids, times and request hashes, each with its prompts, answers and ledger
entries. The copy is deleted afterwards.
"""

import logging
import os
import sys
import time
from collections.abc import Callable
from hashlib import sha256
from itertools import count
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import duckdb
import pyarrow
from streamlit.testing.v1 import AppTest

from planner_core import Workspace
from tests.history import MODEL, fill
from tests.shop import REFUND, SHOP, Scripted
from workbench.app import session

_YEAR, _ROUNDS_AT_ONCE, _ROUNDS_A_REVIEW = 365 * 86_400, 2_000, 20
_VIEWS = ("Usage", "Cost", "Failures", "Gaps", "Promotion", "Reviews", "Drafts", "Ledger")


def grow(file: Path, entries: int) -> None:
    """Each round copies every draft once. The rounds are spread over the last year."""
    with duckdb.connect(file) as db:
        db.execute("""
            CREATE TEMP TABLE d AS SELECT *, row_number() OVER (ORDER BY time) AS n FROM drafts;
            CREATE TEMP TABLE c AS SELECT model_calls.*, n FROM model_calls JOIN d ON id = draft;
            CREATE TEMP TABLE s AS FROM sketches;
            CREATE TEMP TABLE e AS SELECT ledger.*, n, row_number() OVER (ORDER BY seq) - 1 AS k
                FROM ledger JOIN d ON id = subject""")
        own = db.execute("SELECT kind, actor, tenant, body, n FROM e ORDER BY k").fetchall()
        [(seq, head)] = db.execute("SELECT seq, hash FROM ledger ORDER BY seq DESC LIMIT 1").fetchall()
        rounds, start = -(-entries // len(own)), int(time.time()) - _YEAR
        db.execute(f"""
            CREATE TEMP MACRO second_of(r) AS {start} + r * {_YEAR} // {rounds};
            CREATE TEMP MACRO time_of(r) AS make_timestamp(second_of(r) * 1000000);
            CREATE TEMP MACRO id_of(r, n) AS printf('d%x%08x', second_of(r), r * 100 + n)""")
        for first in range(0, rounds, _ROUNDS_AT_ONCE):
            batch, hashes = range(first, min(first + _ROUNDS_AT_ONCE, rounds)), [head]
            # A chain can only be worked out in order, which SQL does too slowly.
            for r in batch:
                second = start + r * _YEAR // rounds
                for kind, actor, tenant, body, n in own:
                    fields = (
                        hashes[-1],
                        seq + len(hashes),
                        second * 10**6,
                        kind,
                        actor,
                        f"d{second:x}{r * 100 + n:08x}",
                    )
                    hashes.append(sha256("\n".join([*map(str, fields), tenant, body]).encode()).hexdigest())
            db.register("chain", pyarrow.table({"i": range(len(hashes) - 1), "p": hashes[:-1], "h": hashes[1:]}))
            copies = f"range({batch.start}, {batch.stop}) rounds(r)"
            db.execute(f"""
                INSERT INTO ledger SELECT {seq} + 1 + i, time_of(r), kind, actor, id_of(r, n), tenant, body, p, h
                    FROM (SELECT *, {first} + i // {len(own)} AS r, i % {len(own)} AS k FROM chain) JOIN e USING (k)
                    ORDER BY i;
                INSERT INTO drafts SELECT d.* EXCLUDE (n) REPLACE (
                        id_of(r, n) AS id, time_of(r) AS time, replace(body, id, id_of(r, n)) AS body,
                        xor(request, r // 3) AS request, xor(wording, r // 3) AS wording,
                        milliseconds + hash(r, n) % 3000 AS milliseconds,
                        [{{'instruction': gap.instruction, 'topic': gap.topic || ' ' || to_base(r % 5000, 36)}}
                            FOR gap IN uncovered] AS uncovered)
                    FROM {copies}, d ORDER BY r, n;
                INSERT INTO model_calls SELECT c.* EXCLUDE (n) REPLACE (id_of(r, n) AS draft, time_of(r) AS time)
                    FROM {copies}, c;
                INSERT INTO sketches SELECT s.* FROM {copies}, s""")
            seq, head = seq + len(hashes) - 1, hashes[-1]
        db.execute(f"""
            CREATE TABLE copied_reviews AS SELECT reviews.* REPLACE (
                    id || r AS id, key || r AS key, id_of(r, 1) || '/plan-a' AS source, time_of(r) AS submitted,
                    time_of(r + 9) AS answered, time_of(r + 9) AS updated)
                FROM range(0, {rounds}, {_ROUNDS_A_REVIEW}) rounds(r), reviews WHERE state = 'approved'""")


def add_reviews(file: Path) -> None:
    """Only after the ledger is verified, since these have no entries."""
    with duckdb.connect(file) as db:
        db.execute("INSERT INTO reviews FROM copied_reviews; DROP TABLE copied_reviews")


def seconds(action: Callable[[], object]) -> float:
    started = time.perf_counter()
    action()
    return time.perf_counter() - started


def writes(*desks: Workspace) -> dict[str, list[float]]:
    """The workspaces take turns, so that they share whatever else the machine is doing."""
    taken: dict[str, list[list[float]]] = {}
    names = (f"flow {number}" for number in count())
    for _ in range(15):
        for at, desk in enumerate(desks):
            for name, spent in _one_of_each(desk, next(names)).items():
                taken.setdefault(name, [[] for _ in desks])[at].append(spent)
    return {name: list(map(median, sides)) for name, sides in taken.items()}


def _one_of_each(desk: Workspace, name: str) -> dict[str, float]:
    refs: list[str] = []
    steps = {
        "Draft": lambda: refs.append(desk.draft(f"Refund order ORD-1. Thanks, {name}", by="ann").ref()),
        "Edit": lambda: desk.edit(refs[0], REFUND.replace("500", "300"), by="ann"),
        "Submit": lambda: desk.submit(refs[0], name, by="ann", waive="Not needed.", triggers=[]),
        "Approve": lambda: desk.approve(name, by="bob", confirm_waivers=True),
        "Export": lambda: desk.export(name),
    }
    return {step: seconds(action) for step, action in steps.items()}


def page(view: str) -> None:
    app = AppTest.from_string(_SCRIPT, default_timeout=120)
    app.query_params["view"] = view
    assert not app.run().exception, app.exception


_SCRIPT = """
import streamlit as st
from workbench.app.app_pages import telemetry

st.session_state["pages"] = {"Draft": "https://example.com", "Review": "https://example.com"}
telemetry.page()
"""


def main(entries: int = 100_000) -> None:
    os.environ["PLANDESK_ENCODER"] = "off"
    logging.disable(logging.WARNING)
    with TemporaryDirectory() as scratch:
        empty, full = (Workspace(Path(scratch) / name, catalog=SHOP, planners=[Scripted()]) for name in "ab")
        fill(full.folder)
        full.set_price(MODEL, 1, 4)
        grow(file := full.folder / "plandesk.duckdb", entries)
        found = []
        verifying = seconds(lambda: found.append(full.verify_ledger()))
        assert found[0].holds, found[0]
        add_reviews(file)
        drafts, size = full.telemetry().totals["drafts"][0], file.stat().st_size / 1e9
        print(f"{found[0].entries:,} entries, {drafts:,} drafts, {size:.1f} GB. Verified in {verifying:.1f} s.\n")
        session.use(full)
        print("| View of the Telemetry page | Ready in, ms |\n|---|---|")
        for view in _VIEWS:
            page(view)
            print(f"| {view} | {1000 * median(seconds(lambda: page(view)) for _ in range(3)):.0f} |", flush=True)  # noqa: B023
        print("\n| Write | Empty, ms | Full, ms | Ratio |\n|---|---|---|---|")
        for name, (few, many) in writes(empty, full).items():
            print(f"| {name} | {1000 * few:.0f} | {1000 * many:.0f} | {many / few:.1f} |")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
