"""What an approval binds beside the plan's steps, as HTML."""

from markupsafe import Markup

from planner_core.analysis.coverage import Coverage
from planner_core.flows import Definition
from planner_core.plan import Plan
from planner_core.render import html, triggers
from planner_core.render.html import tag
from planner_core.render.sentences import Narrator
from planner_core.request import DEFAULT_TENANT


def given(plan: Plan) -> list[tuple[object, object]]:
    inputs = [plan.inputs[name].named(name) for name in plan.input_types]
    return [("Given each run", html.fields(inputs))] if inputs else []


def terms(definition: Definition, narrator: Narrator, coverage: Coverage | None = None) -> Markup:
    """What an approval binds beside the plan itself."""
    rows: list[tuple[object, object]] = [
        ("Request", html.request(definition.request or "None. The plan was written by hand.", coverage, narrator)),
        ("It answers", triggers.answers(definition)),
        *given(definition.plan),
        *([("Only for tenant", definition.tenant)] if definition.tenant != DEFAULT_TENANT else []),
        ("Catalog", f"version {definition.capability_map_version}"),
    ]
    return tag(
        "div",
        html.pairs(rows),
        html.gaps(definition.gaps, "It cannot be approved until the author plans or waives this."),
        kind="stack",
    )
