import asyncio
import inspect
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from enum import Enum
from types import ModuleType
from typing import Annotated, Literal, NotRequired, TypedDict

import pydantic
import pytest

from planner_core.catalog import Example, Omittable, Unit, capability, catalog_of, handlers_of
from planner_core.errors import InputError
from planner_core.language import Field, Shape


class Speed(Enum):
    SLOW = "slow"
    FAST = "fast"


class Line(TypedDict):
    price: Annotated[Decimal, "Price of one", Unit("euros")]
    due: NotRequired[date]


@dataclass
class Folder:
    lines: list[Line]
    parent: Folder | None = None


class Receipt(pydantic.BaseModel):
    receipt_id: str = pydantic.Field(alias="receiptId", description="Its id")
    secret: str = pydantic.Field("", exclude=True)

    @pydantic.computed_field
    @property
    def length(self) -> int:
        return len(self.receipt_id)


def module_of(*functions, **names):
    module = ModuleType("tools")
    vars(module).update({f"f{at}": function for at, function in enumerate(functions)}, **names)
    return module


def read(function):
    return catalog_of(module_of(function)).capabilities[0]


def handler(function):
    return next(iter(handlers_of(module_of(function)).values()))


def test_a_function_states_its_capability_and_stays_callable():
    @capability(effect="write", id="orders.ship", tenants=["acme"], idempotent=True, examples=["send it"])
    def ship(order: str) -> str:
        """Ships an order
        today.

        Args:
            order: Not part of the description.
        """
        return order.upper()

    request = Example(title="Ship", goal="Ship it.")
    catalog = catalog_of(module_of(ship, ship, VERSION="3.0.1", REQUESTS=[request]))
    [found] = catalog.capabilities
    assert (found.id, found.description, found.effect) == ("orders.ship", "Ships an order today.", "write")
    assert (found.tenants, found.idempotent, found.examples) == (("acme",), True, ("send it",))
    assert (catalog.version, catalog.requests, ship("a")) == ("3.0.1", (request,), "A")


def test_parameters_become_inputs():
    @capability
    def book(
        day: Annotated[date, "When"],
        speed: Speed,
        size: Literal[1, 2] | None,
        count: int = pydantic.Field(description="How many"),
        weight: Annotated[float, Unit("kg")] = 1.0,
        amount: Omittable[Decimal] = None,
        tags: tuple[str, ...] = (),
    ) -> None: ...

    assert (read(book).effect, read(book).outputs) == ("unknown", ())
    assert read(book).inputs == (
        Field(name="day", type="string", description="When", required=True),
        Field(name="speed", type="string", enum=("slow", "fast"), required=True),
        Field(name="size", type="integer", enum=(1, 2), nullable=True, required=True),
        Field(name="count", type="integer", description="How many", required=True),
        Field(name="weight", type="number", unit="kg"),
        Field(name="amount", type="number"),
        Field(name="tags", type="array", items=Shape(type="string")),
    )


def test_outputs_are_declared_to_the_leaves_and_stop_at_recursion():
    @capability
    def folder() -> Folder: ...

    gives = read(folder).gives
    assert gives.at(["lines", 0]).fields == (
        Field(name="price", type="number", description="Price of one", unit="euros", required=True),
        Field(name="due", type="string"),
    )
    assert gives.field("parent") == Field(name="parent", type="object", nullable=True)


def test_a_model_declares_just_what_it_gives():
    @capability
    def echo(receipt: Receipt) -> Receipt:
        return receipt

    assert [(f.name, f.description) for f in read(echo).outputs] == [("receiptId", "Its id"), ("length", "")]
    assert handler(echo)(receipt={"receiptId": "r1", "secret": "s"}) == {"receiptId": "r1", "length": 2}


def test_a_handler_gives_the_function_the_types_that_it_asked_for():
    seen = []

    @capability
    def take(
        speed: Speed, rate: float, total: Decimal, folder: Folder, note: str = pydantic.Field("-", alias="X-Note")
    ):
        seen.extend([speed, rate, total, folder, note])

    take_it = handler(take)
    inputs = {
        "speed": "fast",
        "rate": Decimal("0.5"),
        "total": 3,
        "folder": {"lines": [{"price": 2, "due": "2027-01-01"}]},
    }
    assert take_it(**inputs) == {}
    folder = Folder([{"price": Decimal(2), "due": date(2027, 1, 1)}])
    assert repr(seen) == repr([Speed.FAST, 0.5, Decimal(3), folder, "-"])
    take_it(**inputs, **{"X-Note": "hi"})
    assert seen[-1] == "hi"


def test_an_async_function_has_an_async_handler_and_a_bare_value_is_named_result():
    @capability
    async def half(amount: Decimal) -> float:
        return float(amount / 2)

    assert read(half).outputs == (Field(name="result", type="number"),)
    assert inspect.iscoroutinefunction(handler(half))
    assert asyncio.run(handler(half)(amount=1)) == {"result": Decimal("0.5")}


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ({"count": 0}, "greater than 0"),
        ({"count": True}, "not a whole number"),
        ({"count": "1"}, "not a whole number"),
        ({"count": 1, "amount": None}, "is null"),
        ({"count": 1, "amont": 5}, "Did you mean `amount`"),
        ({}, "needs the input `count`"),
    ],
)
def test_a_handler_refuses_wrong_inputs_before_the_call(inputs, message):
    @capability
    def pay(count: Annotated[int, pydantic.Field(gt=0)], amount: Omittable[Decimal] = None):
        pytest.fail("It was called.")

    with pytest.raises(InputError, match=message):
        handler(pay)(**inputs)


def untyped(order): ...
def starred(*orders: str): ...
def keyworded(**orders: str): ...
def positional(order: str, /): ...
def binary(order: bytes): ...
def unresolved(order: Missing): ...  # noqa: F821
def generator():
    yield


@pytest.mark.parametrize("reader", [catalog_of, handlers_of])
@pytest.mark.parametrize(
    ("function", "message"),
    [
        (untyped, "`order` has no type"),
        (starred, "cannot pass `*orders"),
        (keyworded, "cannot pass `**orders"),
        (positional, "by name"),
        (binary, "input `order`: A plan cannot carry a value of type `bytes`"),
        (unresolved, "'Missing' is not defined"),
        (generator, "generator"),
    ],
)
def test_a_function_that_a_plan_cannot_call_is_named(reader, function, message):
    with pytest.raises(InputError) as caught:
        reader(module_of(capability(function)))
    assert f"capability `{function.__name__}`" in str(caught.value) and message in str(caught.value)


def test_mistakes_in_the_declaration_are_refused():
    with pytest.raises(InputError, match="Did you mean `write`"):
        read(capability(effect="wirte")(lambda: None))
    with pytest.raises(InputError, match="Two capabilities have the id `a`"):
        handlers_of(module_of(capability(id="a")(lambda: 1), capability(id="a")(lambda: 2)))
    with pytest.raises(InputError, match="Name its options"):
        capability("read")
    with pytest.raises(InputError, match="has no capabilities"):
        catalog_of(module_of(len))
    with pytest.raises(InputError, match="is a method"):
        catalog_of(module_of(type("Shop", (), {"pay": capability(lambda self: None)})))


type Amount = Annotated[Decimal, pydantic.Field(gt=0), Unit("euros")]
type Swapped[Key, Item] = dict[Item, Key]
type Several[Item] = list[Item]
type Same[Item] = Item


def test_a_type_statement_keeps_its_unit_its_limits_and_its_arguments():
    @capability(effect="write")
    def pay(amounts: Several[Amount], names: Swapped[int, str], count: Same[int]) -> str:
        """Pays."""
        return repr(amounts)

    amounts, names, count = read(pay).inputs
    assert (amounts.items.type, amounts.items.unit, names.type, count.type) == ("number", "euros", "object", "integer")
    assert handler(pay)(amounts=[5], names={}, count=1) == {"result": "[Decimal('5')]"}
    with pytest.raises(InputError, match="greater than 0"):
        handler(pay)(amounts=[0], names={}, count=1)


def test_a_type_that_is_not_defined_is_named():
    @capability(effect="read")
    def look(order: Order) -> str:  # noqa: F821
        """Looks."""

    with pytest.raises(InputError, match="'Order' is not defined"):
        read(look)
