"""Prints the offline planner's figures for each set: python -m benchmarks.measure FOLDER [--encoder off]."""

import argparse
import json
import statistics
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.cases import Case, read_sets
from planner_core.analysis.predictions import figures, prediction
from planner_core.catalog import Catalog
from planner_core.planners.offline import OfflinePlanner
from planner_core.planners.planner import Decline, Proposal
from planner_core.settings import Settings


def predicted(case: Case, answer: Proposal | Decline) -> dict[str, Any]:
    plan = answer.candidates[0].plan if isinstance(answer, Proposal) else None
    return prediction(case.answer["id"], plan, answer.uncovered)


def summary(cases: Sequence[Case], predictions: Sequence[dict[str, Any]]) -> str:
    found = figures([case.answer for case in cases], predictions)
    return " ".join(f"{name}={value}" for name, value in found.items() if value is not None)


def crowded(cases: Sequence[Case], sets: Mapping[str, Sequence[Case]], size: int) -> list[Case]:
    """The cases with their whole catalog, and others' capabilities beside it."""
    found = dict(cases[0].whole.by_id)
    for capability in (capability for others in sets.values() for capability in others[0].whole.capabilities):
        if len(found) < size:
            found.setdefault(capability.id, capability)
    catalog = Catalog(capabilities=tuple(found.values()))
    return [replace(case, catalog=catalog, whole=catalog) for case in cases]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="one set, or a folder of sets")
    parser.add_argument("--encoder", help="a folder with the embedding model, or off")
    parser.add_argument("--out", type=Path, help="a folder to write each set's predictions in")
    parser.add_argument("--size", type=int, help="fill each catalog up to this size with the other sets' capabilities")
    arguments = parser.parse_args()
    planner = OfflinePlanner(Settings(encoder=arguments.encoder))
    sets = read_sets(arguments.folder)
    for name, own in sets.items():
        cases = crowded(own, sets, arguments.size) if arguments.size else own
        planner.indexes.of(cases[0].whole)
        predictions, times = [], []
        for case in cases:
            start = time.perf_counter()
            answer = planner.plan(case.brief)
            times.append(1000 * (time.perf_counter() - start))
            predictions.append(predicted(case, answer))
        print(f"{name}: {summary(cases, predictions)} p95_ms={statistics.quantiles(times, n=20)[-1]:.0f}", flush=True)
        if arguments.out:
            (arguments.out / f"{name}.jsonl").write_text("".join(json.dumps(row) + "\n" for row in predictions))


if __name__ == "__main__":
    main()
