"""The offline planner with and without its encoder, on the sample catalog."""

from collections.abc import Callable
from typing import Any

import pytest

import sample_capabilities
from planner_core.catalog import Catalog, catalog_of
from planner_core.findings import errors
from planner_core.planners import Brief, Decline, Proposal
from planner_core.planners.offline import OfflinePlanner
from planner_core.request import Request
from planner_core.settings import Settings

# Read before any test is given a home of its own, so that the model is downloaded once and not once a run.
_CACHE = Settings().cache


@pytest.fixture(scope="session")
def samples() -> Catalog:
    return catalog_of(sample_capabilities)


@pytest.fixture(scope="session", params=[None, "off"], ids=["encoder", "words"])
def planner(request: pytest.FixtureRequest, samples: Catalog) -> OfflinePlanner:
    planner = OfflinePlanner(Settings(encoder=request.param, cache=_CACHE))
    planner.indexes.of(samples)
    if request.param is None and planner.indexes.note:
        pytest.skip(planner.indexes.note)
    return planner


@pytest.fixture
def draft(planner: OfflinePlanner, samples: Catalog) -> Callable[..., Proposal | Decline]:
    """Drafts a request, and checks that every plan is valid."""

    def draft(goal: str, context: dict[str, Any] | None = None, **more: Any) -> Proposal | Decline:
        brief = Brief(Request(goal, context or {}), **{"catalog": samples, **more})
        answer = planner.plan(brief)
        for candidate in answer.candidates if isinstance(answer, Proposal) else ():
            assert errors(brief.check(candidate.plan)) == [], candidate.plan.text
        return answer

    return draft
