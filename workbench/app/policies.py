"""The workspace's policies: everyone reads them, and an admin edits them."""

from collections.abc import Callable, Sequence

import streamlit as st
from markupsafe import Markup

from planner_core import Catalog
from planner_core.analysis.policies import faults
from planner_core.plan import Policy
from planner_core.plan.policy_files import parse_policies, write_policies
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.policies import rule_html, scope
from planner_core.render.words import listed
from workbench.app import session
from workbench.app.parts import explained, flash, paged, show
from workbench.app.policy_form import ask_rule


def policies_tab() -> None:
    workspace = session.workspace()
    catalog, policies, admin = workspace.catalog, workspace.policies, workspace.may("admin")
    with st.container(horizontal=True, vertical_alignment="center"):
        about = "A policy is a standing rule. It is proved on every path before approval, and enforced in each run."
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
            st.html(tag("div", *_told(policy, catalog), kind="stack tight listed"))
            if admin and st.button("Edit", key=f"edit-policy-{at}", size="small"):
                _edit(policy, catalog)
    if offered := workspace.unused_sample_policies:
        with st.container(border=True):
            show(tag("h6", "These come with the samples, and are off"), *(tag("div", one.name) for one in offered))
            show(_would_stop(offered))
            if st.button("Turn them on", type="primary", disabled=not admin):
                _save(lambda: workspace.add_policies(offered, by=session.maybe_who()))
    elif not policies:
        show(html.notice("info", "There are no policies.", "Add one to hold every plan to a standing rule."))


def _told(policy: Policy, catalog: Catalog) -> list[Markup]:
    fault = next(faults(policy, catalog), None)
    meaning = html.notice("error", "It no longer fits the catalog.", fault) if fault else _meaning(policy, catalog)
    return [tag("div", tag("strong", policy.name), kind="head"), meaning]


def _meaning(policy: Policy, catalog: Catalog) -> Markup:
    formula = tag("details", tag("summary", "Its formula"), tag("code", policy.rule), kind="folded")
    return tag("div", rule_html(policy, catalog), formula)


@st.dialog("Policy", width="medium", on_dismiss="rerun")
def _edit(policy: Policy | None, catalog: Catalog) -> None:
    workspace, effects = session.workspace(), ("irreversible", "write", "read")
    scopes = [*([policy] if policy else []), *(Policy(name="", rule="", effect=effect) for effect in effects)]
    scopes += [Policy(name="", rule="", capability=id) for id in catalog.by_id]
    name = st.text_input("Its name", policy.name if policy else "", placeholder="A refund over 500 needs a manager")
    at = st.selectbox(
        "It is for",
        range(len(scopes)),
        0 if policy else None,
        lambda at: scope(scopes[at], catalog),
        placeholder="Choose a step",
    )
    if at is None:
        return
    start, new = Policy(**{**scopes[at].model_dump(), "rule": policy.rule if policy else ""}), None
    old, by = [policy.name] if policy else [], session.maybe_who()
    with explained():
        if rule := ask_rule(start, catalog):
            new = Policy(name=name, rule=rule, capability=start.capability, effect=start.effect)
            if fault := next(faults(new, catalog), None):
                show(html.notice("error", "", fault))
            else:
                # The flows that it stops are shown before it has a name.
                named = new if name.strip() else Policy(**{**new.model_dump(), "name": "This policy"})
                show(html.notice("info", "", _meaning(new, catalog)), _would_stop([named], old))
    with st.container(horizontal=True):
        save, remove = st.button("Save", type="primary"), policy and st.button("Remove this policy")
    if remove:
        _save(lambda: workspace.add_policies([], by=by, replacing=old))
    elif save and new:
        _save(lambda: workspace.add_policies([new], by=by, replacing=old, overwrite=False))
    elif save:
        show(html.notice("error", "The rule is not complete.", "Fill in each of its fields."))


@st.dialog("Load policies", width="medium")
def _load(catalog: Catalog) -> None:
    st.caption("Each takes the place of any policy of its name. The others stay.")
    with explained():
        if file := st.file_uploader("A JSON or YAML file"):
            policies = parse_policies(file.getvalue(), file.name)
            show(*(part for policy in policies[:20] for part in _told(policy, catalog)))
            show(_would_stop(policies))
            if st.button("Add them", type="primary"):
                _save(lambda: session.workspace().add_policies(policies, by=session.maybe_who()))


def _would_stop(policies: Sequence[Policy], replacing: Sequence[str] = ()) -> Markup | None:
    names = [flow.name for flow in session.workspace().would_stop(policies, replacing=replacing)]
    headline = "These flows would answer no request until they are reviewed again:"
    return html.notice("warning", headline, tag("span", listed(names))) if names else None


def _save(change: Callable[[], object]) -> None:
    with explained():
        change()
        flash("success", "The policies are saved.")
        st.rerun()
