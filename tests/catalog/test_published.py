"""Catalogs as their makers published them."""

from functools import cache
from pathlib import Path

import pytest

from planner_core import Plan
from planner_core.catalog.annotations import Annotation
from planner_core.catalog.fields import declared
from planner_core.catalog.formats import read_file
from planner_core.findings import errors
from planner_core.plan import Policy

FOLDER = Path(__file__).parents[3] / "shared" / "catalogs"

pytestmark = pytest.mark.skipif(not FOLDER.is_dir(), reason="The published catalogs are not beside the repository.")


@cache
def read(name):
    return read_file(FOLDER / name)


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("petstore-3.0.yaml", 19),
        ("paypal-payments-v2.json", 7),
        ("zava-retail.json", 15),
        ("slack-web-swagger2.json", 174),
        ("asana.yaml", 247),
        ("stripe-2023.yaml", 455),
        ("github-tools.json", 117),
        ("github-tools-older.json", 80),
        ("zava-retail-tools.json", 15),
    ],
)
def test_every_operation_is_imported(name, count):
    assert len(read(name).catalog.capabilities) == count
    assert [note for note in read(name).notes if note.kind == "skipped"] == []


def test_slack_takes_no_token_and_stripe_counts_in_cents():
    slack = read("slack-web-swagger2.json").catalog
    assert not any(one.takes.field("token") or one.effect != "unknown" for one in slack.capabilities)
    assert "cents" in read("stripe-2023.yaml").catalog.by_id["PostRefunds"].takes.field("amount").unit


def test_a_lost_input_breaks_a_flow_and_new_wording_does_not(workspace):
    old, new = read("github-tools-older.json"), read("github-tools.json")
    workspace.import_catalog(old)
    reworded = next(
        change.capability
        for change in workspace.catalog_diff(old, new).changes
        if change.level == "patch"
        and {f.type for f in old.catalog.by_id[change.capability].inputs if f.required} == {"string"}
    )
    inputs = ", ".join(f'{f.name}="{(f.enum or "x")[0]}"' for f in old.catalog.by_id[reworded].inputs if f.required)
    for name, call in (
        ("labelled", 'create_issue(owner="a", repo="b", title="c", labels=["bug"])'),
        ("reworded", f"{reworded}({inputs})"),
    ):
        workspace.submit(Plan.parse(f"step = {call}"), name, by="ann")
        workspace.approve(name, by="bob")
    graded = [(one.flow, one.grade) for one in workspace.import_catalog(new).flows]
    assert graded == [("labelled@1", "broken"), ("reworded@1", "untouched")]


SOUND = """
user = find_user_id_by_email(email="ann@example.com")
order = get_order_details(order_id="#W1")
cancel = cancel_pending_order(order_id="#W1", reason="no longer needed") if order.status == "pending" and order.user_id == user.user_id
back = return_delivered_order_items(order_id="#W1", item_ids=["1"], payment_method_id=order.payment_method_id) if order.status == "delivered"
"""


def test_a_shops_rules_hold_over_annotated_tools(workspace):
    workspace.import_catalog(read("zava-retail-tools.json"))
    order = ("status: pending|processed|delivered|cancelled", "user_id: text", "payment_method_id: text")
    workspace.annotate(
        {
            "find_user_id_*": Annotation(effect="read", outputs=(declared("user_id: text"),)),
            "get_order_details": Annotation(effect="read", outputs=tuple(map(declared, order))),
        }
    )
    cancel, back = "cancel_pending_order", "return_delivered_order_items"
    rules = {
        "Cancel only while pending": (
            cancel,
            'get_order_details.status == "pending"',
            'order.status == "pending"',
            'order.status != "cancelled"',
        ),
        "Cancel only one's own order": (
            cancel,
            "get_order_details.user_id == find_user_id_by_email.user_id",
            " and order.user_id == user.user_id",
            " after user",
        ),
        "Take back only what has arrived": (
            back,
            'get_order_details.status == "delivered"',
            '== "delivered"',
            '!= "pending"',
        ),
        "Pay back the way it was paid": (
            back,
            "payment_method_id == get_order_details.payment_method_id",
            "order.payment_method_id",
            '"card_9"',
        ),
    }
    workspace.add_policies([Policy(name=name, capability=id, rule=rule) for name, (id, rule, *_) in rules.items()])
    assert errors(workspace.check(Plan.parse(SOUND))) == []
    for name, (*_, kept, broken) in rules.items():
        [finding] = errors(workspace.check(Plan.parse(SOUND.replace(kept, broken))))
        assert finding.code == "POLICY_BROKEN" and name in finding.message
