from datetime import date

import pytest

from planner_core import Plan
from planner_core.analysis.paths import path_table
from planner_core.errors import InputError
from tests.shop import ORDER, REFUND, SHOP


def table(shop, text):
    return str(shop.paths(Plan.parse(ORDER + text))).split("\n")


def odd(shop, text):
    return [(one.code, one.place.step) for one in shop.check(Plan.parse(ORDER + text))]


def test_both_sides_of_a_limit_and_a_list_that_is_too_short(shop):
    assert str(shop.paths(Plan.parse(REFUND))).split("\n") == [
        "When the total is 499 dollars: Refund charge. Send email.",
        "When the total is 500 dollars: Refund charge. Send email.",
        "When the total is 501 dollars: Nothing is changed.",
        "When the total is 499 dollars and the ID of item 2 of the charges is missing: "
        "“Refund charge” fails. `order.charges[1].id` is missing.",
    ]


@pytest.mark.parametrize(
    ("guard", "field", "values"),
    [
        ("order.total > 0.02", "total", {"0.01", "0.02", "0.03"}),
        ('order.placed < "2027-03-01"', "placed", {"2027-02-28", "2027-03-01", "2027-03-02"}),
        ('order.riskTier != "HIGH"', "riskTier", {"LOW", "HIGH", "None"}),
    ],
)
def test_examples_are_as_fine_as_the_limit(guard, field, values):
    rows = path_table(Plan.parse(f"{ORDER}e = escalate() if {guard}"), SHOP).rows
    assert values <= {str(row.case.outputs["order"][field]) for row in rows}


def test_a_limit_is_shown_where_it_decides(shop):
    rows = table(shop, 'e = escalate() if order.riskTier == "HIGH" and order.total >= 100')
    assert "When the risk tier is “HIGH” and the total is 99 dollars: Nothing is changed." in rows
    assert "When the risk tier is “HIGH” and the total is 100 dollars: Escalate." in rows


def test_a_loop_is_shown_with_no_item_one_and_two(shop):
    rows = table(shop, "l = print_label(itemId=item.id) for item in order.items")
    assert sorted(rows) == [
        "When there are 0 items in the items: Nothing is changed.",
        "When there are 2 items in the items: Print label, 2 times.",
        "When there is 1 item in the items: Print label.",
    ]


def test_ten_limits_need_no_thousand_rows():
    lines = [f"input n{at}: number\ne{at} = escalate(level={at}) if context.n{at} > 10" for at in range(10)]
    assert len(path_table(Plan.parse("\n".join(lines)), SHOP).rows) == 21


def test_what_is_not_decided_in_time_is_unknown():
    out_of_time = path_table(Plan.parse(REFUND), SHOP, seconds=0)
    assert (out_of_time.rows, out_of_time.undecided) == ((), ("order", "refund", "mail"))


LABELS = "l = print_label(itemId=i.id) for i in order.items if i.weight < 3\n"


def test_a_count_of_a_loops_results_is_called_impossible_only_where_it_is(shop):
    assert odd(shop, LABELS + "e = escalate() if len(l) > len(order.items)") == [("NEVER_RUNS", "e")]
    assert odd(shop, LABELS + "e = escalate() if len(l) == 40 and len(order.items) == 80") == []


def test_two_dates_are_shown_as_days_close_by():
    rows = path_table(Plan.parse(f"input d: string\n{ORDER}e = escalate() if order.placed < context.d"), SHOP).rows
    days = [(row.case.outputs["order"]["placed"], row.case.context["d"]) for row in rows[:3]]
    assert {(date.fromisoformat(one) - date.fromisoformat(other)).days for one, other in days} == {-1, 0, 1}


def test_a_list_that_is_null_is_among_the_facts(shop):
    assert (
        "When the given xs is empty (null): “Note” fails."
        in table(shop, "input xs: [number]?\nn = note(value=x) for x in context.xs")[-1]
    )


def test_a_case_can_be_a_plain_mapping(shop):
    plan = Plan.parse("input n: integer\ne = escalate() if context.n > 1")
    assert shop.dry_run(plan, {"context": {"n": 2}}).verdict == "The run succeeds."
    with pytest.raises(InputError, match="unknown key `n`"):
        shop.dry_run(plan, {"n": 2})


def test_an_input_that_does_not_fit_is_among_the_facts(shop):
    (_, failing) = shop.paths(Plan.parse("input x: any\ne = escalate(level=context.x)")).rows
    assert (failing.trial.progress.status, len(failing.facts)) == ("failed", 1)


@pytest.mark.parametrize(
    ("text", "found"),
    [
        ("e = escalate() if order.total > 5 and order.total < 5\nn = note(value=ran(e)) if ran(e)", [("NEVER_RUNS", "e")]),
        ("a = ask_manager() if order.total > 5\ne = escalate() if a.approved and order.total < 2", [("NEVER_RUNS", "e")]),
        ("e = escalate() if len(order.items) > 500", []),
        ('a = refund_charge(chargeId="c") if order.total <= 5\nb = refund_charge(chargeId="c") if order.total >= 5', [("RUNS_TWICE", "b")]),
        ('a = refund_charge(chargeId="c") if order.total <= 5\nb = refund_charge(chargeId="c") if order.total > 5', []),
        ('a = refund_charge(chargeId="c") if order.total <= 5\nb = refund_charge(chargeId="d") if order.total >= 5', []),
        ("input o: object\ne = escalate() if len(context.o) > 3", []),
        ("e = escalate() if order.items[0].weight > 5 or order.items[0].weight < 6", []),
        ('e = escalate() if f"{order.email}!" == "x"', [("NEVER_RUNS", "e")]),
        ("e = escalate() if order.total > 5 or order.total < 6", [("ALWAYS_TRUE", "e")]),
        ("a = ask_manager() if order.total < 5\ne = escalate() if order.total > 5", [("NEITHER_RUNS", "e")]),
        ("a = ask_manager() if order.total <= 5\ne = escalate() if order.total >= 6", [("NEITHER_RUNS", "e")]),
        ("a = ask_manager() if order.total <= 5\ne = escalate() if order.total > 5", []),
        ("a = ask_manager() if order.total < 5\nn = note() if order.total == 5\ne = escalate() if order.total > 5", []),
        ("a = ask_manager() if order.total > 5\nn = note() if a.approved\ne = escalate() if not a.approved", [("NEITHER_RUNS", "e")]),
        ('a = ask_manager() if order.total > 5\nn = note() if a.approved\ne = escalate() if not a.approved\nl = print_label(itemId="1") if order.total <= 5', []),
        ("a = ask_manager() if order.total > 5\nm = send_email(to=order.email) after a", [("SENT_ANYWAY", "m")]),
        ("a = ask_manager() if order.total > 5\nm = send_email(to=order.email)", [("SENT_ANYWAY", "m")]),
        ("a = ask_manager() if order.total > 5\ne = escalate() if not ran(a)\nm = send_email(to=order.email) after a", [("SENT_ANYWAY", "m")]),
        ("a = ask_manager() if order.total > 5\ne = escalate() if not ran(a)\nm = send_email(to=order.email) after a, e", []),
        ("a = ask_manager() if order.total > 5\nm = send_email(to=order.email) if ran(a)", []),
    ],
)  # fmt: skip
def test_what_is_odd_about_the_paths(shop, text, found):
    assert odd(shop, text) == found
