import asyncio
import os
import signal
import subprocess
import sys
import threading
from decimal import Decimal
from functools import partial
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from hypothesis import given
from hypothesis import strategies as st

from planner_core import Plan, capability
from planner_core.errors import InputError, RefusedError
from planner_core.flows import Trigger
from planner_core.flows.triggers import Slot
from planner_core.plan import Done, Failed, Policy, advance
from planner_core.plan.interpreter import Interpreter, _Scope
from planner_core.runtime import Limits, OutcomeUnknownError, Runner, current_call
from tests.shop import ORDER, REFUND, SHOP
from tests.signed import KEY, signed, write_flow, write_key

FOUND = {"email": "a@example.com", "total": 0.1, "charges": [{"id": "ch_1"}, {"id": "ch_2"}]}
HANDLERS = {
    "lookup_order": lambda orderId: FOUND,
    "refund_charge": lambda chargeId, amount=None: {"refundId": f"re_{chargeId}", "amount": amount or 1},
    "send_email": lambda to, body: None,
    "note": lambda value=None: {"value": value},
}


def statuses(run):
    return {id: step.status for id, step in run.steps.items()}


def raising(error, calls=None):
    def handler(**inputs):
        if calls is not None:
            calls.append(current_call().key)
        raise error

    return handler


def test_the_result_says_what_ran_was_skipped_or_failed_and_why(runner):
    text = REFUND + "\nbig = note() if order.total > 500\nsum = note(value=order.total + 0.2)"
    run = runner(text, HANDLERS | {"refund_charge": raising(ValueError("The bank is down"))}).run()
    assert statuses(run) == {"order": "ran", "refund": "failed", "mail": "blocked", "big": "skipped", "sum": "ran"}
    assert (run.status, bool(run), run.outputs["sum"]) == ("failed", False, {"value": Decimal("0.3")})
    assert "refund: failed. ValueError: The bank is down (test_runner.py, line" in repr(run)
    assert "big: skipped. Its condition is false." in repr(run)


def test_a_run_in_which_nothing_ran_is_no_success(runner):
    run = runner("a = note() if 1 > 2", HANDLERS).run()
    assert (run.status, run.succeeded) == ("nothing ran", False)


def test_policies_are_enforced(runner):
    policy = Policy(name="Small refunds", capability="refund_charge", rule="amount <= 500")
    calls = []
    handlers = {"refund_charge": raising(AssertionError(), calls)}
    run = runner('r = refund_charge(chargeId="c", amount=500.01)', handlers, [policy]).run()
    assert (calls, run.steps["r"].reason) == ([], "The policy “Small refunds” does not allow it.")


def test_independent_steps_run_at_once_and_none_waits_for_a_stranger(runner):
    together, last = threading.Barrier(30, timeout=30), threading.Event()
    text = (
        "\n".join(f"n{at} = note()" for at in range(30)) + '\nslow = print_label(itemId="1")\ne = escalate() after n0'
    )
    handlers = {"note": together.wait, "escalate": last.set, "print_label": lambda itemId: {"in time": last.wait(30)}}
    run = runner(text, handlers).run()
    assert run.succeeded and run.outputs["slow"] == {"in time": True}


def test_a_loop_keeps_to_its_width_and_its_order(runner):
    busy, most = set(), []

    async def note(value):
        busy.add(value)
        most.append(len(busy))
        await asyncio.sleep(0.01 * (value % 3))
        busy.remove(value)
        return {"value": value}

    run = runner("input xs: [integer]\nn = note(value=x) for x in context.xs if x != 4", {"note": note}, parallel=3)
    run = run.run(context={"xs": list(range(9))})
    assert max(most) <= 3 and [one["value"] for one in run.outputs["n"]] == [0, 1, 2, 3, 5, 6, 7, 8]
    assert run.steps["n"].reason == "Items: 8 ran, 1 skipped."


def test_the_work_on_a_loop_grows_with_its_length_and_no_faster(monkeypatch):
    turns, turn = [], _Scope.turn
    monkeypatch.setattr(_Scope, "turn", lambda scope: turns.append(1) or turn(scope))
    flow = signed(
        "input xs: [integer]\na = note(value=x) for x in context.xs\nb = note(value=a.value) for x in context.xs"
    )
    Runner(flow, key=KEY.public_key(), handlers=HANDLERS).run(context={"xs": list(range(200))})
    assert len(turns) <= 6 * 200


@given(st.data())
def test_remembering_what_is_settled_changes_no_state(data):
    plan = Plan.parse(
        "a = note()\nb = note()\nc = note(value=x) for x in [1, 2] after a\nd = note() after c, b\ne = note() after d"
    )
    interpreter, results = Interpreter(plan, SHOP, {}), {}
    while True:
        progress = interpreter.advance(results)
        assert progress == advance(plan, SHOP, {}, results)
        if not progress.ready:
            break
        results[data.draw(st.sampled_from(progress.ready)).key] = data.draw(st.sampled_from([Done({}), Failed("No.")]))


class Service:
    async def __call__(self, value):
        return {"value": value}


@pytest.mark.parametrize("handler", [Service(), Service().__call__, partial(Service()), lambda value: Service()(value)])
def test_any_kind_of_async_handler_is_awaited(runner, handler):
    assert runner("n = note(value=1)", {"note": handler}).run().outputs == {"n": {"value": 1}}


def test_a_handler_that_changes_its_inputs_changes_nothing_else(runner):
    handlers = HANDLERS | {"note": lambda value: {"value": value.pop()["id"]}}
    run = runner(ORDER + "a = note(value=order.charges)\nb = note(value=order.charges) after a", handlers).run()
    assert run.outputs["a"] == run.outputs["b"] == {"value": "ch_2"}


def test_only_an_idempotent_capability_is_retried(runner):
    calls = []
    handlers = dict.fromkeys(["lookup_order", "note"], raising(RuntimeError(), calls))
    runner(ORDER + "n = note()", handlers).run(run_id="r")
    assert sorted(calls) == ["r/n", "r/order", "r/order", "r/order"]


def test_a_retry_can_succeed_and_a_plain_no_is_not_retried(runner):
    answers, calls = [FOUND], []
    assert runner(ORDER, {"lookup_order": lambda orderId: answers.append(FOUND) or answers[3]}).run().succeeded
    run = runner(ORDER, {"lookup_order": raising(InputError("No such order."), calls)}).run()
    assert (len(calls), run.steps["order"].reason) == (1, "No such order.")


def wrapped_timeout(**inputs):
    raise RuntimeError("The client gave up") from TimeoutError()


async def asleep(**inputs):
    await asyncio.sleep(60)


async def cancelled(**inputs):
    raise asyncio.CancelledError


@pytest.mark.parametrize(
    "handler",
    [lambda **_: threading.Event().wait(2), asleep, cancelled, wrapped_timeout, raising(OutcomeUnknownError())],
)
def test_with_no_answer_the_outcome_is_unknown_and_other_steps_still_run(runner, handler):
    text = REFUND + "\nn = note() after order"
    run = runner(text, HANDLERS | {"refund_charge": handler}, timeouts={"refund_charge": 0.05}).run()
    assert statuses(run) == {"order": "ran", "refund": "unknown", "mail": "waiting", "n": "ran"}
    assert (run.status, run.undecided) == ("needs a decision", ["refund"])


def test_an_attempt_with_no_answer_is_not_undone_by_a_later_failure(runner):
    errors = [ValueError(), ValueError(), TimeoutError()]
    one = runner(ORDER, {"lookup_order": lambda orderId: raising(errors.pop())() if errors else FOUND})
    run = one.run()
    assert (run.status, run.undecided, statuses(run)) == ("stopped", [], {"order": "unknown"})
    assert one.resume(run.id).succeeded


@pytest.mark.parametrize("handler", [raising(SystemExit(1)), raising(StopIteration())])
def test_a_handler_that_misbehaves_fails_its_step_alone(runner, handler):
    assert statuses(runner(ORDER + "n = note()", HANDLERS | {"note": handler}).run()) == {"order": "ran", "n": "failed"}


def test_a_step_that_acted_is_not_called_failed_for_an_output_that_cannot_be_read(runner):
    assert runner(ORDER + "n = note()", HANDLERS | {"note": lambda: {"raw": b"x"}}).run().undecided == ["n"]


def test_it_runs_inside_a_running_event_loop_and_from_async_code(runner):
    async def cell():
        here = asyncio.get_running_loop()

        async def note():
            return {"value": asyncio.get_running_loop() is here}

        one = runner("n = note()", {"note": note})
        return [run.outputs["n"]["value"] for run in (one.run(), *await asyncio.gather(one.arun(), one.arun()))]

    assert asyncio.run(cell()) == [False, True, True]


def test_an_interrupted_cell_starts_no_further_step(runner):
    async def interrupting(chargeId):
        os.kill(os.getpid(), signal.SIGINT)
        await asyncio.sleep(60)

    async def cell():
        with pytest.raises(KeyboardInterrupt):
            one.run(run_id="r")

    one, loop = runner(REFUND, HANDLERS | {"refund_charge": interrupting}), asyncio.new_event_loop()
    loop.run_until_complete(cell())
    loop.close()
    assert statuses(one.look("r")) == {"order": "ran", "refund": "unknown", "mail": "waiting"}


def test_a_flow_object_is_verified_like_a_file():
    flow = signed(REFUND)
    for forged in (flow.model_copy(update={"lines": flow.lines[:1]}), signed(REFUND, key=Ed25519PrivateKey.generate())):
        with pytest.raises(RefusedError):
            Runner(forged, key=KEY.public_key(), handlers=HANDLERS)
    with pytest.raises(RefusedError, match="no key to trust"):
        Runner(flow, key=None)


@pytest.fixture
def folder():
    trigger = Trigger(wording="Refund {id}", slots=(Slot(name="id", kind="pattern", pattern="ORD-#"),))
    for name, tenant, version in [("eu", "eu", 9), ("eu", "eu", 10), ("us", "default", 1)]:
        text = f'input id: string\nn = note(value=f"{name} {version} {{context.id}}")'
        flow = signed(text, name=name, tenant=tenant, version=version, triggers=(trigger,))
        write_flow(flow, Path(f"flows/{tenant}/{name}-{version}"), "yaml" if version == 10 else "json")
    Path("flows/.gitkeep").touch()
    return partial(Runner, "flows", key=write_key(Path("flows/key.pub")), handlers=HANDLERS, journal="flows/runs")


def test_in_a_folder_the_newest_version_answers_for_its_tenant(folder):
    assert folder().run(goal="refund  ORD-7", tenant="eu").outputs["n"]["value"] == "eu 10 ORD-7"
    assert folder().run(goal="Refund ORD-8").outputs["n"]["value"] == "us 1 ORD-8"
    assert folder().run("EU", {"id": "x"}).flow.ref == "eu@10"
    assert folder().match("Refund ORD-8").values == {"id": "ORD-8"}


@pytest.mark.parametrize(
    ("asked", "says"),
    [
        ({"goal": "Refund ORD-8 and ORD-9"}, "nothing ran.*`Refund {id}`"),
        ({"goal": "Refund ORD-8", "tenant": "asia"}, "No flow of the tenant `asia`"),
        ({"goal": "Refund ORD-8", "context": {"id": "ORD-9"}}, "another value"),
        ({"name": "eu", "tenant": "default"}, "not a flow of the tenant"),
        ({"name": "uss"}, "Did you mean `us`"),
        ({}, "There are 2 flows"),
        ({"name": {"id": "x"}}, "context="),
        ({"name": "us", "context": {"id": "x"}, "run_id": "../up"}, "cannot name a run"),
    ],
)
def test_what_is_not_clearly_asked_for_does_not_run(folder, asked, says):
    with pytest.raises((InputError, RefusedError), match=says):
        folder().run(**asked)
    assert folder().runs() == []


@pytest.mark.parametrize(
    ("text", "says"),
    [
        (lambda: Path("flows/eu/eu-10").read_text().replace("eu 10", "eu 11"), "extra was changed"),
        (lambda: "{", "extra is not valid JSON"),
        (lambda: "Notes", "extra is not a flow file"),
        (lambda: write_flow(signed("n = note()", name="US"), Path("other")).read_text(), "differ, yet both"),
    ],
)
def test_a_bad_file_in_a_folder_is_an_error(folder, text, says):
    Path("flows/extra").write_text(text())
    with pytest.raises((InputError, RefusedError), match=says):
        folder()


@pytest.mark.parametrize(
    "limits", [{"timeout": 0}, {"timeouts": {"a": float("nan")}}, {"attempts": 0}, {"parallel": 0}]
)
def test_bad_limits(limits):
    with pytest.raises(InputError):
        Limits(**limits)


def test_a_service_that_runs_a_flow_loads_nothing_heavy_and_makes_no_workspace(folder):
    code = """if True:
        import sys
        from planner_core.runtime import Runner
        assert Runner("flows", key="flows/key.pub", handlers={"note": lambda value: {}}).run(goal="Refund ORD-1")
        print(*sys.modules)"""
    before, root = sorted(Path().rglob("*")), {"PYTHONPATH": str(Path(__file__).parents[2])}
    loaded = subprocess.check_output([sys.executable, "-c", code], env=os.environ | root, text=True).split()
    assert not {"streamlit", "duckdb", "pandas", "openai", "onnxruntime", "z3", "temporalio"} & set(loaded)
    assert sorted(Path().rglob("*")) == before


def _paid_in_bytes(chargeId: str) -> dict:
    return {"refundId": b"re_1"}


@pytest.mark.parametrize("handler", [lambda chargeId: _paid_in_bytes(chargeId), capability(_paid_in_bytes)])
def test_a_refund_whose_answer_cannot_be_read_has_not_failed(runner, handler):
    run = runner('r = refund_charge(chargeId="ch_1")', {"refund_charge": handler}).run()
    assert (run.status, run.undecided) == ("needs a decision", ["r"])
