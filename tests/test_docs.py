"""The examples in the manual are run."""

import re
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from planner_core import Plan
from workbench.cli import app

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)


def test_the_example_plan_is_valid_and_the_commands_take_it_to_a_verified_file(workspace, tmp_path, monkeypatch):
    (text,) = blocks("docs/plan-language.md", "plan")
    assert workspace.check(Plan.parse(text)) == []
    monkeypatch.chdir(tmp_path)
    Path("refund.plan").write_text(text)
    for line in blocks("docs/commands.md", "console")[0].splitlines():
        result = CliRunner().invoke(app, shlex.split(line)[2:])
        assert result.exit_code == 0, result.output
    assert "The signature holds" in result.output


def test_the_python_examples_run(workspace):
    for code in blocks("docs/workspace.md", "python"):
        exec(code, {})
    assert [flow.ref for flow in workspace.flows()] == ["double-charge@1"]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_manual_names_every_command():
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    names = [
        command.name
        for group in (app, *(one.typer_instance for one in app.registered_groups))
        for command in group.registered_commands
    ]
    assert [name for name in names if not re.search(rf"`(plandesk )?(\w+ )?{name}\b", manual)] == []


@pytest.mark.parametrize("page", ["README.md", "docs/tour.md"])
def test_the_first_steps_work_as_written(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("refund.plan").write_text(blocks("docs/tour.md", "plan")[0])
    draft = ""
    for line in "".join(blocks(page, "console")).splitlines():
        result = CliRunner().invoke(app, shlex.split(line.replace("DRAFT/", f"{draft}/"), comments=True)[2:])
        assert result.exit_code == 0, (line, result.output)
        draft = draft or re.search(r"(\w+)/plan-a", result.output)[1]


def test_the_example_case_and_policies_are_read(workspace, tmp_path):
    (case := tmp_path / "case.yaml").write_text(blocks("docs/paths.md", "case")[0])
    told = workspace.dry_run(Plan.parse(blocks("docs/plan-language.md", "plan")[0]), case)
    assert ({step.id: ending for step, ending, _ in told.steps}["mail"], told.surprises) == ("failed", [])
    (policies := tmp_path / "policies.yaml").write_text(blocks("docs/paths.md", "policies")[0])
    assert len(workspace.add_policies(policies)) == 2
