"""CSV and Excel files as rows of text, and rows of text as such files. Text never becomes a formula."""

import csv
import io
import re
import warnings
import zipfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, islice
from operator import attrgetter
from typing import Any

from planner_core.errors import InputError

type Rows = list[list[str]]

MAX_ROWS = 100_000
MAX_COLUMNS = 50
MAX_UNZIPPED = 100_000_000
TITLE_ROWS = 30
"""How far down the header may be."""

_VALUE = attrgetter("value")
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def is_workbook(data: bytes) -> bool:
    return data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_csv(text: str, name: str, is_header: Callable[[list[str]], bool]) -> Rows | None:
    """With the delimiter that makes a header of one of the first rows. None if there is none."""
    top = re.split(r"\r\n?|\n", text[:50_000])[:TITLE_ROWS]
    headed = (
        mark for mark in ",;\t|" if any(is_header(row) for line in top for row in csv.reader([line], delimiter=mark))
    )
    if not (delimiter := next(headed, None)):
        return None
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return _bounded(([_unguarded(cell) for cell in row] for row in reader), name)
    except csv.Error as error:
        raise InputError(
            f"{name} is not valid CSV at line {reader.line_num}: {error}.", "Check the quotes there, and above it."
        ) from None


def read_workbook(data: bytes, name: str) -> dict[str, Rows]:
    """By the title of each sheet."""
    from openpyxl import load_workbook

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive, warnings.catch_warnings(action="ignore"):
            # zipfile gives no more of a member than the size that it declares.
            if sum(member.file_size for member in archive.infolist()) > MAX_UNZIPPED:
                raise InputError(f"{name} unpacks to more than {MAX_UNZIPPED:,} bytes.", "Keep only what is needed.")
            formulas, values = (load_workbook(io.BytesIO(data), True, data_only=saved) for saved in (False, True))
            sheets: dict[str, Rows] = {}
            for sheet in formulas.worksheets:
                sheets[sheet.title] = _sheet(sheet, values[sheet.title], name)
                _fill_merged(sheets[sheet.title], archive.read(vars(sheet)["_worksheet_path"]), name)
                _bounded(chain(*sheets.values()), name)
            return sheets
    except InputError:
        raise
    except Exception:
        # A damaged workbook raises whatever the zip, XML or number parser under openpyxl does.
        raise InputError(
            f"{name} cannot be read as an Excel workbook.", "Save it as .xlsx, with no password, or as CSV."
        ) from None


def _sheet(sheet: Any, values: Any, name: str) -> Rows:
    def cells(of: Any) -> Iterable[Sequence[Any]]:
        of.reset_dimensions()
        yield from of.iter_rows(max_col=MAX_COLUMNS)

    formulas: list[tuple[int, int]] = []

    def text(cell: Any) -> str:
        if cell.data_type == "f":
            formulas.append((cell.row - 1, cell.column - 1))
        return "" if cell.value is None else str(cell.value)

    rows = _bounded((list(map(text, row)) if any(map(_VALUE, row)) else [] for row in cells(sheet)), name)
    saved = list(cells(values)) if formulas else []
    for row, column in formulas:
        if (cell := saved[row][column]).value is None and cell.data_type != "str":
            raise InputError(
                f"{name}, row {row + 1}: A formula has no saved result.",
                "Open it in a spreadsheet program and save it.",
            )
        rows[row][column] = text(cell)
    return rows


def _fill_merged(rows: Rows, xml: bytes, name: str) -> None:
    """A cell that is merged downwards speaks for each of its rows. openpyxl's streaming reader leaves merges out."""
    from openpyxl.utils import range_boundaries

    filled = 0
    for merged in re.finditer(rb'mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"', xml):
        column, top, _, bottom = (int(edge or 0) for edge in range_boundaries(merged[1].decode()))
        if (filled := filled + len(below := rows[top:bottom])) > MAX_ROWS * MAX_COLUMNS:
            raise InputError(f"{name} has merged cells that overlap.", "Unmerge them.")
        for row in (row for row in below if len(row) >= column <= len(rows[top - 1])):
            row[column - 1] = rows[top - 1][column - 1]


def _bounded(rows: Iterable[list[str]], name: str) -> Rows:
    found = list(islice(rows, MAX_ROWS + 1))
    if len(found) > MAX_ROWS:
        raise InputError(f"{name} has more than {MAX_ROWS:,} rows.", "Delete those that are empty or not needed.")
    return found


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def write_csv(rows: Rows) -> bytes:
    """With the byte-order mark from which Excel knows UTF-8, and an apostrophe before what it would calculate."""
    text = io.StringIO()
    csv.writer(text).writerows([f"'{cell}" if _FORMULA.match(cell) else cell for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def write_workbook(rows: Rows, title: str, hints: Mapping[str, str], choices: Mapping[str, Sequence[str]]) -> bytes:
    """The first row is the header. By header, `hints` become comments and `choices` drop-down lists."""
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE
    from openpyxl.comments import Comment
    from openpyxl.styles import Font
    from openpyxl.worksheet.datavalidation import DataValidation

    book, file = Workbook(), io.BytesIO()
    sheet: Any = book.active
    sheet.title, sheet.freeze_panes = title, "B2"
    for number, row in enumerate(rows, 1):
        for column, text in enumerate(row, 1):
            if text:
                sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub(" ", text)).data_type = "s"
    for at, cell in enumerate(sheet[1]):
        letter = cell.column_letter
        cell.font, cell.comment = Font(bold=True), Comment(hints[cell.value], "Plandesk", height=110, width=300)
        sheet.column_dimensions[letter].width = min(50, 3 + max(len(row[at]) for row in rows[:200]))
        sheet.column_dimensions[letter].number_format = "@"
        if offered := choices.get(cell.value):
            listed = f'"{",".join(offered)}"'
            sheet.add_data_validation(DataValidation("list", formula1=listed, sqref=f"{letter}2:{letter}{MAX_ROWS}"))
    book.save(file)
    return file.getvalue()
