import pytest

from planner_core.catalog import parse_catalog
from planner_core.catalog.lint import lint

SOUND = """
- {id: refund, description: Pays money back to a buyer., effect: irreversible, outputs: [{name: id}],
   inputs: [{name: amount, type: number, unit: euros, required: true}, {name: why}]}
- {id: list_orders, description: Finds what a buyer has bought., effect: read, inputs: [{name: since}], outputs: [{name: all}]}
"""


@pytest.mark.parametrize(
    ("old", "new", "codes"),
    [
        ("", "", []),
        ("Pays money back to a buyer.", "Does the refund.", ["VAGUE_DESCRIPTION"]),
        ("Pays money back to a buyer.", "Finds what a buyer has bought.", ["TOO_ALIKE"] * 2),
        ("effect: irreversible", "effect: unknown", ["UNKNOWN_EFFECT"]),
        ("outputs: [{name: id}]", "outputs: []", ["NO_OUTPUTS"]),
        (", required: true", "", ["UNMARKED_REQUIRED"]),
        ("name: why", "name: why, description: Required. The cause", ["UNMARKED_REQUIRED"]),
        ("name: why", "name: why, description: Required if it is late", []),
        ("unit: euros, ", "", ["NO_UNIT"]),
        ("name: why", "name: api_key", ["CREDENTIAL_INPUT"]),
    ],
)
def test_each_flaw_is_found_alone(old, new, codes):
    catalog = parse_catalog(SOUND.replace(old, new).encode(), "c.yaml")
    assert [flaw.code for flaw in lint(catalog, {}, {})] == codes
