"""The five requests that a new user tries first."""

import pytest

from planner_core.language import show
from planner_core.plan import Done, Failed, Plan, advance

REFUND = "Customer ORD-881 was double-charged. Refund the second charge and email them an apology."
PLANS = {
    REFUND: """
        order = lookup_order(orderId="ORD-881")
        refund = refund_charge(chargeId=order.charges[1].id)
        email = send_email(to=order.customerEmail, body="We are sorry. The second charge has been refunded. This concerns ORD-881.") after refund
        """,
    "Offboard jane@corp: disable SSO, revoke her GitHub access, and transfer her Drive files to her manager.": """
        sso = disable_sso(userEmail="jane@corp")
        github = revoke_github(userEmail="jane@corp")
        manager = lookup_manager(employeeEmail="jane@corp")
        drive = transfer_drive(currentOwner="jane@corp", newOwner=manager.managerEmail)
        """,
    "Split ORD-42 into two shipments, charge the deposit now and the balance on delivery.": """
        split = split_shipment(orderId="ORD-42", shipmentCount=2)
        deposit = charge_card(orderId="ORD-42", portion="DEPOSIT", timing="NOW") after split
        balance = charge_card(orderId="ORD-42", portion="BALANCE", timing="ON_DELIVERY") after deposit
        """,
    "Payments API p99 is high: check recent deploys, scale the payments pool, and page the on-call if the error rate "
    "is above 2%.": """
        deploys = list_deploys(service="payments")
        scale = scale_pool(pool="payments")
        errors = get_error_rate(service="payments")
        page = page_oncall(rotation="payments") if errors.errorRate > 2
        """,
    "Pull last week's EU orders, join them with refunds, and send the summary to finance.": """
        orders = query_orders(period="LAST_WEEK", region="EU")
        join = join_refunds(orders=orders.orders)
        report = render_report(rows=join.joinedRows)
        email = send_email(to="finance", body="Here is the report.", attachmentUrl=report.reportUrl)
        """,
}


@pytest.mark.parametrize("goal", PLANS, ids=lambda goal: goal.split()[0])
def test_the_first_plan_is_right(draft, goal):
    answer = draft(goal)
    assert answer.candidates[0].plan.hash == Plan.parse(PLANS[goal]).hash, answer.candidates[0].plan.text
    assert not answer.uncovered


def test_further_plans_really_differ(draft):
    drafts = [[candidate.plan.hash for candidate in draft(goal, count=5).candidates] for goal in PLANS]
    assert all(len(set(hashes)) == len(hashes) for hashes in drafts)
    assert sum(len(hashes) > 1 for hashes in drafts) >= 3


def test_no_apology_goes_out_after_a_failed_refund(draft, samples):
    order = Done({"customerEmail": "a@example.com", "charges": [{"id": "ch_1"}, {"id": "ch_2"}]})
    results = {("order", None): order, ("refund", None): Failed("The bank is down.")}
    for candidate in draft(REFUND, count=5).candidates:
        assert advance(candidate.plan, samples, {}, results).steps["email"].status == "blocked"


def test_a_flow_written_as_a_rule_takes_its_opening_for_the_occasion(draft):
    answer = draft(
        "When a customer is double-charged, refund the second charge and email an apology. Over 500 needs a manager. "
        "Never refund high-risk accounts. Always note the ticket."
    )
    first = answer.candidates[0]
    steps = {step.capability: step for step in first.plan.steps}
    assert (list(answer.uncovered), list(first.plan.inputs)) == ([], ["ticketId"]), first.plan.text
    assert show(steps["request_manager_approval"].guard) == "order.total > 500"
    assert (
        show(steps["refund_charge"].guard) == 'customer.riskTier != "HIGH" and (not ran(approval) or approval.approved)'
    )
    assert "ran(refund)" in show(steps["send_email"].guard)
    assert steps["add_ticket_note"].guard is None
    assert "occasion" in first.rationale
