"""Taking one value out of a context or an output, checked against its declared shape."""

from collections.abc import Mapping, Sequence
from typing import cast

from planner_core.language import AbsentError, EvaluationError, Ref, Shape, show
from planner_core.values import Value


def pick(ref: Ref, root: Value | Mapping[str, Value], shape: Shape, path: Sequence[str | int]) -> Value:
    value = cast(Value, root)
    for key in path:
        if isinstance(value, dict) and isinstance(key, str) and key in value:  # noqa: SIM114
            value = value[key]
        elif isinstance(value, list) and isinstance(key, int) and key < len(value):
            value = value[key]
        elif value is None or isinstance(value, dict if isinstance(key, str) else list):
            raise AbsentError(f"`{show(ref)}` is missing.")
        else:
            raise EvaluationError(
                f"`{show(ref)}` reads into a value that is not {'an object' if isinstance(key, str) else 'a list'}."
            )
    # What null means depends on its use: `exists`, `first` and `== null` take it, and all else names it as an error.
    if value is not None and (why := shape.at(path).misfit(value)):
        raise EvaluationError(f"`{show(ref)}` {why}.")
    return value
