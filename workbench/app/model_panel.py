"""Which model drafts, whether it can be reached, and exactly what was sent to it."""

import streamlit as st

from planner_core.planners.draft import Draft
from planner_core.render import html
from planner_core.render.html import tag
from workbench.app import session
from workbench.app.parts import show


def model_panel(draft: Draft | None) -> None:
    workspace = session.workspace()
    panel = st.expander("The model, and what was sent to it", type="compact", key="model-panel", on_change="rerun")
    if not panel.open:
        return
    with panel:
        if workspace.settings.model:
            show(tag("div", "Requests go to ", tag("code", workspace.settings.model), ", without context values."))
        if not workspace.settings.model or st.button("Test the connection"):
            checkup = workspace.check_model()
            show(html.notice("info" if checkup.ok else "error", "", checkup.summary))
        calls = workspace.exchanges(draft.id) if draft else []
        if draft and not calls:
            st.caption("Nothing was sent to a model for this draft.")
        for number, call in enumerate(calls, 1):
            tokens = (
                "tokens unknown"
                if call.prompt_tokens is None
                else f"{call.prompt_tokens:,} + {call.answer_tokens or 0:,} tokens"
            )
            show(tag("h6", f"Call {number}: {tokens}, {call.milliseconds:,} ms"))
            sent = "\n\n".join(f"[{message['role']}]\n{message['content']}" for message in call.messages)
            st.code(sent, language=None, wrap_lines=True, height=300)
            st.code(call.answer or "(no answer)", language=None, wrap_lines=True)
