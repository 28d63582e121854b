import pytest

from planner_core.catalog import parse_catalog
from planner_core.catalog.changes import changes, level_of
from tests.shop import SHOP, changed


@pytest.mark.parametrize(
    ("old", "new", "forward", "back"),
    [
        ("version: 2.1.0", "version: 9.0.0", None, None),
        ("Refunds a charge.", "Gives money back.", "patch", "patch"),
        ("  - id: note", "  - id: ping\n  - id: note", "minor", "major"),
        ("{name: body, type: string}", "{name: body, type: string}, {name: cc}", "minor", "major"),
        ("{name: body, type: string}", "{name: body, type: string, required: true}", "major", "minor"),
        ("level, type: integer", "level, type: number", "minor", "major"),
        ("weight, type: number", "weight, type: integer", "minor", "major"),
        ("[BILLING, FRAUD]", "[BILLING, FRAUD, LEGAL]", "minor", "major"),
        ("[LOW, HIGH]", "[LOW, HIGH, BANNED]", "major", "minor"),
        ("[LOW, HIGH]", "[HIGH, LOW]", "patch", "patch"),
        ("placed, type: string", "placed, type: string, nullable: true", "major", "minor"),
        ("unit: dollars", "unit: cents", "major", "major"),
        ("unit: dollars", "unit: USD", "patch", "patch"),
        ("tenants: [bank]", "tenants: [bank, shop]", "minor", "major"),
        ("tenants: [bank]", "tenants: [bank]\n    effect: write", "minor", "major"),
    ],
)
def test_a_change_is_major_if_it_can_break_a_plan_or_alter_its_meaning(old, new, forward, back):
    other = changed(old, new)
    assert (level_of(changes(SHOP, other)), level_of(changes(other, SHOP))) == (forward, back)


def test_a_list_has_its_unit_whether_that_is_written_on_it_or_on_its_items():
    def catalog(field):
        return parse_catalog(f"- {{id: pay, inputs: [{{name: parts, {field}}}]}}".encode(), "c.yaml")

    old = catalog("items: {type: number, unit: cents}")
    assert level_of(changes(old, catalog("items: number, unit: cents"))) == "patch"
    assert [change.message for change in changes(old, catalog("items: number, unit: euros"))] == [
        "The input `parts[]` of `pay` is now in euros, not cents."
    ]
