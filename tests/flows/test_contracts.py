import pytest

from planner_core import Plan, validate
from planner_core.catalog import Catalog
from planner_core.flows.contracts import contracts
from planner_core.flows.drift import drift
from tests.shop import REFUND, SHOP, changed

PLAN = Plan.parse(REFUND + "\nlabel = print_label(itemId=i.id) for i in order.items if ran(refund)")
APPROVED = contracts(PLAN, SHOP)


def test_the_contracts_alone_are_enough_to_check_the_plan():
    assert validate(PLAN, Catalog(capabilities=APPROVED)) == []


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("Refunds a charge.", "Gives money back."),
        ("{name: placed, type: string}", "{name: placed, type: number}"),
        ("{name: weight, type: number}", "{name: colour, type: string}"),
        ("{name: refundId, type: string}, ", ""),
        ("{name: amount, type: number, unit: dollars}", "{name: reason, type: string}"),
        ("enum: [BILLING, FRAUD]", "enum: [LEGAL]"),
        ("version: 2.1.0", "version: 3.0.0"),
    ],
)
def test_what_the_plan_does_not_use_may_change(old, new):
    assert drift(PLAN, APPROVED, changed(old, new)) == []


@pytest.mark.parametrize(
    ("old", "new", "says"),
    [
        ("id: send_email", "id: send_mail", "`send_email` is not in the catalog."),
        (
            "an order.\n    effect: read",
            "an order.\n    effect: write",
            "The effect of `lookup_order` is now write, not read.",
        ),
        ("idempotent: true", "idempotent: false", "`lookup_order` is no longer safe to retry."),
        ("number, unit: dollars}]", "number, required: true}]", "`refund_charge` now needs `amount`."),
        ("{name: body, type: string}", "{name: text, type: string}", "`send_email` no longer takes `body`."),
        (
            "fields: [{name: id, type: string}]",
            "fields: [{name: id, type: integer}]",
            "The output `charges[].id` of `lookup_order` is now a whole number, not text.",
        ),
        (
            "[{name: id, type: string}, {name: weight",
            "[{name: weight",
            "`lookup_order` no longer gives `items[].id`.",
        ),
    ],
)
def test_what_it_uses_may_not(old, new, says):
    assert drift(PLAN, APPROVED, changed(old, new)) == [says]
