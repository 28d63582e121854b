from datetime import UTC, date, datetime, timedelta, timezone

import pytest

from planner_core import Flow, Plan, Workspace
from planner_core.errors import InputError, RefusedError, WorkspaceError
from planner_core.plan import Policy
from planner_core.workspace import acting
from tests.shop import REFUND, SHOP, changed
from tests.team import configure


def approve(workspace, *limits, name="refund", trigger="Refund it"):
    for limit in limits:
        workspace.submit(Plan.parse(REFUND.replace("500", str(limit))), name, by="ann", triggers=[trigger])
        workspace.approve(name, by="bob")


def answer(workspace):
    draft = workspace.draft("Refund it", planner="rules")
    return draft.plans[0].plan if draft.plans else None


def test_after_a_rollback_the_name_means_that_version_everywhere(shop):
    approve(shop, 100, 200, 300)
    second = shop.export("refund@2")
    flow = shop.rollback("refund", by="cy", comment="Too high.")
    assert [flow.ref, shop.flow("refund").ref, shop.flows()[0].ref, shop.source("refund").ref] == ["refund@2"] * 4
    assert (shop.export("refund"), answer(shop)) == (second, flow.plan)
    assert [shop.standing(one)[-10:] for one in shop.versions("refund")] == ["version 2.", "", "version 2."]
    assert [shop.rollback("refund", by="cy", to=to).version for to in (None, 3)] == [1, 3]
    approve(shop, 400)
    assert shop.flow("refund").version == 4
    entries = [entry for entry in shop.ledger("refund") if entry.kind == "ROLLED_BACK"]
    assert [(entry.actor, entry.body["version"]) for entry in entries] == [("cy", 2), ("cy", 1), ("cy", 3)]


def test_a_revoked_version_is_not_routed_to_exported_or_verified_and_nothing_takes_its_place(shop, tmp_path):
    approve(shop, 100, 200)
    (key := tmp_path / "key.pub").write_text(shop.public_key())
    (file := tmp_path / "flow.json").write_text(shop.export("refund"))
    assert [flow.ref for flow in shop.revoke("refund", by="cy", comment="Wrong limit.")] == ["refund@2"]
    assert (answer(shop), shop.flows(), shop.ledger("refund")[-1].kind) == (None, [], "REVOKED")
    for use in (
        lambda: shop.verify(file),
        lambda: shop.verify(file, key),
        lambda: shop.export("refund@2"),
        lambda: shop.source("refund"),
        lambda: shop.rollback("refund", by="cy", to=2),
    ):
        with pytest.raises(RefusedError, match=r"refund@2 was revoked by cy on .*Wrong limit"):
            use()
    assert Flow.load(file, key).ref == Workspace(tmp_path / "elsewhere").verify(file, key).ref == "refund@2"
    assert shop.rollback("refund", by="cy").plan == answer(shop)


def test_revoking_an_old_version_leaves_the_live_one_and_a_rollback_passes_over_it(shop):
    approve(shop, 100, 200, 300)
    shop.revoke("refund@2", by="cy")
    with pytest.raises(RefusedError, match="already revoked"):
        shop.revoke("refund@2", by="cy")
    assert [shop.flow("refund").version, shop.rollback("refund", by="cy").version] == [3, 1]
    assert [flow.version for flow in shop.revoke("refund", by="cy", every_version=True)] == [1, 3]
    assert [history.name for history in shop.stopped_flows()] == ["refund"]


def test_a_revocation_does_not_touch_another_workspaces_flow_of_that_name(shop, tmp_path):
    other = Workspace(tmp_path / "other", catalog=SHOP)
    for workspace in (shop, other):
        approve(workspace, 100)
    shop.revoke("refund", by="cy")
    (key := tmp_path / "key.pub").write_text(other.public_key())
    assert shop.verify(other.export("refund").encode(), key).ref == "refund@1"


def test_a_revoked_plan_comes_back_only_through_a_review(shop):
    approve(shop, 100, 100)
    shop.revoke("refund", by="cy")
    with pytest.raises(RefusedError, match="same plan as version 2"):
        shop.rollback("refund", by="cy")
    approve(shop, 100, 200)
    assert shop.rollback("refund", by="cy").version == 3


def test_a_rollback_is_refused_where_an_approval_would_be(shop):
    def refused(says, workspace=shop, **which):
        with pytest.raises(RefusedError, match=says):
            workspace.rollback("refund", by="cy", **which)
        assert shop.flow("refund") == shop.versions("refund")[-1]

    approve(shop, 100)
    refused("no version before 1")
    approve(shop, 200, trigger="Refund that")
    refused("already live", to=2)
    refused(
        "now irreversible", Workspace(catalog=changed("order.\n    effect: read", "order.\n    effect: irreversible"))
    )
    configure(shop, "approvers.irreversible = 2")
    refused("1 of the 2 now needed")
    configure(shop, "")
    approve(shop, 100, name="other")
    refused("`other` already answers")
    shop.revoke("other", by="cy")
    shop.add_policies([Policy(name="Limit", capability="refund_charge", rule="amount <= 5")], by="root")
    refused("“Limit” is new")


def test_a_lost_key_is_noticed_when_every_flow_is_revoked(shop):
    approve(shop, 100)
    shop.revoke("refund", by="cy")
    (shop.folder / "signing.key").unlink()
    with pytest.raises(WorkspaceError, match="missing"):
        shop.public_key()


@pytest.fixture
def year(shop, monkeypatch):
    """Version 1 from 10 January, 2 from noon on 10 February, none from 10 March, and 1 again from 10 April."""

    class Clock:
        month = 0

        @classmethod
        def now(cls, zone):
            return datetime(2024, cls.month, 10, 12, tzinfo=zone)

    monkeypatch.setattr(acting, "datetime", Clock)
    for Clock.month, act in enumerate(
        [
            lambda: approve(shop, 100),
            lambda: approve(shop, 200),
            lambda: shop.revoke("refund", by="cy"),
            lambda: shop.rollback("refund", by="dee"),
        ],
        1,
    ):
        act()
    return shop


def test_which_version_was_in_force(year):
    expected = {
        "2024-01-09": [],
        "2024-01-10": [1],
        " 2024-02-10 ": [1, 2],
        "2024-02-10 11:59": [1],
        "2024-02-10T12:00Z": [2],
        "2024-02-10T12:30+01:00": [1],
        datetime(2024, 2, 10, 8, tzinfo=timezone(timedelta(hours=-5))): [2],
        date(2024, 3, 10): [2],
        "2024-03-11": [],
        datetime.now(UTC).date(): [1],
    }
    assert {on: [period.flow.version for period in year.in_force("Refund", on)] for on in expected} == expected
    (period,) = year.in_force(None, "2024-05-01")
    assert (period.flow.approvals[0].by, period.start.by, period.end) == ("bob", "dee", None)


@pytest.mark.parametrize(
    ("on", "says"),
    [("02/01/2024", "year first"), ("2024-02-30", "not a date"), ("", "not a date"), ("9999-12-31", "not come")],
)
def test_a_date_that_is_unclear_or_to_come(shop, on, says):
    with pytest.raises(InputError, match=says):
        shop.in_force(None, on)
