formatVersion: 1
name: refund-with-approval
version: 1
tenant: default
request: Refund the latest charge on the order. If the total is above 500, ask a manager for approval first.
triggers:
- wording: Refund the latest charge on the order. If the total is above 500, ask a manager for approval first.
lines:
- 'input orderId: string'
- order = lookup_order(orderId=context.orderId)
- ask = request_manager_approval(reason="Refund", orderId=context.orderId, amount=order.total) if order.total > 500
- refund = refund_charge(chargeId=order.latestChargeId, amount=order.total) if order.total <= 500 or ask.approved
planHash: 8a1fe559b5c8ff696faee7db7bd957c6b72180957db9f3bbd8081512f7ed9929
policies:
- name: A refund over 500 needs a manager's approval
  rule: amount <= 500 or request_manager_approval.approved
  capability: refund_charge
capabilityMapVersion: '1.0.0'
capabilities:
- id: lookup_order
  description: Fetches an order with its buyer, total, status and most recent charge.
  effect: read
  inputs:
  - type: string
    description: Order number, e.g. ORD-100
    name: orderId
    required: true
  outputs:
  - type: number
    description: Order total in dollars
    unit: dollars
    name: total
  - type: string
    description: Id of the most recent card charge on the order
    name: latestChargeId
  idempotent: true
- id: refund_charge
  description: Refunds a card charge, fully or in part, to the card it was taken from.
  effect: irreversible
  inputs:
  - type: string
    description: Charge to refund, e.g. ch_1Ab2
    name: chargeId
    required: true
  - type: number
    description: Dollars to refund; omit to refund the whole charge
    unit: dollars
    name: amount
- id: request_manager_approval
  description: Asks a manager to approve an action, and waits for the decision.
  effect: write
  inputs:
  - type: string
    description: What is to be approved, and why
    name: reason
    required: true
  - type: string
    description: Order concerned, e.g. ORD-100
    name: orderId
  - type: number
    description: Dollars to approve; the order's total if omitted
    unit: dollars
    name: amount
  outputs:
  - type: boolean
    description: Whether the manager approved
    name: approved
source: d6b3940f09d014b4d/plan-a.2
onSamples: true
authors:
- Demo author
approvals:
- action: approved
  by: Demo reviewer
  identity: unverified
  at: '2027-01-02T18:24:48.412693+00:00'
  revision: 1d269eecf1b09798ae6831fc31446799515ffb568dd61895518087a4fadd95a9
ledgerHead: a002414cd207109f347e2a8b2d51b09cb7b6dd2210159109af97e083385c0132
keyId: c1846d6d331a0b1b
signature: 14dcb3d834ff77b71a2bbb5aa899d202605ab85d5cb458429b1c28e988fbdd404df89d1dda72ffb6a6b3c22ca693a73fe1481ee345c9821f9a498ecb262ffb03
