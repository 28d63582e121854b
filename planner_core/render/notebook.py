"""How each kind of thing shows itself in a notebook."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from markupsafe import Markup

from planner_core.catalog import Catalog
from planner_core.findings import Finding
from planner_core.flows import Definition, Flow, Review
from planner_core.plan import Plan
from planner_core.render import html, tables
from planner_core.render.graph import draw_diff, draw_plan
from planner_core.render.html import tag
from planner_core.render.outcomes import Comparison
from planner_core.render.records import event_sentence, origin, plan_name
from planner_core.render.sentences import Narrator
from planner_core.render.sheets import figure, sheet, steps, title
from planner_core.render.terms import terms
from planner_core.render.trials import ToldTrial
from planner_core.render.words import counted

if TYPE_CHECKING:
    from planner_core.planners.draft import Draft, DraftPlan
    from planner_core.workspace import Source

_MOST_CAPABILITIES = 50
_NO_CATALOG = Catalog(capabilities=())

Parts = Sequence[Markup | None]


def display(thing: object) -> str:
    return str(sheet(*next(_KINDS[kind.__name__] for kind in type(thing).__mro__ if kind.__name__ in _KINDS)(thing)))


def _draft(draft: Draft) -> Parts:
    plans = [draft.latest(plan) for plan in draft.every_plan.values() if not plan.edited_from]
    return [
        html.notice("warning" if draft.declines else "info", f"Draft {draft.id}", origin(draft), *draft.notes),
        *(html.notice("info", f"Question {at}", one.text) for at, one in enumerate(draft.questions, 1)),
        *(part for plan in plans for part in _draft_plan(plan, draft.goal)),
    ]


def _draft_plan(plan: DraftPlan, goal: str = "") -> Parts:
    narrator = Narrator(plan.plan, Catalog(capabilities=plan.capabilities))
    return [
        title(plan_name(plan.id), tag("code", plan.id)),
        tag("div", html.prose(plan.rationale)),
        html.request(goal, plan.coverage, narrator) if goal else None,
        html.notice("warning", "Not covered", *plan.uncovered) if plan.uncovered else None,
        html.findings(plan.findings, narrator),
        steps(narrator),
    ]


def _source(source: Source) -> Parts:
    narrator = Narrator(
        source.plan, source.definition.catalog if source.definition else Catalog(capabilities=source.capabilities)
    )
    return [
        title(source.ref),
        html.request(source.goal, source.coverage, narrator) if source.goal else None,
        steps(narrator),
    ]


def _plan(plan: Plan) -> Parts:
    return [figure(tag("pre", plan.text), draw_plan(Narrator(plan, _NO_CATALOG)))]


def _signed(definition: Definition, review: Review | None = None) -> Parts:
    narrator = Narrator(definition.plan, definition.catalog)
    return [html.worst(narrator), terms(definition, narrator, review.coverage if review else None), steps(narrator)]


def _flow(flow: Flow) -> Parts:
    approvals = (tag("div", event_sentence(event), kind="typed") for event in flow.approvals)
    return [title(flow.name, html.chip(f"version {flow.version}")), *approvals, *_signed(flow)]


def _review(review: Review) -> Parts:
    events = (tag("div", event_sentence(event), kind="typed") for event in review.events)
    return [title(review.name, html.chip(review.state)), *events, *_signed(review.definition, review)]


def _comparison(changes: Comparison) -> Parts:
    return [tables.differences(changes) if changes.diff else None, figure(html.changes(changes), draw_diff(changes))]


def _trial(told: ToldTrial) -> Parts:
    return [figure(tables.trial(told), draw_plan(told.narrator, run=told.trial.progress))]


def _findings(findings: Sequence[Finding]) -> Parts:
    rows = (
        (
            html.chip(one.severity, one.severity),
            tag("code", one.code),
            str(one.place),
            html.prose(f"{one.message} {one.fix}"),
        )
        for one in findings
    )
    table = tag("div", html.table(["", "Code", "Where", "Finding"], rows), kind="wrapped")
    return [table if findings else html.notice("success", "No findings.")]


def _catalog(catalog: Catalog) -> Parts:
    rest = len(catalog.capabilities) - _MOST_CAPABILITIES
    return [
        title(f"Catalog {catalog.version}", html.chip(counted(len(catalog.capabilities), "capability"))),
        *map(html.capability, catalog.capabilities[:_MOST_CAPABILITIES]),
        tag("div", f"And {rest:,} more.", kind="quiet") if rest > 0 else None,
    ]


_KINDS: dict[str, Callable[[Any], Parts]] = {
    "Catalog": _catalog,
    "Comparison": _comparison,
    "Draft": _draft,
    "DraftPlan": _draft_plan,
    "Findings": _findings,
    "Flow": _flow,
    "Plan": _plan,
    "Review": _review,
    "Source": _source,
    "ToldPaths": lambda told: [tables.paths(told)],
    "ToldRerun": lambda told: [tables.rerun(told)],
    "ToldTrial": _trial,
}
"""By name, since some of these classes stand above this module."""
