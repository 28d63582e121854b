"""Setting what the models cost."""

import streamlit as st

from planner_core.errors import InputError
from planner_core.workspace.measuring import MAX_PRICE
from workbench.app import session
from workbench.app.parts import explained, flash


def prices(called: list[str]) -> None:
    workspace = session.workspace()
    known, refusal = workspace.prices, workspace.refusal("admin")
    if not (models := list(dict.fromkeys([*called, *known, *filter(None, [workspace.settings.model])]))):
        return
    with st.expander("Prices", expanded=any(model not in known for model in called), icon=":material/sell:"):
        st.caption(
            "In dollars for a million tokens. They apply to past drafts too. For a model that you host, enter 0."
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            model = st.selectbox("Model to price", models)
            now = known.get(model)
            prompt, answer = (
                st.number_input(label, 0.0, float(MAX_PRICE), value, 0.1, "%g", key=f"price-{label}-{model}-{value}")
                for label, value in (("Prompt", now.prompt if now else None), ("Answer", now.answer if now else None))
            )
            why = refusal.message if refusal else None
            save = st.button("Save price", type="primary", disabled=bool(refusal), help=why)
            remove = now and st.button("Remove price", disabled=bool(refusal), help=why)
        with explained():
            if save:
                if prompt is None or answer is None:
                    raise InputError("A price has two parts.", "Enter both the prompt's and the answer's.")
                workspace.set_price(model, prompt, answer, by=session.maybe_who())
            elif remove:
                workspace.remove_price(model, by=session.maybe_who())
            if save or remove:
                flash("success", f"{'Saved' if save else 'Removed'} the price of {model}.")
                st.rerun()
