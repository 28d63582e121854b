"""What the catalog's commands answer, as JSON and for a terminal."""

from collections import Counter
from collections.abc import Sequence
from itertools import groupby
from typing import TYPE_CHECKING

from planner_core.catalog import Capability, Catalog
from planner_core.catalog.changes import CatalogChange
from planner_core.catalog.fields import by_path, innermost
from planner_core.catalog.imported import Note, shortened, some
from planner_core.catalog.lint import Flaw
from planner_core.catalog.recipe import CatalogSource, Recipe
from planner_core.flows.drift import Drift
from planner_core.render.catalogs import GRADE_ADVICE, changes_sentence, flows_sentence, source_sentence
from planner_core.render.words import EFFECTS, counted, listed
from planner_core.workspace.cataloguing import CatalogDiff, CatalogUpdate

if TYPE_CHECKING:
    from workbench.cli.terminal import Terminal

_FEW = 20
_MOST_IN_A_TABLE = 100
"""A longer list is a line a capability, which is quicker to draw and can be searched."""
_STYLES = {"major": "red", "minor": "green", "patch": "dim", "broken": "red", "needs a look": "yellow"}


def source_report(source: CatalogSource) -> dict[str, object]:
    return {
        **source.model_dump(include={"name", "file", "title", "format", "namespace"}),
        "offered": len(source.offered.capabilities),
        "imported": list(map(source.full_id, source.in_use)),
        **{kind: [note for note in source.report if note.kind == kind] for kind in ("changed", "skipped")},
        "annotations": {id: one.model_dump(exclude_defaults=True) for id, one in source.annotations.items()},
    }


def diff_report(diff: CatalogDiff) -> dict[str, object]:
    return {"level": diff.level, "changes": diff.changes, "flows": diff.flows}


def update_report(update: CatalogUpdate) -> dict[str, object]:
    return {
        "version": update.new.version,
        "previousVersion": update.old.version,
        "capabilities": len(update.new.capabilities),
        "summary": update.summary,
        "saved": update.saved,
        "unfitPolicies": update.unfit,
        "driftedFlows": [flow.flow for flow in update.flows if flow.reasons],
        **({"source": source_report(update.source)} if update.source else {}),
        **diff_report(update),
        **({"changes": []} if update.from_samples else {}),
    }


def tell_update(out: Terminal, update: CatalogUpdate, dry_run: bool) -> None:
    out.say(f"{update.summary}.", "bold")
    if source := update.source:
        out.say(source_sentence(source))
        if _notes(out, source.report, _FEW, 3):
            out.say(f"  `plandesk catalog sources {source.name} --all` has the whole report.", "dim")
        if unknown := sum(one.effect == "unknown" for one in source.capabilities):
            told = f"The effect of {counted(unknown, 'capability')} is unknown, and is reviewed as irreversible."
            out.say(f"{told} `plandesk catalog lint` has suggestions, and `catalog annotate` sets it.", "yellow")
    if update.from_samples:
        out.say("It takes the place of the samples.")
    else:
        out.say(changes_sentence(update.changes))
        _changes(out, [one for one in update.changes if one.kind != "added" and one.level != "patch"], _FEW)
    _flows(out, update.flows, update.affected)
    for sentence in update.unfit:
        out.say(sentence, "red")
    state = f"version {update.new.version}: {counted(len(update.new.capabilities), 'capability')}"
    if update.saved:
        out.say(f"The catalog is now {state}. `plandesk catalog restore` undoes this.", "green")
    else:
        out.say(f"Nothing was changed. The catalog {'would be' if dry_run else 'is still'} {state}.")


def tell_diff(out: Terminal, diff: CatalogDiff, everything: bool) -> None:
    out.say(changes_sentence(diff.changes) + f" That is a {diff.level} change." * bool(diff.level), "bold")
    grave = sum(change.level == "major" for change in diff.changes)
    if _changes(out, diff.changes, None if everything else max(grave, _FEW)):
        out.say("  --all lists them.", "dim")
    _flows(out, diff.flows, diff.flows)


def _changes(out: Terminal, changes: Sequence[CatalogChange], most: int | None) -> bool:
    """Whether some were left out."""
    for change in changes[:most]:
        out.say(f"  {change.level}: {change.message}", _STYLES[change.level])
    if rest := len(changes) - len(changes[:most]):
        out.say(f"  And {rest:,} more.", "dim")
    return bool(rest)


def _flows(out: Terminal, flows: Sequence[Drift], named: Sequence[Drift]) -> None:
    if flows:
        out.say(flows_sentence(flows) if named else "No approved flow is affected.", "bold")
    for flow in named:
        told = " ".join([*flow.reasons, GRADE_ADVICE[flow.grade]])
        out.say(f"  {flow.flow}: {flow.grade}. {told}", _STYLES.get(flow.grade, ""))


def _notes(out: Terminal, notes: Sequence[Note], most: int, most_named: int) -> bool:
    """Whether any was left out."""
    for note in sorted(notes, key=lambda note: note.kind != "skipped")[:most]:
        style = "yellow" if note.kind == "skipped" else ""
        out.say(f"  {note.kind.capitalize()} {some(note.subjects, most_named)}: {note.reason}", style)
    return len(notes) > most or any(len(note.subjects) > most_named for note in notes)


def tell_sources(out: Terminal, recipe: Recipe) -> None:
    rows = (
        (one.name, one.format, one.namespace, f"{len(one.in_use):,} of {len(one.offered.by_id):,}", one.file)
        for one in recipe.sources
    )
    empty = "The catalog is the samples. `plandesk catalog import FILE` adds a source of your own."
    out.table(["Source", "Format", "Namespace", "Chosen", "File"], rows, empty)


def tell_source(out: Terminal, source: CatalogSource, everything: bool) -> None:
    used = set(source.in_use)
    rows = (
        (one.id, "yes" * (one.id in used), at and f"{at.method} {at.path}", shortened(one.description, 80))
        for one in source.offered.capabilities
        for at in [source.operations.get(one.id)]
    )
    out.table(["Id", "Chosen", "Operation", "Description"], rows)
    out.say(source_sentence(source), "bold")
    most = max((len(note.subjects) for note in source.report), default=0) if everything else 6
    if _notes(out, source.report, len(source.report), most):
        out.say("  --all names them all.", "dim")


def tell_catalog(out: Terminal, catalog: Catalog) -> None:
    rows = [(one.id, one.effect, shortened(one.description, 160)) for one in catalog.capabilities]
    if len(rows) <= _MOST_IN_A_TABLE:
        out.table([f"Catalog {catalog.version}", "Effect", "Description"], rows, "This tenant has no capability.")
    else:
        out.say("\n".join([f"Catalog {catalog.version}", *("{:40}  {:12}  {}".format(*row) for row in rows)]))


def tell_capability(out: Terminal, one: Capability) -> None:
    out.say(f"{one.id}: {EFFECTS[one.effect]}" + f", only for {listed(one.tenants)}" * bool(one.tenants), "bold")
    out.say(" ".join([one.description, *(f"“{phrase}”" for phrase in one.examples)]))
    for side, fields in (("Input", one.inputs), ("Output", one.outputs)):
        rows = (
            (
                path + "*" * field.required,
                field.noun + f", in {field.unit}" * bool(field.unit),
                some(map(str, innermost(field).enum)),
                shortened(field.description, 100),
            )
            for path, field in by_path(fields)
        )
        out.say()
        out.table([side, "Type", "Choices", "Description"], rows, f"No {side.lower()} is declared.")


def tell_flaws(out: Terminal, flaws: Sequence[Flaw], everything: bool) -> None:
    groups = [list(own) for _, own in groupby(flaws, lambda flaw: flaw.capability)]
    shown = [own for at, own in enumerate(groups) if everything or at < _FEW or own[0].severity == "error"]
    for own in shown:
        out.say(own[0].capability + f" (spoiled {counted(own[0].spoiled, 'draft')})" * bool(own[0].spoiled), "bold")
        for flaw in own:
            out.say(f"  {flaw.code}: {flaw.message} {flaw.fix}", "red" if flaw.severity == "error" else "")
    if len(shown) < len(groups):
        out.say(f"And {len(groups) - len(shown):,} more, which --all lists.", "dim")
    if not flaws:
        out.say("Nothing to improve.", "green")
        return
    counts = ", ".join(f"{count:,} {code}" for code, count in Counter(flaw.code for flaw in flaws).most_common())
    out.say(f"{counted(len(flaws), 'finding')}: {counts}. `plandesk catalog annotate` mends them.")
