import json
import stat
from decimal import Decimal
from pathlib import Path

import pytest

from planner_core.errors import InputError, RefusedError, WorkspaceError
from planner_core.runtime import OutcomeUnknownError, Runner
from planner_core.runtime.journal import Journal
from tests.runtime import bank
from tests.shop import REFUND
from tests.signed import KEY, signed, write_flow, write_key


def kept(flows=(), handlers=bank):
    return Runner(flows, key=KEY.public_key(), handlers=handlers, journal="runs")


def killed_in(name):
    write_flow(signed(REFUND), Path("flow.json"))
    write_key(Path("key.pub"))
    Path(f"hang-{name}").touch()
    options = ["--key", "key.pub", "--handlers", bank.__file__, "--journal", "runs", "--run-id", "r"]
    with bank.plandesk("run", "flow.json", *options) as process:
        try:
            bank.process_in(name)
            assert kept().look("r").status == "running"
            for act in (lambda: kept().resume("r"), lambda: kept().decide("r", "refund", "retry", by="ann")):
                with pytest.raises(RefusedError, match="being run elsewhere"):
                    act()
        finally:
            process.kill()
    Path(f"hang-{name}").unlink()


def test_after_a_kill_an_idempotent_step_is_called_again_and_the_plan_is_the_one_that_it_began_with():
    killed_in("lookup_order")
    assert kept().look("r").status == "stopped"
    run = kept(signed(REFUND.replace("We refunded", "Newer"), version=2)).resume("r")
    assert (run.status, run.flow.version, Path("mail").read_text()) == ("succeeded", 1, "We refunded 20.1.")
    assert bank.called() == ["lookup_order", "lookup_order", "refund_charge", "send_email"]


def test_after_a_kill_a_refund_waits_for_a_person():
    killed_in("refund_charge")
    assert kept().resume("r").undecided == ["refund"]
    assert kept().decide("r", "refund", "done", by="ann", output={"amount": Decimal("7.10")}).status == "stopped"
    assert kept().resume("r").succeeded and kept().resume("r").succeeded
    assert (bank.called(), Path("mail").read_text()) == (
        ["lookup_order", "refund_charge", "send_email"],
        "We refunded 7.1.",
    )
    assert not Path("workspace").exists()


@pytest.fixture
def undecided():
    def refund_charge(chargeId):
        raise OutcomeUnknownError

    kept(signed(REFUND), vars(bank) | {"refund_charge": refund_charge}).run(run_id="r")


@pytest.mark.parametrize(
    ("verdict", "status", "calls"), [("retry", "succeeded", ["refund_charge", "send_email"]), ("failed", "failed", [])]
)
def test_the_other_decisions(undecided, verdict, status, calls):
    kept().decide("r", "refund", verdict, by="ann")
    with pytest.raises(RefusedError, match="not waiting for a decision"):
        kept().decide("r", "refund", "retry", by="bob")
    assert (kept().resume("r").status, bank.called()[1:]) == (status, calls)


@pytest.mark.parametrize(
    ("step", "verdict", "output", "says"),
    [
        ("refund", "done", None, 'as in {"amount": ...}'),
        ("refund", "done", {"amount": "7"}, "is text, not a number"),
        ("refund", "retry", {"amount": 7}, "Only a step that is done"),
        ("refund", "dnoe", None, "Did you mean `done`"),
        ("order", "retry", None, "Choose from `refund`"),
    ],
)
def test_a_bad_decision_changes_nothing(undecided, step, verdict, output, says):
    with pytest.raises((InputError, RefusedError), match=says):
        kept().decide("r", step, verdict, by="ann", output=output)
    assert kept().look("r").undecided == ["refund"]


def test_one_item_of_a_loop_is_decided_alone(runner):
    calls = []

    def note(value=None):
        calls.append(value)
        if value == 2 and calls.count(2) == 1:
            raise TimeoutError

    one = runner("n = note(value=x) for x in [1, 2, 3]\nlast = note(value=0) after n", {"note": note})
    assert one.run(run_id="r").undecided == ["n[1]"]
    one.decide("r", "n[1]", "retry", by="ann")
    assert one.resume("r").succeeded and calls[3:] == [2, 0]


def test_a_run_id_that_comes_again_starts_nothing_new(runner):
    calls = []
    one = runner("input a: any\nn = note(value=context.a)", {"note": lambda value: calls.append(value) or [value]})
    value = {"a": [Decimal("0.1000000000000000000001"), 10**30, "é\n\udc80", True]}
    assert one.run(context=value, run_id="r").outputs == one.run(context=value, run_id="r").outputs
    with pytest.raises(RefusedError, match="another flow or context"):
        one.run(context={"a": 1}, run_id="r")
    assert calls == [value["a"]] and [run.id for run in one.runs()] == ["r"]
    assert stat.S_IMODE(Path("runs/r.jsonl").stat().st_mode) == 0o600


def test_wherever_the_journal_was_cut_no_refund_is_paid_twice():
    kept(signed(REFUND)).run(run_id="r")
    whole = Path("runs/r.jsonl").read_bytes()
    ends = [at + 1 for at, byte in enumerate(whole) if byte == ord("\n")]
    for cut in {*ends, *(end - 1 for end in ends[1:]), *(end + 9 for end in ends)}:
        Path("runs/r.jsonl").write_bytes(whole[:cut])
        Path("calls").write_text("")
        run = kept().resume("r")
        assert ("refund_charge" in bank.called()) == (cut < ends[3])
        assert run.status in ("succeeded", "needs a decision") and kept().look("r").status == run.status


def test_a_journal_that_is_damaged_or_holds_another_plan_is_refused(undecided):
    whole = Path("runs/r.jsonl").read_text()
    first, *rest = whole.splitlines(keepends=True)
    Path("runs/r.jsonl").write_text("".join([first, "{\n", *rest]))
    with pytest.raises(WorkspaceError, match="damaged"):
        kept().resume("r")
    Path("runs/r.jsonl").write_text(whole.replace("<= 500", "<= 900"))
    with pytest.raises(RefusedError, match="was changed"):
        kept().resume("r")


def test_no_call_is_made_that_the_journal_could_not_note(monkeypatch):
    append = Journal.append

    def filling(journal, entry):
        if entry["step"] == "refund":
            journal._file = Path("/dev/full").open("ab")  # noqa: SIM115
        append(journal, entry)

    if not Path("/dev/full").exists():
        pytest.skip("This needs a device that is always full.")
    with monkeypatch.context() as patch, pytest.raises(WorkspaceError, match="No space left"):
        patch.setattr(Journal, "append", filling)
        kept(signed(REFUND)).run(run_id="r")
    assert bank.called() == ["lookup_order"]
    assert kept().resume("r").succeeded
    assert json.loads(Path("runs/r.jsonl").read_text().splitlines()[-1])["step"] == "mail"


def test_with_no_journal_there_is_nothing_to_resume():
    with pytest.raises(InputError, match="journal="):
        Runner(key=KEY.public_key()).resume("r")
    with pytest.raises(InputError, match="There is no run r"):
        kept().resume("r")
