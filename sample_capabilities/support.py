"""Customer support: look-ups, refunds, approvals, tickets and messages."""

import re
from decimal import Decimal
from typing import Annotated, Literal, NotRequired, TypedDict

from planner_core.catalog import Omittable, Unit, capability
from planner_core.errors import InputError, RefusedError
from sample_capabilities.state import Company, Dollars, Row, add, company, find, payable

type OrderId = Annotated[str, "Order number, e.g. ORD-100"]
type OrderStatus = Annotated[Literal["PENDING", "SHIPPED", "DELIVERED", "CANCELLED"], "Fulfilment status"]
type TicketId = Annotated[str, "Ticket number, e.g. TCK-100"]
type Message = Annotated[str, "Message text"]


class Charge(TypedDict):
    id: Annotated[str, "Id of the charge"]
    amount: Annotated[Dollars, "Dollars charged"]
    refunded: Annotated[Dollars, "Dollars refunded so far"]
    chargedAt: Annotated[str, "Time of the charge"]


class Item(TypedDict):
    sku: Annotated[str, "Product code"]
    name: Annotated[str, "Product name"]
    quantity: Annotated[int, "Units ordered"]
    price: Annotated[Dollars, "Price of one unit"]
    weight: Annotated[Decimal, "Weight of one unit", Unit("kg")]


class Order(TypedDict):
    customerEmail: Annotated[str, "Email address of the buyer"]
    total: Annotated[Dollars, "Order total in dollars"]
    status: OrderStatus
    latestChargeId: NotRequired[Annotated[str, "Id of the most recent card charge on the order"]]
    charges: Annotated[list[Charge], "Payments taken from the card, oldest first"]
    items: Annotated[list[Item], "Products bought"]


@capability(effect="read", idempotent=True)
def lookup_order(orderId: OrderId) -> Order:
    """Fetches an order with its buyer, total, status and most recent charge."""
    with company() as data:
        order = data.order(orderId)
        charges = [
            Charge(id=id, amount=charge["amount"], refunded=data.refunded(id), chargedAt=charge["at"])
            for id, charge in data.charges_on(orderId).items()
            if charge["status"] == "PAID"
        ]
        found = Order(
            customerEmail=order["customerEmail"],
            total=data.total(orderId),
            status=order["status"],
            charges=charges,
            items=[_item(line, data.products[line["sku"]]) for line in order["items"]],
        )
        if charges:
            found["latestChargeId"] = charges[-1]["id"]
        return found


def _item(line: Row, product: Row) -> Item:
    return Item(
        sku=line["sku"], name=product["name"], quantity=line["quantity"], price=line["price"], weight=product["weight"]
    )


class Customer(TypedDict):
    customerId: Annotated[str, "Customer account id"]
    phone: Annotated[str, "Mobile number on file"]
    riskTier: Annotated[Literal["LOW", "MEDIUM", "HIGH"], "Risk rating of the customer"]
    loyaltyTier: Annotated[Literal["BRONZE", "SILVER", "GOLD"], "Loyalty programme level"]
    lifetimeSpend: Annotated[Dollars, "Dollars spent across all orders"]


@capability(effect="read", idempotent=True)
def lookup_customer(email: Annotated[str, "Email address of the customer"]) -> Customer:
    """Fetches a customer's account profile by email address."""
    with company() as data:
        customer = find(data.customers, email.casefold(), "customer")
        paid = [
            charge["amount"] - data.refunded(id)
            for id, charge in data.charges.items()
            if charge["status"] == "PAID" and data.order(charge["orderId"])["customerEmail"] == email.casefold()
        ]
        return Customer(
            customerId=customer["id"],
            phone=customer["phone"],
            riskTier=customer["riskTier"],
            loyaltyTier=customer["loyaltyTier"],
            lifetimeSpend=sum(paid, Decimal(0)),
        )


class Ticket(TypedDict):
    requesterEmail: Annotated[str, "Email address of the person who opened the ticket"]
    linkedOrderId: Annotated[str, "Order the ticket is about"]
    priority: Annotated[Literal["LOW", "NORMAL", "HIGH", "URGENT"], "Ticket priority"]
    ageHours: Annotated[Decimal, "Hours since the ticket was opened", Unit("hours")]


@capability(effect="read", idempotent=True)
def lookup_ticket(ticketId: TicketId) -> Ticket:
    """Fetches a helpdesk ticket with its requester, linked order, priority and age."""
    with company() as data:
        ticket = find(data.tickets, ticketId, "ticket")
        return Ticket(
            requesterEmail=data.order(ticket["orderId"])["customerEmail"],
            linkedOrderId=ticket["orderId"],
            priority=ticket["priority"],
            ageHours=round(Decimal(data.minutes_since(ticket["openedAt"])) / 60, 2),
        )


class Refund(TypedDict):
    refundId: Annotated[str, "Id of the refund"]


@capability(effect="irreversible")
def refund_charge(
    chargeId: Annotated[str, "Charge to refund, e.g. ch_1Ab2"],
    amount: Annotated[Omittable[Dollars], "Dollars to refund; omit to refund the whole charge"] = None,
) -> Refund:
    """Refunds a card charge, fully or in part, to the card it was taken from."""
    with company() as data:
        charge = find(data.charges, chargeId, "charge")
        if charge["status"] != "PAID":
            raise RefusedError("No money was taken with this charge.", "Refund a charge that was paid.")
        left = charge["amount"] - data.refunded(chargeId)
        if not left:
            raise RefusedError("The charge has already been refunded in full.", "Check that it is the right charge.")
        asked = payable(charge["amount"] if amount is None else amount)
        if asked > left:
            raise RefusedError("The refund is more than what is left of the charge.", f"Refund at most {left:.2f}.")
        return Refund(refundId=add(data.refunds, "re", {"chargeId": chargeId, "amount": asked, "at": data.now}))


class Approval(TypedDict):
    approved: Annotated[bool, "Whether the manager approved"]
    approverEmail: Annotated[str, "Work email of the manager who decided"]


@capability(effect="write")
def request_manager_approval(
    reason: Annotated[str, "What is to be approved, and why"],
    orderId: Annotated[Omittable[str], "Order concerned, e.g. ORD-100"] = None,
    amount: Annotated[Omittable[Dollars], "Dollars to approve; the order's total if omitted"] = None,
) -> Approval:
    """Asks a manager to approve an action, and waits for the decision."""
    with company() as data:
        buyer = None if orderId is None else data.customers[data.order(orderId)["customerEmail"]]
        at_stake = payable(amount) if amount is not None else data.total(orderId) if orderId else 0
        # The sample manager decides at once, by a rule that lets both outcomes be tried.
        approved = at_stake <= data.approver["limit"] and not (buyer and buyer["riskTier"] == "HIGH")
        add(data.approvals, "apr", {"reason": reason, "orderId": orderId, "amount": at_stake, "approved": approved})
        return Approval(approved=approved, approverEmail=data.approver["email"])


class Credit(TypedDict):
    creditBalance: Annotated[Dollars, "Credit balance afterwards, in dollars"]


@capability(effect="write")
def issue_store_credit(
    customerId: Annotated[str, "Customer account id, e.g. CUS-100"], amount: Annotated[Dollars, "Dollars of credit"]
) -> Credit:
    """Adds store credit to a customer's account."""
    with company() as data:
        customer = find({row["id"]: row for row in data.customers.values()}, customerId, "customer")
        customer["credit"] += payable(amount)
        return Credit(creditBalance=customer["credit"])


class Email(TypedDict):
    messageId: Annotated[str, "Id of the sent email"]


@capability(effect="irreversible")
def send_email(
    to: Annotated[str, "Recipient address, or a team alias such as finance"],
    body: Message,
    subject: Annotated[Omittable[str], "Subject line; derived from the body if omitted"] = None,
    cc: Annotated[Omittable[str], "Address to copy"] = None,
    attachmentUrl: Annotated[Omittable[str], "URL of a file to attach"] = None,
) -> Email:
    """Sends an email to one address or internal team alias, optionally with an attachment."""
    with company() as data:
        id = data.send(
            "email",
            data.address(to),
            body,
            subject=body.strip().partition("\n")[0][:60] if subject is None else subject,
            cc=None if cc is None else data.address(cc),
            file=_file(data, attachmentUrl),
        )
        return Email(messageId=id)


def _file(data: Company, url: str | None) -> str | None:
    if url and url.startswith("sample://files/") and url not in data.files:
        raise InputError("The file to share does not exist.", "Use the URL that the step which made it gave.")
    return url


class Sms(TypedDict):
    smsId: Annotated[str, "Id of the sent message"]


@capability(effect="irreversible")
def send_sms(phoneNumber: Annotated[str, "Recipient's mobile number"], text: Message) -> Sms:
    """Sends a text message to a mobile number."""
    if not re.fullmatch(r"\+?[0-9]{7,15}", re.sub(r"[ ().-]", "", phoneNumber)):
        raise InputError("That is not a mobile number.", "Write it like +1 202 555 0101.")
    with company() as data:
        return Sms(smsId=data.send("sms", phoneNumber, text))


class Post(TypedDict):
    permalink: Annotated[str, "Link to the post"]


@capability(effect="write")
def post_slack(
    channel: Annotated[str, "Channel name including the #"],
    text: Message,
    fileUrl: Annotated[Omittable[str], "URL of a file to share"] = None,
) -> Post:
    """Posts a message to a Slack channel, optionally with a file."""
    if not re.fullmatch(r"#[\w-]+", channel):
        raise InputError("That is not a channel's name.", "Write it like #support.")
    with company() as data:
        id = data.send("slack", channel, text, file=_file(data, fileUrl))
        return Post(permalink=f"sample://slack/{channel[1:]}/{id}")


class Note(TypedDict):
    noteId: Annotated[str, "Id of the note"]


@capability(effect="write")
def add_ticket_note(ticketId: TicketId, note: Annotated[str, "Note text"]) -> Note:
    """Adds an internal note to a helpdesk ticket."""
    with company() as data:
        notes = find(data.tickets, ticketId, "ticket").setdefault("notes", {})
        return Note(noteId=add(notes, f"{ticketId}_note", {"text": note}))


class Escalation(TypedDict):
    queuePosition: Annotated[int, "Position of the ticket in that queue"]


@capability(effect="write", idempotent=True)
def escalate_ticket(
    ticketId: TicketId, queue: Annotated[Literal["TIER2", "BILLING", "FRAUD", "LEGAL"], "Destination queue"]
) -> Escalation:
    """Moves a helpdesk ticket to a specialist queue."""
    with company() as data:
        ticket = find(data.tickets, ticketId, "ticket")
        if "closedAt" in ticket:
            raise RefusedError("The ticket is closed.", "Escalate it before closing it.")
        ticket["queue"] = queue
        waiting = [row for row in data.tickets.values() if row.get("queue") == queue and "closedAt" not in row]
        return Escalation(queuePosition=sum(row["openedAt"] <= ticket["openedAt"] for row in waiting))


class Closing(TypedDict):
    closedAt: Annotated[str, "Time of closing"]


@capability(effect="write", idempotent=True)
def close_ticket(ticketId: TicketId) -> Closing:
    """Closes a helpdesk ticket as resolved."""
    with company() as data:
        return Closing(closedAt=find(data.tickets, ticketId, "ticket").setdefault("closedAt", data.now))
