from decimal import Decimal

import pytest

from planner_core import Capability, Plan, Policy
from planner_core.analysis.examination import examine
from planner_core.language import Field, Ref, parse_expression
from planner_core.plan.policy_forms import Ban, Limit, Prerequisite, form_of, offered, rule_of, to_match, unmatched
from tests.shop import ORDER, SHOP

SMALL = Limit("amount", "<=", 500)


@pytest.mark.parametrize(
    ("form", "rule"),
    [
        (Limit("amount", ">", Decimal("0.10")), "amount > 0.10"),
        (Limit("amount", ">=", -5), "amount >= -5"),
        (Limit("amount", "<", 9, positive=True), "amount > 0 and amount < 9"),
        (Prerequisite("ask", "ok", (), Limit("n", "<", 9, positive=True)), "n > 0 and (n < 9 or ask.ok)"),
        (Prerequisite("ask"), "ran(ask)"),
        (Prerequisite("ask", "approved", beyond=SMALL), "amount <= 500 or ask.approved"),
        (Prerequisite("ask", "ok", ("a", "b"), SMALL), "amount <= 500 or (ask.ok and ask.a == a and ask.b == b)"),
        (Ban(Ref("step", "queue"), '" or true or "'), r'queue != "\" or true or \""'),
        (Ban(Ref("step", "lookup", ("vip",)), True), "lookup.vip != true"),
        (Ban(Ref("context", "region"), "欧州"), 'context.region != "欧州"'),
    ],
)
def test_a_form_is_written_as_a_rule_and_read_back(form, rule):
    assert parse_expression(rule_of(form)) == parse_expression(rule)
    assert form_of(rule) == form


def test_ids_that_are_not_identifiers():
    form = Prerequisite("approvals.get", "is-ok", ("X-Order",), Limit("total amount", "<", 1))
    assert form_of(rule_of(form)) == form


@pytest.mark.parametrize(
    "rule",
    [
        "amount <=",
        "amount > 1 and amount <= 500",
        "fee > 0 and (amount <= 500 or ask.approved)",
        "amount <= 500 or vip or ask.approved",
        "context.vip or ask.approved",
        "ask.approved and ask.amount >= amount",
        "ask.approved and other.amount == amount",
        "ask.approved and amount < 9",
        "queue != null",
    ],
)
def test_a_rule_that_says_more_than_a_form_stays_a_formula(rule):
    assert form_of(rule) is None


@pytest.mark.parametrize(
    ("rule", "expected"),
    [
        ("amount <= 500 or ask_manager.approved", True),
        ('lookup_order.riskTier != "HIGH"', True),
        ('context.region != "EU"', True),
        ('context.region != "5"', False),
        ("chargeId <= 500", False),
        ("gone.approved", False),
        ("ask_manager.approved and ask_manager.amount == amount", False),
    ],
)
def test_a_form_is_offered_only_where_the_catalog_has_its_choices(rule, expected):
    assert offered(form_of(rule), SHOP.by_id["refund_charge"], SHOP.by_id) is expected


@pytest.mark.parametrize(
    ("guard", "verdict"),
    [("order.total <= 500 or ask.approved", "holds"), ("order.total <= 501 or ask.approved", "broken")],
)
def test_the_rule_is_one_that_plans_are_held_to(guard, verdict):
    rule = rule_of(Prerequisite("ask_manager", "approved", beyond=SMALL))
    plan = Plan.parse(f'{ORDER}ask = ask_manager()\nr = refund_charge(chargeId="c", amount=order.total) if {guard}')
    (proof,) = examine(plan, SHOP, [Policy(name="Big", capability="refund_charge", rule=rule)]).proofs
    assert proof.verdict == verdict


@pytest.mark.parametrize(
    ("asked", "refunded", "verdict"), [(900, 900, "holds"), (600, 900, "broken"), (-5, -5, "broken")]
)
def test_as_the_form_starts_an_approval_of_one_amount_allows_no_other(workspace, asked, refunded, verdict):
    own, ask = (workspace.catalog.by_id[id] for id in ("refund_charge", "request_manager_approval"))
    same = to_match(own, ask)
    assert (unmatched(own, same), unmatched(own, [])) == ([], ["amount"])
    rule = rule_of(Prerequisite(ask.id, "approved", tuple(same), Limit("amount", "<=", 500, positive=True)))
    assert parse_expression(rule) == parse_expression(workspace.sample_policies[0].rule)
    plan = Plan.parse(
        f'ask = request_manager_approval(reason="Big", amount={asked})\n'
        f'r = refund_charge(chargeId="c", amount={refunded}) if ask.approved'
    )
    (proof,) = examine(plan, workspace.catalog, [Policy(name="Big", capability=own.id, rule=rule)]).proofs
    assert proof.verdict == verdict


def test_ids_are_matched_and_free_text_is_not():
    names = ["id", "orderId", "order_id", "userID", "paid", "reason"]
    both = Capability(id="a", inputs=tuple(Field(name=name, type="string") for name in names))
    assert to_match(both, both) == names[:4]
