"""A catalog as a spreadsheet: a row for each input and output, or a row for each capability."""

import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from typing import Any, Literal

from planner_core.catalog.capability import Capability, Catalog
from planner_core.catalog.credentials import without_credentials
from planner_core.catalog.fields import declared, innermost, overlaid, placed, typed
from planner_core.catalog.imported import Imported, Report
from planner_core.catalog.native import capability_from
from planner_core.documents import parse_json
from planner_core.documents.tables import TITLE_ROWS, Rows, write_csv, write_workbook
from planner_core.errors import InputError
from planner_core.hashing import canonical
from planner_core.language import Field, Shape

type SheetFormat = Literal["xlsx", "csv"]

_HINTS = {
    "Capability": "Its name. Leave it blank to go on with the capability above.",
    "Description": "What it does, in a sentence. Planners choose by it.",
    "Effect": "read, write or irreversible. If blank, it is reviewed as irreversible.",
    "Direction": "Whether this row is an input or an output.",
    "Field": "The input's or output's name. One inside another is written address.city.",
    "Type": "text, number, integer, boolean, object, any, or “list of” one of those.",
    "Required": "yes, if the input must be given.",
    "Unit": "What a number counts, such as cents or days.",
    "Choices": "The allowed values, with | between them.",
    "Field description": "What the value means.",
    "Nullable": "yes, if the value may be empty (null).",
    "Tenants": "Who may use it, with | between them. Blank is everyone.",
    "Idempotent": "yes, if calling it twice is as good as once.",
    "Examples": "Phrases with which people ask for it, with | between them.",
}
_OTHER_HEADERS = {
    "Capability": "id name capabilityid capabilityname action actionname operation operationid tool toolname function",
    "Description": "capabilitydescription whatitdoes summary purpose",
    "Effect": "effects sideeffect sideeffects",
    "Direction": "inout inputoutput inputoroutput side kind",
    "Field": "fieldname parameter parametername param",
    "Type": "fieldtype datatype",
    "Required": "mandatory isrequired",
    "Unit": "units",
    "Choices": "enum allowedvalues values options",
    "Field description": "parameterdescription meaning",
    "Nullable": "",
    "Tenants": "tenant",
    "Idempotent": "",
    "Examples": "example examplephrases phrases",
    "Inputs": "input parameters params arguments takes",
    "Outputs": "output returns gives",
}
_COLUMNS = {
    spelling: column
    for column, others in _OTHER_HEADERS.items()
    for spelling in (column.lower().replace(" ", ""), *others.split())
}
_OF_A_FIELD = ("Direction", "Type", "Required", "Unit", "Choices", "Field description", "Nullable")
_FLAGS = dict.fromkeys(("yes", "y", "true", "1", "x", "✓", "required"), True) | dict.fromkeys(
    ("no", "n", "false", "0", "", "-", "optional"), False
)
_EFFECTS = {"read-only": "read", "read only": "read", "r": "read", "w": "write", "destructive": "irreversible"}
_EVERYONE = ("all", "any", "everyone", "*")
_NOTHING = ("", "-", "–", "—", "none", "n/a", "nothing")
_SIDES = {word: f"{side}puts" for side in ("in", "out") for word in (side, f"{side}put", f"{side}puts")}

TEMPLATE = Catalog(
    capabilities=(
        Capability(
            id="lookup_order",
            description="Fetches an order by its number.",
            effect="read",
            idempotent=True,
            examples=("find the order", "look up an order"),
            inputs=(Field(name="orderId", type="string", required=True, description="The order's number"),),
            outputs=tuple(map(declared, ("total: number in euros", "status: pending|delivered", "items[].sku: text"))),
        ),
        Capability(
            id="refund_order",
            description="Pays money back to the buyer of an order.",
            effect="irreversible",
            inputs=tuple(map(declared, ("orderId*: text", "amount*: number in euros"))),
            outputs=(declared("refundId: text"),),
        ),
    )
)

_Row = tuple[int, dict[str, str]]


def _column(header: str) -> str | None:
    return _COLUMNS.get(re.sub(r"\(.*\)|[\W_]", "", header.casefold()))


def is_header(row: Sequence[str]) -> bool:
    columns = set(map(_column, row)) - {None}
    return "Capability" in columns and len(columns) > 1


def no_header(name: str) -> InputError:
    return InputError(
        f"{name} has no header row with a Capability column and another, such as Description.",
        "Start from the template, which `plandesk catalog template` and the Catalog page give.",
    )


def read_sheets(sheets: dict[str, Rows], name: str, format: str) -> Imported:
    report, groups = Report(name), dict[str, list[_Row]]()
    headed = {
        title: next((at for at, row in enumerate(rows[:TITLE_ROWS]) if is_header(row)), None)
        for title, rows in sheets.items()
    }
    if all(at is None for at in headed.values()):
        raise no_header(name)
    for title, at in headed.items():
        if at is None:
            if any(map(any, sheets[title])):
                report.note("skipped", "The sheet has no header row with a Capability column.", title)
            continue
        id = ""
        for number, row in _rows(sheets[title], at, report):
            # A row with a description of its own is a capability whose name was forgotten, not more of the one above.
            id = row.get("Capability") or (id if not row.keys() & {"Effect", "Inputs", "Outputs"} else "")
            if id and not row.get("Capability") and "Description" in row and "Field" not in row:
                id = ""
            if id:
                groups.setdefault(id, []).append((number, row))
            else:
                report.note("skipped", "The row names no capability.", f"row {number}")
    report.expect(len(groups))
    for id, rows in groups.items():
        with report.reading(id):
            if all(row.keys() == {"Capability"} for _, row in rows):
                raise InputError("Its row holds nothing but a name, as a heading or a footer does.")
            report.add(_capability(id, rows, report))
    return report.finished(format)


def _rows(rows: Rows, at: int, report: Report) -> Iterator[_Row]:
    """Each row that holds anything, by column, with its number."""
    headers = [header.strip() for header in rows[at]]
    columns = list(map(_column, headers))
    named = [at for at, header in enumerate(headers) if header.casefold() == "name"]
    if named and columns.count("Capability") > 1:
        columns[named[0]] = "Field" if "Direction" in columns and "Field" not in columns else None
    for header, column in zip(headers, columns, strict=True):
        if column and columns.count(column) > 1:
            raise InputError(f"{report.file}: Two columns mean “{column}”.", f"Rename or remove “{header}”.")
        if not column and get_close_matches(header.casefold(), ["tenants"], cutoff=0.7):
            raise InputError(f"{report.file}: There is no column “{header}”.", "Did you mean “Tenants”?")
        if header and not column:
            report.note("skipped", "The column is not one of the template's.", header)
    for number, row in enumerate(rows[at + 1 :], at + 2):
        cells = [cell.strip() for cell in row]
        if any(cells[len(headers) :]):
            raise InputError(
                f"{report.file}, row {number}: It has more cells than the header.",
                "Give each column a header, and put quotes around a text that holds the delimiter.",
            )
        found = {column: cell for column, cell in zip(columns, cells, strict=False) if column and cell}
        if found and cells[: len(headers)] != headers:
            yield number, found


def _capability(id: str, rows: list[_Row], report: Report) -> Capability:
    stated: dict[str, Any] = {}
    sides: dict[str, dict[str, Field]] = {"inputs": {}, "outputs": {}}
    for number, row in rows:
        try:
            if "Field" in row and "Capability" not in row and "Description" in row and "Field description" not in row:
                row["Field description"] = row.pop("Description")
            for key, value in _stated(row):
                if stated.setdefault(key, value) != value:
                    raise InputError(f"An earlier row gives it another value under “{key.title()}”.", "Keep one.")
            for side, field in _fields(row):
                earlier = [sides[side][field.name]] if field.name in sides[side] else []
                if earlier and earlier[0] != field and not innermost(field).fields and not innermost(earlier[0]).fields:
                    raise InputError(f"`{field.name}` is declared twice, in different ways.", "Keep one.")
                [sides[side][field.name]] = overlaid(earlier, [field])
        except InputError as error:
            raise InputError(f"Row {number}: {error.message}", error.fix) from None
    inputs = without_credentials(tuple(sides["inputs"].values()), report)
    given = {"inputs": inputs, "outputs": sides["outputs"].values()}
    fields = {side: [one.model_dump(exclude_defaults=True) for one in found] for side, found in given.items()}
    return capability_from({"id": id, **stated, **fields}, f"Row {rows[0][0]}")


def _stated(row: dict[str, str]) -> Iterator[tuple[str, Any]]:
    for column, cell in row.items():
        match column:
            case "Description":
                yield "description", " ".join(cell.split())
            case "Effect":
                yield "effect", _EFFECTS.get(cell.casefold(), cell.casefold())
            case "Idempotent":
                yield "idempotent", _flag(row, column)
            case "Tenants":
                yield "tenants", [] if cell.casefold() in _EVERYONE else _split(cell, "|\n;,")
            case "Examples":
                yield "examples", _split(cell, "|\n;")


def _fields(row: dict[str, str]) -> Iterator[tuple[str, Field]]:
    for column in ("Inputs", "Outputs"):
        lines = re.findall(r"(?:[^,;\n(]|\([^)]*\)?)+", row.get(column, ""))
        yield from ((column.lower(), declared(line)) for line in lines if line.strip().casefold() not in _NOTHING)
    if "Field" not in row:
        if stray := next((column for column in _OF_A_FIELD if column in row), None):
            raise InputError(f"It fills in “{stray}”, but names no field.", "Fill in “Field”.")
        return
    if not (side := _SIDES.get(row.get("Direction", "").casefold())):
        raise InputError(f"It does not say whether `{row['Field']}` is an input or an output.", "Fill in “Direction”.")
    shape = typed(row.get("Type") or ("text" if "Choices" in row else ""))
    if "Choices" in row:
        shape = _with_choices(shape, row["Choices"])
    about = {"description": " ".join(row.get("Field description", "").split()), "unit": row.get("Unit", shape.unit)}
    shape = shape.model_copy(update=about | {"nullable": shape.nullable or _flag(row, "Nullable")})
    yield side, placed(row["Field"], shape, required=_flag(row, "Required"))


def _with_choices(shape: Shape, cell: str) -> Shape:
    if shape.items:
        return shape.model_copy(update={"items": _with_choices(shape.items, cell)})
    choices = _split(cell, "|\n;,")
    if shape.type in ("number", "integer", "boolean") and not cell.startswith("["):
        if shape.type == "number" and re.search(r"\d,\d", cell):
            raise InputError(f"The choices `{cell[:60]}` are ambiguous.", "Write 1.5 with a dot, and | between them.")
        choices = [parse_json(choice.lower(), f"The choice `{choice[:60]}`") for choice in choices]
    if any(isinstance(choice, list | dict) for choice in choices):
        raise InputError("A choice is a list or an object.", "List only text, numbers, true or false.")
    return shape.model_copy(update={"enum": tuple(choices)})


def _flag(row: dict[str, str], column: str) -> bool:
    if (flag := _FLAGS.get(row.get(column, "").casefold())) is None:
        raise InputError(f"“{column}” is `{row[column][:60]}`.", "Write yes or no.")
    return flag


def _split(cell: str, marks: str) -> list[Any]:
    """At the first of `marks` that the cell holds. A JSON list serves for values that hold one themselves."""
    if cell.startswith("[") and isinstance(listed := parse_json(cell, "The list"), list):
        return listed
    mark = next((mark for mark in marks if mark in cell), "|")
    return [part.strip() for part in cell.split(mark) if part.strip()]


def write_sheet(catalog: Catalog, format: SheetFormat) -> bytes:
    """In the template's layout, so that it can be edited and imported again."""
    rows = [list(_HINTS)]
    for one in catalog.capabilities:
        own = {"Description": one.description, "Effect": one.effect, "Idempotent": "yes" * one.idempotent}
        own |= {"Tenants": _joined(one.tenants), "Examples": _joined(one.examples)}
        fields = [*_field_rows(one.inputs, "input"), *_field_rows(one.outputs, "output")]
        for at, cells in enumerate(fields or [{}]):
            row = {"Capability": one.id, **cells, **({} if at else own)}
            rows.append([row.get(column, "") for column in _HINTS])
    choices = {"Effect": ("read", "write", "irreversible"), "Direction": ("input", "output")}
    choices |= dict.fromkeys(("Required", "Nullable", "Idempotent"), ("yes", "no"))
    return write_csv(rows) if format == "csv" else write_workbook(rows, "Capabilities", _HINTS, choices)


def _field_rows(fields: Iterable[Field], direction: str, above: str = "") -> Iterator[dict[str, str]]:
    for field in fields:
        path = above + field.name.replace(".", "\\.")
        yield {
            "Direction": direction,
            "Field": path,
            "Type": _type(field),
            "Required": "yes" * field.required,
            "Unit": field.unit or innermost(field).unit,
            "Choices": _joined(innermost(field).enum),
            "Field description": field.description,
            "Nullable": "yes" * field.nullable,
        }
        yield from _field_rows(innermost(field).fields, direction, f"{path}.")


def _type(shape: Shape) -> str:
    return (
        f"list of {_type(shape.items)}"
        if shape.items
        else {"string": "text", "array": "list"}.get(shape.type, shape.type)
    )


def _joined(values: Sequence[object]) -> str:
    simple = all(
        isinstance(value, str) and re.fullmatch(r"[^|;,\[\s](?:[^|;,\n]*[^|;,\s])?", value) for value in values
    )
    return " | ".join(map(str, values)) if simple else canonical(values)
