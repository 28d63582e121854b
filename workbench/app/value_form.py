"""Fields for a value, made from its type."""

from typing import Any

import streamlit as st

from planner_core.hashing import canonical
from planner_core.language import Shape, show_value
from planner_core.language.typed import typed_value
from planner_core.render.words import sentence_case, words
from planner_core.values import Value
from workbench.app.parts import as_label

MOST_ITEMS = 20


def ask_fields(shape: Shape, start: Value, key: str, prefix: str = "") -> dict[str, Value]:
    """A field that is left empty is missing from the answer."""
    known = start if isinstance(start, dict) else {}
    asked = {
        field.name: ask(f"{prefix}{words(field.name)}", field, known.get(field.name, ...), f"{key}.{field.name}")
        for field in shape.fields
    }
    return {name: value for name, value in asked.items() if value is not ...}


def ask(name: str, shape: Shape, start: Any, key: str, blank: str = "Missing") -> Any:
    """`...` stands for no value."""
    label = as_label(sentence_case(name) + (f" ({shape.unit})" if shape.unit else ""))
    if shape.enum or shape.type == "boolean":
        choices = [*(shape.enum or (True, False)), *[None] * shape.nullable]
        at = next((at for at, choice in enumerate(choices) if choice == start), None)
        chosen = st.selectbox(label, range(len(choices)), at, lambda at: _choice(choices[at]), key, placeholder=blank)
        return ... if chosen is None else choices[chosen]
    if start is None and shape.nullable and st.checkbox(f"{label} is null", True, f"{key}-null"):
        return None
    if shape.fields:
        return ask_fields(shape, start, key, f"{name}: ")
    items = start if isinstance(start, list) else []
    if shape.items and len(items) <= MOST_ITEMS:
        count = st.number_input(f"{label}: how many", 0, MOST_ITEMS, len(items), key=key)
        padded = [*items, *(items[-1:] or [...]) * count][:count]
        asked = (ask(f"{name} {at + 1}", shape.items, item, f"{key}.{at}") for at, item in enumerate(padded))
        return [None if item is ... else item for item in asked]
    written = "" if start is ... or start is None else start if isinstance(start, str) else canonical(start)
    text = st.text_input(label, written, key=key, placeholder=blank)
    return typed_value(text, shape, sentence_case(name)) if text else "" if start == "" else ...


def _choice(value: Any) -> str:
    return "empty (null)" if value is None else value if isinstance(value, str) else show_value(value)
