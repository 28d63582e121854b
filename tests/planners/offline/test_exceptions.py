"""The many ways to say when not to act, and the words that look like a condition or an amount and are none."""

import pytest

from planner_core.language import show


def refund(answer):
    (step,) = (step for step in answer.candidates[0].plan.steps if step.capability == "refund_charge")
    return step


@pytest.mark.parametrize(
    ("words", "guard"),
    [
        (", not for high-risk customers", 'customer.riskTier != "HIGH"'),
        (" excluding high-risk customers", 'customer.riskTier != "HIGH"'),
        (", never for orders over $200", "order.total <= 200"),
        (", but never above $200", "order.total <= 200"),
        (" apart from when it's over $200", "order.total <= 200"),
        (" barring a total over $200", "order.total <= 200"),
        (". Skip it when the order is over $200", "order.total <= 200"),
        (". Stop if the order is over $200", "order.total <= 200"),
        (", or if it is over $200, put it on hold", "order.total <= 200"),
        (". Not if it's been delivered though", 'order.status != "DELIVERED"'),
        (" if no longer pending", 'order.status != "PENDING"'),
        (" if it has yet to ship", 'order.status not in ["SHIPPED", "DELIVERED"]'),
        (" if it failed to reach $100", "order.total < 100"),
        (" if $100 is more than the total", "order.total < 100"),
        (" without manager approval if under $100", "order.total < 100"),
        (" if it is under $100, even if it has shipped", "order.total < 100"),
        (" even if it has shipped", None),
        (" regardless of whether it's over $500", None),
    ],
)
def test_the_refund_runs_in_just_the_cases_meant(draft, words, guard):
    step = refund(draft(f"Refund ORD-1{words}."))
    assert (step.guard and show(step.guard), "amount" in step.inputs) == (guard, False)


def test_stopping_holds_back_what_follows(draft):
    assert show(refund(draft("If ORD-1 is over $500, stop there. Refund it.")).guard) == "order.total <= 500"


@pytest.mark.parametrize(
    ("goal", "case"),
    [
        ("Don't refund ORD-1 without manager approval.", None),
        ("Refund ORD-1, not without approval.", None),
        ("Refund ORD-1. Never refund without a manager's approval.", None),
        ("Refund ORD-1. Never refund over $500 without a manager's approval.", "order.total > 500"),
        ("Refund ORD-1. Never refund over $500 unless a manager approves.", "order.total > 500"),
        ("Refund ORD-1. Nothing over $500 without sign-off.", "order.total > 500"),
        ("Refund ORD-1, but not over $500 without approval.", "order.total > 500"),
        ("Refund ORD-1. Orders over $500 must not be refunded without approval.", "order.total > 500"),
        ("Don't refund ORD-1 without sign-off if it is over $500.", "order.total > 500"),
        ("Refund ORD-1. Never refund high-risk customers without approval.", 'customer.riskTier == "HIGH"'),
    ],
)
def test_a_ban_that_an_approval_lifts_asks_for_it_in_the_cases_named(draft, goal, case):
    answer = draft(goal)
    asking = answer.candidates[0].plan.by_id["approval"]
    assert (asking.guard and show(asking.guard)) == case
    assert show(refund(answer).guard) == "not ran(approval) or " * bool(case) + "approval.approved"


@pytest.mark.parametrize(
    "goal",
    [
        "Refund ORD-1, max $300.",
        "Refund ORD-1, capped at $300.",
        "Refund ORD-1, $300 at most.",
        "Refund ORD-1. It was over $300.",
    ],
)
def test_a_bound_is_not_paid_out_in_silence(draft, goal):
    answer = draft(goal)
    assert any("300" in gap for gap in answer.uncovered) or "amount" not in refund(answer).inputs


@pytest.mark.parametrize(
    "goal",
    [
        "Refund ORD-1 if it isn't both shipped and over $100.",
        "Refund ORD-1 if it's under $50, hold it if it's under $500, else cancel it.",
    ],
)
def test_a_condition_of_unclear_reach_is_reported(draft, goal):
    assert draft(goal).uncovered
