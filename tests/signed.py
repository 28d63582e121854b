"""Signed flows for tests of what comes after approval. They need no workspace, and may hold what a review would refuse."""

from datetime import UTC, datetime

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

from planner_core import Flow, Plan
from planner_core.export import export_files
from planner_core.flows import Event, Trigger
from planner_core.flows.contracts import contracts
from planner_core.flows.flow import FORMAT_VERSION
from planner_core.flows.signing import key_id, public_pem, sign
from planner_core.language import show_line
from planner_core.plan.policies import applying
from tests.shop import SHOP

KEY = Ed25519PrivateKey.from_private_bytes(bytes(32))


def signed(plan, catalog=SHOP, policies=(), key=KEY, **fields):
    """`plan` is a `Plan` or its text, and `fields` are any of a `Flow`'s."""
    plan = Plan.parse(plan) if isinstance(plan, str) else plan
    policies, name = applying(policies, plan, catalog), fields.get("name", "flow")
    when = datetime(2026, 1, 1, tzinfo=UTC)
    usual = {
        "name": name,
        "tenant": "default",
        "triggers": (Trigger(wording=name),),
        "lines": tuple(map(show_line, plan.lines)),
        "plan_hash": plan.hash,
        "policies": policies,
        "capability_map_version": catalog.version,
        "capabilities": contracts(plan, catalog, policies),
        "format_version": FORMAT_VERSION,
        "version": 1,
        "source": "a test",
        "authors": ("ann",),
        "approvals": (Event(action="approved", by="bob", identity="unverified", at=when, revision=plan.hash),),
        "ledger_head": "0" * 64,
        "key_id": key_id(key.public_key()),
    }
    flow = Flow(**usual | fields)
    return flow.model_copy(update={"signature": sign(flow.document, key)})


def write_flow(flow, path, format="json"):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(next(iter(export_files(flow, format).values())), encoding="utf-8")
    return path


def write_key(path, key=KEY):
    path.write_text(public_pem(key.public_key()))
    return path
