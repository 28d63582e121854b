import pytest

from planner_core import Plan
from planner_core.render.sentences import Narrator
from planner_core.render.words import words
from tests.shop import ORDER, REFUND, SHOP


def told(line):
    return Narrator(Plan.parse(ORDER + "ask = ask_manager()\n" + line), SHOP).story()[-1]


def test_a_step_says_when_it_runs_and_where_its_values_come_from():
    _, refund, mail = Narrator(Plan.parse(REFUND), SHOP).story()
    assert refund.timing == ["Only if the total from “Lookup order” is at most 500 dollars."]
    assert refund.values == [("charge ID", "the ID of item 2 of the charges from “Lookup order”")]
    assert mail.timing == ["Only if “Refund charge” ran."]
    assert mail.values[1] == ("body", "“We refunded ⟨the amount from “Refund charge”⟩.”")


@pytest.mark.parametrize(
    ("guard", "sentence"),
    [
        ("context.n > 2", "the given n is above 2"),
        ("not context.n > 2", "the given n is at most 2"),
        ("not not ran(ask)", "“Ask manager” ran"),
        ("not ask.approved", "“approved” from “Ask manager” is false"),
        ('context.c not in ["A", "B"]', "the given c is none of “A” or “B”"),
        (
            "context.a and (context.b or context.c)",
            "the given “a” is true and (the given “b” is true or the given “c” is true)",
        ),
        (
            "context.a and not not (context.b or context.c)",
            "the given “a” is true and (the given “b” is true or the given “c” is true)",
        ),
        ("not (context.a and context.b)", "it is false that (the given “a” is true and the given “b” is true)"),
        ("(context.a + 1) * 2 >= first(context.b, 0)", "(the given a + 1) × 2 is at least (the given b, or else 0)"),
        ("not policy.ask.allow", "the policies deny “Ask manager”"),
    ],
)
def test_conditions(guard, sentence):
    assert told(f"a = note() if {guard}").timing == [f"Only if {sentence}."]


def test_the_worst_comes_first_and_repeats_are_counted():
    plan = Plan.parse(REFUND + '\nw = wire_money()\nn = note()\nm = send_email(to="x")')
    assert Narrator(plan, SHOP).worst() == [
        ("irreversible", ["Refund charge", "Send email (2 times)"]),
        ("unknown", ["Wire money"]),
        ("write", ["Note"]),
    ]


def test_ids_in_words():
    assert [
        words(id, "Removes a GitHub user") for id in ("revoke_github", "refunds.get", "XMLReportUrl", "größe", "_")
    ] == [*("revoke GitHub", "refunds get", "xml report URL", "größe", "_")]


def test_changes_in_sentences(shop):
    after = REFUND.replace("<= 500", "< 500").replace(".id)", ".id, amount=20)") + " after ask\nask = ask_manager()"
    assert list(map(str, shop.diff(Plan.parse(REFUND), Plan.parse(after)).story())) == [
        "“Refund charge” is given another value for amount. Was: left out. Now: 20 dollars.",
        "“Refund charge” has another condition. Was: only if the total from “Lookup order” is at most 500 dollars. "
        "Now: only if the total from “Lookup order” is below 500 dollars.",
        "“Send email” now waits for “Ask manager”.",
        "“Ask manager” is added (changes something).",
    ]


def test_a_left_out_input_is_told_where_the_catalog_says_what_that_does(workspace):
    (refund,) = Narrator(Plan.parse('r = refund_charge(chargeId="ch_1")'), workspace.catalog).story()
    assert refund.values[1] == ("amount", "left out (Dollars to refund; omit to refund the whole charge)")


def test_a_step_that_reads_a_loop_or_one_of_two_branches_may_be_skipped():
    assert told("l = print_label(itemId=i.id) for i in order.items\nn = note(value=l)").timing == [
        "Only if “Print label” ran."
    ]
    branches = 'a = print_label(itemId="x") if ask.approved\nb = refund_charge(chargeId="c") if not ran(a)\n'
    assert told(branches + "n = note(value=first(a.url, b.refundId))").timing == [
        "Only if “Print label” or “Refund charge” ran."
    ]
    assert told(branches + 'n = note(value=first(a.url, "none"))').timing == []


def test_was_and_now_never_read_the_same(shop):
    a, b = 'a = lookup_order(orderId="A")\n', 'b = lookup_order(orderId="B")\n'
    for before, after in (
        (a + b + "r = note(value=a.total)", b + a + "r = note(value=b.total)"),
        ("r = note(value=context.max_amount)", "r = note(value=context.maxAmount)"),
    ):
        (change,) = shop.diff(Plan.parse(before), Plan.parse(after)).story()
        assert change.was != change.now
