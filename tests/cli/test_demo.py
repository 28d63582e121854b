from typer.testing import CliRunner

from planner_core import Workspace
from workbench.cli import app


def test_the_demo_is_made_by_real_use_once_and_apart(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PLANDESK_MODEL", "ollama:not-asked")
    for _ in range(2):
        assert CliRunner().invoke(app, ["demo", "--no-app"]).exit_code == 0
    demo = Workspace(tmp_path / ".plandesk-demo")
    entries = demo.ledger()
    ends = [entry.body["status"] for entry in entries if entry.kind == "RUN" and "steps" in entry.body]
    assert len(demo.flows()) >= 5
    assert ends == ["succeeded"] * (len(demo.flows()) + 1)
    assert {draft.planner for draft in demo.drafts(100)} == {"offline", "rules"}
    assert "MODEL_CALL" not in {entry.kind for entry in entries}
    assert [case.passes for case in demo.cases("refund-with-approval@review")] == [False]
    assert demo.promotions()
    assert not workspace.folder.exists()


def test_a_workspace_that_is_in_use_is_left_alone(workspace):
    workspace.draft("Cancel order ORD-42.")
    result = CliRunner().invoke(app, ["demo", "--no-app", "--workspace", str(workspace.folder)])
    assert (result.exit_code, workspace.policies) == (1, ())
