"""Fitting a scorer to examples of choosing one option, or none."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from planner_core.planners.offline.scorer import PRIOR, Column, Table

_HIDDEN, _MEMBERS = 24, 5
_STEPS, _BATCH, _RATE = 5000, 64, 0.01
_DECAY, _DROPOUT = 7e-4, 0.06
_RARE = 4


@dataclass(frozen=True)
class Example:
    tables: Sequence[Table]
    right: Sequence[bool]
    """For each row of the tables. Where none is right, the right choice is nothing."""
    weight: float = 1.0


def fit(examples: Sequence[Example]) -> dict[str, Any]:
    """The mean of a few small networks, as the weights of one."""
    seen = Counter(name for e in examples for name in {n for t in e.tables for n, c in t.columns.items() if np.any(c)})
    names = ["bias", PRIOR, *sorted(name for name, count in seen.items() if count >= _RARE and name != PRIOR)]
    places = {name: at for at, name in enumerate(names)}
    rows = [np.concatenate([table.plus({"bias": 1}).matrix(places) for table in e.tables]) for e in examples]
    members = [_member(examples, rows, np.random.default_rng(seed)) for seed in range(_MEMBERS)]
    linear = np.mean([member[0] for member in members], axis=0)
    weights = np.column_stack([linear, *(member[1] for member in members)])
    output = np.concatenate([member[2] for member in members]) / _MEMBERS
    # Weight decay leaves many units with no effect.
    alive = np.abs(output) * np.abs(weights[:, 1:]).max(axis=0) > 1e-3
    weights = weights[:, np.concatenate([[True], alive])].astype(np.float64).round(3)
    return {
        "features": dict(zip(names, weights.tolist(), strict=True)),
        "output": output[alive].astype(np.float64).round(4).tolist(),
    }


def _member(examples: Sequence[Example], rows: Sequence[Column], random: np.random.Generator) -> list[Column]:
    """Adam on the likelihood of the right options, with each example drawn as often as its weight says."""
    width = rows[0].shape[1]
    shapes = [np.zeros(width), random.normal(0, 0.15, (width, _HIDDEN)), random.normal(0, 0.15, _HIDDEN)]
    parts = [part.astype(np.float32) for part in shapes]
    mean, square = [np.zeros_like(part) for part in parts], [np.zeros_like(part) for part in parts]
    weights = np.array([example.weight for example in examples])
    rights = [np.array(example.right, bool) for example in examples]
    for step, batch in enumerate(random.choice(len(examples), (_STEPS, _BATCH), p=weights / weights.sum()), 1):
        sizes = [len(rows[at]) for at in batch]
        kept = (random.random((_BATCH, width), np.float32) > _DROPOUT) | (np.arange(width) < 2)
        matrix = np.concatenate([rows[at] for at in batch]) * np.repeat(kept, sizes, axis=0)
        slopes = _slopes(parts, matrix, np.concatenate([rights[at] for at in batch]), sizes)
        for part, slope, first, second, decay in zip(parts, slopes, mean, square, (0.2, 1, 1), strict=True):
            slope += _DECAY * decay * part
            first += 0.1 * (slope - first)
            second += 0.01 * (slope**2 - second)
            rate = _RATE * min(1, 2 * (1 - step / _STEPS) + 0.01)
            part -= rate * (first / (1 - 0.9**step)) / (np.sqrt(second / (1 - 0.99**step)) + 1e-7)
        parts[0][1], parts[1][1] = 1, parts[1][1].clip(-0.1, 0.1)  # The prior.
    return parts


def _slopes(parts: Sequence[Column], matrix: Column, right: Column, sizes: Sequence[int]) -> list[Column]:
    linear, hidden, output = parts
    active = np.maximum(matrix @ hidden, 0)
    odds = np.exp(np.clip(matrix @ linear + active @ output, -30, 30))
    starts = np.cumsum([0, *sizes[:-1]])
    every = np.repeat(1 + np.add.reduceat(odds, starts), sizes)
    wanted = np.repeat(np.add.reduceat(odds * right, starts), sizes)
    error = ((odds / every - odds * right / np.maximum(wanted, 1e-20)) / len(sizes)).astype(np.float32)
    return [error @ matrix, matrix.T @ (np.outer(error, output) * (active > 0)), error @ active]
