"""The form in which a request is typed."""

from contextlib import suppress
from typing import NoReturn

import streamlit as st

from planner_core.catalog import Catalog, Example
from planner_core.documents import parse_json
from planner_core.errors import InputError
from planner_core.hashing import canonical
from planner_core.planners.chain import MAX_PLANS
from planner_core.planners.draft import Draft
from planner_core.render.answers import answerer
from planner_core.render.html import tag
from planner_core.render.records import origin
from planner_core.request import DEFAULT_TENANT
from planner_core.workspace.drafting import DEFAULT_PLANS
from workbench.app import session
from workbench.app.parts import as_label, explained, flash, progress

_EACH = "Each planner, side by side"


def request_form(catalog: Catalog, shown: Draft | None) -> Draft | None:
    """The new draft, if one was just asked for. The form starts from the draft that is `shown`."""
    state, own = st.session_state, session.workspace().tenants
    if shown and (state.get("form_of") != shown.id or "goal" not in state):
        state.update(goal=shown.goal, tenant=shown.tenant, form_of=shown.id)
    with st.form("request", border=False):
        example = "Refund order ORD-881 and email the customer an apology."
        goal = st.text_area("What should happen?", key="goal", height=80, placeholder=example)
        with st.container(horizontal=True, vertical_alignment="center"):
            asked = st.form_submit_button("Draft plans", type="primary", icon=":material/auto_awesome:")
            from_model = shown is not None and (shown.planner == "model" or shown.is_fallback)
            again = from_model and st.form_submit_button("Draft again", help="Asks the model anew, not the cache.")
            with st.popover("Context and options", type="tertiary", icon=":material/tune:"):
                hint = "Values that the flow is given, one a line. Only their names and types are stored."
                context = st.text_area(
                    "Context", key="context", persist_state="session", placeholder="region: EU\nlimit: 500", help=hint
                )
                tenants = dict.fromkeys(
                    own or [DEFAULT_TENANT, *catalog.tenants, state.get("tenant") or DEFAULT_TENANT]
                )
                tenant = st.selectbox("Tenant", list(tenants), key="tenant", accept_new_options=not own)
                plans = st.slider("Most plans", 1, MAX_PLANS, DEFAULT_PLANS)
                planners = [*session.workspace().planners, _EACH]
                planner = st.selectbox("Planner", planners, None, answerer, placeholder="The first that accepts")
    if shown and shown.context and not context.strip():
        st.caption("This draft had a context. Its values are not stored, so enter them again to draft or answer anew.")
    if catalog.requests:
        _examples(catalog.requests)
    if not (asked or again or state.pop("example_chosen", False)):
        return None
    with explained():
        if planner == _EACH:
            _side_by_side(goal, context_values(context), tenant or DEFAULT_TENANT)
        with progress() as tell:
            draft = session.workspace().draft(
                goal,
                context_values(context),
                tenant=tenant,
                plans=plans,
                planner=planner,
                fresh=again,
                by=session.maybe_who(),
                progress=tell,
            )
        state["form_of"] = draft.id
        return draft
    return None


def _side_by_side(goal: str, context: dict[str, object], tenant: str) -> NoReturn:
    with progress():
        drafts = session.workspace().draft_each(goal, context, tenant=tenant, by=session.maybe_who())
    planned = [draft for draft in drafts if draft.plans]
    flash("success" if planned else "error", "Each planner was asked.", " ".join(map(origin, drafts)))
    if len(planned) > 1:
        session.go("Compare", before=planned[0].ref(), after=planned[1].ref())
    session.go("Draft", draft=(planned or drafts)[-1].id)


def _examples(examples: tuple[Example, ...]) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.html(tag("span", "Or try", kind="quiet"), width="content")
        st.pills(
            "Examples",
            range(len(examples)),
            format_func=lambda at: as_label(examples[at].title),
            key="example",
            on_change=_fill,
            args=(examples,),
            label_visibility="collapsed",
            size="small",
            wrap=True,
        )


def _fill(examples: tuple[Example, ...]) -> None:
    example = examples[st.session_state["example"]]
    context = "\n".join(f"{name}: {canonical(value)}" for name, value in example.context.items())
    st.session_state.update(goal=example.goal, context=context, example=None, example_chosen=True)


def context_values(text: str) -> dict[str, object]:
    """`name: value` lines. A value that JSON can read is a number, true, false or a list; any other is text."""
    values: dict[str, object] = {}
    for line in filter(str.strip, text.splitlines()):
        name, colon, value = map(str.strip, line.partition(":"))
        if not (name and colon) or name in values or name[0] in "{\"'":
            raise InputError(f"Cannot read the context line `{line[:60]}`.", "Write each name once, like `region: EU`.")
        values[name] = value
        with suppress(InputError):
            values[name] = parse_json(value, name)
    return values
