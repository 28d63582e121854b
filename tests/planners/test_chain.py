import hashlib
import json
from dataclasses import dataclass

import pytest

from planner_core import Decline, Settings, Workspace
from planner_core.errors import InputError
from tests.model_server import ModelServer, answer, error, says
from tests.shop import ORDER, REFUND, SHOP, Scripted, changed

GOAL = "Refund the charge on order ORD-1."


def desk(*planners, **options):
    return Workspace(**{"catalog": SHOP, "planners": planners} | options)


@dataclass
class Fixed:
    answer: object
    name: str = "fixed"
    priority: int = 60

    def plan(self, brief):
        self.brief = brief
        if isinstance(self.answer, Exception):
            raise self.answer
        return self.answer


def test_the_highest_priority_that_accepts_wins_and_declines_are_kept():
    chain = (
        Scripted(name="low", priority=1),
        Scripted(),
        Fixed(Decline("NOT_COVERED", "Not mine.")),
        Fixed(None, "quiet", 70),
    )
    draft = desk(*chain).draft(GOAL)
    assert (draft.planner, [plan.id for plan in draft.plans]) == ("scripted", ["plan-a"])
    assert [(one.planner, one.reason) for one in draft.declines] == [("fixed", "NOT_COVERED")]


def test_a_planner_that_crashes_declines_without_quoting_anything(caplog):
    draft = desk(Fixed(KeyError("secret")), Scripted()).draft(GOAL)
    assert (draft.planner, draft.declines[0].reason) == ("scripted", "CLIENT_ERROR")
    assert "secret" not in draft.to_json() + caplog.text
    assert "CLIENT_ERROR" in caplog.text and "ORD-1" not in caplog.text


def test_a_planner_sees_only_its_tenants_capabilities():
    spy = Fixed(None)
    for tenant, sees in (("default", False), ("bank", True)):
        desk(spy, Scripted()).draft(GOAL, tenant=tenant)
        assert ("wire_money" in spy.brief.catalog.by_id) == sees


def test_plans_that_behave_the_same_are_merged_and_never_padded():
    renamed = REFUND.replace("mail =", "letter =")
    draft = desk(Scripted((REFUND, renamed, ORDER, renamed))).draft(GOAL, plans=5)
    assert [(plan.id, plan.rationale) for plan in draft.plans] == [("plan-a", "Reason 0."), ("plan-b", "Reason 2.")]


@pytest.mark.parametrize(("asked", "given"), [({}, 2), ({"plans": 1}, 1), ({"plans": 5}, 5)])
def test_the_number_of_plans(asked, given):
    planner = Scripted(tuple(f"n = note(value={n})" for n in range(7)))
    assert len(desk(planner).draft(GOAL, **asked).plans) == given


def test_an_invalid_plan_is_kept_whole_behind_the_valid_ones():
    broken = ORDER + "x = teleport()\nnot a step"
    valid, invalid = desk(Scripted((broken, REFUND))).draft(GOAL).plans
    assert (valid.is_valid, invalid.text) == (True, broken)
    assert [finding.code for finding in invalid.findings] == ["UNKNOWN_CAPABILITY", "SYNTAX"]


def test_context_values_are_declared_by_type_and_stored_nowhere():
    context = {"charge": "ch_planted", "amount": 7654321, "level": 2, "unused": {"deep": ["planted"]}}
    workspace = desk(
        Scripted(
            ("r = refund_charge(chargeId=context.charge, amount=context.amount)\ne = escalate(level=context.level)",)
        )
    )
    draft = workspace.draft(GOAL, context, by="ann")
    assert draft.plans[0].plan.input_types == {"charge": "string", "amount": "number", "level": "integer"}
    assert (
        draft.context_ref
        == hashlib.sha256(json.dumps(context, sort_keys=True, separators=(",", ":")).encode()).hexdigest()
    )
    stored = workspace.get_draft(draft.id).to_json() + repr(workspace.ledger())
    assert "planted" not in stored and "7654321" not in stored


def test_each_draft_writes_a_planner_summary():
    workspace = desk(Scripted((REFUND, ORDER)))
    draft = workspace.draft(GOAL, by=" Ann")
    (entry,) = workspace.ledger(draft.id)
    assert (entry.kind, entry.actor) == ("PLANNER_SUMMARY", "Ann")
    assert (
        entry.body.items()
        >= {
            "planCount": 2,
            "planIds": ["plan-a", "plan-b"],
            "rationale": {"plan-a": "Reason 0.", "plan-b": "Reason 1."},
            "capabilityCounts": {
                "plan-a": {"lookup_order": 1, "refund_charge": 1, "send_email": 1},
                "plan-b": {"lookup_order": 1},
            },
            "contextRef": draft.context_ref,
            "capabilityMapVersion": "2.1.0",
        }.items()
    )


@pytest.mark.parametrize(
    ("arguments", "says"),
    [
        ({"goal": " \n"}, "empty"),
        ({"goal": "x" * 10_001}, "limit is 10,000"),
        ({"goal": "refund \udcff"}, "not text"),
        ({"context": [1]}, "named values"),
        ({"context": {"n": float("nan")}}, "finite"),
        ({"context": {"n": {1, 2}}}, "set"),
        ({"plans": 6}, "1 to 5"),
        ({"plans": 0}, "1 to 5"),
        ({"planner": "ofline"}, "Did you mean `offline`"),
        ({"planner": "model"}, "PLANDESK_MODEL"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_stored(shop, arguments, says):
    with pytest.raises(InputError, match=says):
        shop.draft(**{"goal": GOAL} | arguments)
    assert not shop.folder.exists()


def test_the_model_answers_before_the_offline_planner():
    with ModelServer(says(answer(REFUND.split("\n"), unsupported=["send flowers"]))) as server:
        workspace = desk(settings=server.settings(encoder="off"))
        draft = workspace.draft(GOAL + " And send flowers.")
    assert (draft.planner, draft.plans[0].text) == ("model", REFUND)
    assert "send flowers" in " ".join(draft.uncovered)
    assert [entry.kind for entry in workspace.ledger()] == ["MODEL_CALL", "PLANNER_SUMMARY"]


@pytest.mark.parametrize(
    ("reply", "reason"), [(error(401), "REJECTED"), (says(answer(["x = teleport()"])), "INVALID_PLAN")]
)
def test_after_the_model_fails_the_plan_is_the_fallback(reply, reason):
    with ModelServer(reply) as server:
        draft = Workspace(settings=server.settings(encoder="off")).draft("Cancel order ORD-42.")
    assert (draft.planner, [plan.id for plan in draft.plans]) == ("offline", ["plan-fallback"])
    assert [(decline.planner, decline.reason) for decline in draft.declines] == [("model", reason)]
    assert [plan.text for plan in draft.declines[0].invalid] == ["x = teleport()"] * (reason == "INVALID_PLAN")


def test_with_no_model_named_a_key_in_the_environment_sends_nothing(monkeypatch):
    with ModelServer(says(answer([ORDER]))) as server:
        monkeypatch.setenv("OPENAI_API_KEY", "sk-test-12345678")
        monkeypatch.setenv("OPENAI_BASE_URL", server.settings().base_url)
        assert Workspace().draft("Cancel order ORD-42.").planner == "offline"
        assert server.requests == []


def approved():
    workspace = desk(Scripted())
    workspace.submit(workspace.draft(GOAL).ref(), "refund", by="ann")
    return workspace.approve("refund", by="bob")


@pytest.mark.parametrize(
    ("goal", "tenant", "planner"),
    [
        (GOAL.upper().replace(" ", "  ") + "\n", "default", "rules"),
        (GOAL + " Then delete it.", "default", "scripted"),
        (GOAL.replace("1", "12"), "default", "scripted"),
        (GOAL, "bank", "scripted"),
    ],
)
def test_an_approved_flow_answers_only_its_whole_wording_for_its_tenant(goal, tenant, planner):
    flow = approved()
    draft = desk(Scripted((ORDER,))).draft(goal, tenant=tenant)
    assert (draft.planner, draft.plans[0].plan.hash == flow.plan_hash) == (planner, planner == "rules")


def test_a_flow_whose_capability_changed_is_not_routed_to():
    approved()
    catalog = changed("total, type: number, unit: dollars", "total, type: number, unit: cents")
    draft = desk(Scripted(), catalog=catalog, settings=Settings(encoder="off")).draft(GOAL)
    assert draft.planner == "scripted"
    assert all(word in draft.declines[0].detail for word in ("`total`", "`lookup_order`", "cents"))
