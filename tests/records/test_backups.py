import stat
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import duckdb
import pytest

from planner_core import Workspace
from planner_core.errors import InputError, RefusedError
from tests.team import configure


def test_a_back_up_restores_records_key_and_settings_elsewhere(desk, tmp_path):
    configure(desk, "step_limit = 7")
    exported, made = desk.export("look"), desk.backup(file := tmp_path / "new" / "backup.zip")
    assert "private signing key" in str(made) and list(file.parent.iterdir()) == [file]
    restored = Workspace(tmp_path / "other").restore(file, by="ann")
    other = Workspace(tmp_path / "other")
    assert (restored.entries, restored.set_aside, other.settings.step_limit) == (28, None, 7)
    assert (other.ledger()[-1].kind, other.export("look"), other.verify_ledger().holds) == ("RESTORED", exported, True)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (file, other.folder / "signing.key")} == {0o600}


def test_a_restore_keeps_what_was_there_and_says_what_it_undoes(desk, tmp_path):
    desk.backup(file := tmp_path / "backup.zip")
    desk.revoke("look", by="bob")
    restored = desk.restore(file)
    assert [flow.ref for flow in desk.flows()] == ["look@1"]
    assert "1 entry of the old ledger is not" in str(restored) and "look@1 had been revoked" in str(restored)
    assert Workspace(restored.set_aside).ledger()[-1].kind == "REVOKED"


def test_a_runs_journal_comes_back_but_never_in_place_of_a_newer_one(desk, tmp_path):
    (runs := desk.folder / "runs").mkdir()
    for name in ("lost", "going"):
        (runs / f"{name}.jsonl").write_text("1\n")
    assert desk.backup(file := tmp_path / "backup.zip").runs == 2
    (runs / "lost.jsonl").unlink()
    (runs / "going.jsonl").write_text("1\n2\n")
    assert "1 run came back" in str(desk.restore(file))
    assert {path.stem: path.read_text() for path in runs.iterdir()} == {"lost": "1\n", "going": "1\n2\n"}


def test_a_damaged_workspace_is_restored(desk, tmp_path):
    desk.backup(file := tmp_path / "backup.zip")
    (desk.folder / "plandesk.duckdb").write_bytes(b"ruined")
    assert (desk.folder / desk.restore(file).set_aside / "plandesk.duckdb").read_bytes() == b"ruined"
    assert desk.verify_ledger().holds


def test_both_are_safe_beside_a_writer(desk, tmp_path):
    with ThreadPoolExecutor() as pool:
        writing = pool.submit(lambda: [desk.export("look") for _ in range(20)])
        desk.backup(file := tmp_path / "backup.zip")
        restored = desk.restore(file)
    assert len(writing.result()) == 20
    sides = (desk, Workspace(restored.set_aside))
    assert len({one.hash for side in sides for one in side.ledger(kinds=["EXPORT"])}) == 20
    assert all(side.verify_ledger().holds for side in sides)


def zipped(file, **members):
    with ZipFile(file, "w") as archive:
        for name, data in members.items():
            archive.writestr(name.replace("_", "."), data)


@pytest.mark.parametrize(
    "harm",
    [
        lambda file: file.unlink(),
        lambda file: file.write_bytes(file.read_bytes()[:-200]),
        lambda file: file.write_bytes((data := file.read_bytes())[:900] + bytes(50) + data[950:]),
        lambda file: zipped(file, other_txt="x"),
        lambda file: zipped(file, plandesk_duckdb="x" * 20_000),
    ],
    ids=["absent", "cut", "corrupt", "another archive", "not a database"],
)
def test_a_bad_file_changes_nothing(desk, tmp_path, harm):
    desk.backup(file := tmp_path / "backup.zip")
    harm(file)
    before = sorted(desk.folder.iterdir()), desk.ledger()
    with pytest.raises(InputError, match="Nothing was changed"):
        desk.restore(file)
    assert (sorted(desk.folder.iterdir()), desk.ledger()) == before


def test_a_back_up_with_a_broken_ledger_is_refused(desk, tmp_path):
    with duckdb.connect(desk.folder / "plandesk.duckdb") as connection:
        connection.execute("DELETE FROM ledger WHERE seq = 3")
    desk.backup(file := tmp_path / "backup.zip")
    with pytest.raises(RefusedError, match="Entry 3 was removed"):
        desk.restore(file)


def test_what_a_back_up_refuses(desk, teller, tmp_path):
    (mine := tmp_path / "mine").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        desk.backup(mine)
    with pytest.raises(InputError, match="no workspace"):
        Workspace(tmp_path / "none").backup(tmp_path / "b.zip")
    with pytest.raises(RefusedError, match="every tenant"):
        teller.backup(tmp_path / "b.zip")
