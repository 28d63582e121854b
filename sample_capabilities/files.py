"""A table as a PDF, CSV or Excel file. The libraries load on first use, since every command imports the samples."""

import csv
import io
from collections.abc import Mapping, Sequence
from decimal import Decimal
from html import escape

from planner_core.hashing import canonical

Cell = str | int | Decimal


def table(rows: Sequence[Mapping[str, object]]) -> list[list[Cell]]:
    """A header with every key that any row has, then the rows."""
    columns = list(dict.fromkeys(key for row in rows for key in row))
    return [[*columns], *([_cell(row.get(column)) for column in columns] for row in rows)] if columns else []


def as_csv(cells: list[list[Cell]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(cells)
    return text.getvalue().encode()


def as_xlsx(title: str, cells: list[list[Cell]]) -> bytes:
    from openpyxl import Workbook

    book, file = Workbook(), io.BytesIO()
    book.properties.title = title
    for row, values in enumerate(cells, 1):
        for column, value in enumerate(values, 1):
            # Text that starts with `=` would otherwise become a formula.
            book.worksheets[0].cell(row, column, value).data_type = "s" if isinstance(value, str) else "n"
    book.save(file)
    return file.getvalue()


def as_pdf(title: str, cells: list[list[Cell]]) -> bytes:
    from reportlab.lib.pagesizes import A4, landscape
    from reportlab.lib.styles import getSampleStyleSheet
    from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

    styles, file = getSampleStyleSheet(), io.BytesIO()
    lines = [[Paragraph(escape(str(cell)), styles["BodyText"]) for cell in row] for row in cells]
    body = Table(lines, repeatRows=1) if lines else Paragraph("There are no rows.", styles["BodyText"])
    page = SimpleDocTemplate(file, pagesize=landscape(A4), title=title, invariant=True, pageCompression=0)
    page.build([Paragraph(escape(title), styles["Title"]), body])
    return file.getvalue()


def _cell(value: object) -> Cell:
    if value is None:
        return ""
    return value if isinstance(value, Cell) and not isinstance(value, bool) else canonical(value)
