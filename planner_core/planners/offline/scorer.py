"""The fitted scorers: small networks that weigh the general features of an option against choosing nothing."""

import itertools
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Column = NDArray[Any]
type Features = Mapping[str, float]

PRIOR = "prior"
"""The feature that holds written log odds. It counts as it stands, and the network learns only what to add."""


@dataclass(frozen=True)
class Table:
    """Features by name for some options. A single number stands for all of them, and an absent feature is zero."""

    size: int
    columns: Mapping[str, Column | float]

    @classmethod
    def of(cls, rows: Sequence[Features]) -> Table:
        names = dict.fromkeys(name for row in rows for name in row)
        matrix = np.array([[*map(row.get, names, itertools.repeat(0))] for row in rows], np.float32)
        return cls(len(rows), dict(zip(names, matrix.T, strict=True)))

    def plus(self, columns: Mapping[str, Column | float]) -> Table:
        return Table(self.size, {**self.columns, **columns})

    def matrix(self, places: Mapping[str, int]) -> Column:
        matrix = np.zeros((len(places), self.size), np.float32)
        for name, column in self.columns.items():
            if name in places:
                matrix[places[name]] = column
        return matrix.T


class Scorer:
    """One hidden layer beside a linear term. Choosing nothing always scores 0."""

    def __init__(self, weights: Mapping[str, Any]) -> None:
        self._places = {name: at for at, name in enumerate(weights["features"])}
        rows = np.array(list(weights["features"].values()), np.float32)
        self._linear, self._hidden = rows[:, 0], rows[:, 1:]
        self._output = np.array(weights["output"], np.float32)

    def __call__(self, table: Table) -> Column:
        matrix = table.plus({"bias": 1}).matrix(self._places)
        scores: Column = matrix @ self._linear + np.maximum(matrix @ self._hidden, 0) @ self._output
        return scores


@dataclass(frozen=True)
class Scorers:
    choice: Scorer
    """Which capability a clause asks for."""
    undeclared: Scorer
    """The same, for one of several steps with no declared effect. It is fitted only to catalogs that declare none."""
    binding: Scorer
    """Where an input's value comes from."""
    grounding: Scorer
    """Which value a condition tests."""


def weights_file(*, encoder: bool) -> Path:
    """The features differ with and without the encoder, so each has weights of its own."""
    return Path(__file__).with_name("weights") / ("encoder.json" if encoder else "words.json")


@cache
def fitted(*, encoder: bool) -> Scorers:
    weights = json.loads(weights_file(encoder=encoder).read_text(encoding="utf-8"))
    return Scorers(**{name: Scorer(own) for name, own in weights.items()})


def chances(scores: Sequence[float] | Column) -> list[float]:
    """The probability of each option. What they leave of 1 is that of choosing nothing."""
    odds = np.exp(np.clip(np.array(scores, np.float64), -40, 40))
    return [float(chance) for chance in odds / (1 + odds.sum())]
