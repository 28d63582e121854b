from dataclasses import replace
from typing import get_args

import duckdb
import pytest

from planner_core.catalog.annotations import Annotation
from planner_core.errors import RefusedError
from planner_core.hashing import canonical
from planner_core.plan import Plan, Policy
from planner_core.render.entries import KINDS, what_happened
from planner_core.store.ledger import HASH, Kind
from planner_core.workspace import verification
from tests.shop import SHOP

APPROVAL = 25


def tamper(desk, statement, *parameters):
    with duckdb.connect(desk.folder / "plandesk.duckdb") as connection:
        connection.execute(statement, parameters)


def rewrite(desk, seq):
    """Changes an entry's actor, and works out every later hash anew."""
    entries = desk.ledger()
    previous = entries[seq - 1].previous
    with duckdb.connect(desk.folder / "plandesk.duckdb") as connection:
        for entry in entries[seq - 1 :]:
            entry = replace(entry, previous=previous, actor="eve" if entry.seq == seq else entry.actor)
            row = [entry.actor, previous, previous := entry.true_hash, entry.seq]
            connection.execute("UPDATE ledger SET actor = ?, previous = ?, hash = ? WHERE seq = ?", row)


def test_an_untouched_ledger_holds(desk):
    desk.comment("fetch", "Ünï “cödé” 😀\nand a second line", by="bob")
    desk.withdraw("fetch", by="ann")
    exported = desk.export("look").encode()
    desk.revoke("look", by="bob")
    desk.add_policies([Policy(name="Small", capability="refund_charge", rule="amount <= 500")])
    found = desk.verify_ledger([exported])
    assert (found.holds, found.entries, found.head, found.vouched_for) == (True, 32, desk.ledger()[-1].hash, APPROVAL)
    assert all("cannot be told" not in what_happened(one.kind, one.body) for one in desk.ledger())
    assert KINDS.keys() == set(get_args(Kind))


@pytest.mark.parametrize("seq", [1, 10, 11])
@pytest.mark.parametrize(
    ("statement", "harm"),
    [
        ("UPDATE ledger SET body = body || ' ' WHERE seq IN ({}, 20)", "was changed."),
        ("UPDATE ledger SET time = time + INTERVAL 1 microsecond WHERE seq = {}", "was changed."),
        ("UPDATE ledger SET tenant = 'other' WHERE seq = {}", "was changed."),
        ("DELETE FROM ledger WHERE seq = {}", "was removed."),
        ("INSERT INTO ledger FROM ledger WHERE seq = {}", "was put in afterwards."),
        (
            f"UPDATE ledger SET actor = 'eve' WHERE seq = {{}}; UPDATE ledger SET hash = {HASH}",
            "was changed, and given a new hash.",
        ),
    ],
)
def test_the_first_broken_entry_is_named_wherever_a_batch_ends(desk, monkeypatch, statement, harm, seq):
    monkeypatch.setattr(verification, "BATCH", 10)
    tamper(desk, statement.format(seq))
    assert desk.verify_ledger().problems == (verification.Problem(f"Entry {seq} {harm}", seq),)


def test_a_cut_off_tail_shows_against_an_export_and_against_the_records(desk):
    exported = desk.export("look").encode()
    tamper(desk, "DELETE FROM ledger WHERE seq > 21")
    first, *others = desk.verify_ledger([exported]).problems
    assert (first.entry, "cut off from entry 22" in first.message) == (22, True)
    assert len(others) == len(desk.verify_ledger().problems) == 4


def test_a_cut_that_leaves_no_other_trace_shows_against_a_noted_head(desk):
    desk.export("look")
    head = desk.verify_ledger().head
    tamper(desk, "DELETE FROM ledger WHERE kind = 'EXPORT'")
    assert desk.verify_ledger().holds and not desk.verify_ledger(heads=[head]).holds


def test_a_wholly_rewritten_chain_shows_against_an_export(desk):
    exported, early = desk.export("look").encode(), desk.ledger()[4].hash
    rewrite(desk, 8)
    assert "signed over another history" in str(desk.verify_ledger())
    assert "from entry 1 to entry 25" in desk.verify_ledger([exported]).problems[0].message
    assert "from entry 6 to entry 25" in desk.verify_ledger([exported], [early]).problems[0].message
    with pytest.raises(RefusedError, match="changed after it was approved"):
        desk.verify_ledger([exported.replace(b"ORD-1", b"ORD-2")])


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("UPDATE flows SET body = replace(body, 'ORD-1', 'ORD-9')", "not what this workspace's key signed"),
        ("DELETE FROM flows", "lacks version 1 as entry 25"),
        ("UPDATE flows SET live = true", "another live version than entry 28"),
        ("DELETE FROM turns WHERE seq = 1", "disagrees with entry 28 (revoked by bob)"),
        ("UPDATE reviews SET body = replace(body, 'Fine by me', 'No')", "disagrees with entry 24"),
        ("UPDATE reviews SET body = replace(body, 'ORD-1', 'ORD-9') WHERE key = 'fetch'", "not as entry 27 left it"),
        ("""UPDATE reviews SET body = replace(body, '"authors":["ann"]', '"authors":[]')""", "not as entry"),
        ("UPDATE reviews SET body = '{' WHERE key = 'fetch'", "cannot be read"),
        ("DELETE FROM reviews WHERE key = 'fetch'", "Entry 27 records a review of `fetch`"),
        ("""INSERT INTO policies VALUES (1, '{"policies":[]}')""", "policies in force are not"),
        ("DELETE FROM drafts WHERE answered_by = 'rules'", "Entry 26 records the draft"),
    ],
)
def test_a_record_that_disagrees_with_the_ledger(desk, statement, message):
    desk.revoke("look", by="bob")
    tamper(desk, statement)
    assert message in str(desk.verify_ledger())


def test_another_tenants_names_are_not_told(desk, teller):
    tamper(desk, "UPDATE reviews SET body = ?", canonical({}))
    assert not (found := teller.verify_ledger()).holds and "look" not in str(found)


@pytest.fixture
def kept(workspace):
    """With a catalog, prices and cases, each of which has been changed, and some removed."""
    workspace.import_catalog(SHOP)
    workspace.restore_catalog()
    workspace.import_catalog(SHOP)
    workspace.annotate({"note": Annotation(effect="read")})
    for model, price in (("a:one", 1), ("a:one", 0.15), ("a:two", 1e-7), ("a:three", 3)):
        workspace.set_price(model, price, 2)
    workspace.remove_price("a:three")
    workspace.submit(Plan.parse("input n: number\nn = note(value=context.n)"), "Flow", by="ann")
    for name, number in (("Één", 1), ("één", 1.5), ("Two", 2), ("Three", 3)):
        workspace.save_case("flow", {"context": {"n": number}}, name, by="ann")
    workspace.remove_case("flow", "three", by="ann")
    assert workspace.verify_ledger().holds
    return workspace


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("DELETE FROM catalogs WHERE seq = 4", "stored catalog"),
        ("DELETE FROM catalog_texts", "stored catalog"),
        ("UPDATE catalog_texts SET body = replace(body, 'irreversible', 'read')", "stored catalog"),
        ("UPDATE catalogs SET fingerprint = (SELECT arg_min(fingerprint, seq) FROM catalogs) WHERE seq = 4", "catalog"),
        ("UPDATE catalogs SET fingerprint = NULL, sources = []", "stored catalog"),
        ("UPDATE prices SET answer = 1", "stored prices"),
        ("DELETE FROM prices WHERE model = 'a:two'", "stored prices"),
        ("INSERT INTO prices VALUES ('a:three', 3, 2)", "stored prices"),
        ("UPDATE cases SET body = replace(body, '1.5', '9')", "saved cases"),
        ("UPDATE cases SET body = '{'", "saved cases"),
        ("UPDATE cases SET holder = 'other'", "saved cases"),
        ("DELETE FROM cases WHERE name = 'two'", "saved cases"),
    ],
)
def test_a_catalog_price_or_case_that_disagrees_with_the_ledger(kept, statement, message):
    tamper(kept, statement)
    (problem,) = kept.verify_ledger().problems
    assert message in problem.message
