import json
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

import sample_capabilities
from planner_core import Plan, Workspace
from planner_core.errors import RefusedError
from planner_core.hashing import canonical
from tests.runtime import bank
from tests.shop import REFUND, SHOP, changed
from workbench.cli import app

PLAN = """input orderId: string
order = lookup_order(orderId=context.orderId)
note = add_ticket_note(ticketId="TCK-100", note=order.customerEmail)"""
CONTEXT = ["--context", '{"orderId": "ORD-881"}']


@pytest.fixture(autouse=True)
def flow(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    workspace.submit(Plan.parse(PLAN), "note", by="ann", triggers=["Note {orderId:ORD-#}"])
    workspace.approve("note", by="bob")
    Path("note.json").write_text(workspace.export("note"))
    yield
    sample_capabilities.reset()


def plandesk(*arguments, status=0):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.output


def recorded(workspace):
    return [entry for entry in workspace.ledger() if entry.kind == "RUN"]


def test_a_flow_on_the_samples_runs_as_it_is_and_the_ledger_holds_no_value(workspace):
    report = plandesk("run", "note.json", *CONTEXT, "--as", "cy", "--json")
    address = report["steps"][1]["calls"][0]["inputs"]["note"]
    assert report["status"] == "succeeded" and "@" in address
    plandesk("run", "note", "--goal", "note ORD-123456", status=1)
    entries = recorded(workspace)
    assert [(one.actor, one.body["status"]) for one in entries] == [
        ("cy", "started"),
        ("cy", "succeeded"),
        (None, "started"),
        (None, "failed"),
    ]
    assert entries[-1].body["steps"] == {"order": "failed", "note": "blocked"}
    assert not any(value in canonical([one.body for one in entries]) for value in ("ORD-", address))
    assert [run["status"] for run in plandesk("runs", "--json")["runs"]] == ["failed", "succeeded"]


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        (["note.json"], '(`--context` on the command line): {"orderId": <string>}'),
        (["nothing.json"], "There is no file nothing.json"),
        (["note.json", *CONTEXT, "--timeout", "soon"], "not a number of seconds"),
        (["note.json", *CONTEXT, "--timeout", "lookup_ordr=5"], "Did you mean `lookup_order`"),
        (["note.json", *CONTEXT, "--queue", "q"], "Add --temporal"),
        (["note.json", *CONTEXT, "--journal", "note.json"], "cannot be used"),
    ],
)
def test_bad_usage(workspace, arguments, says):
    assert says in plandesk("run", *arguments, status=2)
    assert recorded(workspace) == []


def test_with_a_key_no_workspace_is_made(workspace):
    Path("key.pub").write_text(workspace.public_key())
    elsewhere = ["--workspace", "elsewhere"]
    assert "no key to trust" in plandesk("run", "note.json", *CONTEXT, *elsewhere, status=1)
    run = plandesk("run", "note.json", *CONTEXT, *elsewhere, "--key", "key.pub", "--json")["id"]
    assert "succeeded" in plandesk("runs", run, *elsewhere, "--key", "key.pub")
    assert not Path("elsewhere").exists() and Path(f"state/plandesk/runs/{run}.jsonl").exists()


def test_a_revoked_flow_neither_runs_nor_resumes(workspace):
    Path("key.pub").write_text(workspace.public_key())
    run = workspace.run("note", {"orderId": "ORD-881"})
    workspace.revoke("note", by="bob", comment="Wrong ticket")
    for command in (
        ["run", "note.json", *CONTEXT],
        ["run", "note.json", *CONTEXT, "--key", "key.pub"],
        ["resume", run.id],
    ):
        assert "revoked" in plandesk(*command, status=1)
    assert run.succeeded and len(recorded(workspace)) == 2


def test_a_copy_of_the_samples_catalog_gets_none_of_their_handlers(workspace):
    own = Workspace(catalog=workspace.catalog.model_copy())
    own.submit(Plan.parse(PLAN), "own", by="ann", triggers=["own"])
    own.approve("own", by="bob")
    assert "--handlers" in plandesk("run", "own", *CONTEXT, status=2)


def test_the_commands_that_a_stopped_run_prints_carry_it_on(shop):
    shop.submit(Plan.parse(REFUND), "refund", by="ann", triggers=["refund"])
    shop.approve("refund", by="bob")
    Path("refund.json").write_text(shop.export("refund"))
    Path("hang-refund_charge").touch()
    said = plandesk("run", "refund.json", "--handlers", bank.__file__, "--timeout", "refund_charge=0.2", status=1)
    assert 'refund was given {"chargeId":"ch_2"}' in said
    decide, resume = (line.partition("plandesk ")[2] for line in said.splitlines() if "plandesk " in line)
    plandesk(*shlex.split(decide.replace("CHOICE", "done").replace("NAME", "cy")), "--output", '{"amount": 5}')
    assert plandesk(*shlex.split(resume), "--json")["status"] == "succeeded"
    assert bank.called() == ["lookup_order", "refund_charge", "send_email"]
    assert [(one.actor, one.body.get("verdict")) for one in recorded(shop)][2] == ("cy", "done")


def test_a_stored_flow_that_has_drifted_does_not_run(shop):
    shop.submit(Plan.parse(REFUND), "refund", by="ann", triggers=["refund"])
    shop.approve("refund", by="bob")
    assert Workspace(catalog=SHOP).run("refund", handlers=bank).succeeded
    with pytest.raises(RefusedError, match="needs a new review"):
        Workspace(catalog=changed("effect: read", "effect: write")).run("refund", handlers=bank)


def test_a_file_that_the_handlers_leave_open_is_flushed_at_exit():
    Path("logging_handlers.py").write_text(
        'log = open("log", "w")\n'
        'def lookup_order(orderId): return {"customerEmail": "a@example.com"}\n'
        "def add_ticket_note(ticketId, note): log.write(note)\n"
    )
    with bank.plandesk("run", "note.json", *CONTEXT, "--handlers", "logging_handlers.py") as process:
        process.communicate()
    assert (process.returncode, Path("log").read_text()) == (0, "a@example.com")
