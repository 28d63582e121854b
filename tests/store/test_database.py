import subprocess
import sys
from itertools import pairwise

import pytest
from filelock import FileLock

from planner_core import Plan, Settings, Workspace
from planner_core.errors import WorkspaceError
from planner_core.store import Store, migrations
from tests.shop import REFUND, SHOP, Scripted

WRITER = """
import sys
from planner_core import Workspace
from tests.shop import SHOP, Scripted

me, workspace = sys.argv[1], Workspace(catalog=SHOP, planners=[Scripted()])
input()
for n in range(15):
    draft = workspace.draft(f"Refund order ORD-1. Thanks, {me} {n}", by=me)
    print(draft.id)
    if n % 5 == 0:
        workspace.submit(workspace.source(draft.ref()).plan, f"{me}-{n}", by=me)
        workspace.approve(f"{me}-{n}", by="boss")
"""


def test_four_processes_writing_at_once_lose_nothing(shop, request):
    options = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True, "cwd": request.config.rootpath}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, f"writer{n}"], **options) for n in range(4)]
    for writer in writers:
        print(file=writer.stdin, flush=True)
    acknowledged = [id for writer in writers for id in writer.communicate(timeout=180)[0].split()]
    assert ([writer.returncode for writer in writers], len(acknowledged)) == ([0] * 4, 60)

    ledger = shop.ledger()
    assert sorted(draft.id for draft in shop.drafts(100)) == sorted(acknowledged)
    assert sorted(entry.subject for entry in ledger if entry.kind == "PLANNER_SUMMARY") == sorted(acknowledged)
    assert sum(one.actor != next_one.actor for one, next_one in pairwise(ledger)) > 30, "they did not overlap"
    assert [(one.seq, one.previous) for one in ledger[1:]] == [(one.seq + 1, one.true_hash) for one in ledger[:-1]]
    assert len([shop.verify(shop.export(flow.ref).encode()) for flow in shop.flows()]) == 12


def test_reading_creates_nothing(shop):
    assert (shop.drafts(), shop.flows(), shop.reviews(), shop.ledger()) == ([], [], [], [])
    assert not shop.folder.exists()


def test_a_failed_operation_stores_none_of_itself(tmp_path):
    store = Store(tmp_path, 1)
    with pytest.raises(ZeroDivisionError), store.write() as session:
        session.ledger.append("EXPORT", "x", None, {})
        raise ZeroDivisionError
    with store.read() as session:
        assert session.ledger.entries() == []


@pytest.fixture
def used(shop):
    shop.submit(Plan.parse(REFUND), "refund", by="ann")
    return shop


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: b"not a database" * 2000,
        lambda data: data[:20_000],
        lambda data: data[:13_000] + bytes(len(data) - 13_000),
    ],
    ids=["emptied", "overwritten", "cut", "zeroed"],
)
def test_a_damaged_file_is_named_and_left_alone(used, damage):
    file = used.folder / "plandesk.duckdb"
    file.write_bytes(damaged := damage(file.read_bytes()))
    for operation in (used.reviews, lambda: used.reject("refund", by="bob")):
        with pytest.raises(WorkspaceError, match=r"plandesk\.duckdb is damaged.*back-up"):
            operation()
    assert file.read_bytes() == damaged


def test_a_workspace_that_stays_locked(used):
    impatient = Workspace(settings=Settings(lock_wait=0.1))
    with FileLock(used.folder / "store.lock"), pytest.raises(WorkspaceError, match="locked by another process"):
        impatient.reviews()
    assert len(impatient.reviews()) == 1


def test_a_file_that_another_program_has_open(used):
    hold = f"import duckdb; c = duckdb.connect({str(used.folder / 'plandesk.duckdb')!r}); print(flush=True); input()"
    with subprocess.Popen([sys.executable, "-c", hold], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as holder:
        holder.stdout.readline()
        with pytest.raises(WorkspaceError, match="another program has it open"):
            used.reviews()
        holder.communicate(b"\n")
    assert len(used.reviews()) == 1


def test_a_file_in_place_of_the_folder(tmp_path):
    (file := tmp_path / "file").write_text("mine")
    workspace = Workspace(file, catalog=SHOP, planners=[Scripted()])
    for operation in (workspace.flows, workspace.public_key):
        with pytest.raises(WorkspaceError, match="Cannot use the workspace"):
            operation()
    assert file.read_text() == "mine"


def test_a_later_migration_keeps_the_data_and_shuts_out_the_older_release(used, monkeypatch):
    with monkeypatch.context() as later:
        later.setitem(migrations.MIGRATIONS, "999_later", "ALTER TABLE reviews ADD COLUMN risk INTEGER")
        assert [review.name for review in used.reviews()] == [review.name for review in used.reviews()] == ["refund"]
    with pytest.raises(WorkspaceError, match="newer Plandesk"):
        used.reviews()


def test_an_imported_catalog_becomes_the_workspaces(workspace):
    assert "request_manager_approval" in workspace.catalog.by_id
    workspace.import_catalog(SHOP, by="ann")
    assert Workspace().catalog == SHOP


def test_a_path_that_duckdb_would_misread_is_refused(tmp_path):
    with pytest.raises(WorkspaceError, match=r"holds `\?`"):
        Workspace(tmp_path / "why?").public_key()


def test_a_lost_database_is_not_replaced_in_silence(used):
    used.approve("refund", by="bob")
    (used.folder / "plandesk.duckdb").unlink()
    for operation in (used.flows, used.public_key):
        with pytest.raises(WorkspaceError, match="is missing"):
            operation()
