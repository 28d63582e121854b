"""A catalog that is too large for the prompt."""

from itertools import product

import pytest

from planner_core.plan import Plan, Policy
from planner_core.planners.model import ModelPlanner
from planner_core.planners.model.tokens import estimate
from tests.model_server import answer, error, says

THINGS = ["tulip", "violin", "glacier", "comet", "falcon", "pottery", "harbour", "meadow", "lantern", "walnut"]
VERBS = ["paint", "weigh", "polish", "photograph", "measure", "rotate", "wrap", "sketch", "heat", "hide"]
CROWD = [
    {"id": f"{verb}_{thing}_{number}", "description": f"{verb} a {thing}.", "effect": "write"}
    for verb, thing, number in product(VERBS, THINGS, range(4))
]
LATE = [
    {"id": "dispatch_courier", "description": "Dispatches a courier.", "effect": "write"},
    {"id": "ask_manager", "effect": "write", "outputs": [{"name": "approved", "type": "boolean"}]},
    {"id": "find_account", "effect": "read", "outputs": [{"name": "walletId", "type": "string"}]},
    {"id": "freeze_funds", "effect": "write", "inputs": [{"name": "walletId", "type": "string", "required": True}]},
]
GOAL = "Refund the second charge of ORD-881 and get it over there."
REFUND = ['order = lookup_order(orderId="ORD-881")', "refund = refund_charge(chargeId=order.charges[1].id)"]
GAP = "dispatch a courier"
PARTLY = says(answer(REFUND, unsupported=[GAP]))


@pytest.fixture
def large(brief):
    return lambda goal=GOAL, **more: brief(goal, extra=[*CROWD, *LATE], **more)


def test_the_prompt_keeps_to_its_budget_and_the_user_is_told(draft, large, server):
    proposal = draft(says(answer(REFUND)), brief=large(), prompt_budget=2000)
    [request] = server.requests
    assert 1800 < estimate(request.prompt) <= 2000
    assert ("\nrefund_charge(" in request.prompt, "wire_money" in request.prompt) == (True, False)
    assert "of 407 capabilities" in proposal.notes[0]


def test_the_look_up_that_feeds_a_capability_comes_along(draft, large, server):
    draft(says(answer()), brief=large("Freeze the funds, and paint a tulip."))
    assert "\nfind_account(" in server.requests[0].prompt


def test_what_a_policy_demands_comes_along(draft, large, server):
    policy = Policy(name="Refunds need approval", capability="refund_charge", rule="ask_manager.approved")
    draft(says(answer()), brief=large(policies=[policy]))
    assert "\nask_manager(" in server.requests[0].prompt


def test_a_gap_is_searched_for_before_it_is_believed(draft, large, server):
    proposal = draft(PARTLY, says(answer([*REFUND, "go = dispatch_courier()"])), brief=large())
    assert ["\ndispatch_courier(" in request.prompt for request in server.requests] == [False, True]
    assert "\nrefund_charge(" in server.requests[1].prompt
    assert ([len(one.plan.steps) for one in proposal.candidates], proposal.uncovered) == ([3], [])


@pytest.mark.parametrize(
    "then", [PARTLY, says(answer(REFUND)), says(answer(["go = dispatch_courier(x=1)"])), error(401)]
)
def test_a_gap_stays_unless_a_step_is_found_for_it(draft, large, then):
    proposal = draft(PARTLY, then, brief=large())
    assert ([len(one.plan.steps) for one in proposal.candidates], proposal.uncovered) == ([2], [GAP])


def test_the_user_is_told_when_the_second_answer_loses_a_step(draft, large):
    proposal = draft(PARTLY, says(answer(["go = dispatch_courier()"])), brief=large())
    assert any("refund_charge" in note for note in proposal.notes)


def test_a_refusal_is_believed_the_second_time(draft, large):
    decline = draft(says(answer(unsupported=[GAP])), brief=large())
    assert (decline.reason, decline.uncovered, len(decline.calls)) == ("NOT_COVERED", [GAP], 2)


def test_a_plan_to_revise_keeps_its_capabilities_in_view(large, server):
    server.replies = [says(answer())]
    ModelPlanner(server.settings()).revise(large(), Plan.parse("go = dispatch_courier()"), "paint a tulip too")
    assert "\ndispatch_courier(" in server.requests[0].prompt


def test_a_request_that_leaves_no_room_is_not_sent(draft, brief, server):
    decline = draft(says(answer()), brief=brief("Refund the charge. " * 500), prompt_budget=1500)
    assert (decline.reason, "prompt_budget" in decline.detail, server.requests) == ("TRUNCATED", True, [])
