"""Fits the offline planner's scorers: python -m benchmarks.fit FOLDER... [--encoder off] [--folds N] [--by-catalog]."""

import argparse
import json
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from benchmarks.cases import Case, read_sets
from benchmarks.foils import foils
from benchmarks.lessons import Lesson
from benchmarks.measure import predicted, summary
from benchmarks.network import Example, fit
from planner_core.planners.offline.drafting import draft
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Scorer, Scorers, weights_file
from planner_core.reading import Indexes
from planner_core.settings import Settings
from planner_core.values import to_value

type Examples = Mapping[Case, Sequence[Example]]

_UNFITTED = Scorer({"features": {"bias": [0]}, "output": []})
_LARGEST_SET, _TYPED = 300, 1500


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path, help="folders of sets")
    parser.add_argument("--encoder", help="a folder with the embedding model, or off")
    parser.add_argument("--folds", type=int, default=0, help="also print figures cross-validated in this many folds")
    parser.add_argument("--by-catalog", action="store_true", help="also score each business-like set as if unseen")
    arguments = parser.parse_args()
    sets = {name: cases for folder in arguments.folders for name, cases in read_sets(folder).items()}
    indexes = Indexes(Settings(encoder=arguments.encoder))
    scenes = {case: scene_of(case, indexes) for cases in sets.values() for case in cases}
    taught = scenes | foiled(sets, indexes)
    # Which look-ups are on offer depends on the binding scorer itself, so it is fitted twice.
    first = Scorer(fit(weighted(lessons(taught, _UNFITTED, choices=False)["binding"], sets)))
    examples = lessons(taught, first, choices=True)
    write({name: fit(weighted(own, sets)) for name, own in examples.items()}, weights_file(encoder=not indexes.note))
    if arguments.folds:
        folds = [[case for case in scenes if case.fold(arguments.folds) == fold] for fold in range(arguments.folds)]
        validate(scenes, sets, examples, folds)
    if arguments.by_catalog:
        validate(scenes, sets, examples, [cases for cases in sets.values() if declares_effects(cases[0])])


def scene_of(case: Case, indexes: Indexes) -> Scene:
    indexes.of(case.whole)
    request = case.brief.request
    values = {name: to_value(value) for name, value in request.context.items()}
    index = indexes.of(case.catalog)
    return Scene(
        index.read(request.goal, [name for name, value in values.items() if isinstance(value, bool)]),
        index,
        Scorers(_UNFITTED, _UNFITTED, _UNFITTED, _UNFITTED),
        values,
    )


def declares_effects(case: Case) -> bool:
    return any(capability.effect != "unknown" for capability in case.catalog.capabilities)


def foiled(sets: Mapping[str, Sequence[Case]], indexes: Indexes) -> dict[Case, Scene]:
    firsts = (cases[0] for cases in sets.values() if declares_effects(cases[0]))
    return {foil: scene_of(foil, indexes) for case in firsts for foil in foils(case, indexes.of(case.catalog))}


def lessons(scenes: Mapping[Case, Scene], binding: Scorer, *, choices: bool) -> dict[str, Examples]:
    """For each scorer, the examples that each case gives."""
    found = {}
    for case, scene in scenes.items():
        scene.scorers = Scorers(_UNFITTED, _UNFITTED, binding, _UNFITTED)
        lesson = Lesson(case, scene, choices=choices)
        found[case] = {"choice": lesson.choices, "binding": lesson.bindings, "grounding": lesson.groundings}
    examples = {name: {case: own[name] for case, own in found.items()} for name in ("choice", "binding", "grounding")}
    return examples | {"undeclared": {c: own for c, own in examples["choice"].items() if not declares_effects(c)}}


def weighted(examples: Examples, sets: Mapping[str, Sequence[Case]]) -> list[Example]:
    """A small set counts for nearly as much as a large one.

    The sets whose catalogs declare effects count as five together, or they would crowd out the others.
    """
    typed = [name for name, cases in sets.items() if declares_effects(cases[0])]
    sizes = {name: len(cases) for name, cases in sets.items()}
    weights = {name: min(_LARGEST_SET / size, 2.5) for name, size in sizes.items()}
    weights |= {name: min(_TYPED / sum(sizes[other] for other in typed), 2.5) for name in typed}
    return [
        replace(example, weight=example.weight * weights[case.set])
        for case, found in examples.items()
        for example in found
    ]


def validate(
    scenes: Mapping[Case, Scene],
    sets: Mapping[str, Sequence[Case]],
    examples: Mapping[str, Examples],
    folds: Sequence[Sequence[Case]],
) -> None:
    """Prints the figures that each fold's cases get from scorers fitted without them."""
    predictions = {}
    for fold in folds:
        unseen = {(case.set, case.answer["id"]) for case in fold}
        whole = {name for name, cases in sets.items() if {*cases} <= {*fold}}
        kept = {
            name: {c: found for c, found in own.items() if c.set not in whole and (c.set, c.answer["id"]) not in unseen}
            for name, own in examples.items()
        }
        scorers = Scorers(**{name: Scorer(fit(weighted(own, sets))) for name, own in kept.items()})
        for case in fold:
            scenes[case].scorers = scorers
            predictions[case] = predicted(case, draft(scenes[case], case.brief, []))
    for name, cases in sets.items():
        if cases[0] in predictions:
            print(f"{name}: {summary(cases, [predictions[case] for case in cases])}")


def write(weights: Mapping[str, Any], file: Path) -> None:
    """One feature a line, so that the file can be read: its linear weight, then one for each hidden unit."""
    file.write_text(json.dumps(weights, separators=(",", ":")).replace('],"', '],\n"') + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
