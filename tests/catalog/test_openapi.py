import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planner_core.catalog import Catalog, catalog_from, read_catalog
from planner_core.catalog.effects import suggested_effect
from planner_core.catalog.fields import by_path
from planner_core.catalog.formats import read_file, read_upload
from planner_core.documents import parse_document, to_json
from planner_core.errors import InputError
from planner_core.values import to_value

API = """
openapi: 3.0.3
info: {title: Kennels}
components:
  securitySchemes: {key: {type: apiKey, in: query, name: k}}
  parameters:
    Id: {name: id, in: path, description: "The <b>dog</b>'s [id](http://x.test)", schema: {type: integer}}
  schemas:
    Named: {type: object, required: [name], properties: {name: {type: string}, made: {type: string, readOnly: true}}}
    Dog:
      allOf:
        - $ref: '#/components/schemas/Named'
        - properties:
            id: {type: string}
            fee: {type: integer, description: 'Nightly fee, in cents.'}
            size: {type: string, enum: [1, 2, null]}
            pin: {type: string, format: password}
            mother: {$ref: '#/components/schemas/Dog'}
paths:
  /dogs/{id}:
    parameters: [{$ref: '#/components/parameters/Id'}, {name: verbose, in: query, schema: {type: string}}]
    put:
      operationId: dogs.update
      summary: Update a dog
      description: Replaces its record.
      tags: [Dogs]
      parameters:
        - {name: verbose, in: query, required: true, schema: {type: boolean}}
        - {name: k, in: query, schema: {type: string}}
        - {name: Authorization, in: header, schema: {type: string}}
        - {name: page_token, in: query, schema: {type: string}}
      requestBody: {content: {text/xml: {schema: {type: string}}, application/json: {schema: {$ref: '#/components/schemas/Dog'}}}}
      responses:
        404: {description: Gone}
        200: {content: {application/json: {schema: {type: array, items: {$ref: '#/components/schemas/Named'}}}}}
    get: {responses: {204: {description: Nothing}, default: {content: {application/json: {schema: {$ref: '#/components/schemas/Named'}}}}}}
    delete: {operationId: broken, parameters: [{$ref: '#/components/parameters/Gone'}]}
webhooks: {barked: {post: {}}}
"""


def read(document):
    return read_upload((document if isinstance(document, str) else json.dumps(document)).encode(), "api")


def api(schema, **schemas):
    content = {"content": {"application/json": {"schema": schema}}}
    operation = {"operationId": "op", "requestBody": content, "responses": {"200": content}}
    return {
        "openapi": "3.1.0",
        "paths": {"/a": {"post": operation}, "/b": {"get": {}}},
        "components": {"schemas": schemas},
    }


def ref(name):
    return {"$ref": f"#/components/schemas/{name}"}


def said(imported, kind):
    return {subject: note.reason for note in imported.notes if note.kind == kind for subject in note.subjects}


def test_an_awkward_operation_gives_the_inputs_that_a_person_would_list():
    one = read(API).catalog.by_id["dogs.update"]
    assert (one.description, one.effect) == ("Update a dog. Replaces its record.", "unknown")
    assert [(f.name, f.type, f.required) for f in one.inputs] == [
        ("id", "integer", True),
        ("verbose", "boolean", True),
        ("page_token", "string", False),
        ("name", "string", True),
        ("body_id", "string", False),
        ("fee", "integer", False),
        ("size", "string", False),
        ("mother", "object", False),
    ]
    fields = dict(by_path(one.inputs))
    assert (fields["id"].description, fields["fee"].unit) == ("The dog's id", "cents")
    assert (fields["size"].enum, fields["size"].nullable) == (("1", "2"), True)
    assert "mother.name" in fields and "mother.pin" not in fields
    assert [path for path, _ in by_path(one.outputs)] == ["result", "result.name", "result.made"]


def test_all_that_is_changed_or_skipped_is_reported():
    imported = read(API)
    assert list(imported.catalog.by_id) == ["dogs.update", "get_dogs_by_id"]
    assert imported.catalog.by_id["get_dogs_by_id"].outputs == ()
    assert said(imported, "skipped").keys() == {"broken", "barked"}
    reasons = " ".join(note.reason for note in imported.notes)
    for words in (
        "`k` is a credential",
        "`Authorization` is",
        "`pin` is",
        "`body_id`",
        "read-only",
        "recursive",
        "no `operationId`",
        "Gone` leads nowhere",
    ):
        assert words in reasons


def test_json_and_yaml_give_the_same_catalog():
    assert read(to_json(parse_document(API, "a"))).catalog == read("\ufeff" + API.replace("\n", "\r\n")).catalog


def test_swagger_has_forms_and_types_on_the_parameter():
    imported = read("""
swagger: 2.0
paths:
  /session.revoke:
    get:
      operationId: session_revoke
      parameters:
        - {name: token, in: formData, type: string, required: true}
        - {name: kinds, in: formData, type: array, items: {type: string}, enum: [a, b], required: true}
        - {name: photo, in: formData, type: file}
      responses: {'200': {schema: {properties: {ok: {type: boolean}}}}}
  /bulk: {post: {operationId: bulk, parameters: [{name: all, in: body, required: true, schema: {type: array}}]}}
""")
    revoke, bulk = imported.catalog.capabilities
    assert [(f.name, f.type, f.required) for f in revoke.inputs] == [("kinds", "array", True), ("photo", "any", False)]
    assert (revoke.inputs[0].items.enum, revoke.outputs[0].name) == (("a", "b"), "ok")
    assert (revoke.effect, suggested_effect(revoke.id, "GET")) == ("unknown", "irreversible")
    assert [(f.name, f.required) for f in bulk.inputs] == [("body", True)]


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        ({"type": ["string", "null"]}, {"type": "string", "nullable": True}),
        ({"anyOf": [{"type": "integer"}, {"type": "null"}]}, {"type": "integer", "nullable": True}),
        ({"oneOf": [{"const": "a"}, {"const": "b"}]}, {"type": "string", "enum": ("a", "b")}),
        ({"oneOf": [{"const": "a"}, {"type": "string"}]}, {"type": "string"}),
        ({"oneOf": [{"type": "integer"}, {"type": "number"}]}, {"type": "number"}),
        ({"oneOf": [{"type": "integer"}, {"type": "string"}]}, {}),
        ({"anyOf": [{"type": "integer"}, {"type": "string", "enum": [""]}]}, {"type": "integer"}),
        ({"allOf": [ref("Word")], "nullable": True}, {"type": "string", "enum": ("x", "y"), "nullable": True}),
        ({"allOf": [ref("Word"), {"enum": ["y"]}]}, {"type": "string", "enum": ("y",)}),
        (ref("Word") | {"description": "Own."}, {"type": "string", "enum": ("x", "y"), "description": "Own."}),
        ({"type": "integer", "enum": ["one"]}, {"type": "integer"}),
        (
            {"type": "integer", "description": "In seconds since the epoch"},
            {"type": "integer", "description": "In seconds since the epoch"},
        ),
        (ref("Loop"), {}),
        (ref("Gone"), {}),
        (True, {}),
    ],
)
def test_a_schema_becomes_the_narrowest_field_that_admits_its_values(schema, expected):
    document = api(
        {"properties": {"a": schema}}, Word={"type": "string", "enum": ["x", "y"]}, Loop={"allOf": [ref("Loop")]}
    )
    assert read(document).catalog.by_id["op"].inputs[0].model_dump(exclude_defaults=True) == {"name": "a", **expected}


def test_of_alternative_bodies_only_what_all_require_is_required():
    options = [
        {"properties": {"kind": {"const": name}, name: {}}, "required": ["kind", name]} for name in ("card", "bank")
    ]
    inputs = read(api({"oneOf": options})).catalog.by_id["op"].inputs
    assert [(f.name, f.required, f.enum) for f in inputs] == [
        ("kind", True, ("card", "bank")),
        ("card", False, ()),
        ("bank", False, ()),
    ]


@pytest.mark.parametrize("first", ["Pet", "Cat"])
def test_an_heir_has_its_parents_fields_and_not_its_siblings(first):
    heirs = {name: {"allOf": [ref("Pet"), {"properties": {name.lower(): {}}}]} for name in ("Cat", "Dog")}
    body = {"properties": {first: ref(first), "Pet": ref("Pet"), "Cat": ref("Cat")}}
    takes = (
        read(api(body, Pet={"properties": {"name": {}}, "oneOf": [ref("Cat"), ref("Dog")]}, **heirs))
        .catalog.by_id["op"]
        .takes
    )
    assert [{f.name for f in takes.field(name).fields} for name in ("Cat", "Pet")] == [
        {"name", "cat"},
        {"name", "cat", "dog"},
    ]


def test_a_file_that_is_used_without_a_report_still_tells_of_what_is_skipped(tmp_path, caplog):
    (path := tmp_path / "api.yaml").write_text(API + "x-build: 123e4567")
    assert len(read_catalog(path).capabilities) == 2
    assert "Skipped 2" in caplog.text


def test_operations_that_share_an_id_never_take_one_anothers_place():
    imported = read({"openapi": "3.0.0", "paths": {"/a": {verb: {"operationId": "a"} for verb in ("get", "delete")}}})
    assert list(imported.catalog.by_id) == ["get_a", "delete_a"]
    imported = read({"openapi": "3.0.0", "paths": {path: {"get": {}} for path in ("/a-b", "/a/b", "/a.b")}})
    assert list(imported.catalog.by_id) == ["get_a_b", "get_a_b_2", "get_a_b_3"]


def test_references_reach_files_in_the_folder_and_nothing_else(tmp_path):
    (folder := tmp_path / "api" / "parts").mkdir(parents=True)
    (folder / "a b.yaml").write_text("Body: {properties: {inner: {$ref: 'leaf.json'}}}")
    (folder / "leaf.json").write_text('{"type": "integer"}')
    (outside := tmp_path / "outside.json").write_text('{"properties": {"leak": {}}}')
    (folder / "link.json").symlink_to(outside)

    def following(reference):
        (file := tmp_path / "api" / "api.json").write_text(json.dumps(api({"$ref": reference})))
        return read_file(file)

    assert following("parts/a%20b.yaml#/Body").catalog.by_id["op"].inputs[0].type == "integer"
    for reference in ("../outside.json", str(outside), outside.as_uri(), "parts/link.json", "%2e%2e/outside.json"):
        assert "outside the file's folder" in said(following(reference), "skipped")["op"]
    assert "never fetches" in said(following("https://schemas.invalid/a.json"), "skipped")["op"]
    assert "an upload cannot read" in said(read(api({"$ref": "parts/leaf.json"})), "skipped")["op"]


def test_a_reference_bomb_is_cut_or_refused():
    nested = {f"S{n}": {"properties": {f"p{m}": ref(f"S{n + 1}") for m in range(10)}} for n in range(40)}
    joined = {f"S{n}": {"allOf": [ref(f"S{n + 1}")] * 10} for n in range(2000)}
    assert len(list(by_path(read(api(ref("S0"), **nested)).catalog.by_id["op"].outputs))) < 150
    assert "in a chain" in said(read(api(ref("S0"), **joined)), "skipped")["op"]
    wide = api(ref("Wide"), Wide={"properties": {f"p{n}": {} for n in range(2000)}})
    wide["paths"] = {f"/{n}": {"get": {"responses": {"200": {"schema": ref("Wide")}}}} for n in range(2000)}
    with pytest.raises(InputError, match="expand to more than"):
        read(wide)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("swagger: '1.2'", "Convert it"),
        ("asyncapi: 3.0.0", "AsyncAPI"),
        ("paths: {}", "no `openapi`"),
        ("openapi: 3.1.0", "no capability"),
    ],
)
def test_another_kind_of_file_is_named(text, cause):
    with pytest.raises(InputError, match=cause):
        read(text)


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
        yield node, key
        yield from places(node[key])


KEYS = st.sampled_from(
    ["$ref", "type", "enum", "const", "items", "allOf", "oneOf", "properties", "required", "$id", "name", "a", ""]
)
LEAVES = st.sampled_from(
    [None, True, 5, "", " a", "null", "array", "object", "#", "#/paths", "#/openapi/x", "#a", "http://[", "%00", "\n"]
)
JUNK = st.recursive(
    LEAVES, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3), max_leaves=6
)
TOOLS = [
    {
        "name": "a",
        "annotations": {"readOnlyHint": True},
        "inputSchema": {
            "$defs": {"A": {"type": "array", "items": {"enum": ["x"]}}},
            "properties": {"a": {"$ref": "#/$defs/A"}},
            "required": ["a"],
        },
    },
    {"type": "function", "function": {"name": "b", "parameters": {}}},
]


@settings(max_examples=300)
@given(st.sampled_from([to_json(parse_document(API, "a")), json.dumps({"result": {"tools": TOOLS}})]), st.data())
def test_a_damaged_file_gives_a_sound_catalog_or_a_message(text, data):
    document = json.loads(text)
    for node, key in data.draw(st.lists(st.sampled_from(list(places(document))), min_size=1, max_size=3)):
        node[key] = data.draw(JUNK)
    try:
        catalog = read(document).catalog
    except InputError as error:
        assert error.fix
    else:
        assert catalog_from(to_value(catalog.document), "c") == Catalog.unpacked(catalog.packed) == catalog
