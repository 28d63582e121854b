"""The commands and examples of docs/engines.md, and what it says of each engine."""

import json
import os
import shlex
from pathlib import Path

import pytest
from typer.testing import CliRunner

from planner_core import Plan
from tests.export.engines import DRIVERS, NEXORA, run
from tests.test_docs import blocks
from workbench.cli import app

PLAN = """input orderId: string
order = lookup_order(orderId=context.orderId)
refund = refund_charge(chargeId=order.latestChargeId) if order.total <= 500
ask = request_manager_approval(reason="Refund", amount=order.total) if not ran(refund)
mail = send_email(to=order.customerEmail, body=first(refund.refundId, "We have asked.")) after ask"""
CALLS = ["lookup_order", "refund_charge", "send_email"]


@pytest.fixture(autouse=True)
def exported(workspace, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    workspace.submit(Plan.parse(PLAN), "refund", by="ann", triggers=["Refund {orderId:ORD-#}"])
    workspace.approve("refund", by="bob")
    for line in blocks("docs/engines.md", "console")[0].splitlines():
        plandesk(*shlex.split(line)[2:])


def plandesk(*arguments, status=0):
    result = CliRunner().invoke(app, list(arguments), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_out_is_a_folder_or_the_flows_own_file():
    assert "import me.virul.nexora" in Path("src/com/example/flows/PlandeskPlugin.java").read_text()
    written = json.loads(plandesk("export", "refund", "--out", "acm/other.acm.json", "--json").stdout)["written"]
    assert len(written) == 4 and all(map(os.path.isfile, written))
    printed = plandesk("export", "refund", "--format", "acm")
    assert printed.stdout == Path("acm/other.acm.json").read_text() == Path("acm/refund.v1.acm.json").read_text()
    assert "support files" in printed.stderr
    assert "Rename it RefundFlow.java" in plandesk("export", "refund", "--out", "other/flow.java").output


def test_a_support_file_never_replaces_a_file_of_ones_own():
    Path("Task.java").write_text("class Task {}")
    for out in (".", "other/Flow.java"):
        assert "would replace" in plandesk("export", "refund", "--format", "nexora", "--out", out, status=2).output
    assert [(file.name, file.read_text()) for file in Path().glob("*.java")] == [("Task.java", "class Task {}")]


@pytest.mark.skipif(not os.environ.get("ACM_FRAMEWORK"), reason="$ACM_FRAMEWORK does not name ACM's module.")
def test_on_acm(tmp_path, workspace):
    (example,) = blocks("docs/engines.md", "js")
    Path("host.mjs").write_text((DRIVERS / "host.mjs").read_text().replace("// The example.", example))
    assert run(tmp_path, "node", "host.mjs") == [
        {
            "example": [workspace.flow("refund").revision, *CALLS],
            "no wrapper": ["Task not found for capability: plandesk.start"],
            "missing capability": ["The flow refund@1 needs capabilities that the registry lacks: send_email."],
            "another plan": ["done", "send_email"],
            "retried": ["The flow refund@1 failed. `refund`: Down.", "lookup_order", "lookup_order", "refund_charge"],
            "host's policy": ["Policy denied task refund: ch_1", "lookup_order"],
            "resumed": ["done", *CALLS],
        }
    ]


@pytest.mark.skipif(not NEXORA, reason="$NEXORA_CLASSPATH does not name Nexora's classes.")
def test_on_nexora(tmp_path):
    (example,) = blocks("docs/engines.md", "java")
    Path("Host.java").write_text((DRIVERS / "Host.java.template").read_text().replace("// The example.", example))
    path = os.pathsep.join([".", NEXORA])
    run(tmp_path, "javac", "-cp", path, "-d", ".", "Host.java", *Path("src/plandesk").glob("*.java"))
    assert run(tmp_path, "java", "-cp", path, "Host") == [
        ["COMPLETED", "COMPLETED", *CALLS, *CALLS],
        ["COMPLETED", "other planner"],
        ["COMPLETED", "other planner"],
        ["The goal gives `orderId` one value, and the context another."],
        ["The goal must have one reading, and has these: [plandesk:refund@1, plandesk:refund@1]"],
    ]
