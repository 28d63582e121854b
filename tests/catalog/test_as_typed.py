import io

import pytest
from openpyxl import Workbook

from planner_core.catalog import parse_catalog
from planner_core.catalog.units import stated_unit


@pytest.mark.parametrize(
    ("description", "unit"),
    [
        ("Amount in dollars, not in cents.", "dollars"),
        ("A dollar amount, not in cents.", ""),
        ("Total in euros (multiply by 100 for the value in cents)", ""),
        ("Price in euro cents", "cents"),
        ("Timeout in ms", "milliseconds"),
    ],
)
def test_a_description_gives_the_right_unit_or_none(description, unit):
    assert stated_unit(description) == unit


def test_a_sheets_everyday_words():
    (one,) = parse_catalog(
        b"Capability,Effect,Tenants,Inputs,Outputs\npay,Destructive,All,sum: currency,N/A", "a.csv"
    ).capabilities
    assert (one.effect, one.tenants, one.inputs[0].type, one.outputs) == ("irreversible", (), "number", ())


def test_a_merged_cell_holds_for_each_of_its_rows():
    book, file = Workbook(), io.BytesIO()
    for row in (["Capability", "Tenants", "Description"], ["pay", "bank", "Pays."], ["wire", None, "Wires."]):
        book.active.append(row)
    book.active.merge_cells("B2:B3")
    book.save(file)
    assert [one.tenants for one in parse_catalog(file.getvalue(), "a.xlsx").capabilities] == [("bank",), ("bank",)]
