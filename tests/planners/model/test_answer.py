"""Which words are read as plans, and which never are."""

import pytest

from planner_core.plan import Plan
from planner_core.planners.model.answer import read_answer, without_reasoning
from tests.model_server import answer

LINES = ["order = lookup_order(orderId='ORD-881')", "mail = send_email(to=order.email, body='We're sorry {}')"]
WORDS = answer(LINES)
FIRST_TRY = answer(["refund = refund_charge(chargeId='1')"])


def read(text):
    return read_answer(without_reasoning(text))


@pytest.mark.parametrize(
    "text",
    [
        WORDS,
        f"```json\n{WORDS}\n```",
        f"Here is {{the}} plan:\n```\n{WORDS}\n```\nAnything else?",
        f"<think>Perhaps {FIRST_TRY}</think>\n{WORDS}",
        f"Perhaps {FIRST_TRY}\n</think>\n```json\n{WORDS}```",
    ],
)
def test_fences_and_reasoning_are_passed_over(text):
    [candidate] = read(text).candidates
    assert (candidate.plan, candidate.plan.unreadable) == (Plan.parse("\n".join(LINES)), [])


def test_a_tag_inside_a_plan_is_only_text():
    assert "</think>" in read(answer(["m = send_email(to='a', body='</think>')"])).candidates[0].plan.text


def test_no_beginning_of_an_answer_is_an_answer():
    whole = answer(LINES, LINES[:1], unsupported=["call them"])
    assert all(read(whole[:end]).problem and not read(whole[:end]).candidates for end in range(len(whole)))


@pytest.mark.parametrize(
    "text",
    [
        "First look up the order, then refund it.",
        "\n".join(LINES),
        f"{FIRST_TRY}\nOn second thoughts:\n{WORDS}",
        f"{FIRST_TRY}\nOn second thoughts:\n{WORDS[:40]}",
        '{"plans": [{"rationale": "", "steps": ["a = b()"]}]}, "unsupported": ["call them"]}',
        '{"plans": [{"rationale": "", "steps": ["a = b()"], "steps": ["c = d()"]}]}',
        '{"plans": [{"rationale": "", "steps": ["a = b()"], "if": "x > 1"}]}',
        '{"plans": [{"rationale": "", "steps": "a = b()"}]}',
        '{"plans": [{"rationale": "\\ud800", "steps": []}]}',
        pytest.param('{"plans": ' + "[" * 5000, id="deep"),
        pytest.param(answer(["a = b()"] * 501), id="long"),
    ],
)
def test_what_is_not_one_whole_answer_gives_no_plan(text):
    assert read(text).problem
    assert read(text).candidates == ()


@pytest.mark.parametrize(
    "entry", ["# refund by hand", "", "if order.total < 500", "after order", ")", "refund it", None, 7, {"id": "x"}]
)
def test_an_entry_that_is_no_step_stays_in_the_plan(entry):
    plan = read(answer([LINES[0], entry, LINES[1]])).candidates[0].plan
    for kept in (plan, Plan.parse(plan.text)):
        assert len(kept.unreadable) == 1
        assert kept.steps == Plan.parse("\n".join(LINES)).steps


def test_a_step_may_run_over_several_lines():
    plan = read(answer(["m = send_email(\n  to='a',\n  body='b')\n  if context.x"])).candidates[0].plan
    assert plan.text == 'm = send_email(to="a", body="b") if context.x'
