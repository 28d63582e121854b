import re
from decimal import Decimal

import pytest

from planner_core.language import ANY, UNKNOWN, EvaluationError, evaluate, parse_expression
from planner_core.plan.paths import pick
from planner_core.values import to_value


class Steps:
    """`a` ran, and every other step was skipped."""

    output = to_value(
        {"n": 500, "price": 0.1, "tier": "LOW", "none": None, "list": [1, 2], "holey": ["x", None], "yes": True}
    )

    def read(self, ref):
        return pick(ref, self.output, ANY, ref.path) if self.ran(ref.name) else UNKNOWN

    def ran(self, step):
        return step == "a"


def value(text):
    return evaluate(parse_expression(text), Steps())


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a.price + 0.2 == 0.3", True),
        ("a.price * 3", Decimal("0.3")),
        ("99999999999999999999999999999999999999.01 + 0.01", Decimal("99999999999999999999999999999999999999.02")),
        ("a.n / 8", Decimal("62.5")),
        ("-a.n + 2 * 3", -494),
        ("a.n == 500.00", True),
        ("a.n > 500", False),
        ("a.n >= 500", True),
        ('a.tier in ["LOW", "MEDIUM"]', True),
        ("3 not in a.list", True),
        ('"OW" in a.tier', True),
        ("[1, 2] == a.list", True),
        ("[true] == [1]", False),
        ('"2027-01-09" < "2027-01-10"', True),
        ('"2027-01-01T10:00:00+02:00" < "2027-01-01T09:00:00Z"', True),
        ('f"{a.price} of {a.tier}, {a.yes} {a.list}"', "0.1 of LOW, true [1,2]"),
        ("{x: len(a.list)}", {"x": 2}),
        ("a.none == null", True),
        ("a.tier != null", True),
        ('a.none in ["LOW", null]', True),
        ('a.tier in ["LOW", null]', True),
        ("a.none != null and a.none > 1", False),
        ("exists(a.missing) and a.missing > 1", False),
        ("exists(a.none) or exists(skipped.x) or exists(a.list[5])", False),
        ('first(skipped.x, a.missing, a.none, "last")', "last"),
        ("first(false, true)", False),
        ("first(0, 1)", 0),
        ("ran(a) and not ran(skipped)", True),
    ],
)
def test_values(text, expected):
    assert (value(text), type(value(text))) == (expected, type(expected))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("skipped.x > 1", UNKNOWN),
        ("not skipped.ok", UNKNOWN),
        ("skipped.x == null", UNKNOWN),
        ("skipped.ok or true", True),
        ("true or skipped.ok", True),
        ("skipped.ok or false", UNKNOWN),
        ("skipped.ok and false", False),
        ("skipped.ok and true", UNKNOWN),
        ("first(skipped.x, skipped.y)", UNKNOWN),
    ],
)
def test_a_skipped_steps_output_is_unknown_as_in_sql(text, expected):
    assert value(text) is expected


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('a.missing != "HIGH"', "`a.missing` is missing"),
        ('a.none != "HIGH"', "`a.none` is or holds null"),
        ('a.none not in ["HIGH"]', "`a.none` is null"),
        ("a.none not in []", "`a.none` is null"),
        ('"y" not in a.holey', "`a.holey` is or holds null"),
        ("a.none == a.none", "null"),
        ('[a.none] != ["HIGH"]', "null"),
        ("first(a.missing > len(a.n), true)", "not a list or text"),
        ("a.none < 1", "`a.none` is null"),
        ('a.n != "500"', "compares a whole number with text"),
        ("a.yes == 1", "compares true or false with"),
        ("a.yes + 1", "`a.yes` is true or false"),
        ('"500" < "60"', "two numbers, or two dates"),
        ('"2027-01-01" < "2027-01-01T09:00:00"', "written in the same way"),
        ("a.n and true", "`a.n` is a whole number"),
        ("a.list[2]", "`a.list[2]` is missing"),
        ("first(a.missing, a.absent)", "`a.absent` is missing"),
        ("exists(a.tier.x)", "not an object"),
        ("1 / (a.n - 500)", "divides by zero"),
        ('f"Dear {a.none}"', "`a.none` is null"),
        ("len(a.n)", "not a list or text"),
    ],
)
def test_absence_and_wrong_types_are_errors_that_name_the_value(text, names):
    with pytest.raises(EvaluationError, match=re.escape(names)):
        value(text)
