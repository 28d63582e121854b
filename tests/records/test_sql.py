from concurrent.futures import ThreadPoolExecutor

import pytest

from planner_core.errors import InputError, PlandeskError, RefusedError
from planner_core.store import views

SLOW = "SELECT sum(hash(range)) FROM range(1_000_000_000_000)"


@pytest.fixture(params=["in a copy", "in place"])
def either(request, monkeypatch):
    if request.param == "in place":
        monkeypatch.setattr(views, "COPIED_UP_TO", 0)


def test_views_parameters_and_joins(desk, either):
    query = (
        "WITH mine AS (FROM drafts WHERE answered_by = ?) SELECT count(*) n FROM mine JOIN model_calls USING (draft);"
    )
    assert desk.sql(query, ["fallback"])["n"][0] == 3
    assert (
        desk.sql("SELECT body ->> 'by' AS who FROM ledger WHERE kind = $kind", {"kind": "APPROVED"})["who"][0] == "bob"
    )
    assert desk.sql("SELECT flow, version, live FROM Flows").values.tolist() == [["look", 1, True]]
    assert sorted(desk.sql("SHOW TABLES")["name"]) == sorted(views.VIEWS)


def test_an_empty_workspace_has_empty_views(shop):
    assert shop.sql(" UNION ALL ".join(f"SELECT 1 FROM {view}" for view in views.VIEWS)).empty
    assert not shop.folder.exists()


def test_nothing_typed_can_write_or_read_a_file(desk, tmp_path, either):
    (secret := tmp_path / "secret.csv").write_text("a\n1\n")
    file, out = desk.folder / "plandesk.duckdb", tmp_path / "out"
    before = file.read_bytes()
    for query in [
        "DELETE FROM stored.ledger",
        "SELECT 1; COMMIT; DROP TABLE stored.ledger",
        f"ATTACH '{out}'",
        f"COPY drafts TO '{out}'",
        "SET enable_external_access = true",
        "PRAGMA database_list",
        "EXPLAIN ANALYZE DELETE FROM stored.ledger",
        f"FROM read_text('{desk.folder}/signing.key')",
        f"FROM '{secret}'",
        f'WITH "{file}" AS (FROM "{file}") FROM "{file}"',
        "SELECT (SELECT max(body) FROM stored.cache)",
        "FROM query('FROM stored.cache')",
        "SUMMARIZE stored.cache",
        "SELECT stats(goal) FROM drafts",
        "",
    ]:
        with pytest.raises(PlandeskError, match=r"Only|cannot use"):
            desk.sql(query)
    assert file.read_bytes() == before and not out.exists()


def test_mistakes_are_explained(desk):
    with pytest.raises(RefusedError, match="Did you mean `drafts`"):
        desk.sql("FROM draft")
    with pytest.raises(InputError, match='"gaol" not found'):
        desk.sql("SELECT gaol FROM drafts")
    with pytest.raises(RefusedError, match="more than 1,000,000 rows"):
        desk.sql("FROM range(1_000_000_000_000)")


def test_a_person_sees_only_their_tenants(teller):
    every = " UNION ".join(f"SELECT tenant FROM {view}" for view in views.VIEWS if view != "prices")
    assert teller.sql(every)["tenant"].tolist() == ["bank"]


def test_a_slow_query_is_stopped_and_the_writers_go_on(desk, either, monkeypatch):
    for limit in ("SECONDS_ON_A_COPY", "SECONDS_UNDER_LOCK"):
        monkeypatch.setattr(views, limit, 0.4)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(desk.sql, SLOW)
        while not slow.done():
            desk.export("look")
    assert "stopped after 0.4 seconds" in str(slow.exception())
