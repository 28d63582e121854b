"""What is refused before the first step."""

import re
import sys
from decimal import Decimal
from pathlib import Path
from typing import Annotated, TypedDict

import pytest

import sample_capabilities
from planner_core import capability
from planner_core.catalog import Unit, handlers_of, parse_catalog
from planner_core.errors import InputError, RefusedError
from planner_core.runtime import Runner
from tests.sample_flows import CATALOG
from tests.shop import ORDER
from tests.signed import KEY, signed

INPUTS = """
input id: string
input amount: number
input who: {name: string, tier: "GOLD" | "BASIC"}
input queue: string
first_of_all = note()
n = note(value=[context.id, first(context.amount, 0), context.who.name]) if context.who.tier == "GOLD"
e = escalate(queue=context.queue)
"""
GOOD = {"id": "secret", "who": {"name": "secret", "tier": "GOLD"}, "queue": "FRAUD"}


@pytest.mark.parametrize(
    ("context", "says"),
    [
        ({"who": GOOD["who"]}, 'needs the inputs `id` and `queue`. Add to the context (`--context` on the command line): {"id": <string>, "queue": <string>}.'),
        (GOOD | {"who": {"tier": "GOLD"}}, "needs the input `who.name`"),
        (GOOD | {"id": 7}, "`context.id` is a whole number, not text"),
        (GOOD | {"id": None}, "`context.id` is null"),
        (GOOD | {"amount": "secret"}, "`context.amount` is text, not a number"),
        (GOOD | {"who": {"name": "a", "tier": "secret"}}, "is not one of GOLD, BASIC"),
        (GOOD | {"queue": "secret"}, "is not one of BILLING, FRAUD"),
        (GOOD | {"Amout": 5}, "has `Amout`, which `flow` does not read, and lacks `amount`"),
        (["id"], "not a set of named values"),
    ],
)  # fmt: skip
def test_a_bad_context_is_refused_before_the_first_step(runner, context, says):
    calls = []
    one = runner(INPUTS, dict.fromkeys(["note", "escalate"], lambda **inputs: calls.append(inputs)))
    with pytest.raises(InputError, match=re.escape(says)) as refusal:
        one.run(context=context)
    assert calls == [] and "secret" not in str(refusal.value)


@pytest.mark.parametrize("more", [{}, {"amount": None}, {"password": "hunter2", "session": object()}])
def test_an_optional_input_may_be_absent_and_what_is_not_read_is_not_kept(runner, more):
    run = runner(INPUTS, dict.fromkeys(["note", "escalate"], lambda **inputs: inputs)).run(context=GOOD | more)
    assert run.outputs["n"] == {"value": ["secret", 0, "secret"]}
    assert "hunter2" not in Path(f"runs/{run.id}.jsonl").read_text()


class Found(TypedDict):
    total: Annotated[Decimal, Unit("dollars")]


class InCents(TypedDict):
    total: Annotated[int, Unit("cents")]


class InUsd(TypedDict):
    total: Annotated[Decimal, Unit("USD")]


class AsText(TypedDict):
    total: str


class Other(TypedDict):
    sum: int


def typed(takes=str, gives=Found, **marks):
    def lookup_order(orderId):
        return {"total": Decimal("1.5")}

    lookup_order.__annotations__ = {"orderId": takes, "return": gives}
    return capability(**{"effect": "read", "idempotent": True, **marks})(lookup_order)


def generator(orderId):
    yield {}


@pytest.mark.parametrize(
    ("handler", "says"),
    [
        (None, "`lookup_order` has no handler"),
        (lambda order_id: {}, "cannot take the inputs of `order` (orderId)"),
        (lambda orderId, region: {}, "'region'"),
        (generator, "is a generator"),
        (typed(takes=int), "`orderId` is text where a whole number is needed"),
        (typed(gives=InCents), "`total` is in cents where dollars are needed"),
        (typed(gives=AsText), "`total` is text where a number is needed"),
        (typed(gives=Other), "`total` is missing"),
        (typed(effect="irreversible"), "has the effect irreversible, not read"),
        (typed(idempotent=False), "is not marked idempotent"),
        (typed(tenants=["bank"]), "does not serve the tenant `default`"),
    ],
)
def test_a_handler_that_breaks_its_contract_is_refused_before_the_first_step(runner, handler, says):
    calls = []
    text = "a = note()\n" + ORDER + "b = note(value=order.total)"
    with pytest.raises(RefusedError, match=re.escape(says)):
        runner(text, {"note": lambda **inputs: calls.append(inputs), "lookup_order": handler}).run()
    assert calls == []


@pytest.mark.parametrize(
    "handler", [typed(), typed(gives=dict), typed(gives=InUsd), typed(effect="unknown", idempotent=False)]
)
def test_a_handler_may_say_less_than_the_catalog(runner, handler):
    handlers = {"note": lambda value: {"value": value}, "lookup_order": handler}
    assert runner(ORDER + "b = note(value=order.total)", handlers).run().outputs["b"] == {"value": Decimal("1.5")}


def test_a_plain_handler_may_name_types_that_are_imported_only_for_checking(runner):
    def note(value: Amount) -> Noted:  # noqa: F821
        return {"value": value}

    assert runner("b = note(value=1)", {"note": note}).run().outputs["b"] == {"value": 1}


@pytest.mark.parametrize(
    ("file", "name", "code"),
    [
        ("mine.py", "mine.py", "def note(): return {'value': 1}"),
        ("mine.py", "mine", "HANDLERS = {'note': lambda: {'value': 1}}"),
        ("mine/__init__.py", "mine", "async def note(): return {'value': 1}"),
        ("mine/__init__.py", "./mine/", "def note(): return {'value': 1}"),
        ("mine/inner.py", "mine.inner", "from planner_core import capability\n@capability(id='note')\ndef f() -> dict: return {'value': 1}"),
    ],
)  # fmt: skip
def test_handlers_are_found_in_a_module(runner, monkeypatch, file, name, code):
    monkeypatch.setattr(sys, "path", [*sys.path])
    Path(file).parent.mkdir(exist_ok=True)
    Path(file).write_text(code)
    try:
        assert runner("n = note()", name).run().outputs == {"n": {"value": 1}}
    finally:
        sys.modules.pop("mine", None)


def test_a_module_that_is_not_there(runner):
    with pytest.raises(InputError, match="The handlers `nowhere` cannot be imported"):
        runner("n = note()", "nowhere")


def test_the_samples_handlers_serve_only_a_flow_that_was_made_on_the_samples():
    def run(handlers=None, **fields):
        flow = signed('o = lookup_order(orderId="ORD-881")', CATALOG, **fields)
        return Runner(flow, key=KEY.public_key(), handlers=handlers).run()

    assert run(on_samples=True) and run(sample_capabilities) and run(handlers_of(sample_capabilities))
    with pytest.raises(InputError, match="needs your handlers"):
        run()


def test_a_unit_counts_whether_it_stands_on_a_list_or_on_its_items():
    @capability
    def pay(parts: list[Annotated[int, Unit("euros")]]) -> None: ...

    catalog = parse_catalog(b"- {id: pay, inputs: [{name: parts, items: integer, unit: cents}]}", "c.yaml")
    with pytest.raises(RefusedError, match="`parts` is in cents where euros are needed"):
        Runner(signed("p = pay(parts=[1])", catalog), key=KEY.public_key(), handlers={"pay": pay}).run()
