"""What a careless caller, or someone who alters the database, is told."""

import duckdb
import numpy as np
import pytest

from planner_core import Plan, PlandeskError, Policy, Workspace
from planner_core.errors import InputError, RefusedError
from planner_core.language import show_shape
from planner_core.request import Request

HOLD = Plan.parse('h = hold_order(orderId="ORD-77")')


@pytest.fixture
def flow(workspace):
    workspace.submit(HOLD, "hold", by="ann", triggers=["hold it"])
    return workspace.approve("hold", by="bob")


def test_a_draft_and_a_flow_stand_for_their_plans(workspace, flow):
    assert workspace.check(workspace.draft("Put order ORD-77 on hold.")) == []
    assert not workspace.diff(flow, HOLD).diff


@pytest.mark.parametrize(
    "call",
    [
        lambda desk: desk.check(desk.draft("Put order ORD-77 on hold.").plans[0]),
        lambda desk: desk.check("refund.plan"),
        lambda desk: desk.draft(None),
        lambda desk: desk.draft("Hold it.", {1: 2}),
        lambda desk: desk.submit(HOLD, "hold", by=None),
        lambda desk: desk.verify_ledger(),
        lambda desk: desk.in_force(None, "2026-01-01"),
    ],
)
def test_a_wrong_argument_or_a_mistyped_workspace_is_an_input_error(workspace, call):
    with pytest.raises(InputError):
        call(workspace)


def test_a_flow_file_is_not_read_as_a_plan(workspace, flow, tmp_path):
    for format in ("json", "yaml"):
        (file := tmp_path / "flow").write_text(workspace.export("hold", format))
        with pytest.raises(InputError, match="is a flow file"):
            workspace.check(file)


def test_numpys_numbers_are_numbers_and_peoples_names_are_not_fields():
    shapes = Request("Go.", {"count": np.int64(3), "owed": {"Jane Doe": 2}}).shapes
    assert {name: show_shape(shape) for name, shape in shapes.items()} == {"count": "integer", "owed": "object"}


def test_a_flow_that_has_drifted_neither_matches_nor_is_exported_by_its_name_alone(workspace, flow):
    workspace.add_policies([Policy(name="Never", capability="hold_order", rule='orderId != "ORD-77"')])
    for call in (lambda: workspace.match("hold it"), lambda: workspace.export("hold")):
        with pytest.raises(RefusedError, match="needs a new review"):
            call()
    assert workspace.verify(workspace.export("hold@1").encode()) == flow


@pytest.mark.parametrize(
    ("change", "says"),
    [("UPDATE flows SET body = replace(body, '\"bob\"', '\"eve\"')", "was changed"), ("DELETE FROM turns", "damaged")],
)
def test_nobody_is_said_to_have_signed_a_record_that_was_altered(workspace, flow, change, says):
    with duckdb.connect(workspace.folder / "plandesk.duckdb") as connection:
        connection.execute(change)
    for call in (lambda: Workspace().in_force("hold", flow.approvals[0].at), lambda: Workspace().report("hold")):
        with pytest.raises(PlandeskError, match=says):
            call()


def test_a_value_that_a_policy_limits_is_not_suggested_as_a_slot(workspace):
    workspace.add_policies(workspace.sample_policies)
    plan = Plan.parse('r = refund_charge(chargeId="ch_1", amount=50)')
    slotted = workspace.with_slots(plan, also=["Refund 50 on ch_1"])
    assert list(slotted.plan.inputs) == ["chargeId"]


def test_the_report_tells_what_changed_since_the_live_version(workspace, flow):
    workspace.submit(Plan.parse('h = hold_order(orderId="ORD-78")'), "hold", by="ann")
    assert "Changes from version 1" in workspace.report("hold@review")
    assert "Changes from" not in workspace.report("hold")
