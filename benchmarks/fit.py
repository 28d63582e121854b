"""Fits the offline planner's scorers: python -m benchmarks.fit FOLDER... [--encoder off] [--folds N]."""

from __future__ import annotations

import argparse
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.cases import Case, read_sets
from benchmarks.lessons import Lesson
from benchmarks.measure import predicted, summary
from benchmarks.network import Example, fit
from planner_core.planners.offline.drafting import draft
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Scorer, Scorers, weights_file
from planner_core.reading import Indexes, read
from planner_core.reading.index import Index
from planner_core.reading.meanings import Meanings
from planner_core.settings import Settings
from planner_core.values import to_value

Examples = Mapping[Case, Sequence[Example]]

_UNFITTED = Scorer({"features": {"bias": [0]}, "output": []})
_LARGEST_SET = 300


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders of sets")
    parser.add_argument("--encoder", help="a folder with the embedding model, or off")
    parser.add_argument("--folds", type=int, default=0, help="also print figures cross-validated in this many folds")
    arguments = parser.parse_args()
    sets = {name: cases for folder in arguments.folders for name, cases in read_sets(folder).items()}
    indexes = Indexes(Settings(encoder=arguments.encoder))
    scenes = {case: scene_of(case, indexes) for cases in sets.values() for case in cases}
    scenes |= unfamiliar(scenes)
    # Which look-ups are on offer depends on the binding scorer itself, so it is fitted twice.
    first = Scorer(fit(weighted(lessons(scenes, _UNFITTED, choices=False)[0], sets)))
    bindings, choices = lessons(scenes, first, choices=True)
    weights = {"choice": fit(weighted(choices, sets)), "binding": fit(weighted(bindings, sets))}
    write(weights, weights_file(encoder=not indexes.note))
    if arguments.folds:
        predictions = cross_validated(scenes, sets, bindings, choices, arguments.folds)
        for name, cases in sets.items():
            print(f"{name}: {summary(cases, [predictions[case] for case in cases])}")


def scene_of(case: Case, indexes: Indexes) -> Scene:
    indexes.of(case.whole)
    request = case.brief.request
    values = {name: to_value(value) for name, value in request.context.items()}
    return Scene(read(request.goal), indexes.of(case.catalog), Scorers(_UNFITTED, _UNFITTED), values)


def declares_effects(case: Case) -> bool:
    return any(capability.effect != "unknown" for capability in case.catalog.capabilities)


def unfamiliar(scenes: Mapping[Case, Scene]) -> dict[Case, Scene]:
    """The cases whose catalogs declare effects, again without the table of synonyms.

    That table knows these requests' words better than it will know the next ones', and must not be leaned on.
    """
    indexes: dict[str, Index] = {}
    found = {}
    for case, scene in scenes.items():
        if declares_effects(case):
            if case.set not in indexes:
                indexes[case.set] = Index(case.catalog, Meanings(scene.meanings.encoder, synonyms=False))
            found[replace(case)] = Scene(scene.reading, indexes[case.set], scene.scorers, scene.values)
    return found


def lessons(scenes: Mapping[Case, Scene], binding: Scorer, *, choices: bool) -> tuple[Examples, Examples]:
    """The examples of binding and of choosing that each case gives."""
    bindings, chosen = {}, {}
    for case, scene in scenes.items():
        scene.scorers = Scorers(_UNFITTED, binding)
        lesson = Lesson(case, scene, choices=choices)
        bindings[case], chosen[case] = lesson.bindings, lesson.choices
    return bindings, chosen


def weighted(examples: Examples, sets: Mapping[str, Sequence[Case]]) -> list[Example]:
    """A small set counts for nearly as much as a large one.

    The sets whose catalogs declare effects count as one, or they would crowd out the others.
    """
    typed = [name for name, cases in sets.items() if declares_effects(cases[0])]
    sizes = {name: len(cases) for name, cases in sets.items()}
    weights = {name: min(_LARGEST_SET / size, 2.5) for name, size in sizes.items()}
    weights |= {name: min(_LARGEST_SET / sum(sizes[other] for other in typed), 2.5) for name in typed}
    return [
        replace(example, weight=example.weight * weights[case.set])
        for case, found in examples.items()
        for example in found
    ]


def cross_validated(
    scenes: Mapping[Case, Scene], sets: Mapping[str, Sequence[Case]], bindings: Examples, choices: Examples, folds: int
) -> dict[Case, dict[str, Any]]:
    """Each case's prediction by scorers that were fitted without its fold."""
    predictions = {}
    for fold in range(folds):
        kept = (
            {case: found for case, found in part.items() if case.fold(folds) != fold} for part in (choices, bindings)
        )
        scorers = Scorers(*(Scorer(fit(weighted(part, sets))) for part in kept))
        for case, scene in scenes.items():
            if case.fold(folds) == fold:
                scene.scorers = scorers
                predictions[case] = predicted(case, draft(scene, case.brief, []))
    return predictions


def write(weights: Mapping[str, Any], file: Path) -> None:
    """One feature a line, so that the file can be read: its linear weight, then one for each hidden unit."""
    file.write_text(json.dumps(weights, separators=(",", ":")).replace('],"', '],\n"') + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
