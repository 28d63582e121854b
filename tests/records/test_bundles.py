import json

import pytest

from planner_core import Settings, Workspace
from planner_core.catalog import Capability, Catalog
from planner_core.documents import parse_json, to_json
from planner_core.errors import InputError, RefusedError
from planner_core.hashing import digest
from planner_core.planners.model import talk
from tests.history import LOOK, MAIL
from tests.model_server import ModelServer, answer, says
from tests.shop import SHOP, Scripted


@pytest.fixture
def replay(tmp_path):
    """As on another machine: no workspace, no catalog and no model."""

    def replay(text, context=None):
        (file := tmp_path / "bundle.json").write_text(text, encoding="utf-8")
        found = Workspace(tmp_path / "nowhere", settings=Settings(encoder="off")).replay(file, context)
        assert not (tmp_path / "nowhere").exists()
        return found

    return replay


@pytest.mark.parametrize("name", ["model", "repaired", "cached", "fallback", "down", "offline", "rule", "bank"])
def test_the_same_plans_are_derived(desk, ids, replay, name):
    found, draft = replay(desk.bundle(ids[name])), desk.get_draft(ids[name])
    assert (found.outcome, found.hash) == ("same", desk.ledger(draft.id)[-1].hash)
    assert (
        {plan.id: plan.derived for plan in found.plans}
        == {id: plan.text for id, plan in draft.every_plan.items()}
        != {}
    )


def test_plans_come_from_the_raw_answers_and_not_from_the_record(desk, ids, replay, monkeypatch):
    read = talk.read_answer
    monkeypatch.setattr(talk, "read_answer", lambda words, base: read(words.replace("Hello", "Bye"), base))
    found = replay(desk.bundle(ids["model"]))
    assert (found.outcome, [plan.same for plan in found.plans]) == ("different", [True, False])
    assert "Plan B came out otherwise" in found.message and "Bye" in found.plans[1].derived


def test_a_second_search_a_cut_answer_and_a_later_revision(replay):
    filler = [
        Capability(id=f"tool_{n}", description=f"Looks up an order of kind {n} in the archive.") for n in range(300)
    ]
    catalog = Catalog(capabilities=(*SHOP.capabilities, *filler, Capability(id="water", description="Waters plants.")))
    first, second = answer([LOOK], unsupported=["water the plants"]), answer([LOOK, "wet = water()"])
    with ModelServer(says(first), says(second), says(answer([MAIL])), says(second, finish="length")) as server:
        desk = Workspace(catalog=catalog, settings=server.settings())
        searched = desk.draft("Look up order ORD-1 and see to the greenery.")
        desk.revise(searched.ref(), "Mail them", by="ann")
        cut = desk.draft("Look up order ORD-2.", planner="model")
    assert "water()" in searched.plans[0].text and not cut.plans
    assert [replay(desk.bundle(draft.id)).outcome for draft in (searched, cut)] == ["same", "same"]


@pytest.mark.parametrize("planner", ["model", "offline"])
def test_no_context_value_is_in_a_bundle(replay, planner):
    context = {"orderId": "ORD-31337", "customer": {"email": "private@example.com", "age": 4711}}
    lines = ["order = lookup_order(orderId=context.orderId)", "mail = send_email(to=context.customer.email)"]
    with ModelServer(says(answer(lines))) as server:
        desk = Workspace(catalog=SHOP, settings=server.settings())
        draft = desk.draft("Look up the order and email the customer.", context, planner=planner)
    text = desk.bundle(draft.id)
    assert "context.orderId" in text and not any(value in text for value in ("ORD-31337", "private@", ": 4711"))
    assert replay(text).outcome == replay(text, context).outcome == "same"
    with pytest.raises(InputError, match="not the one"):
        replay(text, {"orderId": "ORD-1"})


def test_a_bundle_has_the_catalog_of_its_day_which_is_stored_once(desk, ids):
    assert len(json.loads(Workspace(desk.folder).bundle(ids["model"]))["catalog"]) == len(SHOP.capabilities) - 1
    with desk._store.read() as session:
        assert session._select("SELECT count(*) FROM snapshots") == [(3,)]


def test_an_added_planners_draft_cannot_be_replayed(replay):
    desk = Workspace(catalog=SHOP, planners=[Scripted()])
    found = replay(desk.bundle(desk.draft("Refund order ORD-1.").id))
    assert (found.outcome, "the planner “scripted”" in found.message) == ("impossible", True)


def resealed(text):
    document = parse_json(text, "the bundle")
    return to_json(document | {"checksums": {name: digest(document[name]) for name in document["checksums"]}})


@pytest.mark.parametrize(
    ("change", "error", "message"),
    [
        (lambda text: text[:5000], InputError, "not valid JSON"),
        (lambda text: "[]", InputError, "not a replay bundle"),
        (lambda text: text + " " * 20_000_000, InputError, "limit|over|larger"),
        (lambda text: text.replace('"formatVersion": 1', '"formatVersion": 2'), InputError, "Upgrade"),
        (lambda text: text.replace("Hello", "Bye"), RefusedError, "`draft` .* checksum"),
        (lambda text: resealed(text.replace("Hello", "Bye")), RefusedError, "entry 1 does not have its hash"),
        (lambda text: resealed(text.replace("Hello", "Bye", 1)), RefusedError, "this draft's plans"),
        (lambda text: resealed(text.replace('"Fetches an order."', '"No."')), RefusedError, "this draft's catalog"),
        (lambda text: resealed(text.replace('"goal": "Look', '"goal": "Cook')), RefusedError, "this draft's request"),
        (lambda text: resealed(text.replace('"seq": 1', '"seq": []')), InputError, "cannot be read at `ledger.0.seq`"),
    ],
)
def test_a_damaged_bundle_is_refused(desk, ids, replay, change, error, message):
    with pytest.raises(error, match=message):
        replay(change(desk.bundle(ids["model"])))
