import pytest

from planner_core import Plan, validate
from planner_core.analysis.inputs import declared
from planner_core.request import context_shapes
from tests.shop import SHOP


@pytest.mark.parametrize(
    ("line", "value", "type"),
    [
        ('a = refund_charge(chargeId="c", amount=context.v)', 145, "number"),
        ("a = escalate(level=context.v + 1)", 2, "integer"),
        ("a = escalate(level=first(context.v, 1))", 2, "integer"),
        ("a = escalate(level=n) for n in context.v", [1], "[integer]"),
        ("a = note(value=i.id) for i in context.v", [{"id": "x", "private": 1}], "[{id: string}]"),
        ("a = note(value=context.v)", {"Jane": 5}, "object"),
        ("a = note(value=context.v.owed)", {"owed": {"jane@example.com": 5}, "other": 1}, "{owed: object}"),
    ],
)
def test_an_input_is_declared_as_loosely_as_the_plan_allows(line, value, type):
    plan = declared(Plan.parse(line), context_shapes({"v": value}), SHOP)
    assert (plan.input_types, validate(plan, SHOP)) == ({"v": type}, [])


def test_keys_that_are_data_are_no_part_of_a_type():
    shapes = context_shapes({"owed": {"jane@example.com": 5}, "orders": {"ORD-881": 1}, "address": {"line1": "x"}})
    assert [[field.name for field in shape.fields] for shape in shapes.values()] == [[], [], ["line1"]]


@pytest.mark.parametrize(
    ("text", "value", "code"),
    [
        ('input v: "EU" | "US"\na = note(value=context.v)', "private", "NOT_IN_ENUM"),
        ("a = escalate(queue=context.v)", "private", "NOT_IN_ENUM"),
        ('input v: number\na = refund_charge(chargeId="c", amount=context.v)', None, "WRONG_TYPE"),
        ("input v: {t: number}\na = note(value=context.v.t)", {"t": "private"}, "WRONG_TYPE"),
    ],
)
def test_a_context_value_that_would_fail_the_run_is_found_and_not_quoted(shop, text, value, code):
    (finding,) = shop.check(Plan.parse(text), {"v": value})
    assert finding.code == code and "private" not in str(finding)
