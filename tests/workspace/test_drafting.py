import logging
import time

import duckdb
import pytest

from planner_core import Plan, Settings, Workspace
from planner_core.errors import InputError
from tests.model_server import ModelServer, answer, error, says
from tests.shop import SHOP, changed

GOAL, LINE = "Look up order ORD-1.", 'order = lookup_order(orderId="ORD-1")'


@pytest.fixture
def server():
    with ModelServer(says(answer([LINE]))) as server:
        yield server


def desk(server, catalog=SHOP, **settings):
    return Workspace(catalog=catalog, settings=server.settings(encoder="off", **settings))


def test_a_second_draft_comes_from_the_cache_unless_it_is_fresh(server):
    first, second = desk(server).draft(GOAL, {"n": 1}), desk(server).draft(GOAL, {"n": 2})
    assert (first.cached, second.cached, second.planner, len(server.requests)) == (False, True, "model", 1)
    assert second.plans == first.plans and second.context_ref != first.context_ref
    assert (desk(server).draft(GOAL, {"n": 1}, fresh=True).cached, len(server.requests)) == (False, 2)
    assert dict(desk(server).telemetry().planners[["answered_by", "drafts"]].values) == {"model": 2, "cache": 1}


def approve_something(workspace):
    workspace.submit(workspace.draft("Fetch order ORD-1.").ref(), "flow", by="ann")
    workspace.approve("flow", by="bob")
    return workspace


@pytest.mark.parametrize(
    "other",
    [
        lambda server: desk(server).draft(GOAL.replace("ORD", "ord")),
        lambda server: desk(server).draft(GOAL, tenant="other"),
        lambda server: desk(server).draft(GOAL, {"region": "EU"}),
        lambda server: desk(server).draft(GOAL, plans=3),
        lambda server: desk(server, model="vllm:another").draft(GOAL),
        lambda server: desk(server, step_limit=9).draft(GOAL),
        lambda server: desk(server, changed("Fetches an order.", "Fetches a purchase.")).draft(GOAL),
        lambda server: approve_something(desk(server)).draft(GOAL),
        lambda server: time.sleep(0.07) or desk(server, cache_minutes=0.001).draft(GOAL),
        lambda server: desk(server, cache_minutes=0).draft(GOAL),
    ],
    ids=["wording", "tenant", "context", "count", "model", "limit", "catalog", "precedents", "expired", "off"],
)
def test_whatever_could_change_the_answer_misses_the_cache(server, other):
    desk(server).draft(GOAL)
    draft = other(server)
    assert (draft.planner, draft.cached) == ("model", False)


@pytest.mark.parametrize("failure", [error(401), says(answer(["x = teleport()"]))])
def test_a_failure_and_its_fallback_are_not_cached(failure):
    with ModelServer(failure, says(answer([LINE]))) as server:
        assert desk(server, repairs=0).draft(GOAL).is_fallback
        assert desk(server, repairs=0).draft(GOAL).planner == "model"


def test_secrets_are_in_no_request_log_ledger_or_cache(server, caplog, tmp_path):
    caplog.set_level(logging.DEBUG)
    pasted, card, value, own = "sk-planted1234567890abcdef", "4242 4242 4242 4242", "planted-value", "planted-own-key"
    (key_file := tmp_path / "key").write_text(own)
    workspace = desk(server, key_file=key_file)
    draft = workspace.draft(f"{GOAL} They paid with {card}, and our key is {pasted}.", {"note": value})
    workspace.submit(draft.ref(), "flow", by="ann", comment=card, triggers=[pasted])
    with duckdb.connect(workspace.folder / "plandesk.duckdb") as connection:
        tables = {
            name: connection.execute(f"FROM {name}").fetchall()
            for (name,) in connection.execute("SHOW TABLES").fetchall()
        }
    everything = repr(tables) + caplog.text + repr([request.body for request in server.requests])
    assert tables["cache"] and own in str(server.requests[0].headers)
    assert "planted" not in everything and "4242" + " 4242" not in everything
    assert "was masked" in draft.notes[-1]
    assert [list(call.messages) for call in workspace.exchanges(draft.id)] == [server.requests[0].body["messages"]]


def test_a_mask_is_never_sent_on_as_a_value(shop):
    for text in ('"[masked card number]"', 'f"{1} [masked key]"'):
        assert [finding.code for finding in shop.check(Plan.parse(f"n = note(value={text})"))] == ["MASKED_VALUE"]


def test_priorities_are_a_setting(server):
    assert desk(server, priorities={"offline": 150}).draft(GOAL).planner == "offline"
    assert server.requests == []
    with pytest.raises(InputError, match="Did you mean `offline`"):
        Workspace(settings=Settings(priorities={"ofline": 1})).draft(GOAL)


def test_each_planner_drafts_the_same_request(server):
    workspace = approve_something(desk(server))
    drafts = workspace.draft_each("Fetch order ORD-1.")
    assert [(draft.planner, draft.plans[0].plan.hash) for draft in drafts] == [
        (name, Plan.parse(LINE).hash) for name in ("rules", "model", "offline")
    ]


def test_tokens_time_and_repairs_reach_the_ledger():
    with ModelServer(says(answer([LINE.replace("orderId", "id")])), says(answer([LINE]))) as server:
        workspace = desk(server)
        *calls, summary = workspace.ledger(workspace.draft(GOAL).id)
    assert (summary.body["modelCalls"], summary.body["repairs"]) == (2, 1)
    assert [call.body["promptTokens"] for call in calls] == [len(request.prompt) // 3 for request in server.requests]
    assert 0 < sum(call.body["milliseconds"] for call in calls) <= summary.body["milliseconds"]
