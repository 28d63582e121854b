"""The rival readings of one test: how each stands among the others, and which is taken."""

from collections.abc import Sequence
from dataclasses import dataclass

from planner_core.planners.offline.calls import Guard
from planner_core.planners.offline.scene import Scene
from planner_core.planners.offline.scorer import Features, Table, chances

_FAR = -0.25
"""The nearness of a value that lies three look-ups away."""


@dataclass(frozen=True)
class Comparison:
    guard: Guard
    features: Features
    used: frozenset[int] = frozenset()
    """The tokens that named what the value is compared with."""


def likeliest(scene: Scene, found: Sequence[Comparison]) -> Comparison | None:
    """The reading of a test that is likelier than all the others and than none, together."""
    odds = chances(scene.scorers.grounding(Table.of([comparison.features for comparison in found])))
    best = max(range(len(found)), key=odds.__getitem__)
    if odds[best] >= 0.5:
        return found[best]
    # The examples have few tests as terse as "over 500" and "it is sold out", which only one value can answer.
    plain = [one for one in found if one.features.get("outright") and one.features["nearness"] > _FAR]
    ranks = [one.features["nearness"] + one.features.get("hinted", 0) for one in plain]
    ahead = [one for one, rank in zip(plain, ranks, strict=True) if rank > max(ranks) - 0.1]
    return ahead[0] if len(ahead) == 1 else None


def with_leads(rows: Sequence[Features]) -> list[Features]:
    """The features of each reading, with how it stands among the others."""
    return [{**row, **_leads(row, rows)} for row in rows]


def _leads(row: Features, rows: Sequence[Features]) -> Features:
    others = [other for other in rows if other is not row]
    leads = {
        f"{sign}, lead": max(
            -0.5, min(0.5, row.get(sign, 0) - max((other.get(sign, 0) for other in others), default=0))
        )
        for sign in ("meant", "named", "explained", "nearness", "name said", "named before")
    }
    return {**leads, "alone at hand": row["nearness"] > 0 and all(other["nearness"] <= 0 for other in others)}
