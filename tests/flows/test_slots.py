import pytest
from hypothesis import given
from hypothesis import strategies as st

from planner_core import Plan
from planner_core.analysis.validation import validate
from planner_core.findings import errors
from planner_core.flows.slots import Offers, filled
from planner_core.flows.triggers import Trigger, escaped
from planner_core.flows.wording import tokens
from tests.shop import SHOP


def slotted(goal, text):
    """With all that is offered."""
    offers = Offers(goal, Plan.parse(text), SHOP)
    plan = offers.plan(offers.all)
    assert errors(validate(plan, SHOP, {}, "default", 50)) == []
    return offers.trigger(Trigger(wording=escaped(goal)), offers.all), plan


@pytest.mark.parametrize(
    ("goal", "call", "wording", "rewritten"),
    [
        ("Show #881", 'lookup_order(orderId="881")', "Show #{orderId}", "lookup_order(orderId=context.orderId)"),
        ("Refund ch_3Nq8x", 'refund_charge(chargeId="ch_3Nq8x")', "Refund {chargeId}", "refund_charge(chargeId=context.chargeId)"),
        ("Go to fraud at 2", 'escalate(queue="FRAUD", level=2)', "Go to {queue} at {level}", "escalate(queue=context.queue, level=context.level)"),
        ("Note ORD-8", 'note(value="ORD-8.pdf, \'ord-8\', ORD-88")', "Note {id}", "note(value=f\"{context.id}.pdf, '{context.id}', ORD-88\")"),
        ("Note 5", 'note(value=[5, "5 of 5.5 on ORD-5", true])', "Note {value}", 'note(value=[context.value, f"{context.value} of 5.5 on ORD-5", true])'),
        ("Note 1", "note(value=[1, true])", "Note {value}", "note(value=[context.value, true])"),
        ("Tell a@x.com", 'send_email(to="a@x.com", body="Not ba@x.com")', "Tell {to}", 'send_email(to=context.to, body="Not ba@x.com")'),
        ("Note “Hi {x}” {y}", 'note(value="Said: Hi {x}!")', "Note “Hi {{x}}” {{y}}", 'note(value="Said: Hi {x}!")'),
        ("Note “Hi, you” {y}", 'note(value="Said: Hi, you!")', "Note “{text}” {{y}}", 'note(value=f"Said: {context.text}!")'),
        ("Page the on-call team", 'note(value=["on-call", "team"])', "Page the on-call team", 'note(value=["on-call", "team"])'),
    ],
)  # fmt: skip
def test_a_value_becomes_a_slot_wherever_the_plan_has_it(goal, call, wording, rewritten):
    trigger, plan = slotted(goal, f"step = {call}")
    assert (trigger.wording, plan.text.splitlines()[-1]) == (wording, f"step = {rewritten}")
    assert len(trigger.readings(tokens(goal))) == 1


def test_quoted_text_that_stays_fixed_keeps_the_id_inside_it():
    plan = Plan.parse('a = lookup_order(orderId="ORD-1")\nb = note(value="See ORD-1")')
    offers = Offers('Show ORD-1 and note "See ORD-1"', plan, SHOP)
    assert offers.plan(offers.all[:1]).text.endswith('(orderId=context.orderId)\nb = note(value="See ORD-1")')


@pytest.mark.parametrize(
    ("goal", "text", "caution"),
    [
        ("Note it over 500", 'o = lookup_order(orderId="A")\nn = note(value=500) if o.total > 500', "condition"),
        ("Note it if high", 'o = lookup_order(orderId="A")\nn = note(value="x") if o.riskTier == "HIGH"', "condition"),
        ("Refund 50", 'r = refund_charge(chargeId="A", amount=5000)\nn = note(value="Sent 50")', "only inside a text"),
        ("Refund 50", 'r = refund_charge(chargeId="A", amount=50)\nn = note(value=5000)', "also has 5000"),
        ("Refund 2", 'r = refund_charge(chargeId="A", amount=2)\ne = escalate(level=2)', "several places"),
        ("Tell jane@x.com", 'm = send_email(to="jane@x.com", body="Dear Jane")', 'also has "Jane"'),
        ("Show ORD-881", 'o = lookup_order(orderId="ORD-881")\nn = note(value="order 881")', 'also has "881"'),
        ("Note 2030-01-01", 'n = note(value=["2030-01-01", "2030-01-08"])', 'also has "2030-01-08"'),
        ("Show ord-1", 'o = lookup_order(orderId="ORD-1")', 'spells it "ORD-1"'),
        ("Tell fraud", 'a = escalate(queue="FRAUD")\nb = escalate(queue="BILLING")', "another of its choices"),
    ],
)
def test_a_value_is_not_suggested_where_more_may_hang_on_it(goal, text, caution):
    offers = Offers(goal, Plan.parse(text), SHOP)
    assert (caution in offers.all[0].caution, offers.suggested) == (True, [])


VALUES = ["ORD-1", "ORD-12", "a@x.com", "7", "7.5", "007", "2030-01-31", "#ops", "q.csv", "SKU-MUG", '"hi there"']


@given(
    st.lists(st.tuples(st.sampled_from(VALUES), st.sampled_from([" ", ", ", " and ", " (", ") ", "; "])), max_size=5)
)
def test_a_template_reads_its_own_request_and_those_values_give_the_plan_back(said):
    goal = "Note " + "".join(value + gap for value, gap in said)
    texts = [value.strip('"') for value, _ in said]
    original = Plan.parse(f"n = note(value={[*texts, ' / '.join(['All', *texts])]})")
    trigger, plan = slotted(goal, original.text)
    (values,) = trigger.readings(tokens(goal))
    assert len(values) == len(set(texts))
    assert filled(plan, values).hash == original.hash
