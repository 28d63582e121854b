"""Imports and changes to the catalog, in sentences."""

from collections import Counter
from collections.abc import Sequence

from planner_core.catalog.changes import CatalogChange
from planner_core.catalog.recipe import CatalogSource
from planner_core.flows.drift import Drift, Grade
from planner_core.render.words import counted, listed

GRADE_ADVICE: dict[Grade, str] = {
    "broken": "It answers no request until it is edited and approved again.",
    "needs a look": "It answers no request until it is approved again.",
    "untouched": "All that it uses is as it was approved.",
}


def source_sentence(source: CatalogSource) -> str:
    read, used = len(source.offered.capabilities), len(source.in_use)
    skipped = sum(len(note.subjects) for note in source.notes if note.kind == "skipped")
    chosen = f", of which {used:,} {'is' if used == 1 else 'are'} chosen" if used < read else ""
    return f"Read {counted(read, 'capability')} ({source.format}){chosen}." + f" Skipped {skipped:,}." * bool(skipped)


def changes_sentence(changes: Sequence[CatalogChange]) -> str:
    """Each capability counts once, by its gravest change, which is listed first."""
    gravest = {change.capability: change for change in reversed(changes)}
    counts = Counter("reworded" if one.level == "patch" else one.kind for one in gravest.values())
    parts = [f"{counts[kind]:,} {kind}" for kind in ("added", "removed", "changed", "reworded") if counts[kind]]
    return f"Capabilities: {listed(parts)}." if parts else "No capability changes."


def flows_sentence(flows: Sequence[Drift]) -> str:
    counts = Counter(flow.grade for flow in flows)
    look = "needs a look" if counts["needs a look"] == 1 else "need a look"
    parts = [f"{count:,} {look if grade == 'needs a look' else grade}" for grade, count in counts.items()]
    return f"Approved flows: {listed(parts)}." if parts else ""
