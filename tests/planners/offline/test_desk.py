"""Everyday requests of a support desk, where a near miss pays, cancels or hands over the wrong thing."""

import pytest

from planner_core.language import show


def steps(answer, capability):
    return [step for step in answer.candidates[0].plan.steps if step.capability == capability]


def guard(answer, capability):
    (step,) = steps(answer, capability)
    return step.guard and show(step.guard)


def changes(answer):
    return [step.capability for step in answer.candidates[0].plan.steps if not step.capability.startswith("lookup")]


@pytest.mark.parametrize(
    ("goal", "count"),
    [
        ("Refund ORD-1, ORD-2 and ORD-3.", 3),
        ("ORD-1 and ORD-2 were lost. Refund them.", 2),
        ("Issue refunds on ORD-1 and ORD-2.", 2),
        ("For TCK-1, refund the order.", 1),
        ("Refund ORD-1 in full.", 1),
        ("ORD-1, ORD-2 and ORD-3 were lost. Refund the first two.", 2),
    ],
)
def test_each_order_is_refunded_once_and_none_is_cancelled(draft, goal, count):
    answer = draft(goal)
    assert changes(answer) == ["refund_charge"] * count
    assert len({step.inputs["chargeId"] for step in steps(answer, "refund_charge")}) == count


def test_each_order_has_its_own_sum(draft):
    answer = draft("Refund $20 on ORD-1 and $45 on ORD-2.")
    plan = answer.candidates[0].plan
    paid = {
        show(plan.by_id[step.inputs["chargeId"].name].inputs["orderId"]): show(step.inputs["amount"])
        for step in steps(answer, "refund_charge")
    }
    assert paid == {'"ORD-1"': "20", '"ORD-2"': "45"}


def test_each_order_has_its_own_test(draft):
    refunds = steps(draft("Refund ORD-1 and ORD-2 if they're delivered."), "refund_charge")
    assert [step.guard.left.name for step in refunds] == [step.inputs["chargeId"].name for step in refunds]
    assert len(refunds) == 2


@pytest.mark.parametrize(
    ("goal", "capability", "expected"),
    [
        ("Refund ORD-1 if the customer is gold and the order is under $500.", "refund_charge", 'customer.loyaltyTier == "GOLD" and order.total < 500'),
        ("Refund ORD-1 and let finance know if it was over $250.", "refund_charge", None),
        ("Refund ORD-1 and cancel it too if it's still pending.", "refund_charge", None),
        ("If ORD-1 is pending, cancel it. If it shipped, create a return label.", "create_return_label", 'order.status == "SHIPPED"'),
        ("Get approval before rolling back payments, but page on-call immediately.", "page_oncall", None),
        ("High risk customers need approval before any refund. Refund ORD-1.", "refund_charge", "not ran(approval) or approval.approved"),
        ("Get approval, then refund ORD-1. If rejected, email the customer.", "refund_charge", "approval.approved"),
        ("Get approval, then refund ORD-1. If rejected, email the customer.", "send_email", "not approval.approved"),
        ("Refund ORD-1 if under $50. Over $50 needs approval.", "refund_charge", "order.total < 50 or approval.approved"),
        ("Refund ORD-1 if the fraud score is under 50 and it's under $500.", "refund_charge", "validate.fraudScore < 50 and order.total < 500"),
        ("If ORD-1 is over $500 give the customer $50 store credit.", "issue_store_credit", "order.total > 500"),
        ("Refund ORD-1. If it's over $90, skip the refund and post to #fraud instead.", "post_slack", "order.total > 90"),
        ("Check with a manager, then refund ORD-1.", "refund_charge", "approval.approved"),
        ("Check ORD-1 is valid before refunding it.", "refund_charge", "validate.valid"),
        ("Make sure the customer is low risk before refunding ORD-1.", "refund_charge", 'customer.riskTier == "LOW"'),
        ("Refund ORD-1 if the customer has spent at least $2,000.", "refund_charge", "customer.lifetimeSpend >= 2000"),
        ("Cancel ORD-1 if it hasn't shipped.", "cancel_order", 'order.status not in ["SHIPPED", "DELIVERED"]'),
        ("Get approval before wiping LT-1. Lock it in the meantime.", "lock_laptop", None),
        ("1. Validate ORD-1\n2. If the fraud score is over 80:\n   - hold it\n3. Close TCK-1", "close_ticket", None),
    ],
)  # fmt: skip
def test_a_condition_holds_back_just_what_it_is_about(draft, goal, capability, expected):
    assert guard(draft(goal), capability) == expected


def test_files_go_from_their_owner(draft):
    (step,) = steps(draft("Give nora@acme.com ownership of paul@acme.com's Drive files."), "transfer_drive")
    assert show(step.inputs["currentOwner"]) == '"paul@acme.com"'


@pytest.mark.parametrize(
    ("goal", "capability", "name", "value"),
    [
        ("Get approval to refund $45 on ORD-1, then refund it.", "refund_charge", "amount", "45"),
        ("Wipe the laptop of ann@acme.com's manager.", "lookup_employee", "workEmail", "manager.managerEmail"),
        ("Ship ORD-1 and email the customer the tracking number.", "send_email", "body", 'f"ORD-1 has been shipped. Tracking number: {ship.trackingNumber}."'),
        ("Hold ORD-1 and email purchasing.", "send_email", "to", '"purchasing"'),
        ("Email kate@acme.com's manager, then disable her SSO.", "send_email", "to", "manager.managerEmail"),
        ("Email kate@acme.com's manager, then disable her SSO.", "disable_sso", "userEmail", '"kate@acme.com"'),
        ("raj@acme.com and mei@acme.com are leaving. Wipe Raj's laptop.", "lookup_employee", "workEmail", '"raj@acme.com"'),
    ],
)  # fmt: skip
def test_a_step_takes_the_value_meant(draft, goal, capability, name, value):
    assert [show(step.inputs[name]) for step in steps(draft(goal), capability)] == [value]


def test_the_approver_is_not_taken_for_the_customer(draft):
    answer = draft("Get a manager's approval on ORD-1. If they say no, give the customer $50 store credit.")
    assert "approverEmail" not in answer.candidates[0].plan.text
    assert guard(answer, "issue_store_credit") == "not approval.approved"


@pytest.mark.parametrize(
    ("goal", "words"),
    [
        ("Refund ORD-1 as store credit.", "store credit"),
        ("Refund ORD-1 to their PayPal account.", "PayPal"),
        ("Refund ORD-1 after finance signs off.", "finance signs off"),
        ("Refund ORD-1 once finance approves.", "finance approves"),
        ("Refund ORD-1 once the customer has sent the item back.", "sent the item back"),
        ("Ship ORD-1 once the customer confirms.", "customer confirms"),
        ("Refund ORD-1. If that fails, escalate TCK-1 to billing.", "that fails"),
        ("Refund both charges on ORD-1.", "both charges"),
        ("Refund ORD-1 and ORD-2. Anything over $300 needs manager sign-off.", "over $300"),
        ("Add a note to TCK-1 that the customer asked us to cancel the order and refund it.", "refund it"),
        ("Ask for approval to cancel ORD-1, and hold it in the meantime.", "cancel ORD-1"),
        ("Release the hold on ORD-1.", "Release the hold"),
        ("Send a return label for ORD-1.", "Send a return label"),
        ("Scale search up by 3.", "by 3"),
        ("Cancel TCK-1.", "TCK-1"),
        ("Check ORD-1 is valid. Then refund it.", "is valid"),
        ("If the fraud score on ORD-1 is between 40 and 70, hold it. Above that cancel it.", "Above that"),
        ("If auth errors are over 5%, turn off promo_banner. If that doesn't help, roll back.", "doesn't help"),
        ("Cancel whichever of ORD-1 and ORD-2 hasn't shipped.", "whichever"),
        ("Refund the oldest charge on ORD-1.", "oldest charge"),
        ("Cancel ORD-1. The customer wants a refund.", "wants a refund"),
        ("Page payments and checkout if either has an error rate over 4%.", "either"),
    ],
)
def test_what_the_plan_cannot_keep_to_is_reported(draft, goal, words):
    assert any(words in gap for gap in draft(goal).uncovered)
