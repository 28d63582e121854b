import json

import pytest

from planner_core.catalog.credentials import is_credential
from planner_core.catalog.formats import read_file, read_upload
from planner_core.errors import InputError
from planner_core.language import Field

SCHEMA = {
    "type": "object",
    "$defs": {"City": {"type": "string"}},
    "properties": {"city": {"$ref": "#/$defs/City"}, "api_key": {"type": "string"}},
    "required": ["city", "api_key"],
}
NAMED = {"name": "forecast", "description": "Gives the weather."}
MCP = NAMED | {"inputSchema": SCHEMA}
OPENAI = NAMED | {"parameters": SCHEMA}


def read(document):
    return read_upload(json.dumps(document).encode(), "tools.json")


@pytest.mark.parametrize(
    ("document", "format"),
    [
        ([MCP], "MCP"),
        (MCP, "MCP"),
        ([NAMED | {"inputSchema": SCHEMA | {"type": "Object."}}], "MCP"),
        ({"tools": [MCP]}, "MCP"),
        ({"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}}, "MCP"),
        ([{"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}}], "MCP"),
        ([{"type": "function", "function": OPENAI}], "OpenAI"),
        ({"model": "m", "tools": [{"type": "function", **OPENAI}]}, "OpenAI"),
        ({"functions": [OPENAI]}, "OpenAI"),
        ([NAMED | {"input_schema": SCHEMA}], "Anthropic"),
        ([MCP | {"sideEffects": True}], "ACM"),
        ({"kind": "CapabilityMap", "version": "v1", "capabilities": [MCP]}, "ACM"),
        ({"kind": "CapabilityMap", "spec": {"capabilities": {"forecast": MCP}}}, "ACM"),
    ],
)
def test_every_spelling_of_a_tool_gives_the_same_capability(document, format):
    imported = read(document)
    assert imported.format.startswith(format)
    assert [one.model_dump(exclude_defaults=True) for one in imported.catalog.capabilities] == [
        {
            "id": "forecast",
            "description": "Gives the weather.",
            "inputs": ({"name": "city", "type": "string", "required": True},),
        }
    ]


@pytest.mark.parametrize(
    ("keys", "effect"),
    [
        ({"annotations": {"readOnlyHint": True}}, "read"),
        ({"annotations": {"destructiveHint": True}}, "irreversible"),
        ({"annotations": {"readOnlyHint": False, "destructiveHint": False}}, "write"),
        ({"annotations": {"readOnlyHint": False}}, "unknown"),
        ({"annotations": {"readOnlyHint": "false"}}, "unknown"),
        ({"annotations": {"readOnlyHint": True, "destructiveHint": True}}, "unknown"),
        ({"sideEffects": False}, "read"),
        ({"sideEffects": True}, "unknown"),
        ({"x-effect": "Write"}, "write"),
    ],
)
def test_an_effect_is_only_what_the_source_states(keys, effect):
    assert read([MCP | keys]).catalog.capabilities[0].effect == effect


def test_a_bad_tool_does_not_stop_the_rest_and_is_reported():
    tools = [
        {"type": "web_search_20250305", "name": "web"},
        5,
        MCP | {"outputSchema": {"type": "number"}},
        MCP,
        {"name": "bare"},
    ]
    imported = read({"tools": tools, "nextCursor": "abc"})
    assert [(one.id, len(one.outputs)) for one in imported.catalog.capabilities] == [("forecast", 1), ("bare", 0)]
    assert [note.subjects[0] for note in imported.notes if note.kind == "skipped"] == [
        "nextCursor",
        "web",
        "entry 2",
        "forecast",
    ]


def test_too_many_tools_are_refused_unread():
    with pytest.raises(InputError, match="more than 20,000"):
        read([{"name": "a"}] * 20_001)


def test_a_servers_error_is_passed_on():
    with pytest.raises(InputError, match="Not signed in"):
        read({"jsonrpc": "2.0", "id": 1, "error": {"message": "Not signed in"}})


def test_a_python_functions_credential_is_not_an_input(tmp_path):
    code = "from planner_core.catalog import capability\n@capability\ndef post(text: str, token: str = '') -> None: ..."
    (path := tmp_path / "chat.py").write_text(code)
    assert [field.name for field in read_file(path).catalog.by_id["post"].inputs] == ["text"]


@pytest.mark.parametrize(
    ("name", "place", "description", "expected"),
    [
        *(
            (name, "", "", True)
            for name in ("token", "apiKey", "X-API-KEY", "client_secret", "github_token", "newPassword")
        ),
        ("Authorization", "header", "", True),
        ("key", "query", "Your API key.", True),
        ("token", "path", "The bot token.", True),
        ("token", "path", "", False),
        ("token", "query", "Marks where the next page starts.", False),
        ("key", "query", "The project's key.", False),
        ("authorization", "path", "", False),
        *(
            (name, "header", "", False)
            for name in ("Idempotency-Key", "nextToken", "pageToken", "secret_name", "author")
        ),
    ],
)
def test_a_credential_is_told_from_an_id_or_a_cursor(name, place, description, expected):
    assert is_credential(Field(name=name, type="string", description=description), place) is expected
