"""Commands on the catalog."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from planner_core.errors import InputError
from workbench.cli.command import Commands, Desk, MaybeWho, TenantOption

if TYPE_CHECKING:
    from planner_core import Catalog
    from planner_core.workspace.cataloguing import CatalogUpdate

_PATTERNS = "Ids, patterns such as 'chat_*', or tag:NAME. Repeat it, or use commas."

DryRun = Annotated[bool, typer.Option("--dry-run", help="Say what would change, and change nothing.")]
Everything = Annotated[bool, typer.Option("--all", help="List everything, not only the first few.")]
SourceArgument = Annotated[str, typer.Argument(metavar="SOURCE", help="Its name in `catalog sources`.")]
OnlyOption = Annotated[list[str] | None, typer.Option(metavar="IDS", help=f"Use only these. {_PATTERNS}")]
NamespaceOption = Annotated[str | None, typer.Option(metavar="WORD", help="Ids become WORD.id. '' is none.")]
OutOption = Annotated[Path, typer.Option(metavar="PATH", help="Its ending says the format.")]
Compared = Annotated[str, typer.Argument(help="Any file that can be imported, a stored version, or `current`.")]


def _many(metavar: str, help: str) -> Any:
    return typer.Option(metavar=metavar, help=f"{help} Repeat it for more.")


def list_(desk: Desk, tenant: TenantOption = None) -> None:
    """List the capabilities. With --json, this is a catalog file."""
    from workbench.cli.catalog_reports import tell_catalog

    catalog = desk.workspace.catalog.for_tenant(tenant) if tenant else desk.workspace.catalog
    desk.answer(catalog.document if desk.as_json else None, lambda out: tell_catalog(out, catalog))


def show(desk: Desk, id: Annotated[str, typer.Argument(metavar="ID")]) -> None:
    """Show one capability, with its inputs and outputs."""
    from planner_core.errors import suggest
    from workbench.cli.catalog_reports import tell_capability

    if not (one := (known := desk.workspace.catalog.by_id).get(id)):
        raise InputError(f"The catalog has no capability `{id}`.", suggest(id, known, "`catalog list` has them all."))
    desk.answer(one.model_dump(exclude_defaults=True), lambda out: tell_capability(out, one))


def import_(
    desk: Desk,
    file: Annotated[
        Path,
        typer.Argument(help="OpenAPI, Swagger, a list of tools, a sheet, a catalog file, or Python, which is run."),
    ],
    source: Annotated[str | None, typer.Option(metavar="NAME", help="The source to update or to add.")] = None,
    namespace: NamespaceOption = None,
    only: OnlyOption = None,
    replace: Annotated[bool, typer.Option("--replace", help="Remove every other source.")] = False,
    dry_run: DryRun = False,
    who: MaybeWho = None,
) -> None:
    """Add a file to the catalog, or update the source that it is a new edition of."""
    update = desk.workspace.import_catalog(
        file, source=source, namespace=namespace, only=_split(only) or None, alone=replace, by=who, dry_run=dry_run
    )
    _answer(desk, update, dry_run)


def sources(
    desk: Desk, name: Annotated[str | None, typer.Argument(metavar="[SOURCE]")] = None, everything: Everything = False
) -> None:
    """List the sources, or all that one offers and the report of its import."""
    from workbench.cli.catalog_reports import source_report, tell_source, tell_sources

    recipe = desk.workspace.recipe
    if name:
        source = recipe.source(name)
        desk.answer(source_report(source), lambda out: tell_source(out, source, everything))
    else:
        desk.answer({"sources": list(map(source_report, recipe.sources))}, lambda out: tell_sources(out, recipe))


def choose(
    desk: Desk,
    source: SourceArgument,
    only: OnlyOption = None,
    add: Annotated[list[str] | None, typer.Option(metavar="IDS", help="Use these too.")] = None,
    drop: Annotated[list[str] | None, typer.Option(metavar="IDS", help="Stop using these.")] = None,
    namespace: NamespaceOption = None,
    dry_run: DryRun = False,
    who: MaybeWho = None,
) -> None:
    """Choose which of a source's capabilities are used, or give it a namespace."""
    if not (only or add or drop or namespace is not None):
        raise InputError("Nothing is chosen.", "Give --only, --add, --drop or --namespace. --only '*' is everything.")
    update = desk.workspace.choose(
        source, _split(only) or None, add=_split(add), drop=_split(drop), namespace=namespace, by=who, dry_run=dry_run
    )
    _answer(desk, update, dry_run)


def annotate(
    desk: Desk,
    ids: Annotated[list[str], typer.Argument(metavar="ID...", help="Ids, or patterns such as 'slack.*'.")],
    effect: Annotated[str | None, typer.Option(help="read, write, irreversible, or `suggested` where unknown.")] = None,
    description: Annotated[str | None, typer.Option(metavar="TEXT", help="What it does.")] = None,
    output: Annotated[list[str] | None, _many("FIELD", "Such as 'total: number in euros' or 'state: on|off'.")] = None,
    sample: Annotated[Path | None, typer.Option(metavar="FILE", help="A response to take the outputs from.")] = None,
    input: Annotated[list[str] | None, _many("FIELD", "An input that the source lacks, or has wrong.")] = None,
    unit: Annotated[list[str] | None, _many("FIELD=UNIT", "Such as amount=cents or outputs.fee=euros.")] = None,
    require: Annotated[list[str] | None, _many("INPUT", "An input that must be given.")] = None,
    hide: Annotated[list[str] | None, _many("INPUT", "An input that the handler supplies.")] = None,
    example: Annotated[list[str] | None, _many("PHRASE", "How people ask for it.")] = None,
    tenant: Annotated[list[str] | None, _many("NAME", "Who alone may use it. '*' is everyone.")] = None,
    idempotent: Annotated[bool | None, typer.Option(help="Whether it is safe to retry.")] = None,
    clear: Annotated[bool, typer.Option("--clear", help="First forget its earlier annotations.")] = False,
    dry_run: DryRun = False,
    who: MaybeWho = None,
) -> None:
    """Add what the source does not say. It is kept when the source is imported again."""
    from planner_core.catalog.annotations import Annotation, outputs_of
    from planner_core.catalog.fields import declared, overlaid
    from planner_core.documents import read_document

    if effect not in (None, "read", "write", "irreversible", "unknown", "suggested"):
        raise InputError(f"There is no effect `{effect}`.", "Choose from read, write, irreversible and suggested.")
    if wrong := next((pair for pair in unit or () if "=" not in pair), None):
        raise InputError(f"--unit {wrong} names no field.", "Write it like --unit amount=cents.")
    stated: dict[str, Any] = {
        "effect": None if effect == "suggested" else effect,
        "description": description,
        "outputs": overlaid(outputs_of(read_document(sample)) if sample else (), list(map(declared, output or ()))),
        "inputs": overlaid((), list(map(declared, input or ()))),
        "units": {path.strip(): name for path, _, name in (pair.partition("=") for pair in unit or ())},
        "required": dict.fromkeys(_split(require), True),
        "hidden": dict.fromkeys(_split(hide), True),
        "tenants": None if not tenant else () if tenant == ["*"] else _split(tenant),
        "idempotent": idempotent,
    }
    if Annotation(**stated) == Annotation() and not (clear or effect or example):
        raise InputError("There is nothing to annotate it with.", "Give an option, such as --effect read.")
    update = desk.workspace.annotate(
        dict.fromkeys(ids, Annotation(**stated)),
        afresh=clear,
        more_examples=example or (),
        guess_effects=effect == "suggested",
        by=who,
        dry_run=dry_run,
    )
    _answer(desk, update, dry_run)


def remove(desk: Desk, source: SourceArgument, dry_run: DryRun = False, who: MaybeWho = None) -> None:
    """Take a source out of the catalog."""
    _answer(desk, desk.workspace.remove_source(source, by=who, dry_run=dry_run), dry_run)


def restore(
    desk: Desk,
    version: Annotated[str | None, typer.Argument(metavar="[VERSION]")] = None,
    dry_run: DryRun = False,
    who: MaybeWho = None,
) -> None:
    """Undo the last change to the catalog, or go back to a version."""
    _answer(desk, desk.workspace.restore_catalog(version, by=who, dry_run=dry_run), dry_run)


def history(desk: Desk) -> None:
    """List the versions of the catalog."""
    editions = desk.workspace.catalog_history()
    keys = ("version", "at", "by", "capabilities", "summary")
    rows = [(one.version, f"{one.at:%Y-%m-%d %H:%M}", one.by, one.capabilities, one.summary) for one in editions]
    desk.answer(
        {"versions": [{key: getattr(one, key) for key in keys} for one in editions]},
        lambda out: out.table(["Version", "UTC", "By", "Capabilities", "Change"], rows, "Nothing has been imported."),
    )


def diff(desk: Desk, old: Compared, new: Compared, everything: Everything = False) -> None:
    """Say what differs between two catalogs, and which approved flows it breaks."""
    from workbench.cli.catalog_reports import diff_report, tell_diff

    found = desk.workspace.catalog_diff(old, new)
    desk.answer(diff_report(found), lambda out: tell_diff(out, found, everything), failed=bool(found.changes))


def lint(desk: Desk, everything: Everything = False) -> None:
    """Find what misleads planners, ranked by the drafts that each capability has spoiled."""
    from workbench.cli.catalog_reports import tell_flaws

    flaws = desk.workspace.lint_catalog()
    failed = any(flaw.severity == "error" for flaw in flaws)
    desk.answer({"findings": flaws}, lambda out: tell_flaws(out, flaws, everything), failed=failed)


def template(desk: Desk, out: OutOption = Path("capabilities.xlsx")) -> None:
    """Write a sheet to fill in and import, as .xlsx or .csv."""
    from planner_core.catalog.sheets import TEMPLATE

    if out.exists():
        raise InputError(f"{out} exists, and may have been filled in.", "Name another file with --out.")
    _write(desk, TEMPLATE, out)


def export(desk: Desk, out: OutOption) -> None:
    """Write the catalog as .json, .yaml, .xlsx or .csv."""
    _write(desk, desk.workspace.catalog, out)


def _write(desk: Desk, catalog: Catalog, out: Path) -> None:
    from planner_core.catalog.formats import write_catalog

    desk.write(out, write_catalog(catalog, out.suffix))
    desk.answer({"out": str(out)}, lambda terminal: terminal.say(f"Wrote {out}."))


def _split(options: Sequence[str] | None) -> list[str]:
    return [part.strip() for option in options or () for part in option.split(",") if part.strip()]


def _answer(desk: Desk, update: CatalogUpdate, dry_run: bool) -> None:
    from workbench.cli.catalog_reports import tell_update, update_report

    desk.answer(update_report(update), lambda out: tell_update(out, update, dry_run))


COMMANDS: Commands = {
    f"catalog {action.__name__.rstrip('_')}": action
    for action in (
        list_,
        show,
        import_,
        sources,
        choose,
        annotate,
        lint,
        diff,
        history,
        restore,
        remove,
        template,
        export,
    )
}
