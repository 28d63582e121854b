import csv
import io
from datetime import UTC, datetime, timedelta

import pandas
import pytest

from planner_core import Settings, Workspace
from planner_core.analysis.themes import themes
from planner_core.errors import InputError, RefusedError
from planner_core.reading import Indexes
from planner_core.render.answers import QUESTIONS
from planner_core.render.frames import as_file, rows
from planner_core.workspace.measuring import TABLES
from tests.history import FORMULA, LOOK, MAIL, MODEL
from tests.model_server import ModelServer, answer, says
from tests.shop import SHOP, Scripted


def said(measured, question):
    return QUESTIONS[question].answer(measured.__getitem__)


def test_who_answered(desk):
    counts = dict(desk.telemetry().planners[["answered_by", "drafts"]].values)
    assert counts == {"model": 6, "fallback": 2, "cache": 1, "offline": 1, "rules": 1}
    assert (
        "Of 11 requests, approved flows and the cache answered 2 (18%)" in said(desk.telemetry(), "planners").sentence
    )


@pytest.mark.parametrize(
    ("given", "drafts", "reviews"),
    [
        ({"tenant": "bank"}, 1, 0),
        ({"planner": "model"}, 6, 2),
        ({"planner": "rules"}, 1, 0),
        ({"model": MODEL}, 8, 2),
        ({"catalog_version": "2.1.0"}, 11, 2),
        ({"catalog_version": "9"}, 0, 0),
        ({"since": datetime.now(UTC) + timedelta(1)}, 0, 0),
        ({"until": datetime(2020, 1, 1)}, 0, 0),
    ],
)
def test_filters(desk, given, drafts, reviews):
    measured = desk.telemetry(**given)
    assert (measured.totals["drafts"][0], len(measured.drafts), measured.reviews["reviews"][0]) == (
        drafts,
        drafts,
        reviews,
    )


def test_an_empty_workspace_answers_every_question(shop):
    measured = shop.telemetry()
    assert all(said(measured, name).rows == [] for name in QUESTIONS)
    assert all(as_file(measured[name], "parquet") for name in TABLES) and not shop.folder.exists()


def test_cost_is_unknown_until_there_is_a_price_and_a_count(desk, ids):
    assert rows(desk.telemetry().totals)[0]["cost"] is None
    assert f"is unknown. No price is set for {MODEL}." in said(desk.telemetry(), "cost").sentence
    desk.set_price(MODEL, 2, 10, by="ann")
    costs = {one["draft"]: one["cost"] for one in rows(desk.telemetry().drafts)}
    (call,) = desk.exchanges(ids["model"])
    assert costs[ids["model"]] == pytest.approx((1000 * 2 + call.answer_tokens * 10) / 1e6)
    assert (costs[ids["down"]], costs[ids["rule"]]) == (None, 0)
    (totals,) = rows(desk.telemetry().totals)
    assert (totals["cost"], totals["known_cost"]) == (None, pytest.approx(sum(filter(None, costs.values()))))
    assert "is at least $0.0" in said(desk.telemetry(), "cost").sentence
    desk.remove_price(MODEL)
    assert (desk.prices, [one.kind for one in desk.ledger(limit=2)]) == ({}, ["PRICES"] * 2)


@pytest.mark.parametrize("given", [(MODEL, -1, 1), (MODEL, 1, float("nan")), ("gpt", 1, 1), ("a:\n", 1, 1)])
def test_a_wrong_price_is_refused(shop, given):
    with pytest.raises(InputError):
        shop.set_price(*given)


def test_a_revision_counts_in_the_cost(desk, ids):
    with ModelServer(says(answer([MAIL]))) as server:
        Workspace(desk.folder, catalog=SHOP, settings=server.settings()).revise(
            f"{ids['model']}/plan-a", "Mail them", by="ann"
        )
    assert desk.telemetry().models[["calls", "revision_calls"]].values.tolist() == [[11, 1]]


def test_savings_are_the_average_of_this_workspaces_model_drafts(desk):
    made = desk.telemetry(planner="model").drafts
    rules = rows(desk.telemetry().savings)[0]
    assert (rules["answers"], rules["tokens"], rules["cost"], rules["model_drafts"]) == (
        1,
        round(made["tokens"].mean()),
        None,
        6,
    )
    assert "an unknown cost" in said(desk.telemetry(), "savings").sentence
    desk.set_price(MODEL, 2, 10)
    assert desk.telemetry().savings["cost"][0] == pytest.approx(desk.telemetry(planner="model").drafts["cost"].mean())


def test_with_no_model_draft_savings_are_unknown():
    desk = Workspace(catalog=SHOP, planners=[Scripted((LOOK,))])
    desk.submit(desk.draft("Look up order ORD-1.").ref(), "look", by="ann")
    desk.approve("look", by="bob")
    desk.draft("Look up order ORD-1.")
    assert said(desk.telemetry(), "savings").rows[0].cells == ["Approved flow", "1", "unknown", "unknown", "unknown"]


@pytest.mark.parametrize(
    ("question", "first_row", "behind"),
    [
        ("declines", ["The plan was not valid", "1"], ["fallback"]),
        ("faults", ["lookup_order", "1"], ["fallback"]),
        ("uncovered", ["Send flowers to customer C-8", "2"], ["flowers 8", "flowers 7"]),
        ("unstable", ["Look up order ORD-1.", "Model", "2", "2"], ["other", "model"]),
        ("waits", ["Under an hour", "1"], ["model"]),
        ("passes", ["Approved unchanged", "1"], ["model"]),
        ("choices", ["Plan B", "1", "1"], ["model"]),
    ],
)
def test_each_answer_leads_to_its_drafts(desk, ids, question, first_row, behind):
    row = said(desk.telemetry(), question).rows[0]
    lead = dict(row.lead)
    found = desk.telemetry(planner=lead.pop("planner", None)).behind(**lead)
    assert (row.cells, found["draft"].tolist()) == (first_row, [ids[name] for name in behind])


def test_a_fault_shows_the_description_behind_it(desk):
    assert desk.telemetry().faults[["capability", "description"]].values.tolist() == [
        ["lookup_order", "Fetches an order."]
    ]


def test_a_count_says_when_wordings_were_left_unread(desk, monkeypatch):
    assert "asked for twice" in said(desk.telemetry(), "uncovered").sentence
    monkeypatch.setattr(
        "planner_core.workspace.measuring.MOST_TOPICS", len(desk.sql("SELECT DISTINCT topic FROM uncovered"))
    )
    assert "asked for at least twice" in said(desk.telemetry(), "uncovered").sentence


def test_a_request_that_no_planner_read_is_not_a_gap_in_the_catalog(shop):
    shop.draft("Fetch order ORD-1.", planner="rules")
    assert shop.telemetry().uncovered.empty


PHRASES = [
    "send flowers to the customer",
    "book a meeting room",
    "send the customer some flowers",
    "reserve a conference room",
    "send an invoice to the supplier",
]


def test_phrases_are_grouped_by_their_words_with_no_encoder():
    assert themes(PHRASES, Indexes(Settings(encoder="off")).meanings()) == [[0, 2], [1], [3], [4]]


def test_phrases_are_grouped_by_meaning():
    if not list((settings := Settings()).cache.glob("models/**/*.onnx")):
        pytest.skip("The embedding model has not been downloaded.")
    assert themes(PHRASES, Indexes(settings).meanings()) == [[0, 2], [1, 3], [4]]


def test_a_person_sees_only_their_tenants(teller, ids):
    measured = teller.telemetry()
    assert measured.drafts["draft"].tolist() == [ids["bank"]] and measured.options["tenant"] == ["bank"]
    assert measured.models["calls"].tolist() == [1] and teller.telemetry(tenant="default").drafts.empty
    assert all(measured[name].empty for name in ("declines", "faults", "unstable", "waits", "choices"))
    assert "flowers" not in str(rows(measured.uncovered))
    assert {entry.subject for entry in teller.ledger()} == {ids["bank"]}
    with pytest.raises(InputError, match="no draft"):
        teller.bundle(ids["model"])
    with pytest.raises(RefusedError):
        teller.set_price(MODEL, 1, 1)


def test_a_formula_stays_text_in_a_csv_and_as_typed_in_parquet(desk):
    drafts = desk.telemetry(tenant="bank").drafts
    (row,) = csv.DictReader(io.StringIO(as_file(drafts, "csv").decode("utf-8-sig")))
    assert (row["goal"], row["cost"]) == (f"'{FORMULA}", "")
    assert pandas.read_parquet(io.BytesIO(as_file(drafts, "parquet")))["goal"][0] == FORMULA


def test_every_form_of_formula_is_kept_as_text_and_numbers_are_not():
    frame = pandas.DataFrame({"=a": ["+1", " @x", "\t=1", "-2", "a=b"], "n": -1, "list": [["=1", "b"]] * 5})
    header, *found = csv.reader(io.StringIO(as_file(frame, "csv").decode("utf-8-sig")))
    assert (header, found[0]) == (["'=a", "n", "list"], ["'+1", "-1", "'=1\nb"])
    assert [row[0] for row in found[1:]] == ["' @x", "'\t=1", "'-2", "a=b"]
