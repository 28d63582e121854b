import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from planner_core.catalog import Catalog
from planner_core.language import show
from planner_core.plan import Plan
from planner_core.planners import Decline
from planner_core.planners.planner import NONE_OF_THESE, Precedent
from planner_core.request import MAX_GOAL


def steps(answer):
    return {step.capability: step for step in answer.candidates[0].plan.steps}


def guards(answer):
    return {id: step.guard and show(step.guard) for id, step in steps(answer).items()}


@pytest.mark.parametrize(
    ("condition", "guard"),
    [
        ("the total is no more than $200", "order.total <= 200"),
        ("the total is between $10 and $20", "order.total >= 10 and order.total <= 20"),
        ("it is pending or shipped", 'order.status in ["PENDING", "SHIPPED"]'),
        ("the customer's risk tier is not high", 'customer.riskTier != "HIGH"'),
        ("the total is above the limit", "order.total > context.limit"),
        ("the region is EU and the customer is not a VIP", 'context.region == "EU" and not context.isVip'),
    ],
)
def test_a_condition_becomes_a_guard(draft, condition, guard):
    answer = draft(f"Hold ORD-1 if {condition}.", {"limit": 50, "region": "US", "isVip": False})
    assert (guards(answer)["hold_order"], answer.uncovered) == (guard, [])


def test_a_number_is_put_in_the_field_s_unit(draft):
    assert guards(draft("Close TCK-1 if it is more than 2 days old."))["close_ticket"] == "ticket.ageHours > 48"


def test_a_limit_inside_an_instruction_is_a_condition(draft):
    assert guards(draft("Cancel ORD-1 with a total under $5."))["cancel_order"] == "order.total < 5"


@pytest.mark.parametrize(
    "condition",
    ["if the moon is full", "unless it is raining", "once legal agrees", "if the total is over $5 and it snows"],
)
def test_a_condition_that_cannot_be_tested_is_reported_and_still_guards(draft, condition):
    answer = draft(f"Cancel ORD-1 {condition}.")
    assert answer.uncovered == [condition]
    assert [ref.name for ref in steps(answer)["cancel_order"].refs] == list(answer.candidates[0].plan.inputs) != []


@pytest.mark.parametrize(
    "prohibition", ["Do not refund it.", "No refund.", "It must not be refunded.", "Skip the refund."]
)
def test_a_negated_action_is_never_planned(draft, prohibition):
    answer = draft(f"Cancel ORD-1. {prohibition}", count=5)
    assert {step.capability for candidate in answer.candidates for step in candidate.plan.steps} == {"cancel_order"}


def test_a_prohibition_with_a_condition_guards_the_action(draft):
    answer = draft("Ship ORD-1. Do not ship it if the total is over $900.")
    assert guards(answer)["ship_order"] == "order.total <= 900"


def test_what_is_not_planned_is_reported(draft):
    answer = draft("Hold ORD-1 and send the warehouse a cake.")
    assert (list(steps(answer)), answer.uncovered) == (["hold_order"], ["send the warehouse a cake"])


@pytest.mark.parametrize("goal", ["Turn SSO back on for jane@corp", "Translate the handbook into Welsh"])
def test_where_nothing_fits_it_declines_and_names_the_nearest(draft, samples, goal):
    answer = draft(goal)
    assert (answer.reason, answer.uncovered) == ("NOT_COVERED", [goal])
    assert sum(f"`{id}`" in answer.detail for id in samples.by_id) == 3


def test_one_verb_with_several_values(draft):
    plan = draft("Scale checkout to 40 replicas and search to 6.").candidates[0].plan
    assert [[show(value) for _, value in step.bindings] for step in plan.steps] == [
        ['"checkout"', "40"],
        ['"search"', "6"],
    ]


def test_a_loop_over_a_list_that_is_looked_up(draft):
    step = steps(draft("For each item on ORD-1, check the stock."))["check_stock"]
    assert (show(step.inputs["sku"]), show(step.loop.over)) == ("item.sku", "order.items")


def test_a_message_is_not_sent_when_what_it_reports_was_skipped(draft):
    answer = draft("Cancel ORD-1 if it is pending. Email the customer to confirm.")
    assert guards(answer)["send_email"] == "ran(cancel)"


def test_a_look_up_serves_both_branches(draft):
    answer = draft("If it is urgent, look up ORD-1 and hold it. Otherwise refund it.", {"isUrgent": True})
    assert guards(answer) == {
        "lookup_order": None,
        "hold_order": "context.isUrgent",
        "refund_charge": "not context.isUrgent",
    }


def test_a_message_does_not_go_to_someone_else_for_want_of_an_address(draft):
    answer = draft("Cancel ORD-1 and email the warehouse.")
    assert "customerEmail" not in answer.candidates[0].plan.text


def test_a_part_that_is_not_understood_is_asked_for(draft):
    assert show(steps(draft("Refund half of ch_1."))["refund_charge"].inputs["amount"]) == "context.refundAmount"


def test_a_message_says_what_the_request_dictates(draft):
    body = steps(draft("Email ann@example.com that the courier is running late."))["send_email"].inputs["body"]
    assert show(body) == '"The courier is running late."'


def test_what_follows_an_approval_depends_on_it(draft):
    answer = draft("Request manager approval, then refund ch_1.")
    assert guards(answer)["refund_charge"] == "approval.approved"


def test_no_context_value_reaches_a_plan(draft):
    answer = draft("Cancel the order and email the customer to confirm.", {"orderId": "ORD-77", "email": "x@y.example"})
    assert "context.orderId" in answer.candidates[0].plan.text
    assert not any(value in repr(answer) for value in ("ORD-77", "x@y.example"))


def test_a_missing_value_is_an_input_until_it_is_answered(draft):
    answer = draft("Escalate TCK-1.")
    [question] = answer.questions
    assert list(answer.candidates[0].plan.inputs) == [question.input]
    assert "BILLING" in [suggestion.answer for suggestion in question.suggestions]
    assert draft("Escalate TCK-1.", answers={question.id: "nowhere"}).questions == [question]
    revised = draft("Escalate TCK-1.", answers={question.id: "billing"})
    assert revised.candidates[0].plan.text == 'escalate = escalate_ticket(ticketId="TCK-1", queue="BILLING")'


def test_an_unsure_instruction_is_asked_about(draft):
    goal = "Close TCK-1 and zorble ORD-1."
    [question] = draft(goal).questions
    assert (goal[question.start : question.end], len(question.suggestions)) == ("zorble ORD-1", 3)
    chosen, refused = (draft(goal, answers={question.id: answer}) for answer in ("hold_order", NONE_OF_THESE))
    assert (list(steps(chosen)), chosen.uncovered, chosen.questions) == (["close_ticket", "hold_order"], [], [])
    assert (list(steps(refused)), refused.uncovered, refused.questions) == (["close_ticket"], ["zorble ORD-1"], [])


def test_it_learns_from_a_capability_s_examples(draft, samples):
    taught = samples.by_id["hold_order"].model_copy(update={"examples": ("zorble the order",)})
    catalog = Catalog(capabilities=tuple({**samples.by_id, "hold_order": taught}.values()))
    assert list(steps(draft("Zorble ORD-2.", catalog=catalog))) == ["hold_order"]


def test_it_learns_from_approved_flows(draft):
    approved = Precedent("Zorble ORD-1.", Plan.parse('hold = hold_order(orderId="ORD-1")'))
    assert isinstance(draft("Zorble ORD-2."), Decline)
    assert list(steps(draft("Zorble ORD-2.", precedents=[approved]))) == ["hold_order"]


def test_threads_get_the_same_plans(draft, samples):
    goals = [example.goal for example in samples.requests[:4]] * 2
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(draft, goals)) == list(map(draft, goals))


def test_an_empty_catalog_declines(draft):
    assert draft("Cancel ORD-1.", catalog=Catalog(capabilities=())).reason == "NOT_COVERED"


@pytest.mark.parametrize(
    "piece",
    ["Refund ORD-1 if it is over $5, ", "注文を返金して。", "9", "a-"],
)
def test_the_longest_request_is_answered(draft, piece):
    answer = draft((piece * MAX_GOAL)[:MAX_GOAL])
    assert answer.uncovered


PIECES = [
    *["if", "unless", "otherwise", "and", "or", "don't", "then", "before", "for each item", "it", ",", ".", ":", "?"],
    *[
        "refund",
        "email them",
        "cancel",
        "check stock",
        "ORD-1",
        "a@b.c",
        "$5",
        "the total is over",
        "it is pending",
        "é",
    ],
]


@settings(max_examples=40, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from(PIECES), max_size=12).map(" ".join))
def test_any_text_gets_valid_plans_or_a_decline(draft, planner, samples, text):
    answer = draft(f"{text} x", count=5)
    if isinstance(answer, Decline):
        assert answer.uncovered
    else:
        assert planner.cover(f"{text} x", answer.candidates[0].plan, samples).passages


def test_importing_it_loads_nothing_heavy():
    code = "import sys, planner_core.planners.offline; print({'numpy', 'onnxruntime', 'tokenizers'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
