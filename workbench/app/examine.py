"""What the solver says of a plan: its policies' proofs and its paths. Beside them, dry runs and the saved cases."""

from collections.abc import Mapping

import streamlit as st

from planner_core.render import tables
from planner_core.render.html import tag
from planner_core.render.sentences import Narrator
from planner_core.workspace import Source
from workbench.app import session
from workbench.app.dry_run import dry_run
from workbench.app.parts import explained, show


def verdicts(source: Source) -> None:
    """For a valid plan. Nothing is drawn where no policy applies and nothing is odd."""
    workspace = session.workspace()
    examined = workspace.examine(source)
    show(tables.verdicts(examined, Narrator(examined.plan, examined.catalog)))
    if changed := [one for one in workspace.cases(source) if not one.passes]:
        show(tag("div", *map(tables.rerun, changed), kind="notice warning stack"))


@st.fragment
def examine(source: Source, key: str, context: Mapping[str, object] = {}) -> None:
    """For a valid plan. A case that is tried starts with the values in `context`."""
    paths, trial, saved = st.tabs(["Every path", "Try a case", "Saved cases"], key=f"examine-{key}", on_change="rerun")
    with paths, explained():
        if paths.open:
            every_path(source)
    with trial, explained():
        if trial.open:
            dry_run(source, key, context)
    with saved, explained():
        if saved.open:
            saved_cases(source, key)


def every_path(source: Source) -> None:
    told = session.workspace().paths(source)
    count = len(told.table.rows)
    about = f"Between them, these {count:,} cases take each branch and both sides of each limit."
    show(
        tag("div", about, " What differs from case 1 is in bold.", kind="quiet") if count > 1 else None,
        tables.paths(told),
    )


def saved_cases(source: Source, key: str) -> None:
    workspace = session.workspace()
    if not (cases := workspace.cases(source)):
        st.caption("None yet. Save one under “Try a case”, and it is run again on every revision of this flow.")
    for at, case in enumerate(cases):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            show(tables.rerun(case))
            if not case.passes and st.button("Expect this from now on", key=f"accept-{key}-{at}", size="small"):
                workspace.save_case(source, case.rerun.trial.case.model_copy(update={"expected": {}}), by=session.who())
                st.rerun()
            with st.popover("Remove", type="tertiary"):
                if st.button("Yes, remove it", key=f"forget-{key}-{at}"):
                    workspace.remove_case(source, case.name, by=session.who())
                    st.rerun()
