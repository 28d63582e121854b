"""Times signing off, in a new workspace and in one of 300 flows: `python -m benchmarks.signoff` prints medians."""

import statistics
import tempfile
import time
from collections import defaultdict
from datetime import UTC, datetime

from benchmarks.speed import plan_text
from planner_core import Plan, Settings, Workspace

ROUNDS = 5


def measure(flows: int, steps: int) -> dict[str, float]:
    times: dict[str, list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder, settings=Settings(encoder="off"))

        def timed(what: str, *arguments: object, **options: object) -> object:
            start = time.perf_counter()
            result = getattr(workspace, what)(*arguments, **options)
            times[what].append(1000 * (time.perf_counter() - start))
            return result

        for number in range(flows):
            workspace.submit(Plan.parse(plan_text(5, number)), f"other {number}", by="ann")
            if number % 10:
                workspace.approve(f"other {number}", by="bob")
        workspace.submit(Plan.parse(plan_text(steps, 0)), "timed", by="ann")
        workspace.approve("timed", by="bob")
        for turn in range(1, ROUNDS + 1):
            timed("submit", Plan.parse(plan_text(steps, turn)), "timed", by="ann")
            timed("comment", "timed", "Why?", by="bob", step="r0")
            review = workspace.submit(Plan.parse(plan_text(steps, 100 + turn)), "timed", by="ann")
            timed("reviews")
            timed("comments", review)
            timed("approve", "timed", by="bob", revision=review.revision)
            timed("revoke", "timed", by="bob")
            timed("rollback", "timed", by="bob")
            timed("in_force", None, datetime.now(UTC).date())
    return {what: statistics.median(each) for what, each in times.items()}


def main() -> None:
    small, large = measure(0, 5), measure(300, 50)
    print("| Operation | 5 steps, new workspace | 50 steps, 300 flows |\n|---|---|---|")
    for what in small:
        print(f"| `{what}` | {small[what]:.0f} ms | {large[what]:.0f} ms |")


if __name__ == "__main__":
    main()
