"""Reporting: order rows, their refunds, totals by group, and the files made of them."""

from datetime import date, datetime, timedelta
from decimal import Decimal
from typing import Annotated, Any, Literal, NotRequired, TypedDict
from urllib.parse import quote

from planner_core.catalog import Omittable, capability
from planner_core.errors import InputError
from planner_core.hashing import digest
from sample_capabilities.files import as_csv, as_pdf, as_xlsx, table
from sample_capabilities.state import Company, Dollars, Percent, company
from sample_capabilities.support import OrderStatus

type Period = Literal["YESTERDAY", "LAST_WEEK", "THIS_MONTH", "LAST_MONTH", "LAST_QUARTER"]
type Region = Literal["US", "EU", "UK", "APAC"]
type Dimension = Literal["COUNTRY", "PRODUCT", "SALES_CHANNEL", "DAY"]
type Refunded = Annotated[Dollars, "Dollars refunded"]

_COLUMNS: dict[Dimension, Literal["country", "product", "salesChannel", "day"]] = {
    "COUNTRY": "country",
    "PRODUCT": "product",
    "SALES_CHANNEL": "salesChannel",
    "DAY": "day",
}


class OrderRow(TypedDict):
    orderId: Annotated[str, "Order number"]
    day: Annotated[str, "Day the order was placed"]
    customerEmail: Annotated[str, "Email address of the buyer"]
    region: Annotated[Region, "Sales region"]
    country: Annotated[str, "Country delivered to"]
    salesChannel: Annotated[Literal["WEB", "APP", "MARKETPLACE"], "Where the order was placed"]
    product: Annotated[str, "Main product: the one on which most was spent"]
    status: OrderStatus
    total: Annotated[Dollars, "Order total in dollars"]


class JoinedRow(OrderRow):
    refunded: Refunded


class AnyOrderRow(OrderRow):
    refunded: NotRequired[Refunded]


class Orders(TypedDict):
    orders: Annotated[list[OrderRow], "One row per order"]
    orderCount: Annotated[int, "Number of orders"]
    revenue: Annotated[Dollars, "Sum of order totals in dollars"]


@capability(effect="read", idempotent=True)
def query_orders(
    period: Annotated[Period, "Period to cover"],
    region: Annotated[Omittable[Region], "Sales region; all if omitted"] = None,
) -> Orders:
    """Returns the orders placed in a period, optionally for one region, with their count and revenue."""
    with company() as data:
        start, end = days_of(period, datetime.fromisoformat(data.now).date())
        rows = [
            _row(data, id)
            for id, order in data.orders.items()
            if start <= date.fromisoformat(order["day"]) < end and region in (None, order["region"])
        ]
    rows.sort(key=lambda row: row["day"])
    return Orders(orders=rows, orderCount=len(rows), revenue=sum((row["total"] for row in rows), Decimal(0)))


def days_of(period: Period, today: date) -> tuple[date, date]:
    """The first day of a period, and the day after its last. Weeks start on Monday."""
    day = timedelta(days=1)
    week, month = today - today.weekday() * day, today.replace(day=1)
    return {
        "YESTERDAY": (today - day, today),
        "LAST_WEEK": (week - 7 * day, week),
        "THIS_MONTH": (month, today + day),
        "LAST_MONTH": ((month - day).replace(day=1), month),
        "LAST_QUARTER": (_quarter(_quarter(today) - day), _quarter(today)),
    }[period]


def _quarter(day: date) -> date:
    return date(day.year, day.month - (day.month - 1) % 3, 1)


def _row(data: Company, id: str) -> OrderRow:
    order = data.order(id)
    main = max(order["items"], key=lambda item: item["price"] * item["quantity"])
    return OrderRow(
        orderId=id,
        day=order["day"],
        customerEmail=order["customerEmail"],
        region=order["region"],
        country=order["country"],
        salesChannel=order["salesChannel"],
        product=data.products[main["sku"]]["name"],
        status=order["status"],
        total=data.total(id),
    )


class Joined(TypedDict):
    joinedRows: Annotated[list[JoinedRow], "Order rows with their refunds"]
    refundTotal: Annotated[Dollars, "Sum of refunds in dollars"]
    refundRate: Annotated[Percent, "Share of orders refunded, in percent (4 means 4%)"]


@capability(effect="read", idempotent=True)
def join_refunds(orders: Annotated[list[OrderRow], "Order rows"]) -> Joined:
    """Joins order rows with the refunds issued against them."""
    with company() as data:
        rows: list[JoinedRow] = [
            {**row, "refunded": sum(map(data.refunded, data.charges_on(row["orderId"])), Decimal(0))} for row in orders
        ]
    refunds = [row["refunded"] for row in rows if row["refunded"]]
    rate = round(Decimal(100 * len(refunds)) / len(rows), 2) if rows else Decimal(0)
    return Joined(joinedRows=rows, refundTotal=sum(refunds, Decimal(0)), refundRate=rate)


class Group(TypedDict):
    group: Annotated[str, "Country, product, sales channel or day"]
    orderCount: Annotated[int, "Number of orders"]
    revenue: Annotated[Dollars, "Sum of order totals in dollars"]
    refunded: NotRequired[Annotated[Dollars, "Dollars refunded, where the rows were joined with refunds"]]


class Groups(TypedDict):
    groupedRows: Annotated[list[Group], "One row of totals per group"]


@capability(effect="read", idempotent=True)
def group_rows(
    rows: Annotated[list[AnyOrderRow], "Rows to total"], groupBy: Annotated[Dimension, "Dimension to group by"]
) -> Groups:
    """Totals order rows by one dimension."""
    groups: dict[str, Group] = {}
    joined = all("refunded" in row for row in rows)
    for row in rows:
        name = row[_COLUMNS[groupBy]]
        group = groups.setdefault(name, Group(group=name, orderCount=0, revenue=Decimal(0)))
        group["orderCount"] += 1
        group["revenue"] += row["total"]
        if joined:
            group["refunded"] = group.get("refunded", Decimal(0)) + row["refunded"]
    return Groups(groupedRows=[groups[name] for name in sorted(groups)])


class Report(TypedDict):
    reportUrl: Annotated[str, "URL of the report file"]


@capability(effect="read", idempotent=True)
def render_report(
    rows: Annotated[list[dict[str, Any]], "Rows to report on"],
    format: Annotated[Literal["PDF", "CSV", "XLSX"], "File format; PDF if omitted"] = "PDF",
    title: Annotated[str, "Report title"] = "Report",
) -> Report:
    """Renders rows as a summary report file that can be attached or shared."""
    cells = table(rows)
    content = as_csv(cells) if format == "CSV" else (as_pdf if format == "PDF" else as_xlsx)(title, cells)
    with company() as data:
        return Report(reportUrl=data.store(f"report-{digest([title, cells])[:12]}.{format.lower()}", content))


class Sheet(TypedDict):
    sheetUrl: Annotated[str, "URL of the sheet"]


@capability(effect="write", idempotent=True)
def export_to_sheet(
    rows: Annotated[list[dict[str, Any]], "Rows to write"], sheetName: Annotated[str, "Name of the sheet"]
) -> Sheet:
    """Writes rows to a named Google Sheet."""
    if not sheetName.strip():
        raise InputError("The sheet's name is empty.", "Give it one.")
    with company() as data:
        data.sheets[sheetName] = [dict(row) for row in rows]
    return Sheet(sheetUrl=f"sample://sheets/{quote(sheetName, safe='')}")
