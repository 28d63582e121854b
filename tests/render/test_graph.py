from xml.etree import ElementTree

import pytest

from planner_core import Capability, Catalog, Plan
from planner_core.language import Binary, Literal, Ref, Step
from planner_core.render import html
from planner_core.render.graph import draw_diff, draw_plan
from planner_core.render.sentences import Narrator
from tests.shop import REFUND, SHOP


def drawn(drawing):
    """The classes and the text of each node and edge."""
    groups = [
        group for group in ElementTree.fromstring(drawing.svg).findall(".//{*}g") if group.get("class") != "graph"
    ]
    return [
        (set(group.get("class").split()), " ".join(" ".join(t.text for t in group.findall("{*}text")).split()))
        for group in groups
    ]


def test_guards_label_edges_and_effects_have_shapes():
    drawing = draw_plan(Narrator(Plan.parse(REFUND + "\nn = note() if context.go"), SHOP))
    assert {text for kinds, text in drawn(drawing) if "edge" in kinds} == {
        "",
        "if the total is at most 500 dollars",
        "if the given “go” is true",
    }
    assert ({"node", "step", "irreversible", "same"}, "Refund charge cannot be undone") in drawn(drawing)
    assert drawing.dot.count("shape=octagon") == 2


def test_a_diff_is_one_graph_that_tells_changes_without_colour(shop):
    after = REFUND.replace("500", "300").replace("mail = send_email", "# ") + "\nask = ask_manager() after refund"
    found = drawn(draw_diff(shop.diff(Plan.parse(REFUND), Plan.parse(after))))
    assert sorted(text for kinds, text in found if "step" in kinds) == [
        "Ask manager + added · changes something",
        "Lookup order ORD-1 only reads",
        "Refund charge ≠ changed · cannot be undone",
        "Send email − removed · cannot be undone",
    ]
    assert (
        {"edge", "changed"},
        "if the total is at most 300 dollars was: if the total is at most 500 dollars",
    ) in found


@pytest.mark.parametrize(
    "text",
    ["<script>x()</script>", '<a href="//x">', "a:b", r"\N \G", '"]; x->y ["', "&amp; <b", "]]>", "返金 استرداد"],
)
def test_any_text_stays_text(text):
    step = Step(text, text, ((text, Literal(text)),), Binary("==", Ref("context", text), Literal(text)))
    narrator = Narrator(Plan((step,)), Catalog(capabilities=(Capability(id=text, description=text),)))
    drawing = draw_plan(narrator)
    tags = {element.tag.partition("}")[2] for element in ElementTree.fromstring(drawing.svg).iter()}
    assert tags <= {"svg", "g", "title", "path", "polygon", "ellipse", "text"}
    (node,) = [words for kinds, words in drawn(drawing) if "step" in kinds]
    assert text.replace("\\", "\\\\") in node
    for page in (
        html.story(narrator),
        html.capability(narrator.capability(step)),
        html.notice("error", f"`{text}`", text),
    ):
        assert not {element.tag for element in ElementTree.fromstring(page).iter()} & {"script", "a", "b"}


def test_an_invalid_plan_can_be_drawn():
    plan = Plan.parse("a = x() after b\nb = y() after a, nobody\na = z() after a\nwhat?")
    found = drawn(draw_plan(Narrator(plan, SHOP), {"b"}))
    assert sorted("invalid" in kinds for kinds, _ in found if "step" in kinds) == [False, False, True]


def test_a_guard_that_reads_two_steps_names_both():
    plan = Plan.parse('a = lookup_order(orderId="A")\nb = ask_manager()\nn = note() if a.total > 5 and b.approved')
    (label,) = filter(None, (text for kinds, text in drawn(draw_plan(Narrator(plan, SHOP))) if "edge" in kinds))
    assert label == "if the total from “Lookup order” is above 5 dollars and “approved” from “Ask manager” is true"


def test_a_guard_that_moves_to_another_step_is_labelled_once(shop):
    start = 'a = lookup_order(orderId="A")\nb = ask_manager()\nn = note(value=a.email) if '
    changes = shop.diff(Plan.parse(start + "a.total > 5 after b"), Plan.parse(start + "b.approved"))
    (label,) = filter(None, (text for kinds, text in drawn(draw_diff(changes)) if "edge" in kinds))
    assert label == "if “approved” is true was: if the total from “Lookup order” is above 5 dollars"
