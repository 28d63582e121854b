from decimal import Decimal

import pytest

from planner_core import Plan, Workspace
from planner_core.errors import InputError, RefusedError
from planner_core.render.triggers import near_sentence
from planner_core.workspace import Source
from tests.shop import SHOP, Scripted, changed

GOAL = "Refund $50 of the second charge on ORD-881 if the total is at most 500, and email ann@example.com."
TEXT = """order = lookup_order(orderId="ORD-881")
refund = refund_charge(chargeId=order.charges[1].id, amount=50) if order.total <= 500
mail = send_email(to="ann@example.com", body="We refunded $50.00 on ORD-881.") after refund"""
BY_HAND = Plan.parse(
    "input orderId: string\ninput amount: number\nrefund_it = refund_charge(chargeId=context.orderId, amount=context.amount)"
)


@pytest.fixture
def desk():
    return Workspace(catalog=SHOP, planners=[Scripted((TEXT,))])


@pytest.fixture
def live(desk):
    desk.submit(desk.with_slots(desk.draft(GOAL).ref()), "refund", by="ann")
    desk.approve("refund", by="bo")
    return desk


def publish(workspace, name, *triggers, **options):
    workspace.submit(BY_HAND, name, by="ann", triggers=triggers, **options)
    return workspace.approve(name, by="bo")


def test_one_approval_serves_every_order_and_the_guard_stays_fixed(live):
    goal = GOAL.replace("881", "7").replace("$50", "$12.50").replace("ann@", "Cy@").upper()
    draft = live.draft(goal)
    assert (draft.planner, draft.flow) == ("rules", "refund@1")
    assert draft.slots == {"amount": Decimal("12.5"), "orderId": "ORD-7", "to": "CY@EXAMPLE.COM"}
    assert draft.notes == (
        'Read from the request: `amount` is 12.5, `orderId` is "ORD-7" and `to` is "CY@EXAMPLE.COM".',
    )
    assert 'body=f"We refunded ${context.amount} on {context.orderId}."' in draft.plans[0].text
    assert draft.plans[0].findings == ()
    assert live.get_draft(draft.id) == draft
    assert live.match(GOAL.replace("500", "5000")) is None


def test_a_guard_is_a_slot_when_chosen_and_coverage_does_not_miss_a_slot(desk):
    source = desk.with_slots(desk.draft(GOAL).ref(), {"500": "limit", "orderId": ""})
    assert "order.total <= context.limit" in source.plan.text
    review = desk.submit(source, "refund", by="ann")
    again = desk.revised(Source.of(review), source.plan)
    assert (again.gaps, again.coverage.findings) == ((), ())


def test_an_edit_of_an_answer_keeps_the_flows_templates(live):
    draft = live.draft(GOAL.replace("881", "7"))
    edited = live.edit(draft.ref(), draft.plans[0].text.replace("We refunded", "You get"), by="cy")
    assert edited.coverage.findings == ()
    assert live.submit(edited.ref, "refund", by="cy").definition.triggers == live.flow("refund").triggers


def test_a_further_wording_gets_the_slots_too(desk):
    ref = desk.draft(GOAL).ref()
    source = desk.with_slots(ref, ["ORD-881"], also=["Make ORD-881 good", "Fix {orderId}"], own=False)
    assert [one.wording for one in source.triggers] == ["Make {orderId} good", "Fix {orderId}"]
    with pytest.raises(RefusedError, match="names ORD-5, but the flow would take `orderId` from the context"):
        desk.with_slots(ref, ["ORD-881"], also=["Make ORD-5 good"])
    with pytest.raises(RefusedError, match="names ORD-881"):
        desk.submit(desk.with_slots(ref, ["ORD-881"]), "refund", by="ann", triggers=["Make ORD-881 good"])


@pytest.mark.parametrize(
    ("slots", "message"),
    [(["ORD-88"], "Did you mean `ORD-881`"), ({"50": "a b"}, "cannot name"), ({"50": "x", "500": "x"}, "already")],
)
def test_a_slot_that_cannot_be_is_refused(desk, slots, message):
    with pytest.raises(InputError, match=message):
        desk.with_slots(desk.draft(GOAL).ref(), slots)


def test_a_plan_by_hand_takes_slots_from_its_first_wording(shop):
    plan = Plan.parse('order = lookup_order(orderId="ORD-1")')
    assert shop.with_slots(plan, also=["Show ORD-1"]).triggers[0].wording == "Show {orderId}"


def test_a_draft_says_what_is_still_needed_and_keeps_no_context_value(desk):
    publish(desk, "pay", "Pay {amount}")
    assert desk.draft("Pay 5").notes[1] == "To try or run it, give `orderId` in the context."
    assert len(desk.draft("Pay 5", {"orderId": "SECRET-1", "amount": 5.0}).notes) == 1
    draft = desk.draft("Pay 5", {"amount": 987654})
    assert (draft.planner, draft.flow) == ("scripted", None)
    assert "the context gives it another value" in draft.declines[0].detail
    stored = repr([desk.drafts(), desk.ledger()])
    assert "SECRET" not in stored and "987654" not in stored


def test_a_near_miss_is_suggested_and_never_taken(desk):
    publish(desk, "process", "process order")
    draft = desk.draft("process order and split it into two shipments")
    assert (draft.planner, draft.flow) == ("scripted", None)
    assert list(map(near_sentence, draft.near_misses)) == [
        "The approved flow “process” is close, but was not used: the request adds “and split it into two shipments”."
    ]
    assert desk.draft("Process order").near_misses == desk.draft("Email the team").near_misses == ()
    assert desk.near_misses("process order now", "bank") == ()


@pytest.mark.parametrize(
    ("goal", "difference"),
    [
        ("Refund 5 on TKT-1", "has “TKT-1” in place of an id like ORD-123"),
        ("Refund -5 on ORD-1", "has “-5” in place of a number, 0 or more"),
        (
            "Refund 1.000 on ORD-1",
            "has “1.000”, which is another number in other countries (drop the mark, or add a fourth decimal)",
        ),
        ("Don't refund 5 on ORD-1", "adds “Don't”"),
        ("Refund 5 ORD-1", "lacks “on”"),
    ],
)
def test_a_near_miss_says_how_it_differs(shop, goal, difference):
    publish(shop, "pay", "Refund {amount} on {orderId:ORD-#}")
    assert [miss.differences for miss in shop.near_misses(goal)] == [(difference,)]


def test_triggers_that_collide_are_refused_at_submission_and_at_approval(shop):
    shop.submit(BY_HAND, "late", by="ann", triggers=["Refund {orderId:ORD-*}"])
    publish(shop, "first", "Refund {orderId:ORD-#}", "Pay 5")
    with pytest.raises(RefusedError, match="`first` already answers “Refund ORD-1”"):
        shop.approve("late", by="bo")
    for wording in ("refund ORD-7.", "Pay {amount}", "{orderId:Pay|Send} 5"):
        with pytest.raises(RefusedError, match="`first` already answers"):
            shop.submit(BY_HAND, "second", by="ann", triggers=[wording])
    publish(shop, "tickets", "Refund {orderId:TKT-#}")
    publish(shop, "theirs", "Refund {orderId:ORD-#}", tenant="bank")
    assert [shop.match("Refund ORD-1", tenant).flow.name for tenant in (None, "bank")] == ["first", "theirs"]


def test_only_the_live_version_matches(shop):
    publish(shop, "pay", "Pay {amount}")
    publish(shop, "pay", "Send {amount}")
    assert (shop.match("Pay 5"), shop.match("Send 5").flow.ref) == (None, "pay@2")
    shop.revoke("pay", by="bo", comment="Wrong.")
    assert (shop.match("Send 5"), shop.near_misses("Send 5 now")) == (None, ())


def test_a_drifted_template_declines(live):
    moved = Workspace(catalog=changed("Refunds a charge.\n    effect: irreversible", "Refunds.\n    effect: write"))
    assert "needs a new review" in moved.draft(GOAL, planner="rules").declines[0].detail


def test_a_rule_answers_without_reading_precedents(live, monkeypatch):
    monkeypatch.delattr("planner_core.store.flows.Flows.live_flows")
    assert live.draft(GOAL).planner == "rules"
