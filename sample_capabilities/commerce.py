"""Commerce: checking, charging, splitting, shipping and invoicing orders."""

from decimal import ROUND_HALF_UP, Decimal
from typing import Annotated, Literal, TypedDict

from planner_core.catalog import Omittable, capability
from planner_core.errors import RefusedError
from sample_capabilities.files import as_pdf, table
from sample_capabilities.state import CENT, Company, Row, add, company, find
from sample_capabilities.support import OrderId

DEPOSIT_SHARE = Decimal("0.30")
FRAUD_LIMIT = 70
_RISK_POINTS = {"LOW": 5, "MEDIUM": 30, "HIGH": 60}


def _pending(data: Company, order_id: str) -> Row:
    order = data.order(order_id)
    if order["status"] != "PENDING":
        raise RefusedError(f"The order is already {order['status'].lower()}.", "This needs a pending order.")
    return order


class Validation(TypedDict):
    valid: Annotated[bool, "Whether the order passed the checks"]
    fraudScore: Annotated[int, "Fraud score of the order, 0 to 100"]


@capability(effect="read", idempotent=True)
def validate_order(orderId: OrderId) -> Validation:
    """Runs the address, pricing and fraud checks on an order."""
    with company() as data:
        order = data.order(orderId)
        customer = data.customers[order["customerEmail"]]
        abroad = order["country"] != customer["country"]
        score = min(100, _RISK_POINTS[customer["riskTier"]] + 20 * abroad + int(data.total(orderId) // 100))
        priced = all(item["price"] == data.products[item["sku"]]["price"] for item in order["items"])
        return Validation(valid=bool(customer["address"]) and priced and score <= FRAUD_LIMIT, fraudScore=score)


class Split(TypedDict):
    shipmentIds: Annotated[list[str], "Ids of the new shipments"]


@capability(effect="write", idempotent=True)
def split_shipment(orderId: OrderId, shipmentCount: Annotated[int, "Number of shipments"]) -> Split:
    """Divides an order into several shipments without dispatching them."""
    with company() as data:
        order = _pending(data, orderId)
        units = [item["sku"] for item in order["items"] for _ in range(item["quantity"])]
        if not 1 <= shipmentCount <= len(units):
            raise RefusedError("The order cannot be divided that way.", f"Ask for 1 to {len(units)} shipments.")
        order["shipments"] = {f"{orderId}-S{at + 1}": units[at::shipmentCount] for at in range(shipmentCount)}
        return Split(shipmentIds=list(order["shipments"]))


class Payment(TypedDict):
    chargeId: Annotated[str, "Id of the charge"]
    approved: Annotated[bool, "Whether the card issuer approved the payment"]


@capability(effect="irreversible")
def charge_card(
    orderId: OrderId,
    portion: Annotated[Literal["FULL", "DEPOSIT", "BALANCE"], "Part of the total to charge; FULL if omitted"] = "FULL",
    timing: Annotated[Literal["NOW", "ON_DELIVERY"], "When to take the payment; NOW if omitted"] = "NOW",
) -> Payment:
    """Charges the card on an order for its deposit, balance or full total, immediately or on delivery."""
    with company() as data:
        order, total = data.order(orderId), data.total(orderId)
        if order["status"] == "CANCELLED":
            raise RefusedError("The order is cancelled.", "Charge only an order that stands.")
        taken = {charge["portion"] for charge in data.charges_on(orderId).values() if charge["status"] != "DECLINED"}
        if taken and (portion == "FULL" or taken & {portion, "FULL"}):
            raise RefusedError("That part of the order has already been charged.", "Look at the order's charges.")
        # The balance does not depend on whether the deposit came first, since the two may be charged in parallel.
        deposit = (total * DEPOSIT_SHARE).quantize(CENT, ROUND_HALF_UP)
        amount = {"FULL": total, "DEPOSIT": deposit, "BALANCE": total - deposit}[portion]
        approved = amount <= data.customers[order["customerEmail"]]["cardLimit"]
        due = timing == "NOW" or order["status"] == "DELIVERED"
        status = "DECLINED" if not approved else "PAID" if due else "SCHEDULED"
        charge = {"orderId": orderId, "amount": amount, "portion": portion, "status": status, "at": data.now}
        return Payment(chargeId=add(data.charges, "ch", charge), approved=approved)


class Cancellation(TypedDict):
    cancelledAt: Annotated[str, "Time of cancellation"]


@capability(effect="irreversible", idempotent=True)
def cancel_order(orderId: OrderId) -> Cancellation:
    """Cancels an order; does not refund any payment."""
    with company() as data:
        if "cancelledAt" not in (order := data.order(orderId)):
            _pending(data, orderId).update(status="CANCELLED", cancelledAt=data.now)
        return Cancellation(cancelledAt=order["cancelledAt"])


class Hold(TypedDict):
    holdId: Annotated[str, "Id of the hold"]


@capability(effect="write", idempotent=True)
def hold_order(orderId: OrderId) -> Hold:
    """Puts an order on hold so that it is not fulfilled until reviewed."""
    with company() as data:
        return Hold(holdId=_pending(data, orderId).setdefault("hold", f"hold_{orderId}"))


class Stock(TypedDict):
    unitsAvailable: Annotated[int, "Units in stock"]


@capability(effect="read", idempotent=True)
def check_stock(
    sku: Annotated[str, "Product code, e.g. SKU-ABC-100"],
    warehouse: Annotated[
        Omittable[Literal["RENO", "ROTTERDAM", "SINGAPORE"]], "Warehouse to count; all if omitted"
    ] = None,
) -> Stock:
    """Returns how many units of a product are in stock."""
    with company() as data:
        stock = find(data.products, sku, "product")["stock"]
        return Stock(unitsAvailable=stock[warehouse] if warehouse else sum(stock.values()))


class Dispatch(TypedDict):
    trackingNumber: Annotated[str, "Carrier tracking number"]


@capability(effect="irreversible")
def ship_order(
    orderId: OrderId,
    speed: Annotated[
        Omittable[Literal["STANDARD", "EXPRESS", "OVERNIGHT"]], "Delivery speed; the one chosen at checkout if omitted"
    ] = None,
) -> Dispatch:
    """Hands an order to the carrier for delivery."""
    with company() as data:
        order = _pending(data, orderId)
        if "hold" in order:
            raise RefusedError("The order is on hold.", "It must be reviewed before it ships.")
        warehouse = {"US": "RENO", "APAC": "SINGAPORE"}.get(order["region"], "ROTTERDAM")
        picks = [(data.products[item["sku"]]["stock"], item["quantity"]) for item in order["items"]]
        if any(stock[warehouse] < quantity for stock, quantity in picks):
            raise RefusedError(f"{warehouse} has too little stock for the order.", "Check the stock first.")
        for stock, quantity in picks:
            stock[warehouse] -= quantity
        order.update(status="SHIPPED", speed=speed or order["speed"], trackingNumber=f"TRK-{orderId}")
        return Dispatch(trackingNumber=order["trackingNumber"])


class Label(TypedDict):
    labelUrl: Annotated[str, "URL of the label PDF"]


@capability(effect="write", idempotent=True)
def create_return_label(orderId: OrderId) -> Label:
    """Creates a prepaid return shipping label for an order; does not send it."""
    with company() as data:
        order = data.order(orderId)
        if order["status"] not in ("SHIPPED", "DELIVERED"):
            raise RefusedError("The order has not shipped, so nothing can be returned.", "Cancel it instead.")
        route = {"From": data.customers[order["customerEmail"]]["address"], "To": "Returns desk", "Postage": "Prepaid"}
        return Label(labelUrl=data.store(f"return-{orderId}.pdf", as_pdf(f"Return of {orderId}", table([route]))))


class Invoice(TypedDict):
    invoiceUrl: Annotated[str, "URL of the invoice PDF"]
    invoiceNumber: Annotated[str, "Invoice number"]


@capability(effect="write", idempotent=True)
def generate_invoice(orderId: OrderId) -> Invoice:
    """Generates the PDF invoice for an order; does not send it."""
    with company() as data:
        order, number = data.order(orderId), orderId.replace("ORD", "INV")
        lines = [
            {
                "Product": data.products[item["sku"]]["name"],
                "Quantity": item["quantity"],
                "Dollars": f"{item['price'] * item['quantity']:.2f}",
            }
            for item in order["items"]
        ]
        cells = table([*lines, {"Product": "Total", "Dollars": f"{data.total(orderId):.2f}"}])
        content = as_pdf(f"Invoice {number} for {order['customerEmail']}", cells)
        return Invoice(invoiceUrl=data.store(f"{number}.pdf", content), invoiceNumber=number)
