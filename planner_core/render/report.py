"""The review report: one page, with no script and no link out, for people outside the workbench."""

from collections.abc import Iterator, Sequence

from markupsafe import Markup

from planner_core.analysis.coverage import Coverage
from planner_core.analysis.examination import Examination
from planner_core.flows import Definition, Event, Flow
from planner_core.render import html, tables
from planner_core.render.graph import draw_diff
from planner_core.render.html import tag
from planner_core.render.outcomes import Comparison
from planner_core.render.records import event_sentence
from planner_core.render.sentences import Narrator
from planner_core.render.sheets import figure, sheet, steps, title
from planner_core.render.signoff import other_changes
from planner_core.render.terms import terms
from planner_core.render.trials import ToldPaths
from planner_core.render.words import listed

_PAGE = Markup(
    '<!doctype html>\n<html lang="en"><head><meta charset="utf-8">'
    '<meta name="viewport" content="width=device-width, initial-scale=1">'
    """<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">"""
    "<title>{}</title></head><body>{}</body></html>\n"
)


def report(
    definition: Definition,
    standing: str,
    narrator: Narrator,
    examined: Examination,
    coverage: Coverage | None,
    authors: Sequence[str],
    events: Sequence[Event],
    *more: Markup | None,
) -> str:
    """`standing` says in a sentence what the plan is today. `more` stands before its steps."""
    marks = [("Revision", definition.revision), ("Plan's hash", definition.plan_hash)]
    body = sheet(
        title(definition.name, level="h1"),
        tag("div", standing),
        tag("h3", "The most that it can do"),
        html.worst(narrator),
        tables.verdicts(examined, narrator),
        tag("h3", "What it is for"),
        terms(definition, narrator, coverage),
        *more,
        tag("h3", "Step by step"),
        html.findings(coverage.findings, narrator) if coverage else None,
        steps(narrator),
        tag("h3", "Every path"),
        tables.paths(ToldPaths(examined.paths, narrator)),
        tag("h3", "Who wrote it, and who decided"),
        tag("div", f"Written by {listed(authors)}."),
        *(tag("div", event_sentence(event), kind="typed") for event in events),
        tag("h3", "For the record"),
        html.pairs((name, tag("code", value)) for name, value in marks),
        tag("pre", definition.plan.text),
        tag(
            "div",
            html.prose("This page is not signed. The flow's file is, and `plandesk verify` checks it."),
            kind="quiet",
        ),
    )
    return str(_PAGE.format(f"{definition.name} · Plandesk", body))


def since(was: Flow, now: Definition, changes: Comparison) -> Iterator[Markup | None]:
    yield tag("h3", f"Changes from version {was.version}")
    yield tables.differences(changes) if changes.diff else None
    yield figure(html.changes(changes), draw_diff(changes))
    yield html.notice("warning", "Beside the steps", *others) if (others := other_changes(was, now)) else None
