"""Running exports by `node` and `java`: on the real engines where the environment names them, else by their run rules alone."""

import os
import shutil
import subprocess
from decimal import Decimal
from pathlib import Path

import pytest
import simplejson

from planner_core.analysis.cases import dry_run
from planner_core.documents import to_json
from planner_core.export import export_files
from planner_core.hashing import canonical
from planner_core.values import to_value

DRIVERS = Path(__file__).parent / "drivers"
NEXORA = os.environ.get("NEXORA_CLASSPATH")


def run(folder, *command):
    if not shutil.which(command[0]):
        pytest.skip(f"`{command[0]}` is not on PATH.")
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr[-3000:]
    return [simplejson.loads(line, use_decimal=True) for line in done.stdout.split("\n") if line]


def write(folder, flow, format):
    """Exports `flow` into `folder`, and gives the name of its own file."""
    files = export_files(flow, format)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return next(iter(files))


def _named(folder, jobs, format):
    """`jobs` with each flow exported once, under a name of its own."""
    flows = {id(job["flow"]): job["flow"] for job in jobs}
    files = {
        key: write(folder, flow.model_copy(update={"name": f"f{at}"}), format)
        for at, (key, flow) in enumerate(flows.items())
    }
    return [job | {"flow": files[id(job["flow"])].removesuffix(".java")} for job in jobs]


def on_acm(folder, jobs):
    (folder / "jobs.json").write_text(to_json(_named(folder, jobs, "acm")), encoding="utf-8")
    shutil.copy(DRIVERS / "drive.mjs", folder)
    return run(folder, "node", "drive.mjs")


def on_nexora(folder, jobs):
    (folder / "jobs.txt").write_text("\n".join(_lines(to_value(_named(folder, jobs, "nexora")))))
    sources = [*folder.glob("*.java"), *DRIVERS.glob("*.java")]
    sources = [file for file in sources if NEXORA or file.stem not in ("PlandeskPlugin", "DriveNexora")]
    path = os.pathsep.join(filter(None, [".", NEXORA]))
    run(folder, "javac", "-J-XX:TieredStopAtLevel=1", "-encoding", "ascii", "-cp", path, "-d", ".", *sources)
    return run(
        folder, "java", "-XX:TieredStopAtLevel=1", "-cp", path, "plandesk.DriveNexora" if NEXORA else "plandesk.Drive"
    )


def _lines(value):
    match value:
        case dict():
            return [f"object {len(value)}", *(line for pair in value.items() for part in pair for line in _lines(part))]
        case list():
            return [f"array {len(value)}", *(line for item in value for line in _lines(item))]
        case str():
            return [f"string {value.encode().hex()}"]
    return ["null" if value is None else f"boolean {value}" if isinstance(value, bool) else f"number {value}"]


def fits_javascript(value):
    if isinstance(value, dict | list):
        return all(map(fits_javascript, value.values() if isinstance(value, dict) else value))
    return not isinstance(value, int | Decimal) or Decimal(repr(float(Decimal(value)))) == value


def compare(folder, format, trials):
    """Asserts that each flow does on each case what the dry run does, and gives the results."""
    jobs, wanted = [], []
    for flow, case in trials:
        progress = dry_run(flow.plan, flow.catalog, case, flow.policies)
        turns = [turn for state in progress.steps.values() for turn in state.turns if turn.call]
        answers = [
            {"step": turn.call.key[0], "index": turn.call.key[1] or 0}
            | ({"output": turn.output} if turn.status == "ran" else {"fails": True})
            for turn in turns
        ]
        # No JavaScript task could give such a number.
        if format == "acm" and not fits_javascript(to_value([case.context, answers])):
            continue
        jobs.append({"flow": flow, "context": case.context, "answers": answers})
        wanted.append((flow, case, progress, [[t.call.key[0], t.call.capability, t.call.inputs] for t in turns]))
    results = (on_acm if format == "acm" else on_nexora)(folder, jobs)
    for result, (flow, case, progress, calls) in zip(results, wanted, strict=True):
        about = f"{flow.plan}\n{flow.policies}\n{case}\n{result}\n{progress}"
        made, meant = sorted(map(canonical, result["calls"])), sorted(map(canonical, calls))
        steps = {id: state.status for id, state in progress.steps.items()}
        if format == "nexora" and NEXORA:
            steps = {id: "skipped" if status == "blocked" else status for id, status in steps.items()}
        result["expressible"] = all(
            fits_javascript(inputs) if format == "acm" else not NEXORA or None not in inputs.values()
            for *_, inputs in calls
        )
        if result["expressible"]:
            assert (result["status"], result["steps"], made) == (progress.status, steps, meant), about
        else:
            assert result["status"] == "failed" and set(made) < set(meant), about
    return results
