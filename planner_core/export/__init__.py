"""A flow in each format that it can leave the workbench in."""

from collections.abc import Mapping
from io import BytesIO
from zipfile import ZipFile, ZipInfo

from planner_core.documents import to_json, to_yaml
from planner_core.errors import InputError, suggest
from planner_core.export.acm import acm_files
from planner_core.export.nexora import nexora_files
from planner_core.export.options import Drafted, Packages
from planner_core.flows import Flow

__all__ = ["FORMATS", "Drafted", "Packages", "archive", "export_files"]

FORMATS = ("json", "yaml", "acm", "nexora")


def export_files(
    flow: Flow, format: str, drafted: Drafted | None = None, packages: Packages | None = None
) -> dict[str, str]:
    """Text by file name: the flow's own file, then any that it needs beside it. Always the same for one flow."""
    name = f"{flow.name}.v{flow.version}"
    match format:
        case "json":
            return {f"{name}.json": to_json(flow.document)}
        case "yaml":
            return {f"{name}.yaml": to_yaml(flow.document)}
        case "acm":
            return acm_files(flow, drafted)
        case "nexora":
            return nexora_files(flow, packages or Packages())
    raise InputError(f"`{format}` is not a format that flows export to.", suggest(format, FORMATS))


def archive(files: Mapping[str, str]) -> bytes:
    """As a zip file with no times in it, so that it too is always the same."""
    with ZipFile(buffer := BytesIO(), "w") as zipped:
        for name, text in files.items():
            zipped.writestr(ZipInfo(name), text)
    return buffer.getvalue()
