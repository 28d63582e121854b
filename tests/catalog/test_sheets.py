import io
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import Workbook, load_workbook

from planner_core.catalog import Capability, Catalog
from planner_core.catalog.fields import declared
from planner_core.catalog.formats import parse_catalog, read_upload, write_catalog
from planner_core.catalog.sheets import TEMPLATE
from planner_core.documents.tables import MAX_UNZIPPED
from planner_core.errors import InputError
from tests.shop import SHOP

CLEAN = """Capability,Description,Effect,Direction,Field,Type,Required,Unit
refund,"Pays back, in part",irreversible,input,orderId,text,yes,
refund,,,input,amount,number,,euros
refund,,,output,lines[].id,text,,
ping,Checks the line,read,,,,,
"""


def workbook(*rows):
    book, file = Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".json", ".yaml"])
@pytest.mark.parametrize("catalog", [TEMPLATE, SHOP], ids=["template", "shop"])
def test_what_is_written_is_read_back(catalog, suffix):
    assert parse_catalog(write_catalog(catalog, suffix), f"a{suffix}").capabilities == catalog.capabilities


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        "sep=;\n" + CLEAN.replace(",", ";").replace("back;", "back,"),
        CLEAN.replace(",", "\t").replace("back\t", "back,"),
        "Our tools, 2027\n\n" + CLEAN.replace("\n", "\n,,,\n\n"),
        CLEAN.replace("Capability,Description", " ID ,DESCRIPTION").replace("yes", "TRUE").replace("input", "Input"),
        CLEAN.replace("\nrefund,,", "\n,,") + "Exported on Monday",
        'Name,Description,Effect,Inputs,Outputs\nrefund,"Pays back, in part",Irreversible,"orderId (string, required), amount: number in euros",lines[].id: text\nping,Checks the line,read-only,none,',
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_a_sheet_as_people_save_it_gives_the_same_catalog(saved, name):
    clean = parse_catalog(CLEAN.encode(), "a.csv")
    assert clean.by_id["refund"].inputs == (declared("orderId*: text"), declared("amount: number in euros"))
    assert parse_catalog(saved.encode(), name) == clean


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("irreversible", "reversible", "There is no effect `reversible`"),
        ("number", "nmbr", "Row 3: There is no type `nmbr`"),
        ("yes", "maybe", "Row 2: “Required” is `maybe`"),
        ("refund,,,input", "refund,,read,input", "another value under “Effect”"),
        ("amount", "orderId", "declared twice"),
        ("input,amount", ",amount", "an input or an output"),
    ],
)
def test_a_bad_row_skips_its_whole_capability_and_no_other(old, new, reason):
    imported = read_upload(CLEAN.replace(old, new).encode(), "a.csv")
    assert list(imported.catalog.by_id) == ["ping"]
    assert reason in imported.notes[0].reason


def test_the_fields_of_a_nameless_capability_are_not_given_to_the_one_above():
    imported = read_upload((CLEAN + ",Wipes all,write,input,disk,text,,\n,,,input,pace,text,,").encode(), "a.csv")
    assert (imported.catalog.by_id["ping"].inputs, imported.notes[0].subjects) == ((), ("row 6", "row 7"))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"a,b\n1,2", "no header row"),
        (b"id,effect,Tennants\na,read,acme", "Did you mean “Tenants”"),
        (b"id,description\na,Pays back, in part", "row 2: It has more cells"),
        (b'id,description\na,"open\nb,c', "not valid CSV"),
        ("id,description\na,é".encode("cp1252"), "UTF-8"),
        (b"\xd0\xcf\x11\xe0 an old workbook", "Save it as .xlsx"),
        (workbook(["id", "tenants"], ["a", "=A1"]), "no saved result"),
    ],
    ids=range(7),
)
def test_a_sheet_that_cannot_be_read_names_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        read_upload(data, "a.csv")


def test_a_workbooks_own_kinds_of_cell_are_read():
    data = workbook(["Tools"], [], [None, "Id", "Idempotent", "Owner"], [None, 404, True, "Ann"])
    imported = read_upload(data, "a.xlsx")
    assert imported.catalog.capabilities == (Capability(id="404", idempotent=True),)
    assert imported.notes[0].subjects == ("Owner",)


def test_a_zip_bomb_is_refused_unopened():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("xl/sharedStrings.xml", "x")
        archive.filelist[0].file_size = MAX_UNZIPPED + 1
    with pytest.raises(InputError, match="unpacks to more than"):
        read_upload(file.getvalue(), "a.xlsx")


def test_text_that_looks_like_a_formula_stays_text():
    catalog = Catalog(capabilities=(Capability(id="=1+1", description="@SUM(A1)", examples=("'-x", "a|b")),))
    assert b"\r\n'=1+1,'@SUM(A1)" in write_catalog(catalog, ".csv")
    assert load_workbook(io.BytesIO(write_catalog(catalog, ".xlsx"))).active["A2"].data_type == "s"
    for suffix in (".csv", ".xlsx"):
        assert parse_catalog(write_catalog(catalog, suffix), f"a{suffix}") == catalog


@settings(max_examples=200)
@given(
    st.lists(
        st.lists(
            st.sampled_from(
                [
                    "",
                    "a",
                    "a.b",
                    "a[]",
                    "input",
                    "list of text",
                    "a|b",
                    "[1]",
                    "[[",
                    "integer",
                    "yes",
                    "a: (",
                    "*",
                    "\r",
                ]
            ),
            max_size=8,
        ),
        max_size=4,
    )
)
def test_any_cells_give_a_catalog_or_a_message(rows):
    text = "id,direction,field,type,choices,inputs,tenants,required\n" + "\n".join(map(",".join, rows))
    try:
        catalog = parse_catalog(text.encode(), "a.csv")
    except InputError as error:
        assert error.fix
    else:
        assert Catalog.unpacked(catalog.packed) == catalog
