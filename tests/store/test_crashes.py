"""Writers that are killed, or that run out of room."""

import json
import subprocess
import sys

import pytest

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="They fork, and limit the size of files.")

KILLER = """
import json, os, random, signal, time
from planner_core import Plan, Workspace
from planner_core.store import Store
from tests.shop import REFUND, SHOP, Scripted

desk = Workspace(catalog=SHOP, planners=[Scripted()])

def work(name, tell):
    tell(desk.draft(f"Refund order ORD-1. Thanks, {name}").id)
    desk.submit(Plan.parse(REFUND), name, by="ann")
    tell(f"SUBMITTED {name}")
    desk.approve(name, by="bob")
    tell(f"APPROVED {name}")

work("warm", len)
write, dice, told, spans = Store.write, random.Random(8), [], [0.02]
for round in range(50):
    reader, writer = os.pipe()
    if not (child := os.fork()):
        tell = lambda line: os.write(writer, f"{line}\\n".encode())
        Store.write = lambda store: (tell("writing"), write(store))[1]
        try:
            for number in range(1000):
                work(f"flow-{round}-{number}", tell)
        finally:
            os._exit(1)
    os.close(writer)
    with open(reader) as lines:
        # The kill lands in one of the three operations, somewhere within the time that a write has been taking.
        for left in reversed(range(round % 3 + 1)):
            while (line := lines.readline().strip()) != "writing":
                assert line, "the writer failed"
                told.append(line)
                spans.append(time.monotonic() - began)
            began = time.monotonic()
        time.sleep(dice.uniform(0, sorted(spans)[len(spans) // 2]))
        os.kill(child, signal.SIGKILL)
        assert os.waitpid(child, 0)[1] == signal.SIGKILL
        told += [line.strip() for line in lines if line != "writing\\n"]
print(json.dumps(told))
"""

CRAMPED = """
import json, resource, secrets, signal, sys
from planner_core import Workspace
from planner_core.errors import WorkspaceError
from tests.shop import SHOP, Scripted

desk, told = Workspace(catalog=SHOP, planners=[Scripted()]), []
signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]), resource.RLIM_INFINITY))
try:
    while len(told) < 50:
        told.append(desk.draft(f"Refund order ORD-1. Thanks, {secrets.token_hex(2000)}").id)
except WorkspaceError as error:
    print(json.dumps({"told": told, "error": str(error), "readable": [draft.id for draft in desk.drafts(99)]}))
"""


def run(script, request, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, cwd=request.config.rootpath
    )
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_fifty_kills_lose_nothing_acknowledged_and_leave_the_chain_whole(shop, request):
    told = run(KILLER, request)
    recorded = {one.subject if one.kind == "PLANNER_SUMMARY" else f"{one.kind} {one.subject}" for one in shop.ledger()}
    assert len(told) >= 49 and set(told) <= recorded
    # This also finds an operation that is half stored: a record with no entry, or an entry with no record.
    assert shop.verify_ledger().problems == ()
    assert len(recorded) < 3 + sum(round % 3 + 1 for round in range(50)), "no kill landed before a commit"


@pytest.mark.parametrize("room", [100, 60_000], ids=["none", "for the log alone"])
def test_a_write_with_no_room_is_reported_and_changes_nothing(shop, request, room):
    first = shop.draft("Fetch order ORD-1.").id
    ended = run(CRAMPED, request, str(room))
    assert "Cannot write" in ended["error"] and "Nothing was changed" in ended["error"]
    assert bool(ended["told"]) == (room > 100)
    assert ended["readable"] == [draft.id for draft in shop.drafts(99)] == [*reversed(ended["told"]), first]
    shop.draft("Fetch order ORD-2.")
    assert (shop.verify_ledger().holds, len(shop.ledger())) == (True, len(ended["told"]) + 2)
