"""What a reviewer reads: no plan code, one number a step, and nothing at a length that hides the rest."""

from xml.etree import ElementTree

import pytest
from markupsafe import Markup

from planner_core import Finding, Plan, Policy
from planner_core.analysis.examination import examine
from planner_core.render import html, tables
from planner_core.render.policies import rule_html
from planner_core.render.sentences import Narrator
from tests.shop import ORDER, SHOP

CHARGE = 'r = refund_charge(chargeId="c", amount=order.total)'


@pytest.mark.parametrize(
    ("rule", "lines", "advice"),
    [
        ("amount <= 9", CHARGE, "Give it the condition that the total from “Lookup order” is at most 9 dollars."),
        ("amount <= 9", 'r = refund_charge(chargeId="c")', "It leaves out “amount”, which meets no limit."),
        ("ask_manager.approved", CHARGE, "No step calls “Ask manager”."),
        ("`approvals.get`.approved", CHARGE, "No step calls “Approvals get”."),
        ('context.`sales-area` == "EU"', CHARGE, "the condition that the given sales area is “EU”."),
        ('context.homeRegion == "EU"', CHARGE, "The plan has no input “home region”."),
        (
            "true",
            f"{CHARGE} if order.total > 1\n{CHARGE.replace('r =', 's =')} if order.total > 2",
            "needs the condition that “Refund charge, step 2” was skipped.",
        ),
    ],
)
def test_advice_is_in_words(rule, lines, advice):
    plan, policy = Plan.parse(ORDER + lines), Policy(name="Rule", capability="refund_charge", rule=rule)
    told = tables.verdicts(examine(plan, SHOP, [policy]), Narrator(plan, SHOP))
    assert advice in told.striptags()
    assert "<code>" not in told


def test_a_rule_that_would_need_brackets_is_an_outline():
    policy = Policy(name="Rule", capability="refund_charge", rule="amount > 1 and (amount < 9 or ran(ask_manager))")
    outer = ElementTree.fromstring(rule_html(policy, SHOP))
    assert outer.findtext("span") == "all of these hold:"
    assert [one.text for one in outer.findall("ul/li/span")] == [
        "the given amount is above 1 dollar",
        "any of these holds:",
    ]
    assert [one.text for one in outer.findall("ul/li/ul/li/span")] == [
        "the given amount is below 9 dollars",
        "“Ask manager” ran",
    ]


def test_steps_of_one_kind_are_told_apart_by_their_numbers_in_the_story(shop):
    before = Plan.parse(ORDER + "a = note(value=1)\nb = note(value=2)\nc = note(value=3) after b")
    last = Narrator(before, SHOP).story()[-1]
    assert (last.title, last.waits) == ("Note", "Waits for “Note, step 3”.")
    changes = shop.diff(before, Plan.parse(ORDER + "b = note(value=2)\nc = note(value=3)"))
    assert [one.headline for one in changes.story()] == [
        "“Note, former step 2” is removed.",
        "“Note, step 3” no longer waits for “Note, step 2”.",
    ]
    assert "Steps are numbered as in “Now”." in tables.differences(changes)


def test_a_difference_leaves_out_like_steps_that_no_change_reaches(shop):
    text = "input a: number\ninput b: number\nx = note(value=1) if context.a > 5\ny = note(value=2) if context.b > 7"
    (one,) = shop.diff(Plan.parse(text), Plan.parse(text.replace("> 7", ">= 7"))).differences
    assert (one.facts, one.shared) == (["the given b is 7"], [])


def test_many_warnings_of_one_kind_do_not_hide_another():
    found = [Finding(code=code, severity="warning", message=f"{code}{at}.") for at, code in enumerate("AAAAAAAB")]
    shown, _, rest = html.findings(found, Narrator(Plan.parse(ORDER), SHOP)).partition(Markup("<details"))
    folded, _, after = rest.partition(Markup("</details>"))
    assert (shown.striptags().split()[-1], after.striptags()) == ("A2.", "B7.")
    assert "4 more like this" in folded
    assert "A6." in folded


def test_right_to_left_quotations_keep_their_order():
    assert html.tag("p", "“نعم<”, “לא”, “no”") == "<p>“<bdi>نعم&lt;</bdi>”, “<bdi>לא</bdi>”, “no”</p>"
