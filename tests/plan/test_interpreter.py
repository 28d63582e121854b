from decimal import Decimal

import pytest

from planner_core import Plan, validate
from planner_core.errors import RefusedError
from planner_core.plan import Done, Failed, Policy, advance
from tests.shop import ORDER, REFUND, SHOP

ITEMS = [{"id": "light", "weight": 1}, {"id": "heavy", "weight": 99}, {"id": "small", "weight": 2}]


def run(text, context=None, policies=(), *, failing=(), approved=True, **order):
    """Runs to the end, one call at a time. Returns the last progress, and the calls made."""
    plan, results, calls = Plan.parse(text), {}, {}
    assert [found for found in validate(plan, SHOP) if found.severity == "error"] == []
    outputs = {
        "lookup_order": lambda _: (
            {"email": "a@b.c", "total": 100, "charges": [{"id": "c0"}, {"id": "c1"}], "items": ITEMS} | order
        ),
        "refund_charge": lambda _: {"refundId": "re_1", "amount": 12.5},
        "ask_manager": lambda _: {"approved": approved},
        "print_label": lambda inputs: {"url": f"/{inputs['itemId']}"},
    }
    while (progress := advance(plan, SHOP, context or {}, results, policies)).ready:
        call = progress.ready[-1]
        name = call.key[0] if call.key[1] is None else call.key
        calls[name] = call.inputs
        results[call.key] = (
            Failed("It broke.") if name in failing else Done(outputs.get(call.capability, dict)(call.inputs))
        )
    return progress, calls


def statuses(progress):
    return {id: state.status for id, state in progress.steps.items()}


def test_independent_steps_are_ready_together_and_others_wait():
    plan = Plan.parse(
        ORDER + "a = note()\nb = note() after a\nc = note() if order.total > 1\nd = note() for i in order.items"
    )
    progress = advance(plan, SHOP, {}, {})
    assert [(call.key[0], call.may_retry) for call in progress.ready] == [("order", True), ("a", False)]
    assert progress.status == "running"


def test_outputs_reach_inputs_exactly():
    progress, calls = run(REFUND)
    assert progress.status == "succeeded"
    assert (calls["refund"], calls["mail"]) == ({"chargeId": "c1"}, {"to": "a@b.c", "body": "We refunded 12.5."})


def test_a_step_that_needs_a_skipped_one_is_skipped_and_branches_meet_again():
    progress, calls = run(
        REFUND
        + '\nask = escalate() if not ran(refund)\nlog = note(value=first(refund.refundId, "escalated")) after mail, ask',
        total=500.01,
    )
    assert statuses(progress) == {"order": "ran", "refund": "skipped", "mail": "skipped", "ask": "ran", "log": "ran"}
    assert (calls["log"], progress.status) == ({"value": "escalated"}, "succeeded")


def test_an_input_that_names_a_skipped_step_needs_it_even_if_the_value_is_decided():
    progress, _ = run("ask = ask_manager() if false\nlog = note(value=true or ask.approved)\nother = note()")
    assert statuses(progress)["log"] == "skipped"


@pytest.mark.parametrize(
    ("total", "approved", "refunded"), [(500, False, True), (501, True, True), (501, False, False)]
)
def test_a_small_order_needs_no_approval(total, approved, refunded):
    text = (
        ORDER
        + 'ask = ask_manager() if order.total > 500\nrefund = refund_charge(chargeId="c") if order.total <= 500 or ask.approved'
    )
    assert ("refund" in run(text, total=total, approved=approved)[1]) == refunded


@pytest.mark.parametrize("order", [{}, {"riskTier": None}, {"riskTier": "high"}, {"riskTier": 3}])
def test_an_absent_null_or_strange_risk_tier_never_passes(order):
    progress, calls = run(ORDER + 'refund = refund_charge(chargeId="c") if order.riskTier != "HIGH"', **order)
    assert (progress.status, list(calls)) == ("failed", ["order"])
    assert "`order.riskTier`" in progress.steps["refund"].reason


@pytest.mark.parametrize("context", [{}, {"amount": None}, {"amount": "12"}, {"amount": True}])
def test_a_bad_amount_never_becomes_a_full_refund(context):
    progress, calls = run('input amount: number\nrefund = refund_charge(chargeId="c", amount=context.amount)', context)
    assert (progress.status, calls) == ("failed", {})
    assert "amount`" in progress.steps["refund"].reason


def test_a_float_in_the_context_is_the_decimal_that_it_prints_as():
    _, calls = run('input a: number\nr = refund_charge(chargeId="c", amount=context.a * 3)', {"a": 0.1})
    assert calls["r"]["amount"] == Decimal("0.3")


def test_a_failure_stops_what_waits_for_it_and_nothing_else():
    progress, _ = run(
        REFUND + "\nlog = note() after mail\nelse_ = escalate() if not ran(refund)\nother = note() after order",
        failing=["refund"],
    )
    assert statuses(progress) == {
        "order": "ran",
        "refund": "failed",
        "mail": "blocked",
        "log": "blocked",
        "else_": "blocked",
        "other": "ran",
    }
    assert progress.status == "failed"


def test_a_run_in_which_no_step_ran_is_no_success():
    assert run("input go: boolean\na = note() if context.go", {"go": False})[0].status == "nothing ran"


LABELS = ORDER + "label = print_label(itemId=item.id) for item in order.items if item.weight < 30\n"


def test_loops_over_one_list_share_the_item_and_other_steps_see_the_list():
    _, calls = run(
        LABELS
        + 'mail = send_email(to="x", body=f"{each.id} {label.url}") for each in order.items\n'
        + "big = note(value=each.id) for each in order.items if not ran(label)\n"
        + "all = note(value=label)"
    )
    assert {key: inputs["body"] for key, inputs in calls.items() if key[0] == "mail"} == {
        ("mail", 0): "light /light",
        ("mail", 2): "small /small",
    }
    assert [inputs for key, inputs in calls.items() if key[0] == "big"] == [{"value": "heavy"}]
    assert calls["all"] == {"value": [{"url": "/light"}, {"url": "/small"}]}


@pytest.mark.parametrize("items", [[], ITEMS[1:2]])
def test_a_loop_in_which_no_item_ran_is_skipped(items):
    _, calls = run(
        LABELS + "told = note(value=label)\nn = note(value=[first(len(label), 0), ran(label), exists(label)])",
        items=items,
    )
    assert ("told" in calls, calls["n"]) == (False, {"value": [0, False, False]})


def test_a_loop_over_a_skipped_step_is_skipped():
    progress, _ = run(LABELS.replace('"ORD-1")', '"ORD-1") if false') + "n = note(value=len(label))")
    assert set(statuses(progress).values()) == {"skipped"}


def test_one_failed_item_lets_the_others_run_and_fails_the_step():
    progress, calls = run(LABELS + "n = note() after label", failing=[("label", 2)])
    assert ("label", 0) in calls
    assert statuses(progress) == {"order": "ran", "label": "failed", "n": "blocked"}


LIMIT = Policy(
    name="Limit",
    capability="refund_charge",
    rule='amount <= 500 or (ask_manager.approved and ask_manager.orderId == "O")',
)


@pytest.mark.parametrize(
    ("ask", "refund", "approved", "allowed"),
    [
        ("", ", amount=500)", False, True),
        ("", ", amount=501)", True, False),
        ("", ")", True, False),
        ('orderId="O")', ", amount=501) after ask", True, True),
        ('orderId="O")', ") after ask", True, True),
        ('orderId="O")', ", amount=501) after ask", False, False),
        ('orderId="O")', ", amount=501)", True, False),
        ('orderId="other")', ", amount=501) after ask", True, False),
        (")", ", amount=501) after ask", True, False),
        ('orderId="O") if false', ", amount=501) after ask", True, False),
    ],
)
def test_only_a_true_policy_allows_and_a_denied_step_fails_the_run(ask, refund, approved, allowed):
    text = f'{ask and "ask = ask_manager(" + ask}\nrefund = refund_charge(chargeId="c"{refund}'
    progress, calls = run(text, policies=[LIMIT], approved=approved)
    assert ("refund" in calls, progress.status) == (allowed, "succeeded" if allowed else "failed")


@pytest.mark.parametrize(("amount", "ran"), [(500, "refund"), (501, "ask")])
def test_guards_read_the_policy_decision(amount, ran):
    text = f'refund = refund_charge(chargeId="c", amount={amount}) if policy.refund.allow\nask = escalate() if not policy.refund.allow'
    progress, calls = run(text, policies=[LIMIT])
    assert (list(calls), progress.status) == ([ran], "succeeded")


def test_a_policy_on_irreversible_steps_holds_for_unknown_effects():
    never = Policy(name="Never", effect="irreversible", rule="false")
    progress = advance(Plan.parse("w = wire_money()\nn = note()"), SHOP, {}, {}, [never])
    assert statuses(progress) == {"w": "failed", "n": "ready"}


@pytest.mark.parametrize(
    "text", ["a = note()\na = note()", "a = note() after a", "a = nothing()", "a = note()\nprose", "a = note() after b"]
)
def test_a_malformed_plan_never_starts(text):
    with pytest.raises(RefusedError):
        advance(Plan.parse(text), SHOP, {}, {})
