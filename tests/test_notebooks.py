from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

from planner_core import Case, Plan

MARKUP = "<img src=x onerror=boom()> $a$"


def test_the_example_notebook_runs_in_a_real_kernel_and_draws(tmp_path):
    notebook = nbformat.read(Path(__file__).parent.parent / "docs/tour.ipynb", 4)
    NotebookClient(notebook, timeout=120, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    pages = [output.get("data", {}).get("text/html", "") for output in outputs]
    assert sum("<svg" in page for page in pages) >= 4
    assert "POLICY_BROKEN" in pages[1]
    assert "succeeded" in "".join(output.get("text", "") for output in outputs)
    assert "vega" in pages[-1]


@pytest.mark.parametrize("kind", ["draft", "edit", "plan", "findings", "diff", "paths", "trial", "review", "flow"])
def test_each_thing_shows_itself_with_text_as_text(workspace, kind):
    draft = workspace.draft(f"Cancel order ORD-42. {MARKUP}")
    text = f'o = lookup_order(orderId="A")\nm = send_email(to="a", body="{MARKUP}") if o.customerEmail == "{MARKUP}"'
    edit = workspace.edit(draft.ref(), text, by="ann")
    review = workspace.submit(edit, "f", by="ann", waive=MARKUP)
    thing = {
        "draft": lambda: draft,
        "edit": lambda: edit,
        "plan": lambda: edit.plan,
        "findings": lambda: workspace.check(Plan.parse(f"m = `{MARKUP}`()")),
        "diff": lambda: workspace.diff(draft.ref(), edit),
        "paths": lambda: workspace.paths(edit),
        "trial": lambda: workspace.dry_run(edit, Case(outputs={"o": {"customerEmail": MARKUP}})),
        "review": lambda: review,
        "flow": lambda: workspace.approve("f", by="bob", confirm_waivers=True),
    }[kind]()
    page = thing._repr_html_()
    assert "&lt;img" in page
    assert "<img" not in page
    assert kind == "plan" or "effect unknown" not in page
