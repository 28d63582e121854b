"""The ledger for an auditor: its entries in sentences, and the check that it is whole."""

from functools import partial
from urllib.parse import urlencode

import streamlit as st
from markupsafe import Markup

from planner_core.render import html
from planner_core.render.entries import KINDS, what_happened
from planner_core.render.html import tag
from planner_core.render.records import when
from planner_core.store.ledger import ABOUT_NO_TENANT, Entry
from workbench.app import session
from workbench.app.parts import empty, explained, heading, progress, show

_PAGE = 25


def ledger() -> None:
    workspace = session.workspace()
    if not workspace.ledger(limit=1):
        empty("The ledger is empty", "Every draft, decision, export and run is recorded here, chained by hash.")
        return
    _verify()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        hint, names = "A flow's name or a draft's id", {kind: name for kind, (name, _) in KINDS.items()}
        about = st.text_input("About", key="about", placeholder=hint, bind="query-params", on_change=_to_newest).strip()
        kind = st.selectbox(
            "Kind", names, None, names.__getitem__, "kind", placeholder="All", bind="query-params", on_change=_to_newest
        )
        before = st.query_params.get("before", "")[:18]
        entries = workspace.ledger(
            about or None, _PAGE + 1, [kind] if kind else [], int(before) if before.isdecimal() else None
        )
        if about and (draft := next((one.subject for one in entries if one.kind == "PLANNER_SUMMARY"), None)):
            bundle = partial(workspace.bundle, draft)
            st.download_button("Replay bundle", bundle, f"{draft}.bundle.json", icon=":material/download:")
    newest = entries[::-1][:_PAGE]
    rows = (
        (f"{one.seq:,}", when(one.at), one.actor, _subject(one), html.prose(what_happened(one.kind, one.body)))
        for one in newest
    )
    table = tag("div", html.table(["No.", "When", "By", "About", "What happened"], rows), kind="ledger")
    show(table if newest else tag("div", "No entry matches. Check the name, or choose another kind.", kind="quiet"))
    with st.container(horizontal=True):
        if before:
            st.button("Newest", icon=":material/first_page:", on_click=_to_newest)
        if len(entries) > _PAGE:
            older = partial(st.query_params.update, before=str(newest[-1].seq))
            st.button("Older", icon=":material/chevron_right:", on_click=older)


def _to_newest() -> None:
    st.query_params.pop("before", None)


def _verify() -> None:
    with st.container(border=True):
        heading("Has anything been changed or removed?")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            files = st.file_uploader(
                "Exported flows, if you have any. Each proves that the history before its approval was not rewritten.",
                accept_multiple_files=True,
            )
            asked = st.button("Verify the ledger", type="primary", icon=":material/verified_user:")
        if not asked:
            return
        with explained():
            with progress() as tell:
                found = session.workspace().verify_ledger([file.getvalue() for file in files], progress=tell)
            if found.holds:
                show(html.notice("success", "The ledger is intact.", str(found)))
            else:
                messages = [problem.message for problem in found.problems[:20]]
                show(html.notice("error", "The ledger is not intact.", *messages, "Compare it with a back-up."))


def _subject(entry: Entry) -> Markup | str:
    if entry.kind in ABOUT_NO_TENANT:
        return entry.subject
    own = tag("a", entry.subject, href=f"./telemetry?{urlencode({'view': 'Ledger', 'about': entry.subject})}")
    if entry.kind in ("PLANNER_SUMMARY", "EDIT"):
        return own + " · " + tag("a", "open", href=f"./?{urlencode({'draft': entry.subject})}")
    return own
