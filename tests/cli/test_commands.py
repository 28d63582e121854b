import json
import re
import subprocess
import sys
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.shop import ORDER, REFUND, SHOP_YAML
from workbench.cli import app

GOAL = "Customer ORD-881 was double-charged. Refund the second charge and email them an apology."


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {
        "shop.yaml": SHOP_YAML,
        "refund.plan": REFUND,
        "renamed.plan": REFUND.replace("mail =", "letter ="),
        "stricter.plan": REFUND.replace("500", "300"),
        "bad.plan": ORDER + "r = refund_charge(chargeID=order.totl)",
        "empty.plan": "",
        "cut.json": '{"capabilities": [',
    }.items():
        Path(name).write_text(text)


def run(*arguments, status=0):
    result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def data(*arguments, status=0):
    return json.loads(run(*arguments, "--json", status=status).stdout)


def test_from_a_request_to_a_verified_file():
    draft = data("draft", GOAL, "--as", "ann")
    assert draft.keys() >= {"id", "planner", "contextRef", "capabilityMapVersion", "uncovered", "declines", "plans"}
    assert (draft["planner"], draft["uncovered"], draft["declines"]) == ("offline", [], [])
    plan = draft["plans"][0]
    assert (plan["id"], plan["ref"], plan["findings"]) == ("plan-a", f"{draft['id']}/plan-a", [])
    ids = {step["capability"]: step["id"] for step in plan["steps"]}
    assert {"from": ids["refund_charge"], "to": ids["send_email"], "guard": None} in plan["edges"]
    assert run("show", plan["ref"], "--text").stdout == plan["text"] + "\n"

    assert (
        "plandesk approve 'double charge'"
        in run("submit", plan["ref"], "--name", "double charge", "--as", "ann").stdout
    )
    assert "double charge" in run("reviews").stdout
    assert "cannot be undone" in run("reviews", "double charge").stdout
    assert "cannot approve" in run("approve", "double charge", "--as", "Ann", status=1).stderr
    assert data("approve", "double charge", "--as", "bob")["ref"] == "double charge@1"
    assert data("diff", plan["ref"], "double charge@1")["changes"] == []
    assert data("draft", GOAL.lower())["planner"] == "rules"

    run("export", "double charge", "--format", "yaml", "--out", "out/flow.txt")
    run("key", "--out", "key.pub")
    assert "bob" in run("verify", "out/flow.txt").stdout
    assert data("verify", "out/flow.txt", "--key", "key.pub", "--workspace", "nowhere")["verified"]
    Path("changed").write_text(Path("out/flow.txt").read_text().replace("ORD-881", "ORD-882"))
    assert "was changed" in run("verify", "changed", status=1).stderr

    assert [flow["ref"] for flow in data("flows")["flows"]] == ["double charge@1"]
    assert {row["answeredBy"]: row["drafts"] for row in data("telemetry")["planners"]} == {"offline": 1, "rules": 1}
    assert "rules" in run("telemetry").stdout
    assert [entry["kind"] for entry in data("ledger", "list", "double charge")["entries"]] == [
        "SUBMITTED",
        "APPROVED",
        "EXPORT",
    ]


def test_an_edit_goes_through_requested_changes():
    ref = data("draft", "Cancel order ORD-42.")["plans"][0]["ref"]
    run("submit", ref, "--name", "cancel", "--as", "ann")
    assert (
        data("request-changes", "cancel", "--as", "bob", "--comment", "Check it first.")["state"] == "changes requested"
    )
    Path("new.plan").write_text(
        'o = lookup_order(orderId="ORD-42")\nc = cancel_order(orderId="ORD-42") if o.status == "PENDING"'
    )
    edited = data("edit", ref, "new.plan", "--as", "ann")["ref"]
    revision = data("submit", edited, "--name", "cancel", "--as", "ann")["revision"]
    assert revision[:12] in run("reject", "cancel", "--as", "bob", status=1).stderr
    assert data("reject", "cancel", "--as", "bob", "--revision", revision)["state"] == "rejected"


def test_a_request_that_nothing_fits_has_no_plan():
    draft = data("draft", "Compose a sonnet about autumn.", status=1)
    assert (draft["plans"], draft["declines"][0]["reason"]) == ([], "NOT_COVERED")
    assert "sonnet" in draft["uncovered"][0]


def test_check_and_diff_need_no_workspace():
    assert data("check", "refund.plan", "--catalog", "shop.yaml")["findings"] == []
    found = data("check", "bad.plan", "--catalog", "shop.yaml", status=1)["findings"]
    assert [(one["code"], one["severity"]) for one in found] == [
        (code, "error") for code in ("UNDECLARED_INPUT", "UNDECLARED_OUTPUT", "MISSING_INPUT")
    ]
    assert "Did you mean `chargeId`?" in run("check", "bad.plan", "--catalog", "shop.yaml", status=1).stdout
    assert data("check", "empty.plan", status=1)["findings"][0]["code"] == "EMPTY_PLAN"
    assert data("diff", "refund.plan", "renamed.plan")["changes"] == []
    assert (
        "at most 300 dollars" in run("diff", "refund.plan", "stricter.plan", "--catalog", "shop.yaml", status=1).stdout
    )
    assert not Path("workspace").exists()


def test_the_listed_catalog_is_a_catalog_file():
    samples = data("catalog", "list")
    assert all(one.keys() >= {"id", "description", "effect", "inputs", "outputs"} for one in samples["capabilities"])
    Path("samples.json").write_text(json.dumps(samples))
    run("catalog", "import", "shop.yaml")
    assert data("catalog", "list")["version"] == "2.1.0"
    assert "wire_money" not in run("catalog", "list", "--tenant", "default").stdout
    assert data("catalog", "list", "--catalog", "samples.json") == samples


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["draft", ""], "empty"),
        (["draft", "x" * 20_000], "limit"),
        (["draft", GOAL, "--context", "{region: EU}"], "--context is not valid JSON"),
        (["draft", GOAL, "--context", "[1]"], "named values"),
        (["draft", GOAL, "--plans", "9"], "1 to 5"),
        (["draft", GOAL, "--catalog", "cut.json"], "cut.json is not valid JSON"),
        (["draft", GOAL, "--workspace", "shop.yaml"], "Cannot use the workspace"),
        (["telemetry", "--tenant", "\udcff"], "not text"),
        (["show", "x" * 300 + "/plan-a"], "no draft"),
        (["check", "refund.plan", "--tenant", " "], "blank"),
        (["check", "gone.plan"], "no file gone.plan"),
        (["check", "d123/plan-a"], "no draft `d123`"),
        (["diff", "refund.plan", "nothing"], "no flow `nothing`"),
        (["submit", "refund.plan", "--catalog", "shop.yaml", "--name", "a/b", "--as", "ann"], "cannot name a flow"),
        (["submit", "refund.plan", "--catalog", "shop.yaml", "--name", "a", "--as", " "], "who is acting"),
        (["approve", "nothing", "--as", "bob"], "no flow `nothing`"),
        (["verify", "cut.json"], "not valid JSON"),
        (["key", "--out", "workspace/signing.key"], "workspace's own files"),
        (["catalog", "import", "refund.plan"], "refund.plan"),
    ],
    ids=lambda value: " ".join(value)[-40:] if isinstance(value, list) else "",
)
def test_bad_input_exits_with_2_and_says_why(arguments, says):
    assert says in run(*arguments, status=2).stderr
    assert says in " ".join(data(*arguments, status=2)["error"].values())


def test_markup_and_escape_sequences_stay_text():
    Path("odd.plan").write_text("[bold]what[/bold]\x1b[2J")
    shown = run("show", "odd.plan", "--text").stdout + run("check", "odd.plan", status=1).stdout
    assert "[bold]what[/bold]" in shown and "\x1b" not in shown


def test_help_loads_no_library_code():
    code = "import sys, workbench.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"pydantic", "duckdb", "streamlit", "lark"} & set(loaded)


def test_a_question_is_answered_by_its_number():
    shown = run("draft", "Cancel the order.").stdout
    (id,) = set(re.findall(r"plandesk answer (\w+) 1=VALUE", shown))
    assert 'orderId="ORD-42"' in data("answer", id, "1=ORD-42")["plans"][0]["text"]
    assert "1=ORD-42" in run("answer", id, "ORD-42", status=2).stderr


def test_an_import_can_be_undone_and_verify_tells_of_a_newer_version():
    run("catalog", "restore", status=1)
    run("catalog", "import", "shop.yaml")
    for plan in ("refund.plan", "stricter.plan"):
        run("submit", plan, "--name", "refund", "--as", "ann")
        run("approve", "refund", "--as", "bob")
    run("export", "refund@1", "--out", "old.json")
    assert "replaced by version 2" in run("verify", "old.json").stdout
    assert data("catalog", "restore")["driftedFlows"] == ["refund@2"]


CANCEL = {"id": "s", "capability": "cancel_order", "inputs": {"orderId": {"literal": "ORD-42"}}}
CASES = [
    {"id": "right", "request": "Cancel order ORD-42.", "steps": [CANCEL], "edges": []},
    {"id": "not offered", "request": "Cancel order ORD-42.", "capabilities": ["get_latency"], "steps": []},
    {"id": "wrong", "request": "Close ticket TCK-100.", "steps": [CANCEL]},
    {"id": "unscored", "request": "Cancel the order.", "context": {"orderId": "ORD-1"}},
]


def test_eval_writes_predictions_scores_them_and_stores_nothing():
    Path("cases.jsonl").write_text("\r\n\r\n".join(map(json.dumps, CASES)), encoding="utf-8-sig")
    figures = data("eval", "cases.jsonl", "--out", "out.jsonl")
    assert (
        figures.items()
        >= {"cases": 3, "predictions": 4, "nodeF1": 0.5, "exactMatch": 0.667, "refusalRecall": 1}.items()
    )
    last = json.loads(Path("out.jsonl").read_text().splitlines()[-1])
    assert (last["id"], last["steps"][0]["inputs"]) == ("unscored", {"orderId": {"context": "orderId"}})
    assert not Path("workspace").exists()


@pytest.mark.parametrize(
    ("line", "says"),
    [
        ("{", "not valid JSON"),
        ('{"id": "x"}', "needs an `id` and a `request`"),
        ('{"id": "x", "request": ""}', "empty"),
        ('{"id": "right", "request": "x"}', "used twice"),
        ('{"id": "x", "request": "x", "steps": [1]}', "cannot be read"),
        ('{"id": "x", "request": "x", "capabilities": ["other"]}', "--catalog"),
    ],
)
def test_a_bad_case_is_named_by_its_line(line, says):
    Path("cases.jsonl").write_text(f"{json.dumps(CASES[0])}\n{line}")
    error = run("eval", "cases.jsonl", status=2).stderr
    assert "cases.jsonl, line 2" in error and says in error
