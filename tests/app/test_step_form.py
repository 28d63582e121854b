import random

import pytest
from streamlit.testing.v1 import AppTest

from tests.analysis import puzzles


def page(plan, catalog):
    import streamlit as st

    from workbench.app.step_form import step_form

    st.session_state["made"] = [step_form(plan, step, catalog, step.id) for step in plan.steps]


@pytest.mark.parametrize("seed", range(12))
def test_a_form_that_is_not_touched_changes_nothing(seed):
    plan = puzzles.plan(random.Random(seed))
    app = AppTest.from_function(page, args=(plan, puzzles.CATALOG), default_timeout=60).run()
    assert not app.exception
    assert {made.hash for made in app.session_state["made"]} == {plan.hash}
