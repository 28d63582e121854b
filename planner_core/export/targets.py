"""What the exports to both engines share: their support files, and how they refuse."""

from collections.abc import Callable, Iterable
from importlib.resources import files

from planner_core.errors import RefusedError
from planner_core.export.program import Task
from planner_core.flows import Flow
from planner_core.language import show_name

START, FINISH = "plandesk.start", "plandesk.finish"
MARK = "// Written by Plandesk's export, and replaced by the next. Do not edit it."
_RESERVED = (START, FINISH, "plandesk.flow")


def support(suffix: str) -> dict[str, str]:
    """The code that applies the run rules in one language, by file name."""
    found = sorted((files(__package__) / "support").iterdir(), key=lambda file: file.name)
    return {file.name: f"{MARK}\n{file.read_text(encoding='utf-8')}" for file in found if file.name.endswith(suffix)}


def refuse_unfit(flow: Flow, engine: str, tasks: Iterable[Task], obstacles: Callable[[Task], Iterable[str]]) -> None:
    """Names every step that would mean something else on the engine, with the reason and what to do."""
    found = []
    for task in tasks:
        taken = [
            f"The export needs the name `{name}` itself."
            for name in _RESERVED
            if name in (task.step.id, task.step.capability)
        ]
        found += [f"Step `{show_name(task.step.id).strip('`')}`: {why}" for why in (*taken, *obstacles(task))]
    if found:
        raise RefusedError(
            "\n".join([f"`{flow.ref}` cannot be exported to {engine}.", *found]),
            "Submit the changed plan as a new version, or run this one in Python or on Temporal.",
        )
