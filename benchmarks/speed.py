"""Times the library, the command line and the app: prints a table of medians."""

import os
import random
import socket
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from streamlit.testing.v1 import AppTest

from planner_core import Plan, Workspace, diff, validate
from planner_core.analysis.examination import examine
from planner_core.analysis.outcomes import outcomes_between
from planner_core.analysis.paths import path_table
from planner_core.analysis.proofs import prove
from planner_core.plan import Policy, advance
from planner_core.render.graph import draw_plan
from planner_core.render.sentences import Narrator
from planner_core.settings import STEP_LIMIT
from tests.app import chromium
from tests.app.conftest import wait_for
from workbench.app import session

GOAL = "Put order ORD-77 on hold and tell #orders."
RUNS = 6
type Timed = tuple[str, Callable[[], object]]


def plan_text(steps: int, seed: int) -> str:
    """Orders that are looked up, refunded under a guard and reported, in a shuffled listing."""
    lines = [
        line
        for n in range(steps // 5)
        for line in (
            f'o{n} = lookup_order(orderId="ORD-{n}")' + f" after n{n // 2 - 1}" * (n > 1),
            f"c{n} = lookup_customer(email=o{n}.customerEmail)",
            f"r{n} = refund_charge(chargeId=o{n}.latestChargeId) if o{n}.total <= {500 if n else seed}",
            f'm{n} = send_sms(phoneNumber=c{n}.phone, text=f"Refund {{r{n}.refundId}}")',
            f'n{n} = add_ticket_note(ticketId="TCK-1", note="Done") after m{n}',
        )
    ]
    return "\n".join(random.Random(seed).sample(lines, len(lines)))


def library(workspace: Workspace, steps: int) -> Iterator[Timed]:
    catalog, seeds = workspace.catalog, count()

    def fresh() -> Plan:
        return Plan.parse(plan_text(steps, next(seeds)))

    yield f"Parse and check {steps} steps", lambda: validate(fresh(), catalog)
    # Made beforehand, and each used once, since a plan keeps what was worked out of it.
    ready = [fresh() for _ in range(RUNS * 6)]
    yield f"Diff two plans of {steps} steps", lambda: diff(ready.pop(), ready.pop())
    if steps <= STEP_LIMIT:
        limit = [Policy(name="Limit", capability="refund_charge", rule="lookup_order.total <= 500")]
        yield f"Every path of {steps} steps", lambda: path_table(ready.pop(), catalog)
        yield f"Prove a policy on {steps} steps", lambda: prove(ready.pop(), catalog, limit)
        yield (
            f"Diff the outcomes of {steps} steps",
            lambda: outcomes_between(*(examine(ready.pop(), catalog) for _ in "ab")),
        )
    yield f"Parse and start a run of {steps} steps", lambda: advance(fresh(), catalog, {}, {})
    yield f"Parse and draw {steps} steps", lambda: draw_plan(Narrator(fresh(), catalog)).svg


def operations(workspace: Workspace) -> Iterator[Timed]:
    names = (f"flow-{n}" for n in count())

    def review() -> None:
        workspace.submit(Plan.parse(plan_text(50, 0)), name := next(names), by="ann")
        workspace.approve(name, by="bob")

    yield "Draft and store", lambda: workspace.draft(GOAL)
    yield "Submit and approve 50 steps", review


def commands(workspace: Workspace) -> Iterator[Timed]:
    (file := workspace.folder / "flow.json").write_text(workspace.export("flow-0"))
    for label, *arguments in (
        ("--help", "--help"),
        ("draft", "draft", GOAL),
        ("check", "check", "flow-0"),
        ("try", "try", "flow-0"),
        ("diff", "diff", "flow-0", "flow-1"),
        ("verify", "verify", str(file)),
    ):
        command = [str(Path(sys.executable).with_name("plandesk")), *arguments]
        yield f"`plandesk {label}`", lambda command=command: subprocess.run(command, capture_output=True, check=True)


def launch() -> Iterator[Timed]:
    yield (
        "`import planner_core`, with starting Python",
        lambda: subprocess.run([sys.executable, "-c", "import planner_core"], check=True),
    )
    if chromium.PROGRAM:
        with sync_playwright() as playwright:
            browser = chromium.launch(playwright)
            yield "From launch to the app's first page, in a browser", lambda: _first_page(browser)


def _first_page(browser: Browser) -> None:
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    command = [Path(sys.executable).with_name("plandesk"), "--port", str(port), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server, browser.new_context() as visitor:
        try:
            wait_for(address := f"http://127.0.0.1:{port}")
            (page := visitor.new_page()).goto(address)
            page.get_by_text("Hold or ship").wait_for()
        finally:
            server.kill()


def pages(workspace: Workspace) -> Iterator[Timed]:
    """The server's share of a click: one run of the page's script."""
    session.use(workspace)
    workspace.submit(Plan.parse(plan_text(50, 1)), "flow-0", by="ann")
    for page, parameters in {
        "draft": {"draft": workspace.draft(GOAL).id},
        "compare": {"before": "flow-0", "after": "flow-0@review"},
        "review": {"flow": "flow-0"},
        "flows": {"flow": "flow-0"},
        "catalog": {},
        "telemetry": {},
    }.items():
        script = f"from workbench.app import main, session; session.link = lambda *_, **__: None; main.{page}.page()"
        app = AppTest.from_string(script, default_timeout=60)
        app.query_params.update(parameters)
        yield f"The {page.capitalize()} page", lambda app=app: _drawn(app)


def _drawn(app: AppTest) -> None:
    if failed := app.run().exception:
        raise RuntimeError(failed[0].message)


def median(action: Callable[[], object]) -> float:
    """Of five runs, after one to warm up."""
    times = []
    for _ in range(RUNS):
        started = time.perf_counter()
        action()
        times.append(time.perf_counter() - started)
    return statistics.median(times[1:])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PLANDESK_WORKSPACE"] = folder
        workspace = Workspace()
        groups = (
            library(workspace, 50),
            library(workspace, 500),
            operations(workspace),
            commands(workspace),
            launch(),
            pages(workspace),
        )
        print("| What | Milliseconds |\n|---|---|")
        for label, action in (timed for group in groups for timed in group):
            print(f"| {label} | {1000 * median(action):,.0f} |", flush=True)


if __name__ == "__main__":
    main()
