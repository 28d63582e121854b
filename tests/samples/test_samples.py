import copy
import csv
import io
import json
from concurrent.futures import ThreadPoolExecutor
from datetime import date
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

import sample_capabilities
from planner_core.analysis.validation import validate
from planner_core.catalog import catalog_of, handlers_of, read_catalog
from planner_core.errors import PlandeskError
from planner_core.plan import Done, Failed, Plan, advance
from sample_capabilities import company, reset
from sample_capabilities.reporting import days_of

BUSINESS = Path(__file__).parents[3] / "shared" / "benchmarks" / "business"
CATALOG, HANDLERS = catalog_of(sample_capabilities), handlers_of(sample_capabilities)
needs_benchmark = pytest.mark.skipif(
    not BUSINESS.is_dir(), reason="The shared benchmarks are not beside the repository."
)

ROWS = HANDLERS["query_orders"](period="LAST_WEEK", region="EU")["orders"]
INPUTS = {
    **dict.fromkeys(("workEmail", "employeeEmail", "userEmail", "currentOwner", "mailbox"), "jane@corp"),
    **dict.fromkeys(("newOwner", "forwardTo", "to"), "priya@corp"),
    **dict.fromkeys(("body", "text", "note", "reason", "sheetName"), "Hello"),
    **{"orderId": "ORD-42", "email": "maria@example.com", "ticketId": "TCK-100", "chargeId": "ch_1Ab2"},
    **{"customerId": "CUS-100", "amount": 5, "phoneNumber": "+1 202 555 0101", "channel": "#ops", "enabled": False},
    **{"assetTag": "LT-1000", "badgeNumber": "B-1000", "shipmentCount": 2, "sku": "SKU-ABC-100"},
    **{"deployId": "dep-102", "flagKey": "new-checkout", "orders": ROWS, "rows": ROWS},
}


@pytest.fixture(autouse=True)
def data():
    reset()
    with company() as data:
        pass
    yield data
    reset()


def call(id, **inputs):
    return HANDLERS[id](**inputs)


def run(text):
    """Runs a plan on the real handlers, and gives each step's status."""
    plan, results = Plan.parse(text), {}
    assert [finding for finding in validate(plan, CATALOG) if finding.severity == "error"] == []
    while (progress := advance(plan, CATALOG, {}, results)).ready:
        for ready in progress.ready:
            try:
                results[ready.key] = Done(call(ready.capability, **ready.inputs))
            except PlandeskError as error:
                results[ready.key] = Failed(str(error))
    return {id: state.status for id, state in progress.steps.items()}


def assert_all_declared(shape, value):
    assert shape.misfit(value) is None
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        assert shape.part(key), key
        assert_all_declared(shape.part(key), item)


@pytest.mark.parametrize("capability", CATALOG.capabilities, ids=lambda capability: capability.id)
def test_each_capability_does_what_it_declares(capability, data):
    inputs = {f.name: f.enum[0] if f.enum else INPUTS[f.name] for f in capability.inputs if f.required}
    inputs |= {"orderId": "ORD-881"} if capability.id in ("lookup_order", "create_return_label") else {}
    before = copy.deepcopy(vars(data))
    output = call(capability.id, **inputs)
    assert list(output.keys() ^ {field.name for field in capability.outputs}) == []
    assert_all_declared(capability.gives, output)
    after = copy.deepcopy(vars(data))
    # A report is a file made to be fetched, and changes no record.
    assert (after == before) == (capability.effect == "read") or capability.id == "render_report"
    if capability.idempotent:
        assert (call(capability.id, **inputs), vars(data)) == (output, after)
    assert not any(field.nullable for field in capability.inputs)


@needs_benchmark
def test_the_catalog_is_the_business_benchmarks_with_approval_added():
    def stated(fields):
        return [(field.name, field.type, field.description, field.enum, field.required) for field in fields]

    business = read_catalog(BUSINESS / "catalog.json")
    assert CATALOG.by_id.keys() == {*business.by_id, "request_manager_approval"}
    for theirs in business.capabilities:
        ours = CATALOG.by_id[theirs.id]
        assert (ours.description, ours.effect) == (theirs.description, theirs.effect)
        assert stated(ours.inputs) == stated(theirs.inputs)
        added = ("charges", "items") if ours.id == "lookup_order" else ()
        assert stated(field for field in ours.outputs if field.name not in added) == stated(theirs.outputs)


@needs_benchmark
def test_the_first_five_requests_are_the_benchmarks():
    lines = (BUSINESS / "dev.jsonl").read_text(encoding="utf-8").splitlines()[:5]
    assert [request.goal for request in CATALOG.requests[:5]] == [json.loads(line)["request"] for line in lines]


def test_a_double_charge_is_refunded_once_and_apologised_for_once(data):
    plan = """
    order = lookup_order(orderId="ORD-881")
    refund = refund_charge(chargeId=order.charges[1].id)
    mail = send_email(to=order.customerEmail, body=f"Sorry. We have refunded {order.total}.") after refund
    """
    assert set(run(plan).values()) == {"ran"}
    assert run(plan) == {"order": "ran", "refund": "failed", "mail": "blocked"}
    order = call("lookup_order", orderId="ORD-881")
    assert [charge["refunded"] for charge in order["charges"]] == [0, Decimal("145.5")]
    assert order["latestChargeId"] == order["charges"][1]["id"]
    assert [(mail["to"], mail["text"]) for mail in data.outbox.values()] == [
        ("maria@example.com", "Sorry. We have refunded 145.5.")
    ]


def test_refunds_in_parallel_never_exceed_the_charge(data):
    with ThreadPoolExecutor(8) as pool:
        tries = [pool.submit(call, "refund_charge", chargeId="ch_1Ab2", amount=15) for _ in range(8)]
    assert (sum(not each.exception() for each in tries), data.refunded("ch_1Ab2")) == (3, 45)


def test_offboarding_hands_the_files_to_the_manager(data):
    run("""
    sso = disable_sso(userEmail="jane@corp")
    github = revoke_github(userEmail="jane@corp")
    boss = lookup_manager(employeeEmail="jane@corp")
    drive = transfer_drive(currentOwner="jane@corp", newOwner=boss.managerEmail)
    """)
    jane = data.employees["jane@corp"]
    assert (jane["sso"]["enabled"], jane["repos"], jane["driveFiles"]) == (False, [], [])
    assert data.employees["priya@corp"]["driveFiles"] == ["Hiring plan", "Roadmap", "Payments design", "On-call notes"]


def test_a_deposit_and_a_balance_make_the_total_in_either_order(data):
    run("""
    split = split_shipment(orderId="ORD-42", shipmentCount=2)
    balance = charge_card(orderId="ORD-42", portion="BALANCE", timing="ON_DELIVERY")
    deposit = charge_card(orderId="ORD-42", portion="DEPOSIT", timing="NOW")
    """)
    charges = [(charge["amount"], charge["status"]) for charge in data.charges_on("ORD-42").values()]
    assert charges == [(Decimal("559.3"), "SCHEDULED"), (Decimal("239.7"), "PAID")]
    assert (data.total("ORD-42"), len(data.orders["ORD-42"]["shipments"])) == (799, 2)
    assert run('again = charge_card(orderId="ORD-42")') == {"again": "failed"}


@pytest.mark.parametrize(("service", "paged", "replicas"), [("payments", ["ravi@corp"], 6), ("search", [], 10)])
def test_the_on_call_is_paged_only_above_two_percent(data, service, paged, replicas):
    run(f"""
    scale = scale_pool(pool="{service}")
    errors = get_error_rate(service="{service}")
    page = page_oncall(rotation="{service}") if errors.errorRate > 2
    """)
    assert ([page["to"] for page in data.outbox.values()], data.services[service]["replicas"]) == (paged, replicas)


def test_finance_gets_last_weeks_eu_orders_with_their_refunds(data):
    run("""
    found = query_orders(period="LAST_WEEK", region="EU")
    joined = join_refunds(orders=found.orders)
    report = render_report(rows=joined.joinedRows, format="CSV")
    mail = send_email(to="finance", body=f"{joined.refundTotal}, {joined.refundRate}%", attachmentUrl=report.reportUrl)
    """)
    [mail] = data.outbox.values()
    rows = csv.DictReader(io.StringIO(data.files[mail["file"]].decode()))
    assert (mail["to"], mail["text"]) == ("finance@corp", "284.75, 40%")
    assert {row["orderId"]: row["refunded"] for row in rows} == {
        **{"ORD-701": "240", "ORD-702": "44.75"},
        **dict.fromkeys(("ORD-703", "ORD-704", "ORD-705"), "0"),
    }


def test_grouped_rows_reach_each_kind_of_file(data):
    run("""
    found = query_orders(period="LAST_WEEK", region="EU")
    joined = join_refunds(orders=found.orders)
    groups = group_rows(rows=joined.joinedRows, groupBy="COUNTRY")
    pdf = render_report(rows=groups.groupedRows, title="By <country>")
    excel = render_report(rows=groups.groupedRows, format="XLSX")
    sheet = export_to_sheet(rows=groups.groupedRows, sheetName="EU")
    """)
    pdf, excel = data.files.values()
    totals = [("DE", 1, 240, 240), ("FR", 2, 263, 44.75), ("NL", 2, 734.5, 0)]
    assert pdf.startswith(b"%PDF") and b"(734.5)" in pdf
    assert list(openpyxl.load_workbook(io.BytesIO(excel)).active.values)[1:] == totals
    assert [tuple(row.values()) for row in data.sheets["EU"]] == totals


@pytest.mark.parametrize("format", ["PDF", "CSV", "XLSX"])
def test_a_report_on_no_rows_is_still_made(data, format):
    assert call("render_report", rows=[], format=format)["reportUrl"] in data.files


def test_a_loop_works_on_an_orders_items(data):
    run("""
    order = lookup_order(orderId="ORD-42")
    stock = check_stock(sku=item.sku) for item in order.items
    post = post_slack(channel="#ops", text=f"{item.name}: {stock.unitsAvailable}") for item in order.items if item.weight < 30
    """)
    assert [post["text"] for post in data.outbox.values()] == ["Desk lamp: 77"]


@pytest.mark.parametrize(("order", "refund"), [("ORD-500", "ran"), ("ORD-912", "ran"), ("ORD-601", "skipped")])
def test_a_large_refund_depends_on_the_manager(data, order, refund):
    statuses = run(f"""
    order = lookup_order(orderId="{order}")
    ask = request_manager_approval(reason="A large refund", orderId="{order}") if order.total > 500
    refund = refund_charge(chargeId=order.latestChargeId) if order.total <= 500 or ask.approved
    """)
    assert (statuses["refund"], len(data.approvals)) == (refund, order != "ORD-500")


def test_a_risky_order_fails_its_checks_is_declined_and_stays_when_held():
    assert call("validate_order", orderId="ORD-77") == {"valid": False, "fraudScore": 92}
    assert call("charge_card", orderId="ORD-77")["approved"] is False
    assert "latestChargeId" not in call("lookup_order", orderId="ORD-77")
    assert (
        run('hold = hold_order(orderId="ORD-77")\nship = ship_order(orderId="ORD-77") after hold')["ship"] == "failed"
    )


@pytest.mark.parametrize(
    ("period", "first", "after"),
    [
        ("YESTERDAY", "2027-01-03", "2027-01-04"),
        ("LAST_WEEK", "2026-12-28", "2027-01-04"),
        ("THIS_MONTH", "2027-01-01", "2027-01-05"),
        ("LAST_MONTH", "2026-12-01", "2027-01-01"),
        ("LAST_QUARTER", "2026-10-01", "2027-01-01"),
    ],
)
def test_periods_cross_the_new_year(period, first, after):
    assert tuple(map(str, days_of(period, date(2027, 1, 4)))) == (first, after)


@pytest.mark.parametrize(
    ("id", "inputs", "message"),
    [
        ("lookup_order", {"orderId": "ORD-1"}, "no such order"),
        ("refund_charge", {"chargeId": "ch_1"}, "no such charge"),
        ("refund_charge", {"chargeId": "ch_1Ab2", "amount": Decimal("50.01")}, "at most 50.00"),
        ("refund_charge", {"chargeId": "ch_702a"}, "at most 134.25"),
        ("refund_charge", {"chargeId": "ch_1Ab2", "amount": 0}, "not a positive"),
        ("refund_charge", {"chargeId": "ch_1Ab2", "amount": Decimal("0.001")}, "whole cents"),
        ("refund_charge", {"chargeId": "ch_1Ab2", "amount": None}, "is null"),
        ("send_email", {"to": "finanse", "body": "Hi"}, "Did you mean `finance`"),
        ("cancel_order", {"orderId": "ORD-881"}, "already shipped"),
        ("split_shipment", {"orderId": "ORD-42", "shipmentCount": 4}, "1 to 3"),
        ("rollback_deploy", {"deployId": "dep-101"}, "newer deploy"),
        ("transfer_drive", {"currentOwner": "jane@corp", "newOwner": "nobody@corp"}, "no such employee"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(data, id, inputs, message):
    before = copy.deepcopy(vars(data))
    with pytest.raises(PlandeskError, match=message):
        call(id, **inputs)
    assert vars(data) == before
