"""The runner's overhead, with handlers that do nothing: `python -m benchmarks.runner` prints a table of medians."""

import statistics
import tempfile
import time

from planner_core.runtime import Runner
from tests.signed import KEY, signed

CHAIN = "n0 = note(value=1)\n" + "\n".join(f"n{at} = note(value=n{at - 1}.value)" for at in range(1, 50))
WIDE = "\n".join(f"n{at} = note(value={at})" for at in range(50))
LOOP = "input xs: [integer]\nn = note(value=x) for x in context.xs if x >= 0\nall = note(value=len(n))"
PLANS = {
    "50 steps in a row": (CHAIN, 0),
    "50 independent steps": (WIDE, 0),
    "A loop of 1,000": (LOOP, 1_000),
    "A loop of 10,000": (LOOP, 10_000),
}


def plain(value: object) -> object:
    return {"value": value}


async def awaited(value: object) -> object:
    return {"value": value}


def timed(runner: Runner, items: int) -> str:
    walls, cpus = [], []
    for _ in range(3 if items else 9):
        wall, cpu = time.perf_counter(), time.process_time()
        assert runner.run(context={"xs": list(range(items))}).succeeded
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    return f"{1000 * statistics.median(walls):,.0f} ms ({1000 * statistics.median(cpus):,.0f})"


def main() -> None:
    print("| Plan: elapsed (CPU) | Async handlers | Plain handlers | Async, with a journal |\n|---|---|---|---|")
    for title, (text, items) in PLANS.items():
        with tempfile.TemporaryDirectory() as folder:
            runners = (
                Runner(signed(text), key=KEY.public_key(), handlers={"note": handler}, journal=journal)
                for handler, journal in ((awaited, None), (plain, None), (awaited, folder))
            )
            print(f"| {title} | {' | '.join(timed(runner, items) for runner in runners)} |", flush=True)


if __name__ == "__main__":
    main()
