"""What was stored in format 1 opens whole in every later release. The files in `1/` are never made anew.

The workspace is a demo's, so its signing key guards nothing.
"""

import json
from pathlib import Path
from zipfile import ZipFile

import pytest

import sample_capabilities
from planner_core import Flow, Plan, Runner, Workspace

STORED = Path(__file__).with_name("1")
FLOW, KEY = "refund-with-approval", STORED / "plandesk.pub"


@pytest.fixture
def stored(tmp_path):
    with ZipFile(STORED / "workspace.zip") as archive:
        archive.extractall(tmp_path / "stored")
    return Workspace(tmp_path / "stored")


def test_the_workspace_holds_all_that_it_held(stored):
    held = json.loads((STORED / "contents.json").read_text(encoding="utf-8"))
    assert stored.verify_ledger([STORED / "flow.json"]).holds
    assert len(stored.ledger()) == held["entries"]
    assert {draft.id: [plan.plan.hash for plan in draft.every_plan.values()] for draft in stored.drafts(100)} == held[
        "drafts"
    ]
    assert {review.name: review.revision for review in stored.reviews()} == held["reviews"]
    assert {flow.ref: flow.revision for flow in stored.flows()} == held["flows"]
    assert [policy.name for policy in stored.policies] == held["policies"]
    assert (stored.catalog.version, len(stored.catalog.capabilities)) == tuple(held["catalog"])
    assert [(case.name, case.passes) for case in stored.cases(FLOW)] == [("A refund of exactly 500", True)]
    assert stored.telemetry().totals["drafts"][0] == len(held["drafts"])


def test_its_flows_export_as_they_did_and_it_takes_more_work(stored):
    for format in ("json", "yaml"):
        assert stored.export(FLOW, format) == (STORED / f"flow.{format}").read_text(encoding="utf-8")
    assert stored.match(stored.flow(FLOW).request).flow.name == FLOW
    stored.submit(Plan.parse('h = hold_order(orderId="ORD-77")'), "later", by="ann")
    assert stored.approve("later", by="bob").key_id == stored.flow(FLOW).key_id
    assert stored.verify_ledger().holds


def test_the_back_up_is_restored(workspace):
    workspace.restore(STORED / "workspace.zip")
    assert workspace.flow(FLOW) == Flow.load(STORED / "flow.json", KEY)


@pytest.mark.parametrize("name", ["flow.json", "flow.yaml"])
def test_the_flow_file_verifies_and_runs(name):
    flow = Flow.load(STORED / name, KEY)
    assert flow.plan.hash == flow.plan_hash
    sample_capabilities.reset()
    run = Runner(STORED / name, key=KEY).run(context={"orderId": "ORD-912"})
    sample_capabilities.reset()
    assert {id: step.status for id, step in run.steps.items()} == {"order": "ran", "ask": "ran", "refund": "ran"}


def test_the_bundle_replays(workspace):
    assert workspace.replay(STORED / "bundle.json").outcome == "same"
