import json
import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from planner_core.flows.wording import tokens
from tests.flows.test_templates import read
from tests.test_docs import ROOT, blocks
from workbench.cli import app

PAGE = "docs/rules.md"


def run(*arguments, status=0):
    result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.output


def test_a_value_is_offered_taken_and_matched(workspace):
    ref = workspace.draft("Refund $20 on ORD-881").ref()
    assert {one["text"]: one["name"] for one in run("slots", ref, "--json")["slots"]} == {
        "20": "amount",
        "ORD-881": "orderId",
    }
    submit = ("submit", ref, "--name", "refund", "--as", "ann")
    assert "submit again with --slot 20 --slot ORD-881" in run(*submit)
    assert "Did you mean `ORD-881`?" in run(*submit, "--slot", "ORD-88", status=2)
    review = run(
        *submit, "--slot", "order=ORD-881", "--suggested-slots", "--trigger", "Give back $20 on {order}", "--json"
    )
    assert [one["wording"] for one in review["triggers"]] == [
        "Refund ${amount} on {order}",
        "Give back ${amount} on {order}",
    ]
    run("approve", "refund", "--as", "bo", "--revision", review["revision"])

    assert run("match", "give back $0.10 on ord-1", "--json")["slots"] == {"amount": 0.1, "order": "ord-1"}
    assert '`order` is "ORD-2"' in run("draft", "Refund $5 on ORD-2")
    assert "the request adds “twice”" in run("match", "Refund $5 on ORD-2 twice", status=1)


def test_what_recurs_is_listed_and_promoted(workspace):
    assert "Nothing recurs yet" in run("promotions")
    for number in (1, 2):
        workspace.draft(f"Validate order ORD-{number}")
    command = re.search(r"plandesk (promote \w+ --as) WHO", run("promotions"))[1]
    assert run(*command.split(), "ann", "--json")["name"] == "validate-order"
    assert "In review as validate-order" in run("promotions")


def test_the_manuals_examples_run(tmp_path, monkeypatch):
    exec("\n".join(blocks(PAGE, "python")), {})
    monkeypatch.chdir(tmp_path)
    Path("refund.plan").write_text(blocks(PAGE, "plan")[0])
    outputs = [run(*shlex.split(line)[2:]) for line in blocks(PAGE, "console")[0].splitlines()]
    assert "`amount` is 12.5" in outputs[-1]


@pytest.mark.parametrize("row", re.findall(r'^\| (`"?\{.*) \|$', (ROOT / PAGE).read_text(encoding="utf-8"), re.M))
def test_the_manuals_table_of_slots_is_true(row):
    (slot, *_), good, bad = (re.findall("`(.+?)`", cell.replace("\\|", "|")) for cell in row.split(" | "))
    (trigger,) = read(f"Use {slot}")
    assert [text for text in good + bad if trigger.readings(tokens(f"Use {text}"))] == good
