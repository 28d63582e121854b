"""The company's data as it stands now. It lives in this process only, and starts from `data.json`."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path
from threading import RLock
from typing import Annotated, Any, cast

from planner_core.catalog import Unit
from planner_core.documents import read_document
from planner_core.errors import InputError, RefusedError, suggest

type Row = dict[str, Any]
type Dollars = Annotated[Decimal, Unit("dollars")]
type Percent = Annotated[Decimal, Unit("percent")]

CENT = Decimal("0.01")
_LOCK = RLock()


@dataclass
class Company:
    now: str
    """The sample date. The clock stands still, so that "last week" always holds the same orders."""
    approver: Row
    teams: list[str]
    customers: dict[str, Row]
    orders: dict[str, Row]
    charges: dict[str, Row]
    refunds: dict[str, Row]
    tickets: dict[str, Row]
    products: dict[str, Row]
    employees: dict[str, Row]
    laptops: dict[str, Row]
    badges: dict[str, Row]
    services: dict[str, Row]
    deploys: dict[str, Row]
    flags: dict[str, Row]
    outbox: dict[str, Row] = field(default_factory=dict)
    approvals: dict[str, Row] = field(default_factory=dict)
    incidents: dict[str, Row] = field(default_factory=dict)
    sheets: dict[str, list[Row]] = field(default_factory=dict)
    files: dict[str, bytes] = field(default_factory=dict)

    def order(self, id: str) -> Row:
        return find(self.orders, id, "order")

    def total(self, order_id: str) -> Decimal:
        return sum((item["price"] * item["quantity"] for item in self.order(order_id)["items"]), Decimal(0))

    def charges_on(self, order_id: str) -> dict[str, Row]:
        """Oldest first."""
        self.order(order_id)
        return {id: charge for id, charge in self.charges.items() if charge["orderId"] == order_id}

    def refunded(self, charge_id: str) -> Decimal:
        return sum((row["amount"] for row in self.refunds.values() if row["chargeId"] == charge_id), Decimal(0))

    def minutes_since(self, time: str) -> int:
        return (datetime.fromisoformat(self.now) - datetime.fromisoformat(time)) // timedelta(minutes=1)

    def address(self, recipient: str) -> str:
        if recipient.casefold() in self.teams:
            return f"{recipient.casefold()}@corp"
        if not re.fullmatch(r"[^@\s,;]+@[^@\s,;]+", recipient):
            raise InputError("The recipient is neither one address nor a team.", suggest(recipient, self.teams))
        return recipient

    def send(self, kind: str, to: str, text: str, **details: object) -> str:
        return add(self.outbox, kind, {"kind": kind, "to": to, "text": text, **details})

    def store(self, name: str, content: bytes) -> str:
        url = f"sample://files/{name}"
        self.files.setdefault(url, content)
        return url


@contextmanager
def company() -> Iterator[Company]:
    """The data, held by one caller at a time: steps run in parallel, and two refunds must not both find money left."""
    with _LOCK:
        yield _loaded()


def reset() -> None:
    """Forgets every change."""
    with _LOCK:
        _loaded.cache_clear()


@cache
def _loaded() -> Company:
    return Company(**cast(Row, read_document(Path(__file__).with_name("data.json"))))


def find(table: dict[str, Row], id: str, noun: str) -> Row:
    if id not in table:
        # Not the nearest id: that would be somebody else's order.
        raise InputError(f"The sample data has no such {noun}.", f"Try {', '.join(list(table)[:6])}.")
    return table[id]


def add(table: dict[str, Row], prefix: str, row: Row) -> str:
    id = f"{prefix}_{len(table) + 1}"
    table[id] = row
    return id


def payable(amount: Decimal) -> Decimal:
    numerator, denominator = amount.as_integer_ratio()
    if numerator <= 0 or 100 % denominator:
        raise RefusedError("The amount is not a positive number of dollars and whole cents.", "Give one such as 12.50.")
    return Decimal(amount)
