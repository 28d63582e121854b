import json

import pytest
from typer.testing import CliRunner

from tests.model_server import ModelServer, answer, error, says
from workbench.cli import app

GOAL = "Refund the latest charge on order ORD-881 if the total is at most 500."
ORDER = 'order = lookup_order(orderId="ORD-881")'
REFUND = "refund = refund_charge(chargeId=order.latestChargeId) if order.total <= 500"


def run(server, *arguments, status=0):
    result = CliRunner().invoke(app, list(arguments), env=server and server.environment(), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.output


def test_a_draft_is_cached_shown_as_sent_and_revised_as_a_diff():
    plan = says(answer([ORDER, REFUND]))
    with ModelServer(
        plan, plan, says(answer([REFUND.replace("500", "300")])), says(answer(unsupported=["dance"]))
    ) as server:
        draft = run(server, "draft", GOAL, "--json")
        assert (draft["planner"], draft["uncovered"], draft["recommended"]["plan"]) == ("model", [], "plan-a")
        assert "from the cache" in run(server, "draft", GOAL)
        assert "from the cache" not in run(server, "draft", GOAL, "--fresh")
        assert run(server, "sent", draft["id"], "--json")["calls"][0]["messages"] == server.requests[0].body["messages"]

        ref = draft["plans"][0]["ref"]
        revised = run(server, "revise", ref, "make the limit 300", "--as", "ann", "--json")
        assert (revised["ref"], revised["text"]) == (f"{ref}.2", f"{ORDER}\n{REFUND.replace('500', '300')}")
        assert [change["kind"] for change in revised["changes"]] == ["guard"]
        assert "500" in revised["uncovered"][0]
        assert "NOT_COVERED" in run(server, "revise", ref, "dance", "--as", "ann", status=1)
        assert run(server, "sent", draft["id"]).count(": answer") == 3
    assert "No model is set" in run(None, "revise", ref, "make the limit 300", "--as", "ann", status=2)


def test_side_by_side():
    with ModelServer(says(answer([ORDER, REFUND.replace("<=", "<")]))) as server:
        both = run(server, "side-by-side", GOAL, "--json")
    assert [(draft["planner"], len(draft["plans"])) for draft in both["drafts"]] == [
        ("rules", 0),
        ("model", 1),
        ("offline", 1),
    ]
    assert [change["kind"] for change in both["diffs"][0]["changes"]] == ["guard"]


@pytest.mark.parametrize(("reply", "status", "says_"), [(says(answer()), 0, "stand-in"), (error(401), 1, "key")])
def test_doctor(reply, status, says_):
    with ModelServer(reply) as server:
        assert says_ in run(server, "doctor", status=status)
        assert len(server.requests) == 1
    assert "PLANDESK_MODEL" in run(None, "doctor")
