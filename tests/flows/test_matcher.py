from decimal import Decimal

import pytest

from planner_core.errors import RefusedError
from planner_core.flows import Flow
from planner_core.flows.matcher import Matcher
from planner_core.flows.triggers import Slot, Trigger, escaped

SLOTS = [
    Slot(name="order", kind="pattern", pattern="ORD-#"),
    Slot(name="other", kind="pattern", pattern="ORD-#"),
    Slot(name="charge", kind="pattern", pattern="ch_*"),
    Slot(name="amount", kind="number"),
    Slot(name="count", kind="integer"),
    Slot(name="note", kind="text"),
    Slot(name="to", kind="email"),
    Slot(name="day", kind="date"),
    Slot(name="path", kind="file"),
    Slot(name="room", kind="channel"),
    Slot(name="state", kind="choice", choices=("OPEN", "IN_PROGRESS")),
]


def trigger(wording):
    return Trigger(wording=wording, slots=tuple(slot for slot in SLOTS if f"{{{slot.name}}}" in wording))


def flow(*wordings, name="flow", tenant="default", version=1):
    return Flow.model_construct(name=name, tenant=tenant, version=version, triggers=tuple(map(trigger, wordings)))


def read(wording, goal):
    match = Matcher([flow(wording)]).match(goal)
    return match and match.values


@pytest.mark.parametrize(
    ("wording", "goal", "values"),
    [
        ("Process order", " process\u00a0 ORDER.\n", {}),
        ("Don't ship, refund", "don’t ship ,refund", {}),
        ("Refund {order}.", "refund ord-007", {"order": "ord-007"}),
        ("Refund {order}'s charge {charge}", "Refund ORD-1’s charge ch_3Nq", {"order": "ORD-1", "charge": "ch_3Nq"}),
        ("Merge {order}, {other}", "Merge ORD-1,ORD-2", {"order": "ORD-1", "other": "ORD-2"}),
        ("Refund {order}, close {order}", "Refund ORD-1, close ORD-1", {"order": "ORD-1"}),
        ("Pay ${amount}", "pay $5.00", {"amount": 5}),
        ("Pay {amount}", "pay 1,000.10", {"amount": Decimal("1000.1")}),
        ("Pay {amount}", "pay 0.125", {"amount": Decimal("0.125")}),
        ("Add {count}%", "add 1,000,000 %", {"count": 1_000_000}),
        ('Note "{note}"', "note “It's  'Fine', then refund.”", {"note": "It's  'Fine', then refund."}),
        ('Note "{note}"', "note 'don't'.", {"note": "don't"}),
        ("Mail {to}", "mail O'Neil+x@Example.co.uk.", {"to": "O'Neil+x@Example.co.uk"}),
        ("Post {path} in {room}", "post /in/Q3.csv in #ops", {"path": "/in/Q3.csv", "room": "#ops"}),
        ("Book {day}", "book 2028-02-29", {"day": "2028-02-29"}),
        ("Mark it {state} now", "mark it in progress now", {"state": "IN_PROGRESS"}),
        ("Mark it {state} now", "mark it open now", {"state": "OPEN"}),
        (escaped("Send {name} {{x}}"), "send {name} {{x}}", {}),
    ],
)
def test_matches(wording, goal, values):
    assert read(wording, goal) == values


@pytest.mark.parametrize(
    ("wording", "goals"),
    [
        ("process order", ["process order and split it into two shipments", "don't process order", "process order?"]),
        ("Pay 5.00", ["Pay 500", "Pay 5,00", "Pay 5 00", "Pay -5.00"]),
        ("Refund {order}", ["Refund ORD-881,ORD-882", "Refund ORD-1/ORD-2", "Refund ORD-1 twice", "Refund all"]),
        ("Refund {order}", ["Refund ORD-", "Refund ORD-1x", "Refund TKT-1", "Refund ORD-١", "Refund {ord-#}"]),
        ("Refund {order}", ["Refund ORD-1\u200b", "Refund ORD-1...", "Refund ORD-1-and-close", "Refund ORD-#"]),
        ("Refund {order}, close {order}", ["Refund ORD-1, close ORD-2"]),
        ("Pay {amount}", ["Pay 1,000", "Pay 1.000", "Pay 1,5", "Pay 1.000,50", "Pay 1 000", "Pay 1'000", "Pay 007"]),
        ("Pay {amount}", ["Pay -5", "Pay −5", "Pay (5)", "Pay 5-", "Pay .5", "Pay 5k", "Pay 1e3", "Pay 5²", "Pay 5%"]),
        ("Pay {amount}", ["Pay €5", "Pay NaN", "Pay 1_000", "Pay " + "9" * 500, "Pay 4111111111111111"]),
        ("Pay - {amount}", ["Pay -5", "Pay –5"]),
        ("Pay. {amount}", ["Pay .5", "Pay.5"]),
        ("Add {count}", ["Add 1.5", "Add two"]),
        ('Note "{note}"', ['Note "a" and refund "b"', 'Note “a" and refund "b”', "Note 'a' and refund 'b'", "Note a"]),
        ('Note "{note}"', ['Note ""', 'Note "a', 'Note "a "b" c"', 'Note "card 4111111111111111"', 'Note "a\u202eb"']),
        ("Mail {to}", ["Mail a@x.com,b@x.com", "Mail a@x.com;b@x.com", "Mail everyone", "Mail а@x.com"]),
        ("Book {day}", ["Book 2027-02-29", "Book tomorrow", "Book 01/02/2027"]),
        ("Read {path}", ["Read ../up.txt", "Read a/../../up.txt", "Read *.csv"]),
        ("Mark it {state}", ["Mark it closed", "Mark it not open", "Mark it in"]),
    ],
)
def test_does_not_match(wording, goals):
    assert [goal for goal in goals if read(wording, goal) is not None] == []


def test_a_flow_answers_only_its_tenant_and_only_in_its_highest_version():
    matcher = Matcher([flow("new", tenant="acme", version=2), flow("old", tenant="acme")])
    assert matcher.match("new", "acme").flow.version == 2
    assert matcher.match("old", "acme") is matcher.match("new") is None


def test_a_goal_that_two_flows_match_is_refused():
    matcher = Matcher([flow("Refund {order}", name="any"), flow("Refund ORD-1", name="one")])
    assert matcher.match("Refund ORD-2").flow.name == "any"
    with pytest.raises(RefusedError, match="`any@1` and `one@1`"):
        matcher.match("Refund ORD-1")


def test_a_slot_that_disagrees_with_the_context_is_refused_without_quoting_it():
    match = Matcher([flow("Pay {amount}")]).match("Pay 1.50")
    assert match.context({"amount": 1.5, "region": "EU"}) == {"amount": Decimal("1.5"), "region": "EU"}
    with pytest.raises(RefusedError, match="another value") as refusal:
        match.context({"amount": 777})
    assert "777" not in str(refusal.value)
