import pytest

from planner_core import Plan
from planner_core.errors import InputError, RefusedError
from tests.shop import ORDER, REFUND

PLAN = Plan.parse(REFUND)


def submit(shop, text):
    return shop.submit(Plan.parse(text), "refund", by="ann")


def places(shop):
    return [(one.now and one.now.id, one.outdated) for one in shop.comments(shop.review("refund"))]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (REFUND.replace("refund =", "pay =").replace("{refund.", "{pay."), [("pay", False), ("mail", False)]),
        ("extra = note(value=1)\n" + REFUND, [("refund", False), ("mail", False)]),
        (REFUND.replace("<=", "<"), [("refund", True), ("mail", False)]),
        (REFUND.replace("We refunded", "Refunded"), [("refund", False), ("mail", True)]),
        (REFUND.rpartition("\n")[0], [("refund", False), (None, True)]),
    ],
    ids=["renamed", "moved", "guard", "value", "removed"],
)
def test_a_comment_follows_its_step_and_is_outdated_when_it_changes(shop, text, expected):
    submit(shop, REFUND)
    shop.comment("refund", "Why 500?", by="bob", step="refund")
    shop.comment("refund", "Be kinder.", by="bob", step="3")
    submit(shop, text)
    assert places(shop) == expected
    submit(shop, REFUND)
    assert places(shop) == [("refund", False), ("mail", False)]


def test_a_comment_follows_what_a_step_does_when_two_swap_their_ids(shop):
    submit(shop, 'a = print_label(itemId="x")\nb = print_label(itemId="y")')
    shop.comment("refund", "Not x.", by="bob", step="a")
    submit(shop, 'a = print_label(itemId="y")\nb = print_label(itemId="x")')
    assert places(shop) == [("b", False)]


def test_a_comment_is_outdated_when_what_its_step_is_given_has_another_type(shop):
    submit(shop, "input x: string\nn = note(value=context.x)")
    shop.comment("refund", "Fine.", by="bob", step="n")
    submit(shop, "input x: number\nn = note(value=context.x)")
    assert places(shop) == [("n", True)]


def test_a_comment_on_a_replaced_revision_is_on_the_step_that_was_read(shop):
    read = submit(shop, REFUND).revision
    submit(shop, REFUND.replace("refund =", "pay =").replace("{refund.", "{pay.").replace("500", "5000"))
    shop.comment("refund", "This limit is right.", by="bob", step="refund", revision=read[:12])
    assert places(shop) == [("pay", True)]


def test_a_comment_is_in_the_ledger_and_decides_nothing(shop):
    before = submit(shop, REFUND)
    after = shop.comment("refund", "Card 4111 1111 1111 1111 again?", by="bob")
    entry = shop.ledger("refund")[-1]
    assert (after.events, entry.kind, entry.actor, places(shop)) == (before.events, "COMMENT", "bob", [(None, False)])
    assert "4111 1111" not in entry.body["comment"] + after.to_json()
    assert shop.approve("refund", by="bob").version == 1
    with pytest.raises(RefusedError, match="already approved"):
        shop.comment("refund", "Too late.", by="cy")


@pytest.mark.parametrize(
    ("given", "says"),
    [
        ({"text": " "}, "empty"),
        ({"text": "x" * 5001}, "5,000"),
        ({"step": "refnud"}, "Did you mean `refund`"),
        ({"step": "4"}, "1 to 3"),
        ({"revision": "0000000"}, "no revision"),
    ],
)
def test_a_comment_that_cannot_be_kept(shop, given, says):
    submit(shop, REFUND)
    with pytest.raises(InputError, match=says):
        shop.comment("refund", by="bob", **{"text": "Hm."} | given)


def test_each_reviewer_is_shown_the_changes_from_the_live_version_and_from_what_they_last_saw(shop):
    def plans(review, who):
        return {title: was.plan.text for title, was in shop.baselines(review, by=who).items()}

    submit(shop, ORDER)
    shop.approve("refund", by="bob")
    live = {"version 1, which is live": ORDER.strip()}
    assert plans(submit(shop, REFUND), "Bob") == live
    submit(shop, second := REFUND.replace("500", "400"))
    third = submit(shop, REFUND.replace("500", "300"))
    for _ in range(2):
        assert plans(third, "bob ") == live | {"the revision that you last saw": REFUND}
    assert plans(third, "cy") == live | {"the revision before": second}
