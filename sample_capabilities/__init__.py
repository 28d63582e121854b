"""The default catalog: an imaginary company's capabilities, which work on bundled data and reach no network."""

from planner_core.catalog import Example
from sample_capabilities import commerce, incidents, offboarding, reporting, support
from sample_capabilities.state import company, reset

__all__ = ["REQUESTS", "VERSION", "commerce", "company", "incidents", "offboarding", "reporting", "reset", "support"]

VERSION = "1.0.0"

REQUESTS = (
    # The first five are the examples in Nexora's "Use cases" page (iamvirul/nexora, Apache-2.0).
    Example(
        title="Refund a double charge",
        goal="Customer ORD-881 was double-charged. Refund the second charge and email them an apology.",
    ),
    Example(
        title="Offboard an employee",
        goal="Offboard jane@corp: disable SSO, revoke her GitHub access, and transfer her Drive files to her manager.",
    ),
    Example(
        title="Split an order",
        goal="Split ORD-42 into two shipments, charge the deposit now and the balance on delivery.",
    ),
    Example(
        title="Respond to a slow API",
        goal="Payments API p99 is high: check recent deploys, scale the payments pool, "
        "and page the on-call if the error rate is above 2%.",
    ),
    Example(
        title="Report to finance",
        goal="Pull last week's EU orders, join them with refunds, and send the summary to finance.",
    ),
    Example(
        title="Refund or escalate",
        goal="Look up the order. If the total is at most 500, refund the latest charge, "
        "otherwise escalate the ticket to billing.",
        context={"orderId": "ORD-881", "ticketId": "TCK-100"},
    ),
    Example(
        title="Hold or ship",
        goal="Validate the order. If the fraud score is above 70, put the order on hold, otherwise ship the order.",
        context={"orderId": "ORD-77"},
    ),
    Example(
        title="Secure a leaver's laptop",
        goal="Look up the employee. If they are a contractor, wipe their laptop, otherwise lock their laptop.",
        context={"workEmail": "omar@corp"},
    ),
)
