import json
from pathlib import Path

import pytest

from planner_core.catalog import catalog_from, parse_catalog, read_catalog
from planner_core.catalog.fields import MAX_NESTING
from planner_core.documents import to_json, to_yaml
from planner_core.errors import InputError
from planner_core.language import Field, Shape
from planner_core.language.shapes import SPELLINGS
from planner_core.values import to_value

BENCHMARKS = Path(__file__).parents[3] / "shared" / "benchmarks"
WHOLE = """
version: 2.1.0
capabilities:
- id: refunds.create
  description: Refunds a charge.
  effect: irreversible
  tenants: [acme]
  idempotent: true
  examples: [give the money back]
  inputs:
  - {name: amount, type: float, unit: cents, required: true, enum: [0.5, 100]}
  - {name: country, type: str, enum: [NO, SE, null], nullable: true}
  outputs:
  - {name: lines, type: list, items: {type: dict, fields: [{name: id, type: int, required: true}]}}
  - {name: extra, type: array, items: any}
requests:
- {title: Refund, goal: Refund it., context: {amount: 0.5}}
"""


def one(keys):
    return parse_catalog(f"capabilities:\n- {{id: pay, {keys}}}".encode(), "c.yaml").capabilities[0]


def test_every_key_is_read():
    catalog = parse_catalog(WHOLE.encode(), "c")
    refund = catalog.by_id["refunds.create"]
    assert (catalog.version, catalog.requests[0].goal) == ("2.1.0", "Refund it.")
    assert (refund.effect, refund.tenants, refund.idempotent) == ("irreversible", ("acme",), True)
    assert refund.examples == ("give the money back",)
    assert (refund.inputs[0].type, refund.inputs[0].unit, refund.inputs[0].required) == ("number", "cents", True)
    assert refund.inputs[1] == Field(name="country", type="string", enum=("NO", "SE", None), nullable=True)
    assert refund.gives.at(["lines", 0, "id"]) == Field(name="id", type="integer", required=True)


def test_a_catalog_reads_back_from_each_of_its_forms():
    catalog = parse_catalog(WHOLE.encode(), "c")
    assert catalog_from(to_value(catalog), "c") == catalog
    assert catalog_from(catalog.model_dump(exclude_defaults=True), "c") == catalog
    assert parse_catalog(to_json(catalog).encode(), "c") == parse_catalog(to_yaml(catalog).encode(), "c") == catalog


@pytest.mark.parametrize(
    ("natural", "plain"),
    [
        ("tenants: acme", "tenants: [acme]"),
        ("tenants: []", ""),
        ("effect: Write", "effect: write"),
        ("effect: null, inputs: null, description: null, idempotent: null", ""),
        ("idempotent: no", "idempotent: false"),
        ("inputs: [{name: a, type: String, required: yes}]", "inputs: [{name: a, type: string, required: true}]"),
        ("inputs: [{name: a, items: string}]", "inputs: [{name: a, type: array, items: {type: string}}]"),
        (
            "inputs: [{name: a, type: array, fields: [{name: b}]}]",
            "inputs: [{name: a, type: array, items: {type: object, fields: [{name: b, type: any}]}}]",
        ),
    ],
)
def test_what_people_naturally_write_is_understood(natural, plain):
    assert one(natural) == one(plain)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ("tenant: acme", "There is no key `tenant`. Did you mean `tenants`?"),
        ("inputs: [{name: a, requierd: true}]", "input `a`: There is no key `requierd`. Did you mean `required`?"),
        ("outputs: [{name: a, type: strng}]", "output `a`: There is no type `strng`. Did you mean `string`?"),
        ("outputs: [{name: a, fields: [{name: b, items: 5}]}]", "output `a`, field `b`, its items: It is a whole"),
        ("effect: delete", "Choose from `read`, `write`, `irreversible`, `unknown`."),
        ("inputs: [{name: a}, {name: a}]", "Two inputs are named `a`."),
        ("inputs: [{type: string}]", "input 1: It has no `name`."),
        ("inputs: [a]", "input 1: It is text, not an object."),
        ("inputs: {a: string}", "`inputs` is an object, not a list."),
        ("inputs: [{name: a, type: string, enum: [1]}]", "value 1 is a whole number, not text. Put it in quotes"),
        ("inputs: [{name: a, type: int, enum: [true]}]", "value true is true or false, not a whole number."),
        ("inputs: [{name: a, type: array, enum: [x]}]", "Put the `enum` under `items`."),
        ("inputs: [{name: a, type: string, enum: [null]}]", "Add `nullable: true`."),
        ("inputs: [{name: a, type: string, items: string}]", "It is text, so it has no `items`."),
        ("inputs: [{name: a, type: string, fields: [{name: b}]}]", "It is text, so it has no `fields`."),
        ("inputs: [{name: a, required: maybe}]", "`required` is neither true nor false."),
        ("tenants: ''", "blank"),
        ("tenants: 'acme, globex'", "seems to name several"),
        ("description: [a]", "`description` is a list, not text."),
    ],
)
def test_a_mistake_is_named_with_its_place_and_fix(keys, message):
    with pytest.raises(InputError) as caught:
        one(keys)
    assert str(caught.value).startswith("c.yaml, capability `pay`")
    assert message in str(caught.value) and caught.value.fix


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("capabilities: []", "no capabilities"),
        ("{}", "no capabilities"),
        ("some words", "not a catalog"),
        ("openapi: 3.0.0", "holds no capability"),
        ("capabilites: []", "Did you mean `capabilities`"),
        ("capabilities: [{id: a}, {id: 'a '}]", "Two capabilities have the id `a`"),
        ("capabilities: [{id: a}, {effect: read}]", "capability 2: It has no `id`"),
        ("capabilities: [{id: a\u200b}]", "cannot be seen"),
        ("version: 1.10\ncapabilities: [{id: a}]", "not a semantic version"),
        ("version: v1.0.0\ncapabilities: [{id: a}]", "not a semantic version"),
    ],
)
def test_a_file_that_is_no_catalog_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_catalog(text.encode(), "c")


def test_any_value_in_any_place_gives_a_catalog_or_a_message():
    document = to_value(parse_catalog(WHOLE.encode(), "c"))

    def places(node):
        for key in list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else ():
            yield node, key
            yield from places(node[key])

    for node, key in list(places(document)):
        kept = node[key]
        for node[key] in (None, True, 5, "", "x", [], [None], [[]], {}, {"a": 1}):
            try:
                catalog = catalog_from(document, "c")
            except InputError as error:
                assert error.fix
            else:
                assert catalog_from(to_value(catalog), "c") == catalog
        node[key] = kept


def test_the_deepest_catalog_can_be_written_and_one_deeper_is_refused():
    field = {"name": "a"}
    for _ in range(MAX_NESTING - 1):
        field = {"name": "a", "fields": [field]}
    catalog = catalog_from([{"id": "a", "inputs": [field]}], "c")
    assert parse_catalog(to_yaml(catalog).encode(), "c").fingerprint == catalog.fingerprint
    with pytest.raises(InputError, match="nested more than"):
        catalog_from([{"id": "a", "inputs": [{"name": "a", "fields": [field]}]}], "c")


def test_two_thousand_capabilities_load():
    fields = [{"name": name, "type": "array", "items": "string"} for name in "ab"]
    data = json.dumps([{"id": f"c{n}", "inputs": fields, "outputs": fields} for n in range(2000)]).encode()
    assert parse_catalog(data, "c").by_id["c1999"].outputs[1].items == Shape(type="string")


@pytest.mark.skipif(not BENCHMARKS.is_dir(), reason="The shared benchmarks are not beside the repository.")
def test_every_benchmark_catalog_is_read_as_it_is():
    paths = list(BENCHMARKS.glob("*/catalog.json"))
    assert paths
    for path in paths:
        for raw, read in zip(
            json.loads(path.read_bytes())["capabilities"], read_catalog(path).capabilities, strict=True
        ):
            assert (read.id, read.description, read.effect) == (
                raw["id"],
                raw["description"],
                raw.get("effect", "unknown"),
            )
            assert [(f.name, f.type, f.required, list(f.enum)) for f in read.inputs + read.outputs] == [
                (f["name"], SPELLINGS[f["type"]], f.get("required", False), f.get("enum", []))
                for f in raw["inputs"] + raw["outputs"]
            ]
