"""A problem as a value."""

from collections.abc import Iterable
from typing import Literal

from planner_core.display import Displayed
from planner_core.records import Record

type Severity = Literal["error", "warning"]


class Place(Record):
    """Where in a plan. An empty place is the plan as a whole."""

    line: int | None = None
    step: str | None = None
    part: str | None = None

    def __str__(self) -> str:
        named = [f"{word} {value}" for word, value in (("line", self.line), ("step", self.step)) if value]
        return ", ".join(filter(None, [*named, self.part]))


class Finding(Record):
    code: str
    message: str
    fix: str = ""
    severity: Severity = "error"
    place: Place = Place()

    def __str__(self) -> str:
        return ": ".join(filter(None, [str(self.place), f"{self.message} {self.fix}".strip()]))


class Findings(list[Finding], Displayed):
    pass


def errors(findings: Iterable[Finding]) -> list[Finding]:
    return [finding for finding in findings if finding.severity == "error"]
