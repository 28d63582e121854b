"""Trying one case: a form of what the plan reads, and the graph of what would happen. No handler is called."""

from collections.abc import Mapping

import streamlit as st

from planner_core.analysis.cases import Case
from planner_core.analysis.examination import Examination
from planner_core.flows.contracts import contracts
from planner_core.flows.names import MAX_NAME
from planner_core.language import Shape
from planner_core.render import html, tables
from planner_core.render.graph import draw_plan
from planner_core.render.html import tag
from planner_core.render.sentences import Narrator
from planner_core.workspace import Source
from workbench.app import session
from workbench.app.parts import explained, show
from workbench.app.value_form import ask, ask_fields
from workbench.app.viewer import view


def dry_run(source: Source, key: str, context: Mapping[str, object]) -> None:
    workspace = session.workspace()
    starts = {
        f"Case {at} of every path": row.case.model_copy(update={"context": {**row.case.context, **context}})
        for at, row in enumerate(workspace.paths(source).table.rows, 1)
    }
    starts |= {f"Saved: {one.name}": one.rerun.trial.case for one in workspace.cases(source)}
    form, result = st.columns([2, 3], gap="medium")
    with form:
        start = st.selectbox("Start from", list(starts), key=f"start-{key}")
        examined = workspace.examine(source)
        case = _case(examined, starts.get(start or "", Case()), f"case-{key}-{examined.plan.hash[:8]}-{start}")
    told = workspace.dry_run(source, case)
    with result:
        view(draw_plan(told.narrator, run=told.trial.progress), f"trial-{key}", tallest=440)
        show(tables.trial(told))
        with st.form(f"save-{key}", border=False), explained():
            with st.container(horizontal=True, vertical_alignment="bottom"):
                hint = "Its values are stored in the workspace, and it is run again on each revision."
                name = st.text_input(
                    "Keep this case as", max_chars=MAX_NAME, placeholder="A refund of exactly 500", help=hint
                )
                keep = st.form_submit_button("Save the case")
            if keep:
                workspace.save_case(source, case, name, by=session.who())
                show(html.notice("success", "Saved.", "Later revisions are expected to do the same with it."))


def _case(examined: Examination, start: Case, key: str) -> Case:
    plan, narrator = examined.plan, Narrator(examined.plan, examined.catalog)
    given = Shape(type="object", fields=tuple(plan.inputs[name].named(name) for name in plan.input_types))
    show(tag("h6", "It is given") if given.fields else None)
    context, outputs = ask_fields(given, start.context, f"{key}-context"), {}
    read = {one.id: one.gives for one in contracts(plan, examined.catalog, examined.policies)}
    for step in (step for step in plan.graph.order if read[step.capability].fields):
        show(tag("h6", f"{narrator.title(step)} answers"))
        gives, known = read[step.capability], start.outputs.get(step.id, ...)
        if step.loop:
            each = Shape(type="array", items=gives)
            outputs[step.id] = ask("answer", each, known if isinstance(known, list) else [known], f"{key}-{step.id}")
        else:
            outputs[step.id] = ask_fields(gives, known, f"{key}-{step.id}")
    failures = st.multiselect(
        "Make these steps fail",
        list(plan.by_id),
        list(start.failures),
        narrator.title,
        f"{key}-fail",
        placeholder="None",
    )
    return Case(context=context, outputs=outputs, failures=tuple(failures))
