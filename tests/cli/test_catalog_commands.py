import json
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.test_docs import blocks
from workbench.cli import app


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def run(line, status=0):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def data(line, status=0):
    return json.loads(run(f"{line} --json", status))


def test_the_commands_in_the_manual_run():
    told = [run(line.removeprefix("$ plandesk ")) for line in blocks("docs/catalogs.md", "console")[0].splitlines()]
    assert "`shop.refund_order` now gives `paid`" in told[2] and "no longer gives `paid`" in told[-1]
    assert "may have been filled in" in run("catalog template --out shop.csv", 2)


def test_the_sheet_in_the_manual_is_chosen_from_annotated_and_compared():
    Path("a.csv").write_text(blocks("docs/catalogs.md", "csv")[0] + "get_order;Finds one.;;;\nping;Checks.;;;")
    Path("reply.json").write_text('{"total": 5}')
    report = data("catalog import a.csv --only refund,get_*")["source"]
    assert (report["imported"], report["skipped"][0]["subjects"]) == (["refund", "get_order"], ["ping"])
    run("catalog annotate get_order --effect suggested --sample reply.json --unit total=cents --tenant eu,us")
    assert data("catalog show get_order") == {
        "id": "get_order",
        "description": "Finds one.",
        "effect": "read",
        "outputs": [{"name": "total", "type": "number", "unit": "cents"}],
        "tenants": ["eu", "us"],
    }
    for phrase in ("repay", "reimburse"):
        run(f"catalog annotate refund --example {phrase}")
    assert data("catalog show refund")["examples"] == ["repay", "reimburse"]
    assert "in euros" in run("catalog show refund")
    run("catalog choose a --add ping")
    assert "ping" in run("catalog sources a") and "3 of 3" in run("catalog sources")
    assert data("catalog diff 1.0.0 current", 1)["level"] == "major"
    run("catalog export --out all.xlsx")
    assert "No capability changes" in run("catalog diff current current")
    assert data("catalog list --catalog all.xlsx")["capabilities"] == data("catalog list")["capabilities"]
    assert data("catalog remove a --dry-run")["saved"] is False
