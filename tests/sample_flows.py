"""The flows on which every engine must agree with the dry run: the same steps, with the same inputs, on every case."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, cached_property
from pathlib import Path

import sample_capabilities
from planner_core import Brief, Flow, Plan, Settings
from planner_core.analysis.cases import Case, dry_run
from planner_core.analysis.inputs import declared
from planner_core.analysis.paths import path_table
from planner_core.catalog import catalog_of
from planner_core.plan import Policy
from planner_core.planners.offline import OfflinePlanner
from planner_core.request import Request
from tests.signed import signed

CATALOG = catalog_of(sample_capabilities)
LIMIT = Policy(
    name="A refund over 500 needs a manager's approval",
    capability="refund_charge",
    rule="amount <= 500 or request_manager_approval.approved",
)


@dataclass(frozen=True)
class Sample:
    flow: Flow
    """Signed with `tests.signed.KEY`."""
    own_cases: tuple[Case, ...] = ()

    @cached_property
    def cases(self):
        """Every row of its path table, then its own."""
        rows = path_table(self.flow.plan, self.flow.catalog, self.flow.policies).rows
        return (*(row.case for row in rows), *self.own_cases)

    def expected(self, case):
        return dry_run(self.flow.plan, self.flow.catalog, case, self.flow.policies)


def _order(total, *weights):
    items = [{"sku": f"SKU-{at}", "weight": Decimal(weight), "quantity": 3} for at, weight in enumerate(weights)]
    charges = [{"id": "ch_1"}, {"id": "ch_2"}]
    return {
        "customerEmail": "a@example.com",
        "total": Decimal(total),
        "latestChargeId": "ch_2",
        "charges": charges,
        "items": items,
    }


def _case(name, order, failures=(), **outputs):
    context = {"orderId": "ORD-1", "ticketId": "TCK-1"}
    return Case(name=name, context=context, outputs={"order": order, **outputs}, failures=failures)


_START = "input orderId: string\ninput ticketId: string\norder = lookup_order(orderId=context.orderId)\n"
_REFUNDED = {"refundId": "re_1"}
_WRITTEN = {
    "loop": (
        """
        stock = check_stock(sku=item.sku) for item in order.items if item.weight < 30
        warn = post_slack(channel="stock", text=f"{item.sku}: {stock.unitsAvailable} left") for item in order.items if stock.unitsAvailable < item.quantity
        note = add_ticket_note(ticketId=context.ticketId, note=f"Checked {len(stock)} items.") after warn
        """,
        _case("Some items", _order(9, "0.1", "30", "29.99"), stock=[{"unitsAvailable": n} for n in (2, 0, 3)]),
        _case("No items", _order(9)),
    ),
    "branches-meet": (
        """
        refund = refund_charge(chargeId=order.latestChargeId, amount=order.total * 0.1 + 0.2) if order.total <= 500
        escalate = escalate_ticket(ticketId=context.ticketId, queue="BILLING") if not ran(refund)
        note = add_ticket_note(ticketId=context.ticketId, note=first(refund.refundId, "Escalated")) after escalate
        """,
        _case("Small", _order("1.00000000000000000001"), refund=_REFUNDED),
        _case("Large", _order("500.01")),
    ),
    "failure": (
        """
        refund = refund_charge(chargeId=order.charges[1].id)
        mail = send_email(to=order.customerEmail, body=f"Refund {refund.refundId} is on its way.")
        note = add_ticket_note(ticketId=context.ticketId, note=f"The total is {order.total}.")
        """,
        _case("The refund fails", _order(20), ("refund",)),
        _case("The look-up fails", _order(20), ("order",)),
        _case("There is one charge", _order(20) | {"charges": [{"id": "ch_1"}]}),
    ),
    "policy-skips": (
        """
        ask = request_manager_approval(reason="Refund", amount=order.total) if order.total > 500
        refund = refund_charge(chargeId=order.latestChargeId, amount=order.total) if policy.refund.allow after ask
        escalate = escalate_ticket(ticketId=context.ticketId, queue="BILLING") if not policy.refund.allow
        """,
        _case("Small", _order(500)),
        _case("Approved", _order(501), ask={"approved": True}),
        _case("Not approved", _order(501), ask={"approved": False}),
    ),
    "policy-denies": (
        """
        refund = refund_charge(chargeId=order.latestChargeId, amount=order.total)
        mail = send_email(to=order.customerEmail, body="Refunded.") after refund
        """,
        _case("Allowed", _order(500)),
        _case("Denied", _order("500.01")),
    ),
}


def _named(title):
    return re.sub(r"\W+", "-", title.lower())


_DRAFTED = {_named(example.title): example for example in sample_capabilities.REQUESTS}
NAMES = [*_DRAFTED, "manual", *_WRITTEN]


@cache
def samples(name):
    """The flows of one of `NAMES`: for an example request, one for each plan that is drafted."""
    if name in _WRITTEN:
        text, *cases = _WRITTEN[name]
        plan = Plan.parse(_START + "\n".join(map(str.strip, text.splitlines())))
        return [Sample(signed(plan, CATALOG, [LIMIT] if "policy" in name else [], name=name), tuple(cases))]
    if name == "manual":
        page = (Path(__file__).parent.parent / "docs/plan-language.md").read_text(encoding="utf-8")
        return [Sample(signed(re.findall(r"^```plan\n(.*?)^```", page, re.M | re.S)[0], CATALOG, name=name))]
    request = Request(_DRAFTED[name].goal, _DRAFTED[name].context)
    drafted = OfflinePlanner(Settings(encoder="off")).plan(Brief(request, catalog=CATALOG)).candidates
    plans = [declared(candidate.plan, request.shapes, CATALOG) for candidate in drafted]
    return [Sample(signed(plan, CATALOG, name=f"{name}-{at}")) for at, plan in enumerate(plans, 1)]
