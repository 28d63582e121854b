"""The plan: an immutable DAG of steps. It may be invalid, since an invalid plan is kept to be mended."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from planner_core.display import Displayed
from planner_core.errors import InputError
from planner_core.hashing import digest
from planner_core.language import Input, Line, Shape, Step, Unreadable, parse_lines, show_line, show_shape
from planner_core.plan.behaviour import canonical_lines
from planner_core.plan.graph import Graph

# Past this a plan is refused unread. The far lower step limit is a setting, and gives a finding.
MAX_STEPS = 500


@dataclass(frozen=True)
class Plan(Displayed):
    lines: tuple[Line, ...] = ()

    def __post_init__(self) -> None:
        if len(self.lines) - len(self.inputs) > MAX_STEPS:
            raise InputError(f"The plan has more than {MAX_STEPS} steps.", "Split the flow into several.")

    @classmethod
    def parse(cls, text: str) -> Plan:
        """Never drops a line: one that is not in the language is kept in `unreadable`."""
        return cls(parse_lines(text))

    @cached_property
    def text(self) -> str:
        return "\n".join(map(show_line, self.lines))

    def __str__(self) -> str:
        return self.text

    @cached_property
    def steps(self) -> tuple[Step, ...]:
        return tuple(line for line in self.lines if isinstance(line, Step))

    @cached_property
    def inputs(self) -> dict[str, Shape]:
        return {line.name: line.shape for line in self.lines if isinstance(line, Input)}

    @property
    def unreadable(self) -> list[Unreadable]:
        return [line for line in self.lines if isinstance(line, Unreadable)]

    @cached_property
    def by_id(self) -> dict[str, Step]:
        """Where an id is used twice, it names the first of its steps."""
        return {step.id: step for step in reversed(self.steps)}

    @cached_property
    def graph(self) -> Graph:
        return Graph(self.steps)

    @cached_property
    def context_names(self) -> list[str]:
        """The context values that its steps read."""
        return list(dict.fromkeys(ref.name for step in self.steps for ref in step.refs if ref.source == "context"))

    @cached_property
    def reads_policies(self) -> bool:
        return any(ref.source == "policy" for step in self.steps for ref in step.refs)

    @cached_property
    def input_types(self) -> dict[str, str]:
        """The declared type of each value that is read."""
        return {name: show_shape(_sorted(self.inputs[name])) for name in self.context_names if name in self.inputs}

    @cached_property
    def hash(self) -> str:
        """Covers behaviour alone: not step ids, the listing order of independent steps, or an order already implied."""
        return digest([self.input_types, canonical_lines(self.graph), sorted(line.text for line in self.unreadable)])

    def with_inputs(self, shapes: Mapping[str, Shape]) -> Plan:
        """This plan with an `input` line for each of `shapes` that it reads and does not declare."""
        added = [Input(name, shapes[name]) for name in self.context_names if name in shapes and name not in self.inputs]
        return Plan((*added, *self.lines)) if added else self


def _sorted(shape: Shape) -> Shape:
    return shape.model_copy(
        update={
            "enum": tuple(sorted(shape.enum, key=str)),
            "items": shape.items and _sorted(shape.items),
            "fields": tuple(map(_sorted, sorted(shape.fields, key=lambda field: field.name))),
        }
    )
