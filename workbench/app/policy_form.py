"""A policy's rule as plain choices, or as a formula."""

from collections.abc import Sequence

import streamlit as st

from planner_core import Capability, Catalog, Policy
from planner_core.language import ANY, Field, Ref, Shape
from planner_core.plan import policy_forms as forms
from planner_core.plan.policy_forms import Ban, Form, Limit, Prerequisite
from planner_core.render import html
from planner_core.render.html import tag
from planner_core.render.sentences import COMPARISONS, title
from planner_core.render.words import listed, sentence_case, words
from workbench.app.parts import show, widget_key
from workbench.app.value_form import ask

_LIMIT, _FIRST, _NEVER, _FORMULA = "A limit", "Another step first", "Never when", "A formula"
_KINDS = {Limit: _LIMIT, Prerequisite: _FIRST, Ban: _NEVER}
_OWN, _GIVEN = "One of its own inputs", "A value that the flow is given"
_HOW = (
    "A rule reads the step's inputs by name, and an earlier step by its capability: "
    "`amount > 0 and (amount <= 500 or (request_manager_approval.approved "
    "and request_manager_approval.amount == amount))`. Only true allows."
)


def ask_rule(start: Policy, catalog: Catalog) -> str:
    """For the steps that `start` is for, beginning from its rule. Empty while a choice is missing."""
    own = catalog.by_id.get(start.capability or "", Capability(id=""))
    others = {one.id: one for one in catalog.capabilities if not start.applies_to(one)}
    was, key = forms.form_of(start.rule), widget_key("rule", start.capability, start.effect)
    kinds = [*[_LIMIT] * bool(forms.amounts(own)), _FIRST, _NEVER, _FORMULA]
    first = _KINDS[type(was)] if was and forms.offered(was, own, others) else _FORMULA if start.rule else kinds[0]
    was = None if first == _FORMULA else was
    if key not in st.session_state:
        st.session_state[f"{key}-built"] = start.rule
    kind = st.segmented_control("Its rule", kinds, default=first, required=True, key=key)
    if kind == _FORMULA:
        rule: str = st.text_area("Its formula", st.session_state[f"{key}-built"], key=f"plan-text-{key}")
        show(tag("div", html.prose(_HOW), kind="quiet"))
        if own.inputs:
            with st.expander("Its inputs", type="compact"):
                show(html.fields(own.inputs, inputs=True, as_code=True))
        return rule
    form: Form | None
    if kind == _LIMIT:
        form = _limit("Only if", own, was if isinstance(was, Limit) else None, f"{key}-limit")
    elif kind == _FIRST:
        form = _prerequisite(own, others, was if isinstance(was, Prerequisite) else None, f"{key}-first")
    else:
        form = _ban(own, others, was if isinstance(was, Ban) else None, f"{key}-never")
    if not form:
        return ""
    # A rule that is only spelled anew would still stop the flows that were approved under it.
    rule = st.session_state[f"{key}-built"] = start.rule if form == was else forms.rule_of(form)
    return rule


def _limit(label: str, own: Capability, was: Limit | None, key: str) -> Limit | None:
    signs = ["<=", "<", ">=", ">"]
    with st.container(horizontal=True):
        field = _field(label, forms.amounts(own), was.input if was else None, key)
        sign = st.selectbox(
            "Test", signs, signs.index(was.sign) if was else 0, lambda sign: COMPARISONS[sign][0], f"{key}-sign"
        )
        bound = ask("limit", Shape(type="number", unit=field.unit), was.bound if was else ..., f"{key}-bound", "")
    # Shown for a lower limit only if its rule has it already.
    asked = sign in signs[:2] or (was is not None and was.positive)
    positive = asked and st.checkbox("Never allow 0 or less", was.positive if was else True, f"{key}-positive")
    return None if bound is ... else Limit(field.name, sign, bound, positive)


def _prerequisite(
    own: Capability, others: dict[str, Capability], was: Prerequisite | None, key: str
) -> Prerequisite | None:
    row, at = st.container(horizontal=True), list(others).index(was.capability) if was else None
    id = row.selectbox(
        "First", list(others), at, lambda id: title(others[id]), key, placeholder="Type part of its name"
    )
    if not id:
        return None
    kept, key = was if was and was.capability == id else None, f"{key}-{id}"
    answers: dict[str, str | None] = {f"Answer “{words(one.name)}”": one.name for one in forms.flags(others[id])}
    answers["Run, whatever it answers"] = None
    at = list(answers.values()).index(kept.flag) if kept else 0
    flag = answers[row.selectbox("It must", list(answers), at, key=key)]
    shared = [field.name for field in forms.in_common(own, others[id])]
    start = list(kept.same) if kept else forms.to_match(own, others[id])
    same = shared and st.multiselect(
        "For the same", shared, start, words, f"{key}-same", placeholder="Nothing need match"
    )
    if loose := forms.unmatched(own, same):
        told = f"One “{title(others[id])}” allows any {listed([words(name) for name in loose])}, whatever it was asked."
        show(html.notice("warning", "", told))
    elif not same:
        show(tag("div", f"Any earlier “{title(others[id])}” will do, whatever it was for.", kind="quiet"))
    if not (forms.amounts(own) and st.toggle("Only beyond a limit", bool(was and was.beyond), f"{key}-beyond")):
        return Prerequisite(id, flag, tuple(same))
    beyond = _limit("Not needed if", own, was.beyond if was else None, f"{key}-unless")
    return Prerequisite(id, flag, tuple(same), beyond) if beyond else None


def _ban(own: Capability, others: dict[str, Capability], was: Ban | None, key: str) -> Ban | None:
    places = [*[_OWN] * bool(forms.single(own.inputs)), _GIVEN]
    places += [id for id, one in others.items() if forms.single(one.outputs)]
    ref = was.field if was else None
    start = places[0] if not ref else _GIVEN if ref.source == "context" else ref.name if ref.path else _OWN
    place = st.selectbox(
        "Look at",
        places,
        places.index(start),
        lambda at: f"The answer of “{title(others[at])}”" if at in others else at,
        key,
    )
    was, key = was if place == start else None, f"{key}-{place}"
    name = str((was.field.name, *was.field.path)[-1]) if was else None
    with st.container(horizontal=True):
        if place == _GIVEN:
            field = ANY.named(st.text_input("Never when", name or "", key=key, placeholder="region").strip())
        else:
            field = _field(
                "Never when", forms.single(own.inputs if place == _OWN else others[place].outputs), name, key
            )
        shape = field.model_copy(update={"nullable": False})
        value = ask("is", shape, was.value if was and field.name == name else ..., f"{key}-{field.name}-is", "")
    show(tag("div", "Nor does the step run where that value is missing.", kind="quiet"))
    ref = (
        Ref("step", place, (field.name,))
        if place in others
        else Ref("step" if place == _OWN else "context", field.name)
    )
    return Ban(ref, value) if field.name and value is not ... else None


def _field(label: str, fields: Sequence[Field], was: str | None, key: str) -> Field:
    by_name = {field.name: field for field in fields}
    at = list(by_name).index(was) if was else 0
    return by_name[st.selectbox(label, list(by_name), at, lambda name: sentence_case(words(name)), key)]
