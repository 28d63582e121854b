"""The commands, as the manual gives them."""

import json
import re
import shlex
from pathlib import Path

import pytest

from planner_core.store.ledger import Kind
from planner_core.store.views import VIEWS
from planner_core.workspace.measuring import TABLES
from tests.cli.test_commands import data, run
from tests.records.test_verifying import tamper
from tests.test_docs import ROOT, blocks


@pytest.fixture(autouse=True)
def here(desk, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def outputs(page, draft=""):
    (lines,) = blocks(page, "console")
    return [run(*shlex.split(line.replace("DRAFT", draft))[2:]).stdout for line in lines.splitlines()]


def test_the_telemetry_examples(capsys):
    answers, prices, wrote, counts = outputs("docs/telemetry.md")
    assert "Plan B wins" in answers and "openai:gpt-x" in prices and "Wrote 6 rows" in wrote
    assert re.search(r"fallback +2", counts)
    for code in blocks("docs/telemetry.md", "python"):
        exec(code, {})
    assert re.search(r"bob +1", capsys.readouterr().out)


def test_the_ledger_examples(ids):
    listed, _, verified, _, replayed, backed_up, restored = outputs("docs/ledger.md", ids["repaired"])
    assert "Approved it as version 1" in listed and "nothing up to entry 25 was rewritten" in verified
    assert "2 raw answers" in replayed and "private signing key" in backed_up and "Restored 28" in restored
    assert data("ledger", "verify", "--head", replayed.split()[-1])["vouchedFor"] == 8


def test_the_manual_names_every_view_column_table_and_kind(desk):
    telemetry, ledger = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("telemetry.md", "ledger.md"))
    for view in VIEWS:
        assert ", ".join(f"`{column}`" for column in desk.sql(f"FROM {view}")) + " |" in telemetry
    assert all(f"`{table}`" in telemetry for table in TABLES) and all(f"`{kind}`" in ledger for kind in Kind.__args__)


def test_json_and_exit_statuses(desk):
    assert data("telemetry")["totals"][0]["cost"] is None
    assert data("sql", "SELECT 1.5 AS a_b, [1] AS c, INTERVAL 1 DAY AS d, 'x'::BLOB AS e")["rows"][0]["a_b"] == 1.5
    assert data("telemetry", "--until", "2020-01-01")["drafts"] == []
    run("sql", "DROP VIEW drafts", status=1)
    run("telemetry", "nothing", status=2)
    run("telemetry", "--out", "drafts.xlsx", status=2)
    Path("newer.json").write_text(json.dumps({"format": "plandesk-bundle", "formatVersion": 2}))
    run("ledger", "replay", "newer.json", status=2)
    tamper(desk, "DELETE FROM ledger WHERE seq = 4")
    assert data("ledger", "verify", status=1)["problems"] == [{"message": "Entry 4 was removed.", "entry": 4}]
