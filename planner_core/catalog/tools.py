"""Lists of tools that are described by JSON Schema: MCP's, OpenAI's, Anthropic's, and ACM's capabilities."""

from dataclasses import replace
from typing import Any

from planner_core.catalog.capability import Capability, Effect
from planner_core.catalog.effects import own_keys
from planner_core.catalog.imported import Imported, Report
from planner_core.catalog.references import Folder, Node
from planner_core.catalog.schemas import Schemas
from planner_core.documents import parse_json
from planner_core.errors import InputError
from planner_core.language import Field

_ENVELOPES = ("result", "data", "spec", "capabilityMap", "toolConfig")
_LISTS = ("tools", "functions", "capabilities", "functionDeclarations", "function_declarations")
_INPUTS = ("inputSchema", "input_schema", "parameters", "parametersJsonSchema")
_OUTPUTS = ("outputSchema", "output_schema")
_SIGNS = {*_INPUTS, *_OUTPUTS, "function", "toolSpec", "sideEffects", "annotations", *_LISTS}
_NATIVE = {"id", "inputs", "outputs"}
_SCHEMA_KEYS = {"type", "properties", "$ref", "$schema", "allOf", "anyOf", "oneOf", "additionalProperties", "required"}


def lists_tools(document: Any) -> bool:
    """Rather than being a native catalog, whose entries have an `id` and no schema."""
    if isinstance(document, dict):
        if document.keys() & {*_ENVELOPES, *_SIGNS, "jsonrpc", "kind"} - {"capabilities"}:
            return True
        document = document.get("capabilities", document)
    entries = document.values() if isinstance(document, dict) else document if isinstance(document, list) else ()
    keys = {key for entry in entries if isinstance(entry, dict) for key in entry}
    return bool(keys & {*_SIGNS, "jsonrpc"} and not keys & {"inputs", "outputs"}) or (
        "name" in keys and not keys & _NATIVE
    )


def read_tools(document: Any, name: str, folder: Folder) -> Imported:
    report = Report(name)
    schemas, root = Schemas(report), folder.root(document)
    entries = _entries(document, report)
    report.expect(len(entries))
    for position, entry in enumerate(entries, 1):
        tool = root.holding(entry)
        tool = next((tool[key] for key in ("function", "toolSpec") if isinstance(tool.get(key), dict)), tool)
        id = tool.text("name") or tool.text("id")
        with report.reading(id or tool.text("type") or f"entry {position}"):
            if tool.text("type") not in ("", "function", "custom", "tool") and not any(map(tool.get, _INPUTS)):
                raise InputError("It is a tool that the model's provider runs, and no schema describes it.")
            if not id:
                raise InputError("It has no `name`.")
            hints = tool["annotations"]
            capability = {
                "id": id,
                "description": report.description(
                    tool.text("description") or tool.text("title") or hints.text("title")
                ),
                "effect": _effect(tool, report),
                "idempotent": hints.get("idempotentHint") is True or tool.get("idempotent") is True,
                "inputs": _inputs(_schema(tool, _INPUTS, folder), schemas),
                "outputs": schemas.outputs(_schema(tool, _OUTPUTS, folder)),
            }
            report.add(Capability(**capability | own_keys(tool.value)))
    return report.finished(_format(document, entries))


def _entries(document: Any, report: Report) -> list[Any]:
    """The tools, out of whatever envelopes, pages and groups they are in."""
    if isinstance(document, list):
        nested = {*_LISTS, "jsonrpc"}
        groups = (_entries(one, report) if isinstance(one, dict) and one.keys() & nested else [one] for one in document)
        return [entry for group in groups for entry in group]
    if not isinstance(document, dict):
        return []
    if "jsonrpc" in document and (error := document.get("error")):
        said = error.get("message") if isinstance(error, dict) else error
        raise InputError(f"{report.file} holds the server's error, not its tools: {str(said)[:200]}", "Ask it again.")
    if document.get("nextCursor"):
        report.note("skipped", "The server has more tools than this page. Put every page in one list.", "nextCursor")
    if key := next((key for key in (*_LISTS, *_ENVELOPES) if isinstance(document.get(key), list | dict)), None):
        return _entries(document[key], report)
    if isinstance(document.get("name"), str) or isinstance(document.get("function"), dict):
        return [document]
    return [{"name": name} | entry for name, entry in document.items() if isinstance(entry, dict)]


def _format(document: Any, entries: list[Any]) -> str:
    keys = {key for entry in entries if isinstance(entry, dict) for key in entry}
    if "sideEffects" in keys or (isinstance(document, dict) and document.keys() & {"kind", "capabilities"}):
        return "ACM capabilities"
    named = {"inputSchema": "MCP", "input_schema": "Anthropic", "function": "OpenAI", "parameters": "OpenAI"}
    return next((f"{maker} tools" for key, maker in named.items() if key in keys), "tools")


def _effect(tool: Node, report: Report) -> Effect:
    """Only what is said outright. That a tool changes something does not say whether that can be undone."""
    hints = tool["annotations"]
    reads = hints.get("readOnlyHint") is True or tool.get("sideEffects") is False
    if hints.get("destructiveHint") is True:
        if reads:
            report.changed("It is marked both read-only and destructive, so its effect is unknown.")
        return "unknown" if reads else "irreversible"
    return "read" if reads else "write" if hints.get("destructiveHint") is False else "unknown"


def _schema(tool: Node, keys: tuple[str, ...], folder: Folder) -> Node:
    """Each schema is a document of its own, in which `#/$defs/...` starts at its top."""
    schema: Any = next((found for key in keys if (found := tool.get(key)) is not None), {})
    if isinstance(schema, str):
        schema = parse_json(schema, "Its schema") if schema.lstrip().startswith("{") else {"$ref": schema}
    if not isinstance(schema, dict):
        raise InputError("Its schema is not an object with keys.")
    if list(schema) == ["json"]:
        schema = schema["json"]
    elif schema and not schema.keys() & _SCHEMA_KEYS and not {"title", "description"} >= schema.keys():
        schema = {"properties": schema}
    is_outer = isinstance(schema, dict) and list(schema) == ["$ref"]
    return tool.holding(schema) if is_outer else folder.root(schema)


def _inputs(schema: Node, schemas: Schemas) -> tuple[Field, ...]:
    flat = schemas.flat(schema)
    if flat.faults and not flat.properties:
        raise InputError(f"Its inputs cannot be read. {flat.faults[0]}")
    shape = schemas.shape(replace(flat, kind="object") if flat.properties else flat, "input")
    if shape.type in ("object", "any"):
        return shape.fields
    return (Field(name="input", required=True, **dict(shape)),)
