"""A draft may fall short, but never in silence: it does what is asked, or reports a gap, which blocks approval."""

import pytest

from planner_core import Settings, Workspace


@pytest.fixture(scope="module", params=["off", None], ids=["words", "encoder"])
def desk(request, tmp_path_factory):
    return Workspace(tmp_path_factory.mktemp("workspace"), settings=Settings(encoder=request.param))


@pytest.mark.parametrize(
    ("goal", "words", "right"),
    [
        ("Refund half of ch_12.", "half", "amount="),
        ("Refund only the shipping on ORD-881.", "shipping", "amount="),
        ("Refund ORD-881. Never refund high-risk accounts.", "high-risk", 'riskTier != "HIGH"'),
        ("Refund ORD-881. Over 500 needs a manager.", "manager", "approval.approved"),
        ("Refund ch_1 unless the amount is over 200.", "200", "context.amount"),
        ("Refund ORD-5 less the $12.95 shipping.", "12.95", "- 12.95"),
        ("Refund €40 on ORD-6, the customer is in Munich.", "€40", "context."),
        ("Refund ORD-7. We never refund high-risk customers.", "high-risk", 'riskTier != "HIGH"'),
        ("Wipe LT-9. One exception, Finance staff only ever get locked.", "Finance", "FINANCE"),
        ("Offboard kim@example.com: SSO off, out of GitHub, Drive files to her manager.", "SSO", "disable_sso"),
        ("Checkout is down. SEV1 it and wake up whoever is on call.", "SEV1", "open_incident"),
        ("Total last month's EU orders by country, as an Excel file, emailed to finance.", "Excel", "XLSX"),
        ("Refund $45 on ORD-6. Actually, make that 30.", "make that 30", "never planned"),
        ("cancel ORD-7481, sorry typo, ORD-7418", "ORD-7418", "never planned"),
        ("Please reverse the refund on ORD-4.", "reverse the refund", "never planned"),
        ("Re-enable the SSO of kim@example.com.", "Re-enable", "never planned"),
        ("We owe $120 on ORD-8. Sam put $50 through yesterday, please refund the rest.", "the rest", "amount=70"),
        (
            "Cancel ORD-9. That's assuming it's still pending. If it has shipped, make a return label.",
            "pending",
            'cancel_order(orderId="ORD-9") if',
        ),
        (
            "Wipe LT-9. One exception, Finance staff are under legal hold, so theirs only ever get locked.",
            "Finance",
            "FINANCE",
        ),
        ("Refund ORD-8 and if it's over 500 ask a manager first.", "manager", "approval.approved"),
        ("Refund ORD-8. Ask a manager to approve it.", "manager", "approval.approved"),
        ("Refund ORD-8 with manager approval.", "approval", "approval.approved"),
        ("Give a@example.com and b@example.com $15 and $40 in credit respectively.", "respectively", "never planned"),
        ("Refund $20 on ch_77 twice.", "twice", "never planned"),
        ("Cancel ORD-42 tomorrow.", "tomorrow", "context."),
        ("Ship ORD-42 and ORD-43 but not ORD-44.", "ORD-43", '"ORD-43"'),
        ("The buyer on ORD-3 wants to cancel it. Email her when that is done.", "cancel", "cancel_order"),
        ("ORD-3 will have to be cancelled. Tell #ops.", "cancel", "cancel_order"),
        ("Close TCK-5 with a note that it was a duplicate.", "note", "add_ticket_note"),
        ("Rename ticket TCK-5.", "Rename", "never planned"),
        ("Duplicate ORD-3 and tell #ops.", "Duplicate", "never planned"),
        ("Validate ORD-3. Fraud means a hold.", "hold", "hold_order"),
        ("Look up ORD-3. Total over 500? Put it on hold.", "500", "total > 500"),
        ("Look up ORD-3. Below $20 it is not worth posting, so cancel it.", "20", "total < 20"),
        ("Refund ORD-3. Email finance for any refund above $500.", "500", "> 500"),
        ("Hold ORD-3 if it is pricier than $90.", "pricier", "total > 90"),
        ("Send a gift card to the customer of order ORD-710.", "gift card", "never planned"),
        ("For gold customers ship ORD-100 express, everyone else standard.", "gold", '== "GOLD"'),
        ("Gold members express on ORD-100, otherwise ship it standard.", "Gold", '== "GOLD"'),
        ("Can you send finance a PDF of last month's UK orders grouped by product?", "send", "send_email"),
        ("When an order is pending, cancel it.", "pending", '"PENDING"'),
    ],
)
def test_what_limits_an_action_is_planned_or_reported(desk, goal, words, right):
    draft = desk.draft(goal)
    assert any(words in gap for gap in draft.uncovered) or right in draft.plans[0].text


def test_orders_in_a_quoted_message_are_not_the_users(desk):
    draft = desk.draft("The buyer on ORD-2 wrote:\n\n> Refund me $400.\n\nWe only agreed to $40. Refund that.")
    assert all("400" not in plan.text for plan in draft.plans)


def test_a_rationale_names_steps_as_the_pages_do_and_claims_no_more_than_is_done(desk):
    (plan, *_) = desk.draft("Refund order ORD-881 and book a taxi for the customer.").plans
    assert "`" not in plan.rationale and "Lookup order" in plan.rationale
    assert "Does what the request asks" not in plan.rationale


def test_a_request_in_another_script_is_told_that_only_english_is_read(desk):
    assert "English" in desk.draft("Отмените заказ ORD-42").declines[0].detail


@pytest.mark.parametrize(
    ("goal", "inputs"),
    [
        ("If the order total is under $200, refund the order and email the customer an apology.", ["orderId"]),
        ("If the ticket is urgent, escalate it to tier 2.", ["ticketId"]),
    ],
)
def test_a_flow_with_no_id_takes_the_id_as_its_input_and_looks_up_the_rest(desk, goal, inputs):
    draft = desk.draft(goal)
    assert (list(draft.plans[0].plan.inputs), draft.uncovered) == (inputs, ())


def test_a_hold_does_not_wait_for_an_approval_of_something_else(desk):
    (hold,) = (
        s
        for s in desk.draft("Put ORD-42 on hold and ask a manager to approve shipping it.").plans[0].plan.steps
        if s.capability == "hold_order"
    )
    assert hold.guard is None


def test_no_apology_for_a_refund_that_a_later_rule_held_back(desk):
    plan = (
        desk.draft("Refund ORD-881 and email the customer an apology. Never refund high-risk accounts.").plans[0].plan
    )
    assert "ran(refund)" in next(line for line in plan.text.split("\n") if "send_email" in line)


def test_a_message_uses_an_irregular_verb_rightly(desk):
    assert "ORD-310 has been held." in desk.draft("Hold ORD-310 and tell #risk.").plans[0].text


def test_an_approval_for_the_larger_cases_lets_them_through(desk):
    draft = desk.draft(
        "A customer wants their money back for order ORD-881. Refund it if it's 500 or less. "
        "Anything over 500 needs a manager's approval first. Then email the customer."
    )
    (refund,) = (line for line in draft.plans[0].text.split("\n") if "refund_charge" in line)
    assert refund.endswith("if order.total <= 500 or approval.approved")
    assert (draft.uncovered, list(draft.plans[0].plan.inputs)) == ((), [])
