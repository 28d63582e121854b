import time

import pytest

from planner_core import Plan, Settings, Workspace
from planner_core.errors import InputError, RefusedError
from tests.shop import REFUND, SHOP, Scripted
from tests.team import claims, configure, login

PLAN, STRICTER = Plan.parse(REFUND), Plan.parse(REFUND.replace("500", "300"))


@pytest.fixture
def team():
    workspace = Workspace(catalog=SHOP, planners=[Scripted()])
    configure(workspace, login())
    return workspace


@pytest.fixture
def ann(team):
    return team.signed_in(claims("ann"))


@pytest.fixture
def bob(team):
    return team.signed_in(claims("bob"))


def test_whoever_is_signed_in_acts_whatever_name_is_given(ann, bob):
    ann.submit(PLAN, "refund", by="somebody else")
    with pytest.raises(RefusedError, match="cannot approve"):
        ann.approve("refund", by="bob@example.com")
    flow = bob.approve("refund", by="the boss")
    assert (flow.authors, flow.approvals[0].by, flow.approvals[0].identity) == (
        ("ann@example.com",),
        "bob@example.com",
        "verified",
    )


def test_with_a_login_nobody_decides_by_naming_someone(team, bob):
    for plan in (PLAN, STRICTER):
        team.submit(plan, "refund", by="a script")
        bob.approve("refund", by="")
    team.submit(PLAN, "refund", by="a script")
    notebook = Workspace(catalog=SHOP, settings=Settings())
    for act in (notebook.approve, notebook.reject, notebook.request_changes, notebook.rollback):
        with pytest.raises(RefusedError, match=r"Sign in to the app at https://plandesk\.example\.com"):
            act("refund", by="bob@example.com", comment="Fine.")
    assert notebook.revoke("refund", by="on call")[0].version == 2


def test_approvals_from_before_the_login_do_not_count(shop):
    for plan in (PLAN, STRICTER):
        shop.submit(plan, "refund", by="ann")
        shop.approve("refund", by="cy")
    configure(shop, "approvers.irreversible = 2")
    shop.submit(PLAN, "refund", by="ann")
    shop.approve("refund", by="cy")
    configure(shop, "approvers.irreversible = 2\n" + login())
    bob = shop.signed_in(claims("bob"))
    assert bob.approve("refund", by="").missing(shop.team) == 1
    configure(shop, login())
    with pytest.raises(RefusedError, match="too few verified approvers"):
        bob.rollback("refund", by="")


def test_each_operation_needs_its_role(team, ann, bob):
    draft = ann.draft("Refund order ORD-1.")
    ann.submit(PLAN, "refund", by="")
    bob.approve("refund", by="")
    ann.submit(STRICTER, "refund", by="")
    audit, root = team.signed_in(claims("audit")), team.signed_in(claims("root"))
    for role, attempt in [
        ("author", lambda: bob.draft("Refund order ORD-1.")),
        ("author", lambda: bob.edit(draft.ref(), STRICTER.text, by="")),
        ("author", lambda: bob.submit(PLAN, "other", by="")),
        ("reviewer", lambda: root.approve("refund", by="")),
        ("reviewer", lambda: audit.reject("refund", by="")),
        ("reviewer", lambda: root.rollback("refund", by="", to=1)),
        ("author or reviewer", lambda: audit.comment("refund", "Hm.", by="")),
        ("reviewer or admin", lambda: audit.revoke("refund", by="")),
        ("admin", lambda: ann.import_catalog(SHOP)),
    ]:
        with pytest.raises(RefusedError, match=f"does not have the {role} role"):
            attempt()
    assert [one.may("admin") for one in (root, ann, audit)] == [True, False, False]
    assert audit.verify(audit.export("refund").encode()) == root.revoke("refund", by="")[0]


def test_another_tenants_records_cannot_be_seen_or_touched(team, ann, bob):
    draft = ann.draft("Refund order ORD-1.")
    ann.submit(PLAN, "refund", by="", triggers=["Refund it"])
    bob.approve("refund", by="")
    ann.submit(STRICTER, "refund", by="")
    teller = team.signed_in(claims("teller"))
    assert teller.reviews(closed=5) + teller.flows() + teller.drafts() + teller.ledger("refund") == []
    assert teller.in_force(None, time.strftime("%Y-%m-%d", time.gmtime())) == []
    for look in (teller.review, teller.flow, teller.source, teller.export, teller.history):
        with pytest.raises(InputError, match=r"no flow `refund`\. A flow is made"):
            look("refund")
    with pytest.raises(InputError, match="no draft"):
        teller.source(draft.ref())
    for attempt, says in [
        (lambda: teller.draft("Refund it"), "no access to the tenant `default`"),
        (lambda: teller.submit(PLAN, "mine", by=""), "no access to the tenant `default`"),
        (lambda: teller.submit(PLAN, "refund", by="", tenant="bank"), "of another tenant"),
    ]:
        with pytest.raises(RefusedError, match=says):
            attempt()


def test_a_role_holds_only_for_the_tenants_that_it_came_with(team):
    team.submit(PLAN, "wire", by="a script", tenant="bank")
    fay = team.signed_in(claims("fay", groups=["finance", "bank-readers"]))
    assert [review.name for review in fay.reviews()] == ["wire"]
    with pytest.raises(RefusedError, match="reviewer role for the tenant `bank`"):
        fay.approve("wire", by="")


@pytest.mark.parametrize(
    ("given", "says"),
    [
        (claims("stranger"), "no access"),
        (claims("stranger", groups="not finance"), "no access"),
        (claims("ann", email_verified=False), "not confirmed"),
        (claims("ann", email_verified="false"), "not confirmed"),
        (claims("ann", email_verified=None), "not confirmed"),
        (claims("ａnn"), "no usable `email`"),
        (claims("ann", email=None), "no usable `email`"),
        (claims("ann", iat=time.time() - 13 * 3600), "expired"),
    ],
)
def test_who_is_not_let_in(team, given, says):
    with pytest.raises(RefusedError, match=says):
        team.signed_in(given)


def test_a_change_to_the_settings_holds_without_a_restart(team):
    assert team.signed_in(claims("bob")).may("reviewer")
    configure(team, login().replace("Bob@", "rob@"))
    with pytest.raises(RefusedError, match="no access"):
        team.signed_in(claims("bob"))


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("[aprovers]\nwrite = 2", "Did you mean `approvers`"),
        ("[approvers]\nirreversable = 2", "Did you mean `irreversible`"),
        ("[approvers]\nwrite = 0", "`approvers.write` .* greater than or equal to 1"),
        ("[approvers]\nwrite = true", "`approvers.write` .* integer"),
        ("irreversible = 2", "wrong table"),
        (login().replace('"admin"', '"boss"'), "'author', 'reviewer' or 'admin'"),
        (login(issuer="http://id.example.com"), "`login.issuer` .* https"),
        (login(url="https://example.com/plandesk/"), "`login.url` .* no path"),
        ("[login]", "`login.url` .* required"),
    ],
)
def test_a_mistake_in_the_teams_settings_approves_nothing(shop, text, says):
    shop.submit(PLAN, "refund", by="ann")
    configure(shop, text)
    with pytest.raises(InputError, match=says):
        shop.approve("refund", by="bob")
