import pytest

import sample_capabilities
from planner_core.analysis.coverage import Coverage
from planner_core.catalog import catalog_of
from planner_core.plan import Plan
from planner_core.planners.offline import OfflinePlanner
from planner_core.settings import Settings

SAMPLES = catalog_of(sample_capabilities)
CACHE = Settings().cache
ORDER = 'order = lookup_order(orderId="ORD-1")\n'
REFUND = "refund = refund_charge(chargeId=order.latestChargeId)"
SMALL = "Refund ORD-1 if the total is at most $500."


@pytest.fixture(scope="module", params=[None, "off"], ids=["encoder", "words"])
def cover(request):
    planner = OfflinePlanner(Settings(encoder=request.param, cache=CACHE))
    planner.indexes.of(SAMPLES)
    if request.param is None and planner.indexes.note:
        pytest.skip(planner.indexes.note)
    return lambda goal, plan: planner.cover(goal, Plan.parse(plan), SAMPLES)


def codes(coverage):
    return [(finding.code, finding.place.step) for finding in coverage.findings]


def test_every_clause_is_a_passage(cover):
    goal = "Hi! If the total is at most $500, refund ORD-1 and send flowers. Do not cancel it."
    coverage = cover(goal, f"{ORDER}{REFUND} if order.total <= 500")
    assert [(goal[p.start : p.end], p.kind, p.steps) for p in coverage.passages] == [
        ("Hi", "background", ()),
        ("If the total is at most $500", "condition", ("refund",)),
        ("refund ORD-1", "covered", ("order", "refund")),
        ("send flowers", "uncovered", ()),
        ("Do not cancel it", "excluded", ()),
    ]
    assert coverage.findings == ()
    assert Coverage.from_json(coverage.to_json()) == coverage


@pytest.mark.parametrize("guard", ["order.total <= 500", "500 >= order.total", "not (order.total > 500)"])
def test_a_condition_may_be_spelled_in_any_way(cover, guard):
    assert cover(SMALL, f"{ORDER}{REFUND} if {guard}").uncovered == []


@pytest.mark.parametrize("guard", ["true", "order.total > 500", "order.total < 500", "order.total <= 5000"])
def test_a_condition_that_the_plan_lacks_is_uncovered(cover, guard):
    coverage = cover(SMALL, f"{ORDER}{REFUND} if {guard}")
    assert coverage.uncovered == ["if the total is at most $500"]
    assert ("MISSING_CONDITION", "refund") in codes(coverage)


def test_otherwise_may_be_written_with_ran(cover):
    plan = f'{ORDER}{REFUND} if order.total <= 500\nhold = hold_order(orderId="ORD-1")'
    assert cover(f"{SMALL} Otherwise hold it.", f"{plan} if not ran(refund)").uncovered == []
    assert cover(f"{SMALL} Otherwise hold it.", f"{plan} if ran(refund)").uncovered


def test_a_look_up_does_not_cover_an_action(cover):
    assert cover("Cancel ORD-1.", ORDER).uncovered == ["Cancel ORD-1"]


def test_an_excluded_action_that_is_done_is_uncovered(cover):
    coverage = cover("Cancel ORD-1 but do not refund it.", f'{ORDER}{REFUND}\nc = cancel_order(orderId="ORD-1")')
    assert coverage.uncovered == ["do not refund it"]
    assert codes(coverage) == [("EXCLUDED_ACTION", "refund")]


def test_an_effect_that_nobody_asked_for(cover):
    assert codes(cover("Refund ORD-1.", f'{ORDER}{REFUND}\nc = cancel_order(orderId="ORD-1")')) == [
        ("UNASKED_EFFECT", "c")
    ]


def test_a_number_that_is_not_the_request_s(cover):
    coverage = cover("Refund $35 of ch_1.", 'refund = refund_charge(chargeId="ch_1", amount=350)')
    assert codes(coverage) == [("MISSING_VALUE", "refund"), ("UNSTATED_VALUE", "refund")]


def test_a_number_may_be_in_another_unit(cover):
    plan = 't = lookup_ticket(ticketId="TCK-1")\nc = close_ticket(ticketId="TCK-1") if t.ageHours > 48'
    coverage = cover("Close TCK-1 if it is over 2 days old.", plan)
    assert (coverage.uncovered, coverage.findings) == ([], ())


def test_an_invalid_plan_is_covered_too(cover):
    plan = 'a = no_such(x=b.y) if ran(b)\nb = cancel_order(orderId="ORD-1") if ran(b)\n???'
    assert cover("Cancel ORD-1 if it is late, and wipe the laptop.", plan).uncovered == [
        "if it is late",
        "wipe the laptop",
    ]
