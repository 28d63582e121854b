import pytest
from hypothesis import given
from hypothesis import strategies as st

from planner_core import Plan
from planner_core.errors import InputError, RefusedError
from planner_core.flows.collisions import shared_request
from planner_core.flows.templates import checked, read_trigger
from planner_core.flows.wording import tokens

PLAN = Plan.parse(
    """input id: string
input amount: number
input count: integer
input state: "OPEN" | "ON_HOLD"
input rush: boolean
input unused: string
n = note(value=[context.id, context.amount, context.count, context.state, context.rush])"""
)


def read(*texts):
    return checked([read_trigger(text, PLAN, {}) for text in texts], PLAN)


@pytest.mark.parametrize(
    ("text", "goal", "values"),
    [
        ("Set {count} {state}, rush {rush}", "set 2 on hold, rush TRUE", {"count": 2, "state": "ON_HOLD", "rush": True}),
        ("Set {state:open|on_hold}", "set open", {"state": "OPEN"}),
        ("Use {id:EU|US} for {amount:integer}", "use eu for 3", {"id": "EU", "amount": 3}),
        ("Say '{id}'", 'say "It"', {"id": "It"}),
        ("Ticket #{id:#}, again {id}", "ticket #007, again 007", {"id": "007"}),
        ('Post {"a": {"b": 1}} {{id}}', 'post {"a":{"b":1}} {id}', {}),
    ],
)  # fmt: skip
def test_a_template_is_typed_by_the_plans_inputs(text, goal, values):
    assert read(text)[0].readings(tokens(goal)) == [values]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Refund {id}", "would take any words"),
        ("Refund {amout}", "Did you mean `amount`"),
        ("Refund {unused:ORD-#}", "would be ignored"),
        ("Refund {id:(a+)+$}", "not a regular expression"),
        (r"Refund {id:ORD-\d{3}}", "not a regular expression"),
        ("Refund {id: ORD-#}", "not a regular expression"),
        ("Refund {id:*}", "neither a pattern"),
        ("Refund {id:INV-2024-#}", "neither a pattern"),
        ("Refund {id:number}", "but that input is string"),
        ("Add {count:number}", "but that input is integer"),
        ("Set {state:OPEN|GONE}", "but that input is"),
        ('Set "{state}"', "but that input is"),
        ("Say {id:text}", "does not stand alone"),
        ('Say "to {id:ORD-#}"', "does not stand alone"),
        ("Refund ORD-{count}", "does not stand alone"),
        ("Add -{count}", "does not stand alone"),
        ("Add {count},{amount}", "does not stand alone"),
        ("Use {id:ORD-#} {id:email}", "two forms"),
        ("{id:ORD-#}!", "no word of its own"),
    ],
)
def test_a_template_that_could_misread_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_one_flows_triggers_are_kept_once_and_may_not_overlap():
    assert len(read("Pay {amount}", "pay  {amount}.")) == 1
    with pytest.raises(RefusedError, match="both match “Pay 12”"):
        read("Pay {amount}", "Pay {count}")


PLACES = ["on", "hold", "5", "5.5", "ORD-1", '"hi"', "{count}", "{amount}", "{state}"]
IDS = ["{id:ORD-#}", "{id:ORD-*}", "{id:#}", "{id:#.#}", '"{id}"', "{id:date}", "{id:#-#-#}", "{id:on|hold}", ""]
SAID = {
    "{count}": ["5"], "{amount}": ["5", "5.5"], "{state}": ["open", "on hold"], "{id:ORD-#}": ["ORD-1"],
    "{id:ORD-*}": ["ORD-1", "ORD-X"], "{id:#}": ["5"], "{id:#.#}": ["5.5"], '"{id}"': ['"hi"'],
    "{id:date}": ["2030-01-01"], "{id:#-#-#}": ["2030-01-01"], "{id:on|hold}": ["on", "hold"],
}  # fmt: skip
templates = st.tuples(st.sampled_from([*PLACES, ""]), st.sampled_from([*IDS, "hold", "5", "ORD-1"]))


@given(templates, st.data())
def test_triggers_collide_exactly_when_some_request_matches_both(places, data):
    mine = read_trigger(f"Do {' '.join(places)}", PLAN, {})
    goals = [tokens(f"Do {a} {b}") for a in SAID.get(places[0], places[:1]) for b in SAID.get(places[1], places[1:])]
    for other in (read_trigger(f"Do {a} {b}", PLAN, {}) for a in PLACES for b in [data.draw(templates)[1], places[1]]):
        request = shared_request(mine, other)
        assert bool(request) == any(other.readings(goal) for goal in goals)
        assert not request or (mine.readings(tokens(request)) and other.readings(tokens(request)))
