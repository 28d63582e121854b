"""Counts the offline planner's wrong plans by whether it said so: python -m benchmarks.silence FOLDER."""

import argparse
from collections import Counter
from pathlib import Path

from benchmarks.cases import Case, read_sets
from benchmarks.measure import predicted
from planner_core.analysis.gaps import with_admitted
from planner_core.analysis.predictions import Json, figures
from planner_core.planners.offline import OfflinePlanner
from planner_core.planners.planner import Proposal
from planner_core.settings import Settings


def is_right(case: Case, plan: Json) -> bool:
    """Whether it makes the answer's changes, with its values and in the same cases. Look-ups count only if alone."""
    reads = {capability.id for capability in case.catalog.capabilities if capability.effect == "read"}
    wanted, given = ({step["capability"] for step in one["steps"]} for one in (case.answer, plan))
    if wanted <= reads:
        return wanted <= given <= reads and bool(wanted) == bool(given)
    named = {(step["capability"], name) for step in case.answer["steps"] for name in step["inputs"]}

    def changes(one: Json, other: Json) -> Json:
        """Each gets the other's look-ups too, with no inputs or guards, so that those make no difference."""
        steps = [*one["steps"], *({**s, "id": f"other {s['id']}"} for s in other["steps"] if s["capability"] in reads)]
        kept = [
            {**step, "guard": None, "inputs": {}}
            if step["capability"] in reads
            else {**step, "inputs": {n: v for n, v in step["inputs"].items() if (step["capability"], n) in named}}
            for step in steps
        ]
        return {"id": "", "steps": kept, "uncovered": []}

    answer, ours = changes(case.answer, plan), changes(plan, case.answer)
    found = figures([answer], [ours])
    is_guarded = any(step.get("guard") for step in ours["steps"])
    runs_alike = not is_guarded if found["same_outcomes"] is None else found["same_outcomes"] == 1
    return runs_alike and found["node_f1"] == 1 and found["param_value_f1"] in (1, None)


def verdict(planner: OfflinePlanner, case: Case) -> str:
    answer, goal = planner.plan(case.brief), case.answer["request"]
    gaps = answer.uncovered
    if isinstance(answer, Proposal):
        gaps = with_admitted(planner.cover(goal, answer.candidates[0].plan, case.catalog), goal, gaps)[1]
    if is_right(case, predicted(case, answer)) and (gaps or not case.answer["uncovered"]):
        return "right" if bool(gaps) == bool(case.answer["uncovered"]) else "right, with a false gap"
    return "wrong, with a gap" if gaps else "wrong, with a question" if answer.questions else "wrong in silence"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="one set, or a folder of sets, whose answers say what is uncovered")
    parser.add_argument("--encoder", help="a folder with the embedding model, or off")
    arguments = parser.parse_args()
    planner = OfflinePlanner(Settings(encoder=arguments.encoder))
    total: Counter[str] = Counter()
    for name, cases in read_sets(arguments.folder).items():
        total += (counts := Counter(verdict(planner, case) for case in cases))
        print(name, dict(sorted(counts.items())), flush=True)
    print("all", dict(sorted(total.items())))


if __name__ == "__main__":
    main()
