"""Commands that read telemetry and set the prices behind it."""

from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from planner_core.errors import InputError
from workbench.cli.command import Commands, Desk, MaybeWho

if TYPE_CHECKING:
    from pandas import DataFrame

    from workbench.cli.terminal import Terminal

Day = Annotated[datetime | None, typer.Option(formats=["%Y-%m-%d"], metavar="DAY", help="In UTC, and included.")]
Only = Annotated[str | None, typer.Option(help="Only this one.")]
Save = Annotated[Path | None, typer.Option(metavar="PATH", help="Save the table as a .csv or .parquet file.")]
Model = Annotated[str, typer.Argument(help="As in the settings: provider:name.")]
Dollars = Annotated[float, typer.Option(metavar="DOLLARS", help="For a million tokens.")]

_SHOWN = 10


def telemetry(
    desk: Desk,
    table: Annotated[str | None, typer.Argument(help="One table, such as drafts, in place of the answers.")] = None,
    days: Annotated[int | None, typer.Option(min=1, max=36_500, help="Only the last so many days.")] = None,
    since: Day = None,
    until: Day = None,
    tenant: Only = None,
    planner: Annotated[str | None, typer.Option(help="Who answered: rules, cache, model, offline...")] = None,
    model: Only = None,
    catalog_version: Only = None,
    out: Save = None,
) -> None:
    """Show who answered the requests, at what cost, why drafts fail, what is missing and how reviews go."""
    from planner_core.render.answers import QUESTIONS
    from planner_core.workspace.measuring import TABLES

    if days and since:
        raise InputError("--days and --since both say where to start.", "Give one of them.")
    start = datetime.now(UTC) - timedelta(days) if days else since
    end = until and datetime.combine(until, datetime.max.time())
    measured = desk.workspace.telemetry(
        start, tenant, until=end, planner=planner, model=model, catalog_version=catalog_version
    )
    if table or out:
        every_draft = out and table in (None, "drafts")
        _give(desk, measured.behind(None) if every_draft else measured[table or "drafts"], out, camel=True)
        return
    answers = {name: question.answer(measured.__getitem__) for name, question in QUESTIONS.items()}

    def tell(terminal: Terminal) -> None:
        if measured.drafts.empty and measured.waits.empty:
            terminal.say("No draft matches. Make one with `plandesk draft`, or widen the filters.")
            return
        for name, answer in answers.items():
            terminal.say(QUESTIONS[name].text, "bold")
            terminal.say(answer.sentence)
            if answer.rows:
                terminal.table(answer.headers, (row.cells for row in answer.rows[:_SHOWN]))
            terminal.say()

    sentences = {name: answer.sentence for name, answer in answers.items()}
    desk.answer({"answers": sentences, **{name: _rows(measured[name], camel=True) for name in TABLES}}, tell)


def sql(desk: Desk, query: str, out: Save = None) -> None:
    """Run one SELECT over the views: drafts, model_calls, uncovered, faults, reviews, flows, ledger and prices."""
    _give(desk, desk.workspace.sql(query), out)


def prices(desk: Desk) -> None:
    """List the prices, in dollars for a million tokens."""
    found = desk.workspace.prices
    rows = [(model, f"{price.prompt:g}", f"{price.answer:g}") for model, price in found.items()]
    none = "No price is set, so costs are unknown. Set one with `plandesk prices set`."
    desk.answer({"prices": found}, lambda out: out.table(["Model", "Prompt", "Answer"], rows, none))


def set_price(desk: Desk, model: Model, prompt: Dollars, answer: Dollars, by: MaybeWho = None) -> None:
    """Say what a model costs. It applies to past drafts too."""
    desk.workspace.set_price(model, prompt, answer, by=by)
    prices(desk)


def remove_price(desk: Desk, model: Model, by: MaybeWho = None) -> None:
    """Make a model's cost unknown again."""
    desk.workspace.remove_price(model, by=by)
    prices(desk)


def _give(desk: Desk, frame: DataFrame, out: Path | None, *, camel: bool = False) -> None:
    from planner_core.render.frames import as_file
    from planner_core.render.words import counted

    if out:
        desk.write(out, as_file(frame, out.suffix[1:].lower()))
        wrote = f"Wrote {counted(len(frame), 'row')} to {out}."
        desk.answer({"out": str(out), "rows": len(frame)}, lambda terminal: terminal.say(wrote, "green"))
    else:
        found = _rows(frame, camel=camel)
        cells = (list(row.values()) for row in found)
        desk.answer({"rows": found}, lambda terminal: terminal.table(list(frame.columns), cells, "No rows."))


def _rows(frame: DataFrame, *, camel: bool) -> list[dict[str, object]]:
    from pydantic.alias_generators import to_camel
    from pydantic_core import to_jsonable_python

    from planner_core.render.frames import rows

    found = rows(frame.rename(columns=to_camel) if camel else frame)
    plain: list[dict[str, object]] = to_jsonable_python(found, fallback=str, bytes_mode="hex", inf_nan_mode="strings")
    return plain


COMMANDS: Commands = {
    "telemetry": telemetry,
    "sql": sql,
    "prices list": prices,
    "prices set": set_price,
    "prices remove": remove_price,
}
