import copy
import json
import random
import runpy
from pathlib import Path

import pytest

from planner_core.analysis.predictions import figures, prediction
from planner_core.plan import Plan

ROOT = Path(__file__).parents[2]
SCORER = ROOT.parent / "shared" / "benchmarks" / "score.py"
CASES = [json.loads(line) for line in (ROOT / "benchmarks/business/dev.jsonl").read_text("utf-8").splitlines()]


def test_a_plan_as_a_prediction():
    plan = Plan.parse("""
        order = lookup_order(orderId=context.id)
        refund = refund_charge(chargeId=order.charges[1].id, amount=12.5) if order.total <= 500
        mail = send_email(body=f"{refund.refundId} is yours") after order
    """)
    found = json.loads(json.dumps(prediction("case", plan, ["send flowers"])))
    assert [(step["guard"], step["inputs"]) for step in found["steps"]] == [
        (None, {"orderId": {"context": "id"}}),
        ("order.total <= 500", {"chargeId": {"step": "order", "field": "charges[1].id"}, "amount": {"literal": 12.5}}),
        (None, {"body": {"expression": 'f"{refund.refundId} is yours"'}}),
    ]
    assert found["edges"] == found["order"] == [["order", "refund"], ["refund", "mail"]]
    assert found["uncovered"] == ["send flowers"]


def test_the_right_answers_score_in_full():
    found = figures(CASES, CASES)
    assert (found.pop("cases"), found.pop("unusable"), found.pop("gap_false_alarms")) == (100, 0, 0)
    assert set(found.values()) == {1}


def test_a_missing_prediction_is_wrong_and_no_refusal():
    found = figures(CASES, [prediction(CASES[19]["id"], None)])
    assert (found["unusable"], found["exact_match"], found["refusal_precision"]) == (99, 0.01, 1)


def spoiled(case, dice):
    case = copy.deepcopy(case)
    for step in case["steps"]:
        old, new = dice.choice([(" > ", " >= "), (" and ", " or "), ("==", "!="), ("0", "1"), (" == true", "")])
        step["guard"] = step.get("guard") and step["guard"].replace(old, new)
        step["inputs"] = {name: bound for name, bound in step["inputs"].items() if dice.random() < 0.9}
        step["capability"] += "x" * (dice.random() < 0.05)
    case["edges"] = case["edges"][dice.random() < 0.2 :]
    case["uncovered"] = dice.choice([case["uncovered"], [], ["more"]])
    return dice.choices([case, {**case, "steps": []}, {"id": case["id"]}], [20, 1, 1])[0]


@pytest.mark.skipif(not SCORER.exists(), reason="The benchmark's own scorer is not beside the repository.")
@pytest.mark.parametrize("seed", range(5))
def test_the_figures_agree_with_the_benchmark_s_scorer(seed):
    dice = random.Random(seed)
    predictions = [spoiled(case, dice) for case in CASES]
    assert figures(CASES, predictions) == runpy.run_path(str(SCORER))["score"](CASES, predictions)
