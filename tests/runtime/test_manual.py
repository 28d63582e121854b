"""The examples of docs/running.md are run."""

import shlex

import nbformat
import pytest
from nbclient import NotebookClient
from typer.testing import CliRunner

import sample_capabilities
from planner_core import Plan
from tests.runtime import bank
from tests.test_docs import ROOT, blocks
from workbench.cli import app

PAGE = "docs/running.md"


def typed(line):
    result = CliRunner().invoke(app, shlex.split(line.removeprefix("$ "))[1:])
    assert result.exit_code == 0, result.output
    return result.output


@pytest.fixture(autouse=True)
def exported(workspace):
    workspace.submit(Plan.parse(blocks(PAGE, "plan")[0]), "refund", by="ann", triggers=["Refund {orderId:ORD-#}"])
    workspace.approve("refund", by="bob")
    for line in blocks(PAGE, "console")[0].splitlines():
        typed(line)
    yield
    sample_capabilities.reset()


def test_the_python_examples_run_in_a_notebook(monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    cells = [nbformat.v4.new_code_cell(code) for code in [*blocks(PAGE, "python"), "runner.look(run.id)"]]
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=cells), timeout=120, startup_timeout=120).execute()
    assert "succeeded.\n  order: ran." in notebook.cells[-1].outputs[0].data["text/plain"]


def test_the_commands():
    assert "The run first of refund@1 succeeded." in list(map(typed, blocks(PAGE, "console")[1].splitlines()))[-1]


def test_the_commands_for_temporal(temporal):
    serve, run = blocks(PAGE, "sh")[0].replace("127.0.0.1:7233", temporal).splitlines()
    with bank.plandesk(*shlex.split(serve)[1:]) as worker:
        try:
            assert "Serving" in worker.stdout.readline()
            assert "succeeded" in typed(run)
        finally:
            worker.kill()
