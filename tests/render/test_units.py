import pytest

from planner_core import Plan, validate
from planner_core.catalog import parse_catalog
from planner_core.render.graph import draw_plan
from planner_core.render.sentences import Narrator

CATALOG = parse_catalog(
    b"""Capability,Inputs,Outputs
order,,"total: number in euros; fee: number in cents; lines[].price: number in cents; points: number in stars; tip.sum: number in euros"
refund,"amount: number in cents; value: text in euros; parts: list of number in cents; note: text; tip.sum: number in cents",""",
    "c.csv",
)


def plan(step):
    return Plan.parse(f"input sum: number\no = order()\nr = {step}")


@pytest.mark.parametrize(
    ("step", "told"),
    [
        ("refund(amount=500)", "500 cents"),
        ('refund(value="5.00")', "“5.00” euros"),
        ("refund(parts=[1, 2])", "(1 cent, 2 cents)"),
        ("refund(amount=o.fee)", "(in cents)"),
        ("refund(amount=o.total * 100)", "(in euros) × 100, taken as cents"),
        ('refund(note=f"{o.fee}")', "(in cents)⟩"),
        ("refund() if o.total - 5 > 500", "− 5 euros is above 500 euros"),
        ("refund() if first(o.fee, 0) > 500", "500 cents"),
        ("refund() for line in o.lines if line.price > 500", "500 cents"),
        ("refund(amount=context.sum) if context.sum <= 500", "at most 500 cents"),
    ],
)
def test_a_unit_shows_wherever_its_value_does(step, told):
    last = Narrator(plan(step), CATALOG).story()[-1]
    assert told in " ".join([*last.timing, *(value for _, value in last.values)])


def test_a_graph_shows_units():
    source = draw_plan(Narrator(plan("refund(amount=7) if o.total > 5"), CATALOG)).dot
    assert "7 cents" in source and "euros" in source


@pytest.mark.parametrize(
    ("step", "severities"),
    [
        ("refund(amount=o.total)", ["error"]),
        ("refund(amount=o.total - 1)", ["error"]),
        ("refund(amount=first(o.total, 0))", ["error"]),
        ("refund(parts=[o.total])", ["error"]),
        ("refund() if o.fee < o.total", ["error"]),
        ("refund(tip=o.tip)", ["error"]),
        ("refund(amount=o.points)", ["warning"]),
        ("refund(amount=o.total * 100)", []),
        ("refund(amount=o.fee + line.price) for line in o.lines", []),
    ],
)
def test_euros_cannot_pass_for_cents(step, severities):
    assert [(one.code, one.severity) for one in validate(plan(step), CATALOG)] == [
        ("WRONG_UNIT", one) for one in severities
    ]
