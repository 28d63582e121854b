import json
import shlex
from datetime import UTC, datetime
from pathlib import Path

import pytest
from typer.testing import CliRunner

from tests.team import claims, configure, login
from tests.test_docs import blocks
from workbench.cli import app

PLAN = """order = lookup_order(orderId="ORD-881")
refund = refund_charge(chargeId=order.latestChargeId) if order.total <= 500"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("refund.plan").write_text(PLAN)
    Path("stricter.plan").write_text(PLAN.replace("500", "300"))


def run(line, status=0):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.stdout if "--json" in line else result.output


def test_the_manuals_example(workspace):
    said = [run(line.removeprefix("$ plandesk")) for line in blocks("docs/review.md", "console")[0].splitlines()]
    assert "Changes from version 1, which is live" in said[3]
    assert "On “Refund charge”, bob (unverified): “Finance agreed this limit.”" in said[4]
    assert "No version is live now" in said[6] and "runs elsewhere cannot know" in said[6]
    assert "No version of refund was in force" in said[8]
    found = json.loads(run(f"in-force --on {datetime.now(UTC).date()} --json"))["inForce"]
    assert [(one["ref"], one["start"]["by"], one["approvals"][0]["by"]) for one in found] == [
        ("refund@1", "bob", "bob"),
        ("refund@2", "bob", "bob"),
        ("refund@1", "cy", "bob"),
    ]
    assert [flow["state"] for flow in json.loads(run("flows refund --json"))["flows"]] == ["live", "revoked"]


def test_the_manuals_settings(workspace):
    configure(workspace, blocks("docs/team.md", "toml")[0])
    assert "It needs 2 approvals" in run("submit refund.plan --name refund --as ann")
    for name in ("bob", "cy"):
        workspace.signed_in(claims(name, groups=["finance"])).approve("refund", by=name)
    assert workspace.signed_in(claims("dee", groups=["auditors"])).flow("refund").version == 1


def test_the_first_of_two_approvals_says_that_nothing_is_live(workspace):
    configure(workspace, "approvers.irreversible = 2")
    run("submit refund.plan --name refund --as ann")
    first = json.loads(run("approve refund --as bob --json"))
    assert (first["state"], len(first["approvals"]), first["approversNeeded"]) == ("submitted", 1, 2)
    assert "1 of 2" in run("reviews")
    run("export refund", status=1)
    run("submit stricter.plan --name refund --as ann")
    assert "It no longer counts." in run("reviews refund")
    assert "refund: withdrawn" in run("withdraw refund --as ann")


def test_a_revoked_file_fails_in_its_workspace_and_verifies_elsewhere():
    for line in ("submit refund.plan --name r --as ann", "approve r --as bob", "export r --out r.json", "key --out k"):
        run(line)
    assert "elsewhere" in json.loads(run("revoke r --as cy --json"))["note"]
    for line in ("verify r.json", "verify r.json --key k", "run r.json"):
        assert "revoked by cy" in run(line, status=1)
    assert "The signature holds" in run("verify r.json --key k --workspace elsewhere")


def test_with_a_login_the_command_line_cannot_approve(workspace):
    configure(workspace, login())
    run("submit refund.plan --name refund --as ann")
    assert "Sign in to the app" in run("approve refund --as bob@example.com", status=1)
