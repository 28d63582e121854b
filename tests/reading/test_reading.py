from decimal import Decimal

import lemminflect
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from planner_core.reading import read
from planner_core.reading.conditions import tests as comparisons
from planner_core.reading.dictionary import dictionary_forms
from planner_core.reading.tokens import tokenize


def kinds(text):
    reading = read(text)
    return [(clause.kind, reading.quote(clause.span)) for clause in reading.clauses]


def guards(text):
    """Each instruction with the conditions that govern it; `not` marks one that must fail."""
    reading = read(text)
    return {
        reading.quote(task.span): [("" if holds else "not ") + reading.quote(c.span) for c, holds in task.provisos]
        for task in reading.tasks
    }


@pytest.mark.parametrize(
    ("text", "sort", "value"),
    [
        ("ORD-881", "code", "ORD-881"),
        ("ch_7Hq2", "code", "ch_7Hq2"),
        ("jane@corp", "email", "jane@corp"),
        ("#ops-alerts", "channel", "#ops-alerts"),
        ("+1-555-0142", "phone", "+1-555-0142"),
        ("$1,250.50", "money", Decimal("1250.5")),
        ("£2k", "money", 2000),
        ("0.5%", "percent", Decimal("0.5")),
        ("twenty-five", "number", 25),
        ("March 3rd, 2027", "date", "2027-03-03"),
        ("“Daily Sales”", "quoted", "Daily Sales"),
        ("'it's late'", "quoted", "it's late"),
    ],
)
def test_a_value_has_its_sort_and_place(text, sort, value):
    token = tokenize(f"Use {text}.")[1]
    assert (token.sort, token.value, token.start, token.end) == (sort, value, 4, 4 + len(text))


def test_instructions_stand_apart_from_greetings_and_background():
    text = "Hi team,\n\nThe lamp arrived broken. Could you please refund it and email her?\n\nThanks,\nPriya"
    assert [said for kind, said in kinds(text) if kind != "background"] == ["refund it", "email her"]


@pytest.mark.parametrize(
    "text",
    ["1. lock it\n2. wipe it", "- lock it\n- wipe it", "1) lock it 2) wipe it", "Steps: 1. lock it 2. wipe it"],
)
def test_lists(text):
    assert list(guards(text)) == ["lock it", "wipe it"]


@pytest.mark.parametrize(
    "text",
    [
        "Lock it but do NOT wipe it.",
        "Lock it. No need to wipe it.",
        "Lock it without wiping it.",
        "Lock it instead of wiping it.",
        "Lock it. It must not be wiped.",
        "Lock it. Never wipe, erase or reset it.",
        "Lock it, and leave the disk as it is.",
    ],
)
def test_what_is_forbidden_is_no_task(text):
    assert list(guards(text)) == ["Lock it"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("If it is late, refund it and close it.", {"refund it": ["it is late"], "close it": ["it is late"]}),
        ("Tag it, log it, and page us if it is late.", {"Tag it": [], "log it": [], "page us": ["it is late"]}),
        ("Ship it unless it is late. If it is, hold it.", {"Ship it": ["not it is late"], "hold it": ["it is late"]}),
        ("If it is late refund it, otherwise ship it.", {"refund it": ["it is late"], "ship it": ["not it is late"]}),
        ("If it is late, hold it. Either way, log it.", {"hold it": ["it is late"], "log it": []}),
        ("If it is late:\n- hold it\n- log it\nShip it.", {"hold it": ["it is late"], "log it": ["it is late"], "Ship it": []}),
        ("Do not ship it unless it is paid.", {"ship it": ["it is paid"]}),
        ("Under 30, pay it. Over 70, hold it.", {"pay it": ["Under 30"], "hold it": ["Over 70"]}),
        ("Gold members get a refund.", {"get a refund": ["Gold members"]}),
        ("If it isn't paid, hold it. If it is, ship it.", {"hold it": ["it isn't paid"], "ship it": ["not it isn't paid"]}),
    ],
)  # fmt: skip
def test_the_scope_of_a_condition(text, expected):
    assert guards(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "pack it, then ship it",
        "ship it, but before that pack it",
        "ship it, but pack it first",
        "Before you ship it, pack it",
        "ship it after packing it",
    ],
)
def test_order(text):
    first, second = read(text).tasks
    assert (first.verb, second.verb, second.follows) == ("pack", "ship", (first,))


def test_at_the_same_time_sets_no_order():
    assert [task.follows for task in read("Pack it and at the same time bill them.").tasks] == [(), ()]


def test_for_each_reaches_to_the_end_of_its_sentence():
    reading = read("Get the items. For each item, print a label and pack it. Close the order.")
    assert [task.each and reading.quote(task.each) for task in reading.tasks] == [None, "each item", "each item", None]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("it is no more than 5", [[(">", True)]]),
        ("it is 80 or more", [[(">=", False)]]),
        ("it is between 1 and 5 and it is not late", [[("between", False), ("", True)]]),
        ("it is low or medium", [[("", False)]]),
        ("age is under 3 or size is at least 4", [[("<", False)], [(">=", False)]]),
    ],
)
def test_the_tests_of_a_condition(text, expected):
    tokens = tokenize(text)
    assert [[(t.operator, t.negated) for t in group] for group in comparisons(tokens, range(len(tokens)))] == expected


PIECES = 'if unless otherwise and or but not then before after each for it refund the is over $5 , . : - ? ( " \n 日本'


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES.split(" ")), max_size=14).map(" ".join) | st.text(max_size=40))
def test_any_text_is_read_into_clauses_that_do_not_overlap(text):
    reading = read(text)
    places = [place for clause in reading.clauses for place in reading.place(reading.shown(clause))]
    assert places == sorted(places)
    assert all(mention.span for mention in reading.mentions)


@pytest.mark.parametrize("word", ["held", "axes", "better", "can", "is", "refunds", "left", "zorble"])
def test_word_forms_are_those_that_lemminflect_gives(word):
    assert dictionary_forms(word) == {part: forms[0] for part, forms in lemminflect.getAllLemmas(word).items()}
