"""A small catalog, and a planner that talks to the stand-in provider."""

import openai  # noqa: F401  (loaded here, so that no test's short deadline pays for it)
import pytest

from planner_core.catalog import Catalog
from planner_core.planners import Brief
from planner_core.planners.model import ModelPlanner, client
from planner_core.planners.model.providers import PROVIDERS
from planner_core.request import Request
from tests.model_server import ModelServer


def text(name, **more):
    return {"name": name, "type": "string", "required": True, **more}


CAPABILITIES = [
    {
        "id": "lookup_order",
        "description": "Fetches an order.",
        "effect": "read",
        "inputs": [text("orderId")],
        "outputs": [
            text("email"),
            {"name": "total", "type": "number", "unit": "cents"},
            {"name": "charges", "type": "array", "items": {"type": "object", "fields": [text("id")]}},
        ],
    },
    {
        "id": "refund_charge",
        "description": "Refunds a charge.",
        "effect": "irreversible",
        "inputs": [text("chargeId"), text("reason", required=False, enum=["DUPLICATE", "FRAUD"], description="Why.")],
    },
    {"id": "send_email", "effect": "irreversible", "inputs": [text("to"), text("body")]},
    {"id": "wire_money", "effect": "irreversible", "inputs": [text("iban")], "tenants": ["treasury"]},
]


@pytest.fixture(autouse=True)
def _no_keys_and_short_pauses(monkeypatch):
    for provider in PROVIDERS.values():
        monkeypatch.delenv(provider.key_variable, raising=False)
    monkeypatch.setattr(client, "PAUSES", (0.01, 0.01))


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def brief():
    def make(goal="Refund the second charge of ORD-881.", context=None, extra=(), **more):
        request = Request(goal, context or {})
        catalog = Catalog.model_validate({"capabilities": [*CAPABILITIES, *extra]})
        return Brief(request, catalog.for_tenant(request.tenant), **more)

    return make


@pytest.fixture
def draft(server, brief):
    """The outcome of one draft, when the server gives these replies."""

    def run(*replies, brief=brief(), **settings):  # noqa: B008
        server.replies = list(replies)
        return ModelPlanner(server.settings(**settings)).plan(brief)

    return run
