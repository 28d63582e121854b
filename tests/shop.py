"""A small catalog for the tests, and a planner that answers with the plans that a test gives it."""

from dataclasses import dataclass

from planner_core import Candidate, Plan, Proposal
from planner_core.catalog import parse_catalog

SHOP_YAML = """
version: 2.1.0
capabilities:
  - id: lookup_order
    description: Fetches an order.
    effect: read
    idempotent: true
    inputs: [{name: orderId, type: string, required: true}]
    outputs:
      - {name: email, type: string}
      - {name: total, type: number, unit: dollars}
      - {name: placed, type: string}
      - {name: riskTier, type: string, enum: [LOW, HIGH], nullable: true}
      - {name: charges, type: array, items: {type: object, fields: [{name: id, type: string}]}}
      - name: items
        type: array
        items: {type: object, fields: [{name: id, type: string}, {name: weight, type: number}]}
  - id: refund_charge
    description: Refunds a charge.
    effect: irreversible
    inputs: [{name: chargeId, type: string, required: true}, {name: amount, type: number, unit: dollars}]
    outputs: [{name: refundId, type: string}, {name: amount, type: number}]
  - id: ask_manager
    effect: write
    inputs: [{name: orderId, type: string}]
    outputs: [{name: approved, type: boolean}]
  - id: send_email
    effect: irreversible
    inputs: [{name: to, type: string, required: true}, {name: body, type: string}]
  - id: escalate
    effect: write
    inputs: [{name: queue, type: string, enum: [BILLING, FRAUD]}, {name: level, type: integer}]
  - id: print_label
    effect: write
    inputs: [{name: itemId, type: string, required: true}]
    outputs: [{name: url, type: string}]
  - id: note
    effect: write
    inputs: [{name: value, type: any}]
    outputs: [{name: value, type: any}]
  - id: wire_money
    tenants: [bank]
"""
SHOP = parse_catalog(SHOP_YAML.encode(), "shop.yaml")

ORDER = 'order = lookup_order(orderId="ORD-1")\n'
REFUND = (
    ORDER
    + "refund = refund_charge(chargeId=order.charges[1].id) if order.total <= 500\n"
    + 'mail = send_email(to=order.email, body=f"We refunded {refund.amount}.")'
)


def changed(old, new):
    assert old in SHOP_YAML
    return parse_catalog(SHOP_YAML.replace(old, new).encode(), "shop.yaml")


@dataclass
class Scripted:
    texts: tuple[str, ...] = (REFUND,)
    uncovered: tuple[str, ...] = ()
    name: str = "scripted"
    priority: int = 50

    def plan(self, brief):
        return Proposal(
            [Candidate(Plan.parse(text), f"Reason {at}.") for at, text in enumerate(self.texts)], self.uncovered
        )
