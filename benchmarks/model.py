"""Prints what the model planner costs, with no model: python -m benchmarks.model FOLDER [--encoder off]."""

import argparse
import json
import statistics
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.cases import Case, read_sets
from planner_core.analysis.predictions import Json
from planner_core.catalog import Catalog
from planner_core.plan import Plan
from planner_core.planners.model import ModelPlanner
from planner_core.planners.model.prompt import Task
from planner_core.settings import Settings
from tests.model_server import ModelServer, answer, streams

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
FREE_TEXT = "A short message."
"""Stands for a text whose wording the cases leave open."""


@cache
def _encoder() -> Callable[[str], Sequence[int]]:
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json", token=False)).compile()
    return lambda text: list(tokenizer.encode(text).ids)


def tokens(text: str) -> int:
    return len(_encoder()(text))


def our_steps(case: Case) -> list[str]:
    """The right answer in the plan language, quoted as the prompt's example is."""
    lines = []
    for step in case.answer["steps"]:
        inputs = ", ".join(f"{name}={_our_value(bound)}" for name, bound in step["inputs"].items())
        guard = f" if {step['guard']}".replace('"', "'") if step.get("guard") else ""
        lines.append(f"{step['id']} = {step['capability']}({inputs}){guard}")
    return lines


def _our_value(bound: Json) -> str:
    if "context" in bound:
        return f"context.{bound['context']}"
    if "step" in bound:
        return ".".join(filter(None, [bound["step"], bound["field"]]))
    value = bound.get("literal", FREE_TEXT)
    return repr(value) if isinstance(value, str) else json.dumps(value)


def nexora_steps(case: Case) -> list[Json]:
    """The same answer in Nexora's format. That has no place for a guard, so it is spared those tokens."""
    return [
        {
            "id": step["id"],
            "capabilityId": step["capability"],
            "dependsOn": [source for source, target in case.answer["edges"] if target == step["id"]],
            "inputs": [_nexora_input(name, bound) for name, bound in step["inputs"].items()],
        }
        for step in case.answer["steps"]
    ]


def _nexora_input(name: str, bound: Json) -> Json:
    source = next((kind for kind in ("step", "context") if kind in bound), "literal")
    value = None if source == "step" else bound.get("context", bound.get("literal", FREE_TEXT))
    return {"name": name, "source": source, "value": value, "stepId": bound.get("step"), "field": bound.get("field")}


def answer_size(cases: Sequence[Case]) -> str:
    if unreadable := [case.answer["id"] for case in cases if Plan.parse("\n".join(our_steps(case))).unreadable]:
        raise SystemExit(f"These answers are not in the plan language: {unreadable}")
    shares = []
    for name, separators in (("spaced", (", ", ": ")), ("minified", (",", ":"))):
        ours, theirs = (
            sum(tokens(json.dumps(steps(case), separators=separators)) for case in cases)
            for steps in (our_steps, nexora_steps)
        )
        shares.append(f"{name}={ours / theirs:.3f} ({ours} of {theirs} tokens)")
    return " ".join(shares)


@dataclass(frozen=True)
class Trial:
    holds: bool
    shown: int
    tokens: int
    milliseconds: float


def trial(case: Case, planner: ModelPlanner, server: ModelServer) -> Trial:
    """One whole draft against a local server that streams the right answer at once, so that all the time is ours."""
    server.replies = [streams(answer(our_steps(case)))]
    start = time.perf_counter()
    call = planner.plan(case.brief).calls[0]
    milliseconds = 1000 * (time.perf_counter() - start)
    shown = planner.opening(Task(case.brief)).shown
    chat = "".join(f"<|im_start|>{one['role']}\n{one['content']}<|im_end|>\n" for one in call.messages)
    needed = {step["capability"] for step in case.answer["steps"]}
    return Trial(needed <= set(shown), len(shown), tokens(f"{chat}<|im_start|>assistant\n"), milliseconds)


def summary(cases: Sequence[Case], trials: Sequence[Trial]) -> str:
    tuned, other = (
        statistics.mean(one.holds for case, one in zip(cases, trials, strict=True) if case.fold(2) == half)
        for half in (0, 1)
    )
    times = [one.milliseconds for one in trials]
    return (
        f"capabilities={len(cases[0].catalog.capabilities)} shown={statistics.median(one.shown for one in trials):.0f} "
        f"holds={statistics.mean(one.holds for one in trials):.3f} (tuned half {tuned:.3f}, other half {other:.3f}) "
        f"most_tokens={max(one.tokens for one in trials)} "
        f"median_ms={statistics.median(times):.0f} p95_ms={statistics.quantiles(times, n=20)[-1]:.0f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="one set, or a folder of sets")
    parser.add_argument("--encoder", help="a folder with the embedding model, or off")
    arguments = parser.parse_args()
    sets = read_sets(arguments.folder)
    runs = {
        name: [replace(case, catalog=case.whole) for case in sets[name]]
        for name in ("business", "sealtools", "nestools")
        if name in sets
    }
    if "business" in sets:
        print(f"answer against Nexora's: {answer_size(sets['business'])}")
    if "business" in sets and "nestools" in sets:
        mixed = Catalog(capabilities=(*(sets["nestools"][0].whole.by_id | sets["business"][0].whole.by_id).values(),))
        runs["business among nestools"] = [replace(case, catalog=mixed) for case in sets["business"]]
    with ModelServer() as server:
        settings = Settings(model="vllm:stand-in", base_url=server.url, encoder=arguments.encoder, repairs=0)
        for name, cases in runs.items():
            planner = ModelPlanner(settings)
            # The first draft loads the SDK and indexes the catalog.
            trial(cases[0], planner, server)
            print(f"{name}: {summary(cases, [trial(case, planner, server) for case in cases])}", flush=True)


if __name__ == "__main__":
    main()
