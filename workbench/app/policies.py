"""The workspace's policies: everyone reads them, and an admin edits them."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import streamlit as st
from markupsafe import Markup

from planner_core import Catalog
from planner_core.analysis.policies import faults
from planner_core.plan import Policy
from planner_core.plan.policy_files import parse_policies, write_policies
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.policies import rule_sentence, scope
from planner_core.render.words import listed
from workbench.app import session
from workbench.app.parts import explained, flash, paged, show

_HOW = (
    "A rule reads the step's inputs by name, and an earlier step by its capability: "
    "`amount <= 500 or request_manager_approval.approved`. Only true allows."
)


def policies_tab() -> None:
    workspace = session.workspace()
    catalog, policies, admin = workspace.catalog, workspace.policies, workspace.may("admin")
    with st.container(horizontal=True, vertical_alignment="center"):
        about = "Each is proved for every path of a plan before it can be approved, and enforced when the flow runs."
        show(tag("div", about, kind="quiet"))
        if st.button("Add a policy", icon=":material/add:", disabled=not admin):
            _edit(None, catalog)
        if st.button("Load a file", icon=":material/upload:", disabled=not admin):
            _load(catalog)
        if policies:
            st.download_button(
                "Download", write_policies(policies), "policies.yaml", on_click="ignore", type="tertiary"
            )
    for at, policy in enumerate(paged(policies, 25, "policies")):
        with st.container(border=True, horizontal=True, vertical_alignment="center"):
            show(*_told(policy, catalog))
            if admin and st.button("Edit", key=f"edit-policy-{at}", size="small"):
                _edit(policy, catalog)
    names = {policy.name for policy in policies}
    if offered := [policy for policy in workspace.sample_policies if policy.name not in names]:
        with st.container(border=True):
            show(tag("h6", "These come with the samples, and are off"), *(tag("div", one.name) for one in offered))
            show(_would_stop((*policies, *offered)))
            if st.button("Turn them on", type="primary", disabled=not admin):
                _save(lambda: workspace.add_policies(offered, by=session.maybe_who()))
    elif not policies:
        show(html.notice("info", "There are no policies.", "Add one to hold every plan to a standing rule."))


def _told(policy: Policy, catalog: Catalog) -> list[Markup]:
    fault = next(faults(policy, catalog), None)
    meaning = html.notice("error", "It no longer fits the catalog.", fault) if fault else rule_sentence(policy, catalog)
    return [tag("strong", policy.name), tag("div", meaning), tag("div", tag("code", policy.rule), kind="quiet")]


@st.dialog("Policy", width="medium")
def _edit(policy: Policy | None, catalog: Catalog) -> None:
    workspace, effects = session.workspace(), ("irreversible", "write", "read")
    scopes = [*([policy] if policy else []), *(Policy(name="", rule="", effect=effect) for effect in effects)]
    scopes += [Policy(name="", rule="", capability=id) for id in catalog.by_id]
    name = st.text_input("In words", policy.name if policy else "", placeholder="A refund over 500 needs a manager")
    at = st.selectbox("It is for", range(len(scopes)), 0 if policy else None, lambda at: scope(scopes[at], catalog))
    rule = st.text_area("Its rule", policy.rule if policy else "", key="plan-text-rule")
    show(tag("div", html.prose(_HOW), kind="quiet"))
    if at is None:
        return
    new = Policy(name=name, rule=rule, capability=scopes[at].capability, effect=scopes[at].effect)
    fits = not any(faults(new, catalog))
    if new.rule and fits:
        show(html.notice("info", "", tag("span", rule_sentence(new, catalog))))
    elif capability := catalog.by_id.get(new.capability or ""):
        show(tag("h6", "Its inputs"), html.fields(capability.inputs, inputs=True, as_code=True))
    if fits:
        show(_would_stop([new, *(one for one in workspace.policies if one != policy)]))
    with st.container(horizontal=True):
        save, remove = st.button("Save", type="primary"), policy and st.button("Remove this policy")
    if save or remove:
        old = [policy.name] if policy else []
        _save(lambda: workspace.add_policies([new] * save, by=session.maybe_who(), replacing=old, overwrite=False))


@st.dialog("Load policies", width="medium")
def _load(catalog: Catalog) -> None:
    st.caption("Each takes the place of any policy of its name. The others stay.")
    with explained():
        if file := st.file_uploader("A JSON or YAML file"):
            policies = parse_policies(file.getvalue(), file.name)
            show(*(part for policy in policies[:20] for part in _told(policy, catalog)))
            names = {policy.name for policy in policies}
            kept = [one for one in session.workspace().policies if one.name not in names]
            show(_would_stop([*kept, *policies]))
            if st.button("Add them", type="primary"):
                _save(lambda: session.workspace().add_policies(policies, by=session.maybe_who()))


def _would_stop(policies: Sequence[Policy]) -> Markup | None:
    workspace = session.workspace()
    now = workspace.policies
    names = [flow.name for flow in workspace.flows() if flow.policy_drift(policies) and not flow.policy_drift(now)]
    headline = "These flows would answer no request until they are reviewed again:"
    return html.notice("warning", headline, tag("span", listed(names))) if names else None


def _save(change: Callable[[], object]) -> None:
    with explained():
        change()
        flash("success", "The policies are saved.")
        st.rerun()
