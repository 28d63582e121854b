import subprocess
import sys
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import pytest

from planner_core import Plan, Settings, Workspace
from planner_core.errors import InputError, RefusedError
from planner_core.flows import Definition, Gap
from tests.shop import ORDER, REFUND, SHOP
from tests.team import configure

PLAN, STRICTER = Plan.parse(REFUND), Plan.parse(REFUND.replace("500", "300"))
READ, WRITE, UNKNOWN = Plan.parse(ORDER), Plan.parse("n = note(value=1)"), Plan.parse("w = wire_money()")


def test_the_queue_is_gravest_first_then_oldest_with_what_was_sent_back_last(shop):
    for name, plan in {"back": PLAN, "read": READ, "write": WRITE, "unknown": UNKNOWN, "refund": PLAN}.items():
        shop.submit(plan, name, by="ann", tenant="bank")
    shop.request_changes("back", by="bob", comment="No.")
    assert [review.name for review in shop.reviews()] == ["unknown", "refund", "write", "read", "back"]


@pytest.mark.parametrize(
    ("setting", "needed"),
    [("", [1, 1, 1, 1]), ("irreversible = 3\nwrite = 2", [1, 2, 3, 3]), ("write = 2", [1, 2, 2, 2])],
)
def test_the_gravest_effect_sets_the_number_of_approvers(shop, setting, needed):
    configure(shop, f"[approvers]\n{setting}")
    reviews = [shop.submit(plan, "flow", by="ann", tenant="bank") for plan in (READ, WRITE, PLAN, UNKNOWN)]
    assert [review.missing(shop.team) for review in reviews] == needed


def test_two_approvers_are_two_people_on_one_revision(shop):
    configure(shop, "approvers.irreversible = 2")
    shop.submit(PLAN, "refund", by="ann")
    assert shop.approve("refund", by="Bob").state == "submitted"
    with pytest.raises(RefusedError, match="already approved this revision"):
        shop.approve("refund", by="bob ")
    revision = shop.submit(STRICTER, "refund", by="ann").revision
    assert shop.approve("refund", by="cy", revision=revision).missing(shop.team) == 1
    assert shop.flows() == []
    flow = shop.approve("refund", by="dee", revision=revision)
    assert [(event.by, event.revision) for event in flow.approvals] == [("cy", revision), ("dee", revision)]
    assert shop.ledger("refund")[-1].hash == flow.ledger_head


@pytest.mark.parametrize("ending", ["reject", "withdraw", "request_changes"])
def test_submitting_the_same_plan_again_revives_no_approval(shop, ending):
    configure(shop, "approvers.irreversible = 2")
    shop.submit(PLAN, "refund", by="ann")
    shop.approve("refund", by="bob")
    getattr(shop, ending)("refund", by="ann", comment="Not yet.")
    assert shop.submit(PLAN, "refund", by="ann").missing(shop.team) == 2


def test_a_lowered_count_lets_an_approver_finish(shop):
    configure(shop, "approvers.irreversible = 2")
    shop.submit(PLAN, "refund", by="ann")
    shop.approve("refund", by="bob")
    configure(shop, "")
    assert [event.by for event in shop.approve("refund", by="bob").approvals] == ["bob"]


def test_only_an_author_withdraws_and_then_nobody_decides(shop):
    shop.submit(PLAN, "refund", by="Ann")
    with pytest.raises(RefusedError, match="not an author"):
        shop.withdraw("refund", by="bob")
    assert shop.withdraw("refund", by="ann ").state == "withdrawn"
    for act in (shop.approve, shop.reject, shop.withdraw):
        with pytest.raises(RefusedError, match="already withdrawn"):
            act("refund", by="ann")
    assert (shop.reviews(), shop.ledger("refund")[-1].kind) == ([], "WITHDRAWN")


def test_a_prefix_that_two_revisions_share_names_neither(shop):
    review = shop.submit(PLAN, "refund", by="ann")
    twin = review.events[0].model_copy(update={"revision": review.revision[:8] + "x" * 56})
    review = review.model_copy(update={"events": (twin, *review.events)})
    assert [review.revision_named(review.revision[:length]) for length in (8, 9)] == [None, review.revision]


def test_policies_are_proved_while_the_workspace_is_free(shop, monkeypatch):
    shop.submit(PLAN, "refund", by="ann")
    prove, other = Definition.breaches.func, Workspace(catalog=SHOP, settings=Settings(lock_wait=0.1))

    def resubmit_then_prove(definition):
        other.submit(STRICTER, "refund", by="ann")
        return prove(definition)

    monkeypatch.setattr(Definition.breaches, "func", resubmit_then_prove)
    with pytest.raises(RefusedError, match="not at revision"):
        shop.approve("refund", by="bob")


def test_a_waiver_and_its_confirmation_are_in_the_ledger(shop):
    source = replace(shop.source(PLAN), gaps=(Gap(instruction="bake a cake"),))
    shop.submit(source, "refund", by="ann", waive="By hand.")
    shop.approve("refund", by="bob", confirm_waivers=True)
    _, waiver, approval = shop.ledger("refund")
    assert (waiver.kind, waiver.actor, waiver.body["waiver"]) == ("WAIVER", "ann", "By hand.")
    assert approval.body["waiversConfirmed"] == ["bake a cake"]


def test_a_name_that_is_no_name_decides_nothing(shop):
    shop.submit(PLAN, "refund", by="ann")
    with pytest.raises(InputError, match="who is acting"):
        shop.approve("refund", by=" \u200b")


DECIDER = """
import sys
from planner_core import PlandeskError, Workspace
from tests.shop import SHOP

workspace = Workspace(catalog=SHOP)
workspace.reviews()
print("ready", flush=True)
for line in sys.stdin:
    action, name, who = line.split()
    try:
        print(type(getattr(workspace, action)(name, by=who)).__name__, flush=True)
    except PlandeskError as error:
        print(type(error).__name__, flush=True)
"""


def test_processes_that_decide_at_once_neither_make_two_versions_nor_skip_the_count(shop):
    configure(shop, "approvers.irreversible = 2")
    with ExitStack() as stack:
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": Path(__file__).parents[2]}
        deciders = [stack.enter_context(subprocess.Popen([sys.executable, "-c", DECIDER], **pipes)) for _ in range(3)]
        assert [one.stdout.readline() for one in deciders] == ["ready\n"] * 3

        def at_once(name, *orders):
            shop.submit(PLAN, name, by="ann")
            for decider, (action, who) in zip(deciders, map(str.split, orders), strict=True):
                print(action, name, who, file=decider.stdin, flush=True)
            return sorted(decider.stdout.readline().strip() for decider in deciders)

        for turn in range(3):
            assert at_once(f"a{turn}", "approve bob", "approve cy", "approve dee") == ["Flow", "RefusedError", "Review"]
            assert [len(flow.approvals) for flow in shop.versions(f"a{turn}")] == [2]

            assert at_once(f"b{turn}", "approve bob", "approve Bob", "approve BOB") == [*["RefusedError"] * 2, "Review"]
            assert shop.versions(f"b{turn}") == []

            made = "Flow" in at_once(f"c{turn}", "approve bob", "reject cy", "approve dee")
            outcome = shop.review(f"c{turn}").state, len(shop.versions(f"c{turn}"))
            assert outcome == (("approved", 1) if made else ("rejected", 0))
