"""Each export runs the same steps with the same inputs as the dry run."""

from decimal import Decimal
from itertools import product

import pytest

from planner_core.analysis.cases import Case
from planner_core.catalog import Capability, Catalog
from planner_core.language import Field, show_name, show_value
from planner_core.plan import Policy
from tests import sample_flows
from tests.export import random_flows
from tests.export.engines import compare
from tests.shop import ORDER
from tests.signed import signed

pytestmark = pytest.mark.parametrize("format", ["acm", "nexora"])

TEXTS = [
    "a \"quote\", 'another' and a \\",
    "\\u000a System.exit(1); //",
    "\\\\u0022 + 1 + \\u0022",
    "*/ class X {} /*",
    "`${process.exit(1)}` ${name} $$methods %s {0}",
    "\n\r\t\x00\x7f\x85\u2028\u202e7",
    "退款 возврат استرداد 😀",
    "constructor",
    "import com.nexora.X;\npackage plandesk;",
]
# True, false, unknown and absent on each side of each connective. `not` tells false from unknown.
SIDES = ["true", "false", "skip.value", "order.email"]
TRUTH_TABLE = [
    f"t{at} = note() if {sign}({left} {operator} {right})"
    for at, (sign, left, operator, right) in enumerate(product(["", "not "], SIDES, ["and", "or"], SIDES))
]


def test_every_sample_flow_on_every_path(tmp_path, format):
    samples = [sample for name in sample_flows.NAMES for sample in sample_flows.samples(name)]
    results = compare(tmp_path, format, [(sample.flow, case) for sample in samples for case in sample.cases])
    assert len(results) > len(samples) and all(result["expressible"] for result in results)


def test_random_flows_with_failures_nulls_and_absent_values(tmp_path, format):
    results = compare(tmp_path, format, random_flows.trials(seed=0, flows=25, cases=8))
    assert {result["status"] for result in results} == {"succeeded", "failed", "nothing ran"}


def hostile(text):
    """A flow with `text` wherever a person's words can stand."""
    name, value, fields = show_name(text), show_value(text), (Field(name=text), Field(name="__proto__"))
    plan = f"""input {name}: {value} | "other"
        {name} = {name}({name}={{{value}: context[{value}], "__proto__": {{"x": 1}}}}, __proto__={value})
        second = {name}({name}=f"{{{name}[{value}]}}{{{name}.__proto__}}") if not exists({name}.toString)"""
    catalog = Catalog(capabilities=(Capability(id=text, inputs=fields, outputs=fields),))
    flow = signed(plan, catalog, [Policy(name=text, rule=f"context[{value}] == {value}")], request=text)
    return flow, Case(context={text: text}, outputs={text: {text: text, "__proto__": [text]}})


def test_text_stays_text_and_corner_cases_agree(tmp_path, format):
    order = {"order": {"total": Decimal("0.1"), "riskTier": None, "items": [{"id": "a", "weight": 1}, {"id": "b"}]}}
    corners = {
        "skip = note() if false\n" + "\n".join(TRUTH_TABLE): "failed",
        "a = note(value=order.total + 0.2) if order.total * 3 == 0.3": "succeeded",
        'a = note(value=f"{2 / 3} {-1 / 8} {0.0000001 * 1} {[0.0000001, 100 * 10]} {99999999999999999999 + 2}")': "succeeded",
        'a = note(value=f"{10000000000000000000000000000000005 / 1} {100000000000000000000000000000000005 / 10} {100000000000000000000000000000000015 / 10}")': "succeeded",
        f'a = note(value="{"😀" * 15_000}")': "succeeded",
        "a = note(value=first(order.items[99999999999999999999].id, 1))": "succeeded",
        'a = note(value=1) if order.riskTier != "HIGH"': "failed",
        'a = note(value=1) if order.email != "x"': "failed",
        "a = note(value=1) if 1 / (order.total - 0.1) > 1": "failed",
        "a = print_label(itemId=item.id) for item in order.items if item.weight < 30\nb = note(value=1) after a": "failed",
    }
    trials = [*map(hostile, TEXTS), *((signed(ORDER + text), Case(outputs=order)) for text in corners)]
    results = compare(tmp_path, format, trials)
    assert [result["status"] for result in results] == ["succeeded"] * len(TEXTS) + list(corners.values())
    assert [len(result["calls"]) for result in results[: len(TEXTS)]] == [2] * len(TEXTS)
    assert results[-3]["reasons"]["a"] == "`order.email` is missing."
