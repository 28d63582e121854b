"""A dry run: the interpreter on values that a person or the solver made up. No handler is called."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from planner_core.catalog import Catalog
from planner_core.plan import Call, Done, Failed, Plan, Policy, Progress, Result, advance
from planner_core.plan.interpreter import CallKey
from planner_core.records import Record


class Case(Record):
    name: str = ""
    context: dict[str, Any] = {}  # noqa: RUF012
    outputs: dict[str, Any] = {}  # noqa: RUF012
    """By step. For a step that loops, a list with an output for each item."""
    failures: tuple[str, ...] = ()
    """The steps that are made to fail."""

    def result(self, call: Call) -> Result:
        step, index = call.key
        if step in self.failures:
            return Failed("It was made to fail.")
        output = self.outputs.get(step, {})
        if index is not None and isinstance(output, list):
            return Done(output[index] if index < len(output) else {})
        return Done(output)


def dry_run(plan: Plan, catalog: Catalog, case: Case, policies: Sequence[Policy] = ()) -> Progress:
    results: dict[CallKey, Result] = {}
    while ready := (progress := advance(plan, catalog, case.context, results, policies)).ready:
        results |= {call.key: case.result(call) for call in ready}
    return progress
