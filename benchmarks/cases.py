"""The cases of a benchmark folder, each with the catalog that it may use."""

import json
import zlib
from dataclasses import dataclass
from pathlib import Path

from planner_core.analysis.predictions import Json
from planner_core.catalog import Catalog, read_catalog
from planner_core.planners.planner import Brief
from planner_core.request import Request


@dataclass(frozen=True, eq=False)
class Case:
    set: str
    answer: Json
    catalog: Catalog
    whole: Catalog
    """The set's catalog, of which a case may be offered only a part."""

    @property
    def brief(self) -> Brief:
        return Brief(Request(self.answer["request"], self.answer.get("context") or {}), self.catalog)

    def fold(self, folds: int) -> int:
        return zlib.crc32(self.answer["id"].encode()) % folds


def read_sets(folder: Path) -> dict[str, list[Case]]:
    """The sets in the folders under `folder`, or the one that it is itself."""
    files = sorted(folder.glob("*.jsonl")) or sorted(folder.glob("*/dev.jsonl"))
    return {file.parent.name: _read_set(file) for file in files}


def _read_set(file: Path) -> list[Case]:
    whole = read_catalog(file.with_name("catalog.json"))
    cases = []
    for line in file.read_text(encoding="utf-8").splitlines():
        answer = json.loads(line)
        offered = tuple(whole.by_id[id] for id in answer.get("capabilities", ()))
        cases.append(Case(file.parent.name, answer, Catalog(capabilities=offered) if offered else whole, whole))
    return cases
