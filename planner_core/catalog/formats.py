"""Which reader a file goes to. The content decides, and a reader loads only when a file needs it."""

import logging
from dataclasses import replace
from pathlib import Path

from planner_core.catalog.capability import Catalog
from planner_core.catalog.credentials import without_credentials
from planner_core.catalog.functions import catalog_of
from planner_core.catalog.imported import Imported, Report
from planner_core.catalog.modules import load_module
from planner_core.catalog.native import READABLE, catalog_from
from planner_core.documents import MAX_BYTES, parse_document, read_bytes, to_json, to_yaml
from planner_core.documents.checks import decoded, refuse_large
from planner_core.documents.json_text import MEANT_AS_JSON
from planner_core.errors import InputError
from planner_core.values import Value

NATIVE = "catalog file"

_UNREAD = {
    "asyncapi": "an AsyncAPI document",
    "swaggerVersion": "Swagger 1",
    "item": "a Postman collection",
    "discoveryVersion": "a Google discovery document",
    "mcpServers": "a client's list of MCP servers, not a server's answer to `tools/list`",
    "paths": "like OpenAPI, but has no `openapi` or `swagger` key to give its version",
}


def read_catalog(path: Path) -> Catalog:
    """Of any file that can be imported."""
    return read_unreported(path).catalog


def read_unreported(path: Path) -> Imported:
    """For a use that shows no report, so what is skipped is logged."""
    imported = read_file(path)
    if skipped := sum(len(note.subjects) for note in imported.notes if note.kind == "skipped"):
        advice = "`plandesk catalog import FILE --dry-run` says which, and why."
        logging.getLogger(__name__).warning("Skipped %d of the parts of %s. %s", skipped, path, advice)
    return imported


def parse_catalog(data: bytes, name: str) -> Catalog:
    return read_upload(data, name).catalog


def read_file(path: Path) -> Imported:
    """A `.py` file or a package's folder is imported, which runs it."""
    if path.suffix.casefold() == ".py" or any(path.glob("__init__.py")):
        imported = _read_module(path)
    else:
        imported = _read(read_bytes(path), str(path), path)
    return replace(imported, file=str(path.resolve()))


def read_upload(data: bytes, name: str) -> Imported:
    """It never runs code, and reads no other file."""
    if name.casefold().endswith(".py"):
        raise InputError(f"{name} is Python code, which an upload never runs.", "Use `plandesk catalog import FILE`.")
    refuse_large(data, name, MAX_BYTES)
    return _read(data, name, None)


def write_catalog(catalog: Catalog, suffix: str) -> bytes:
    """As a file with this ending, which can be imported again."""
    from planner_core.catalog.sheets import write_sheet

    match suffix.casefold():
        case ".json":
            return to_json(catalog.document).encode()
        case ".yaml" | ".yml":
            return to_yaml(catalog.document).encode()
        case ".xlsx":
            return write_sheet(catalog, "xlsx")
        case ".csv":
            return write_sheet(catalog, "csv")
    raise InputError("The file's ending names no format.", "End it in .xlsx, .csv, .json or .yaml.")


def _read_module(path: Path) -> Imported:
    catalog, report = catalog_of(load_module(path)), Report(str(path))
    for one in catalog.capabilities:
        with report.reading(one.id):
            report.add(one.model_copy(update={"inputs": without_credentials(one.inputs, report)}))
    imported = report.finished("Python")
    return replace(imported, catalog=catalog.model_copy(update={"capabilities": imported.catalog.capabilities}))


def _read(data: bytes, name: str, path: Path | None) -> Imported:
    from planner_core.catalog import sheets
    from planner_core.documents import tables

    if tables.is_workbook(data):
        return sheets.read_sheets(tables.read_workbook(data, name), name, "Excel")
    suffix, text = Path(name).suffix.casefold(), decoded(data, name)
    is_sheet = suffix in (".csv", ".tsv")
    if is_sheet or not (suffix in (".yaml", ".yml") or MEANT_AS_JSON.match(text)):
        if rows := tables.read_csv(text, name, sheets.is_header):
            return sheets.read_sheets({name: rows}, name, "CSV")
        if is_sheet:
            raise sheets.no_header(name)
    return _read_document(parse_document(data, name), name, path)


def _read_document(document: Value, name: str, path: Path | None) -> Imported:
    keys = document.keys() if isinstance(document, dict) else set()
    entries = document.get("capabilities") if isinstance(document, dict) else document
    first = entries[0] if isinstance(entries, list) and entries else None
    plainly_native = isinstance(first, dict) and "id" in first and first.keys() & {"inputs", "outputs"}
    if not plainly_native:
        from planner_core.catalog.openapi import read_openapi
        from planner_core.catalog.references import Folder
        from planner_core.catalog.tools import lists_tools, read_tools

        if keys & {"openapi", "swagger"}:
            return read_openapi(Folder(path).root(document), name)
        if other := next((kind for key, kind in _UNREAD.items() if key in keys), None):
            raise InputError(f"{name} is {other}.", READABLE)
        if lists_tools(document):
            return read_tools(document, name, Folder(path))
    return Imported(catalog_from(document, name), NATIVE, name)
