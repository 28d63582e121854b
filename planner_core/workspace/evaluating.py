"""Running a planner over a file of cases, to compare planners and models. Nothing is stored."""

import json
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from io import StringIO
from pathlib import Path
from typing import Any

from planner_core.analysis.predictions import Json, figures, prediction
from planner_core.catalog import Catalog
from planner_core.documents import parse_json, read_text
from planner_core.errors import InputError
from planner_core.planners.cache import Cached
from planner_core.planners.chain import run_chain
from planner_core.request import DEFAULT_TENANT, Request
from planner_core.workspace.drafting import Drafting

_FORM = 'Each line is one JSON object, such as {"id": "1", "request": "Cancel order ORD-42."}.'


@dataclass(frozen=True)
class Case:
    written: Json
    request: Request
    catalog: Catalog


@dataclass(frozen=True)
class Evaluation:
    predictions: list[dict[str, Any]]
    figures: dict[str, float | None]
    """Over the cases that give their right `steps`."""
    milliseconds: list[int]
    declines: list[str]
    """The reason of every decline, so that a model that never answered is not taken for one that did badly."""


class Evaluating(Drafting):
    def evaluate(
        self,
        cases: str | Path,
        *,
        planner: str | None = None,
        tenant: str | None = None,
        track: Callable[[Sequence[Case]], Iterable[Case]] = iter,
    ) -> Evaluation:
        """A prediction is the first plan of a case's draft, valid or not. `track` may add a progress bar."""
        tenant, chain = DEFAULT_TENANT if tenant is None else tenant, self._chain(planner)
        chain = [one.planner if isinstance(one, Cached) else one for one in chain]
        every = _read_cases(Path(cases), self.catalog.for_tenant(tenant), tenant)
        brief = self._brief(every[0].request)
        drafts = [
            run_chain(chain, replace(brief, request=c.request, catalog=c.catalog), self._cover)[0] for c in track(every)
        ]
        predictions = [
            prediction(case.written["id"], draft.plans[0].plan if draft.plans else None, draft.uncovered)
            for case, draft in zip(every, drafts, strict=True)
        ]
        return Evaluation(
            predictions,
            figures([case.written for case in every if "steps" in case.written], predictions),
            [draft.milliseconds for draft in drafts],
            [f"{decline.planner} {decline.reason}" for draft in drafts for decline in draft.declines],
        )


def _read_cases(path: Path, catalog: Catalog, tenant: str) -> list[Case]:
    """All are checked before the first is planned, which may cost money."""
    cases: dict[object, Case] = {}
    for number, line in enumerate(StringIO(read_text(path), newline=None), 1):
        if not line.strip():
            continue
        try:
            case = _case(line, catalog, tenant)
            if cases.setdefault(case.written["id"], case) is not case:
                raise InputError(f"The id `{case.written['id']}` is used twice.", "Give each case its own.")
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error.message}", error.fix) from None
    if not cases:
        raise InputError(f"{path} holds no case.", _FORM)
    return list(cases.values())


def _case(line: str, catalog: Catalog, tenant: str) -> Case:
    # The strict reader checks the line. The figures are defined on JSON's plain floats.
    parse_json(line, "It")
    match written := json.loads(line):
        case {"id": str() | int(), "request": str(goal)}:
            request = Request(goal, written.get("context") or {}, tenant)
        case _:
            raise InputError("A case needs an `id` and a `request`.", _FORM)
    try:
        figures([written] if "steps" in written else [], [])
        offered = written.get("capabilities")
        named = [*(offered or ()), *(step["capability"] for step in written.get("steps", ()))]
        unknown = [id for id in named if id not in catalog.by_id]
    except AttributeError, KeyError, TypeError, ValueError:
        fix = "A step has an `id`, a `capability` and `inputs`; `capabilities` is a list of ids."
        raise InputError("Its `steps`, `edges` or `capabilities` cannot be read.", fix) from None
    if unknown and (offered is not None or len(unknown) == len(named)):
        raise InputError(f"The catalog has no capability `{unknown[0]}`.", "Name the cases' catalog with --catalog.")
    own = (
        catalog if offered is None else Catalog(capabilities=tuple(catalog.by_id[id] for id in dict.fromkeys(offered)))
    )
    return Case(written, request, own)
