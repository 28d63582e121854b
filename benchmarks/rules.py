"""How long matching, a rule's draft and promotion take as a workspace grows: `python -m benchmarks.rules`."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

import duckdb
import pandas

from planner_core import Plan, Settings, Workspace
from planner_core.flows import Flow
from planner_core.flows.matcher import Matcher
from planner_core.flows.templates import read_trigger
from planner_core.hashing import canonical
from planner_core.store.database import FILE
from planner_core.store.triggers import trigger_row

SIZES = (100, 10_000)
DRAFTS = 1_000_000
PLAN = Plan.parse(
    """input orderId: string
input amount: number
order = lookup_order(orderId=context.orderId)
refund = refund_charge(chargeId=order.latestChargeId, amount=context.amount)"""
)
# All begin alike, and the third kind differs only in its slot's pattern.
WORDINGS = (
    "Refund the second charge for the {word} shop",
    "Refund ${{amount}} on {{orderId:ORD-#}} for the {word} shop",
    "Refund ${{amount}} on {{orderId:{word}-#}} and tell nobody",
)


def word(number: int) -> str:
    return "".join("bcdfghjklm"[int(digit)] for digit in f"{number:05}")


def wording(number: int) -> str:
    return WORDINGS[number % 3].format(word=word(number))


def goal(number: int) -> str:
    trigger = read_trigger(wording(number), PLAN, {})
    return trigger.filled(lambda slot: slot.pattern.replace("#", "881") or "12.50")


def median(action: Callable[[int], object], runs: int) -> float:
    """In milliseconds, after one run that warms it."""
    times = []
    for run in range(runs + 1):
        started = time.perf_counter()
        action(run)
        times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times[1:])


def fill(workspace: Workspace, size: int) -> list[Flow]:
    """One flow is really approved. The others are copies of it under other names and triggers, stored in bulk."""
    workspace.submit(PLAN, "first", by="ann", triggers=["Refund it"])
    workspace.approve("first", by="bo")
    first = workspace.flow("first")
    flows = [
        first.model_copy(update={"name": word(at), "triggers": (read_trigger(wording(at), PLAN, {}),)})
        for at in range(size)
    ]
    with duckdb.connect(workspace.folder / FILE) as connection:
        connection.register("bodies", pandas.DataFrame({"key": f.name, "body": canonical(f.document)} for f in flows))
        connection.register("rows", pandas.DataFrame(trigger_row(flow, flow.triggers[0]) for flow in flows))
        connection.execute("INSERT INTO flows BY NAME SELECT * FROM (SELECT * EXCLUDE (key, body) FROM flows), bodies")
        connection.execute("INSERT INTO triggers BY NAME FROM rows")
    return flows


def at_size(folder: Path, size: int) -> dict[str, float]:
    workspace = Workspace(folder, settings=Settings(encoder="off"))
    flows = fill(workspace, size)
    matcher, goals = Matcher(flows), [goal(at * 97 % size) for at in range(1001)]
    assert all(map(matcher.match, goals)) and workspace.draft(goals[1]).planner == "rules"
    command = [Path(sys.executable).with_name("plandesk"), "draft", goals[1], "--workspace", folder]
    return {
        "`Matcher.match`, a hit": median(lambda run: matcher.match(goals[run]), 1000),
        "`Matcher.match`, a miss at the last word": median(lambda run: matcher.match(f"{goals[run]} twice"), 1000),
        "Building the `Matcher`, once": median(lambda _: Matcher(flows), 3),
        "`workspace.match`, with opening the store": median(lambda run: workspace.match(goals[run]), 20),
        "`workspace.draft`, answered by a rule and stored": median(lambda run: workspace.draft(goals[run]), 20),
        "`plandesk draft`, the same in a new process": median(
            lambda _: subprocess.run(command, check=True, capture_output=True), 3
        ),
        "`workspace.near_misses`": median(lambda run: workspace.near_misses(f"{goals[run]} twice"), 10),
        "`workspace.submit`, with the check for collisions": median(
            lambda run: workspace.submit(PLAN, "new", by="ann", triggers=[wording(size + run)]), 6
        ),
    }


def promotion(folder: Path) -> float:
    """Half of the drafts are of a shape of their own, and the rest of 1,000 shapes with 3 wordings each."""
    workspace = Workspace(folder, settings=Settings(encoder="off"))
    workspace.draft("Refund the second charge on ORD-881")
    with duckdb.connect(folder / FILE) as connection:
        connection.execute(
            """INSERT INTO sketches
            SELECT tenant, hash(if(n % 2, n, n % 2000)) >> 16, variant, n % 3, hash(n) % 5000, 900,
                replace(body, '881', n::TEXT)
            FROM sketches, range(?) numbers(n)""",
            [DRAFTS],
        )
    assert len(workspace.promotions()) == 10
    return median(lambda _: workspace.promotions(), 3)


def main() -> None:
    with TemporaryDirectory() as folder:
        few, many = (at_size(Path(folder, str(size)), size) for size in SIZES)
        print(f"| Median, in ms | {SIZES[0]:,} flows | {SIZES[1]:,} flows |\n|---|---:|---:|")
        for name in few:
            print(f"| {name} |", *(f"{ms:.3f} |" if ms < 1 else f"{ms:,.0f} |" for ms in (few[name], many[name])))
        print(f"\n`workspace.promotions` over {DRAFTS:,} drafts: {promotion(Path(folder, 'drafts')):,.0f} ms")


if __name__ == "__main__":
    main()
