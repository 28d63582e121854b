import asyncio
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from uuid import uuid4

import pytest
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from typer.testing import CliRunner

from planner_core.errors import InputError, RefusedError
from planner_core.runtime import Limits, Runner
from planner_core.runtime.temporal import Temporal
from tests.runtime import bank
from tests.shop import ORDER, REFUND
from tests.signed import KEY, signed, write_flow, write_key
from workbench.cli import app


@pytest.fixture
def server(temporal):
    return Temporal(temporal, uuid4().hex, heartbeat=3, patience=60)


@asynccontextmanager
async def serving(server, handlers, key=KEY, **more):
    worker = asyncio.create_task(server.serve(key=key.public_key(), handlers=handlers, **more))
    try:
        yield
    finally:
        worker.cancel()
        await asyncio.wait([worker])


def on(server, text, **limits):
    return Runner(signed(text), key=KEY.public_key(), temporal=server, limits=Limits(**limits))


def run_on(server, text, handlers, context=None, limits=None, **more):
    async def run():
        async with serving(server, handlers, **more):
            return await on(server, text, **limits or {}).arun(context=context)

    return asyncio.run(run())


def plandesk(server, *arguments):
    options = ["--key", "key.pub", "--temporal", server.address, "--queue", server.queue, "--json"]
    result = CliRunner().invoke(app, [*arguments, *options])
    return result.exit_code, json.loads(result.stdout)


@pytest.fixture
def kill_in(server):
    """Two workers, each a process. The one that makes a given call is killed in the middle of it."""
    write_key(Path("key.pub"))
    options = ["--key", "key.pub", "--handlers", bank.__file__, "--temporal", server.address, "--queue", server.queue]
    with ExitStack() as stack:
        workers = [stack.enter_context(bank.plandesk("worker", *options)) for _ in range(2)]
        for worker in workers:
            stack.callback(worker.kill)
        assert all("Serving the queue" in worker.stdout.readline() for worker in workers)

        def kill_in(name):
            Path(f"hang-{name}").touch()
            pool = ThreadPoolExecutor(1)
            run, pid = pool.submit(on(server, REFUND).run), bank.process_in(name)
            Path(f"hang-{name}").unlink()
            next(worker for worker in workers if worker.pid == pid).kill()
            return run.result(60), next(worker for worker in workers if worker.pid != pid)

        yield kill_in


def test_the_other_worker_repeats_an_idempotent_step(server, kill_in):
    run, other = kill_in("lookup_order")
    assert run.succeeded
    assert bank.calls()[1:] == [(name, other.pid) for name in ("lookup_order", "refund_charge", "send_email")]
    write_flow(run.flow, Path("flow.json"))
    status, report = plandesk(server, "run", "flow.json")
    assert (status, [step["status"] for step in report["steps"]]) == (0, ["ran"] * 3)
    other.terminate()
    assert other.wait(60) == 0 and not Path("workspace").exists()


def test_no_worker_repeats_a_refund_until_a_person_has_decided(server, kill_in):
    run, other = kill_in("refund_charge")
    assert (run.undecided, run.steps["refund"].reason) == (["refund"], "Its worker was lost before it answered.")
    assert plandesk(server, "resume", run.id)[1]["status"] == "needs a decision"
    assert plandesk(server, "runs")[1]["runs"] == [{"id": run.id, "flow": "flow@1", "status": "needs a decision"}]
    decision = ["decide", run.id, "refund", "done", "--output", '{"amount": 7.1}', "--as", "ann"]
    assert [plandesk(server, *decision)[0] for _ in range(2)] == [0, 1]
    assert [plandesk(server, "resume", run.id)[0] for _ in range(2)] == [0, 0]
    assert bank.called() == ["lookup_order", "refund_charge", "send_email"]
    assert (bank.calls()[-1][1], Path("mail").read_text()) == (other.pid, "We refunded 7.1.")


def test_decimals_stay_exact_and_each_capability_is_an_activity(server):
    text = "input a: number\nn = note(value=context.a + 0.2)\nm = note(value=n.value * 3)"
    run = run_on(server, text, {"note": lambda value: {"value": value}}, {"a": Decimal("0.10000000000000000000001")})
    assert run.outputs["m"] == {"value": Decimal("0.90000000000000000000003")}

    async def activities():
        history = await (await server.connect()).get_workflow_handle(run.id).fetch_history()
        return [event.activity_task_scheduled_event_attributes.activity_type.name for event in history.events]

    assert list(filter(None, asyncio.run(activities()))) == ["plandesk.admit", "note", "note"]


def revoked(flow):
    raise RefusedError(f"{flow.ref} is revoked.")


@pytest.mark.parametrize(
    ("worker", "says"),
    [
        ({"handlers": bank, "key": Ed25519PrivateKey.generate()}, "not signed with the trusted key"),
        ({"handlers": {"lookup_order": bank.lookup_order}}, "`refund_charge` has no handler"),
        ({"handlers": bank, "admit": revoked}, "flow@1 is revoked"),
    ],
)
def test_a_worker_makes_its_own_checks_before_the_first_step(server, worker, says):
    with pytest.raises(RefusedError, match=f"The worker refused the run.*{says}"):
        run_on(server, REFUND, **worker)
    assert bank.called() == []


def test_retries_and_time_limits_are_as_in_python(server):
    calls = []

    def lookup_order(orderId):
        calls.append(orderId)
        raise ValueError("Down")

    handlers = {"lookup_order": lookup_order, "note": lambda: asyncio.sleep(60)}
    run = run_on(server, ORDER + "n = note()", handlers, limits={"pause": 0, "timeouts": {"note": 0.05}})
    assert (len(calls), run.steps["order"].status, run.undecided) == (3, "failed", ["n"])
    assert run.steps["n"].reason == "It gave no answer within 0.05 s."


def test_what_temporal_cannot_hold_stops_with_a_reason(server):
    text = "a = note(value=2000000)\nb = note(value=600000)\nc = note(value=[b.value, b.value])\nd = note(value=600000) after b"
    run = run_on(server, text, {"note": lambda value: {"value": "x" * value}})
    assert [step.reason.partition(" 1,000,000")[0] for step in run.steps.values()] == [
        "It was called, but a run on Temporal holds at most",
        "",
        "It was not called: its inputs are over",
        "It was called, but a run on Temporal holds at most",
    ]
    assert run.undecided == ["a", "d"]


def test_a_look_up_whose_answer_cannot_be_read_has_failed_as_it_does_in_python(server):
    assert run_on(server, ORDER, {"lookup_order": lambda orderId: b"x"}).status == "failed"


def test_a_loop_that_is_too_long_for_temporal_is_not_begun(server):
    calls, text = [], "input xs: [integer]\nn = note(value=x) for x in context.xs"
    with pytest.raises(RefusedError, match="`n` was not begun"):
        run_on(server, text, {"note": lambda value: calls.append(value)}, {"xs": list(range(5001))})
    assert calls == []


def test_with_no_worker_nothing_is_left_in_the_queue(server):
    with pytest.raises(RefusedError, match="No worker serves"):
        on(Temporal(server.address, server.queue, patience=2), ORDER).run(run_id=server.queue)
    with pytest.raises(InputError, match="There is no run"):
        on(server, ORDER).look(server.queue)


def test_with_no_server():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="No Temporal server answers"):
            on("{}:{}".format(*deaf.getsockname()), ORDER).run()


async def under_way(server, started):
    run = asyncio.create_task(on(server, "n = note()\nm = escalate() after n").arun(run_id=server.queue))
    await asyncio.wait_for(started.wait(), 60)
    return run


def hanging(started):
    async def note():
        started.set()
        await asyncio.sleep(600)

    return {"note": note, "escalate": dict}


def test_a_call_that_outlasts_its_workers_shutdown_is_unknown(server, monkeypatch):
    monkeypatch.setattr("planner_core.runtime.temporal.worker._GRACE", timedelta(0))

    async def run():
        async with serving(server, hanging(started := asyncio.Event())):
            run = await under_way(server, started)
        async with serving(server, hanging(started)):
            return await asyncio.wait_for(run, 60)

    assert asyncio.run(run()).undecided == ["n"]


@pytest.mark.parametrize("end", ["cancel", "terminate"])
def test_a_run_that_is_ended_on_temporal_says_so_and_shows_how_far_it_came(server, monkeypatch, end):
    monkeypatch.setattr("planner_core.runtime.temporal.worker._GRACE", timedelta(0))

    async def run():
        async with serving(server, hanging(started := asyncio.Event())):
            run = await under_way(server, started)
            await getattr((await server.connect()).get_workflow_handle(server.queue), end)()
            with pytest.raises(RefusedError, match="was ended on Temporal"):
                await asyncio.wait_for(run, 60)
            return await on(server, ORDER).alook(server.queue)

    assert [step.status for step in asyncio.run(run()).steps.values()] == ["unknown", "waiting"]
