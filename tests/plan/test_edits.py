from planner_core import Plan
from planner_core.analysis.reach import values_in_reach
from planner_core.language import show
from planner_core.plan.edits import free_id, without_step
from tests.shop import ORDER, REFUND, SHOP


def test_removing_a_step_keeps_the_order_of_the_others():
    assert without_step(Plan.parse("a = x()\nb = y() after a\nc = z() after b"), "b").text == "a = x()\nc = z() after a"


def test_a_new_step_takes_no_id_that_is_used_or_still_read():
    assert free_id(Plan.parse("note = x(p=note_2.value)"), "note") == "note_3"


def test_a_step_can_read_what_does_not_wait_for_it():
    plan = Plan.parse(f"input region: string\n{REFUND}")
    reach = set(map(show, values_in_reach(plan, plan.by_id["refund"], SHOP)))
    assert {"context.region", "order.total"} <= reach
    assert not any(name.startswith(("refund", "mail")) for name in reach)


def test_a_loop_can_read_its_item_and_the_same_items_earlier_step():
    plan = Plan.parse(f"{ORDER}l = print_label(itemId=i.id) for i in order.items\nn = note() for i in order.items")
    assert {"i.weight", "l.url"} <= set(map(show, values_in_reach(plan, plan.by_id["n"], SHOP)))
