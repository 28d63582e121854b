import json

import pytest
from typer.testing import CliRunner

from workbench.cli import app

PLAN = 'o = lookup_order(orderId="A")\nr = refund_charge(chargeId=o.latestChargeId, amount=o.total) if o.total > 500'


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.plan").write_text(PLAN)
    (tmp_path / "b.plan").write_text(PLAN.replace(">", ">="))

    def run(*arguments, status=0):
        result = CliRunner().invoke(app, [*arguments, "--json"])
        assert result.exit_code == status, result.output
        assert CliRunner().invoke(app, arguments).exit_code == status or arguments[1] == "remove"
        return json.loads(result.stdout)

    return run


def test_try_shows_every_path_and_a_path_can_be_tried_as_a_case(run, tmp_path):
    paths = run("try", "a.plan")["paths"]
    assert sorted(path["case"]["outputs"]["o"]["total"] for path in paths) == [499, 500, 501]
    (tmp_path / "case.json").write_text(json.dumps(paths[0]["case"]))
    assert run("try", "a.plan", "--case", "case.json")["steps"] == paths[0]["steps"]
    (tmp_path / "case.json").write_text(json.dumps(paths[0]["case"] | {"expected": {"r": "skipped"}}))
    assert run("try", "a.plan", "--case", "case.json", status=1)["surprises"]


def test_diff_gives_the_one_case_that_differs(run):
    (outcome,) = run("diff", "a.plan", "b.plan", status=1)["outcomes"]
    assert outcome["when"] == ["the total is 500 dollars"]
    assert [side["steps"][1]["status"] for side in (outcome["before"], outcome["after"])] == ["skipped", "ran"]


def test_policies_are_turned_on_checked_listed_and_removed(run, tmp_path):
    assert run("check", "a.plan")["findings"] == []
    run("policies", "samples")
    assert [one["code"] for one in run("check", "a.plan", status=1)["findings"]] == ["POLICY_BROKEN"]
    assert run("try", "a.plan", status=1)["policies"][0]["verdict"] == "broken"
    listed = run("policies", "list")
    (tmp_path / "one.json").write_text(json.dumps({"policies": listed["policies"][1:2]}))
    assert len(run("policies", "import", "one.json")["policies"]) == 4
    (kept,) = run("policies", "import", "one.json", "--replace")["policies"]
    assert run("policies", "remove", kept["name"])["policies"] == []
