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
