from datetime import UTC, datetime

import pytest

from planner_core import Plan
from planner_core.analysis.cases import Case
from planner_core.analysis.examination import examine
from planner_core.analysis.saved import SavedCase
from tests.shop import SHOP

WRITTEN = """
order = lookup_order(orderId="ORD-881")
mail = send_email(to="a@example.com", body=f"ORD-881 of {order.total} is 3 days late.") if order.total > 20
"""
GENERAL = """
input orderId: string
input days: integer
input least: number
order = lookup_order(orderId=context.orderId)
mail = send_email(to="a@example.com", body=f"{context.orderId} of {order.total} is {context.days} days late.") if order.total > context.least
"""


@pytest.mark.parametrize(("text", "passes"), [(GENERAL, True), (GENERAL.replace(" > ", " < "), False)])
def test_a_value_that_became_an_input_is_the_one_that_was_written(text, passes):
    plan = Plan.parse(WRITTEN)
    trial = examine(plan, SHOP).dry_run(Case(outputs={"order": {"total": 50}}))
    rerun = SavedCase.of(trial, plan, "ann", datetime.now(UTC)).run_on(examine(Plan.parse(text), SHOP))
    assert rerun.trial.case.context == {"orderId": "ORD-881", "days": 3, "least": 20}
    assert rerun.passes is passes
