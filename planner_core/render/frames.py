"""A DataFrame as the bytes of a file, or as plain rows."""

import csv
import re
from typing import TYPE_CHECKING, Any

from planner_core.errors import InputError

if TYPE_CHECKING:
    from pandas import DataFrame

FORMATS = {"csv": "text/csv", "parquet": "application/vnd.apache.parquet"}

_FORMULA = re.compile(r"[\t\r\n]|[\s\x00-\x1f]*[=+\-@＝＋－＠]")


def as_file(frame: DataFrame, format: str) -> bytes:
    """In a CSV, an apostrophe goes before text that a spreadsheet would run as a formula."""
    if format not in FORMATS:
        raise InputError(f"A table cannot be saved as `{format[:20]}`.", "End the file's name in .csv or .parquet.")
    if format == "parquet":
        return frame.to_parquet(index=False)
    texts = frame.select_dtypes(exclude=["number", "bool", "datetime", "datetimetz"])
    safe = frame.assign(**{str(name): texts[name].astype(object).map(_as_text) for name in texts})
    return safe.rename(columns=_as_text).to_csv(index=False, quoting=csv.QUOTE_NONNUMERIC).encode("utf-8-sig")


def rows(frame: DataFrame) -> list[dict[Any, Any]]:
    """What is missing is None, and a list is a list."""
    found = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return [{name: _plain(cell) for name, cell in row.items()} for row in found]


def _plain(cell: Any) -> Any:
    return cell.tolist() if hasattr(cell, "tolist") else cell


def _as_text(cell: Any) -> Any:
    if isinstance(cell := _plain(cell), list):
        cell = "\n".join(map(str, cell))
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell
