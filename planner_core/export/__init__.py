"""A flow in each format that it can leave the workbench in."""

from __future__ import annotations

from collections.abc import Callable

from planner_core.documents import to_json, to_yaml
from planner_core.errors import InputError, suggest
from planner_core.flows import Flow

FORMATS: dict[str, Callable[[Flow], str]] = {
    "json": lambda flow: to_json(flow.document),
    "yaml": lambda flow: to_yaml(flow.document),
}


def export(flow: Flow, format: str) -> str:
    """The same flow always gives the same text."""
    if format not in FORMATS:
        raise InputError(f"`{format}` is not a format that flows export to.", suggest(format, FORMATS))
    return FORMATS[format](flow)
