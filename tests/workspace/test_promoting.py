import re

import pytest

from planner_core import Workspace
from planner_core.errors import InputError, RefusedError
from planner_core.render.triggers import cost_sentence
from tests.model_server import ModelServer, answer, says
from tests.shop import SHOP
from tests.team import claims, configure, login


def model(request):
    """Plans the last order that the prompt names, and words its apology anew for ORD-3."""
    order = re.findall(r"ORD-\d+(?= today)", request.prompt)[-1]
    lines = [f'order = lookup_order(orderId="{order}")']
    if f"{order} today and email" in request.prompt:
        words = "So sorry about" if order == "ORD-3" else "Sorry about"
        lines.append(f'mail = send_email(to="ops@example.com", body="{words} {order}.")')
    return says(answer(lines), prompt_tokens=1000 * len(lines))


@pytest.fixture
def desk():
    with ModelServer(model) as server:
        workspace = Workspace(catalog=SHOP, settings=server.settings(encoder="off"))
        for number in (1, 2, 3):
            workspace.draft(f"Look up order ORD-{number} today and email ops@example.com", plans=1, by="ann")
        yield workspace


def test_drafts_of_one_shape_become_a_flow_that_answers_the_next(desk):
    desk.draft("Fetch order ORD-4 today and email ops@example.com", plans=1, by="ann")
    (found,) = desk.promotions()
    assert (found.drafts, found.name) == (4, "look-order-today-email-ops")
    assert found.tokens >= 8000 and cost_sentence(found).startswith("Drafted 4 times, at a cost of")
    # The address never differed, so it stays fixed.
    assert [trigger.wording for trigger in found.triggers] == [
        "Look up order {orderId} today and email ops@example.com",
        "Fetch order {orderId} today and email ops@example.com",
    ]
    assert 'body=f"Sorry about {context.orderId}."' in found.plan

    review = desk.promote(found.id, by="cy")
    assert review.authors == ("ann", "cy")
    assert desk.promotions()[0].review == review.name
    with pytest.raises(RefusedError, match="already in review"):
        desk.promote(found.id, by="cy")
    desk.approve(review.name, by="bo")
    assert desk.draft("fetch order ORD-99 today and email ops@example.com").slots == {"orderId": "ORD-99"}
    assert desk.promotions() == []


def test_shapes_are_kept_apart_by_tenant_and_ranked_by_cost(desk):
    for tenant, number in (("bank", 5), ("bank", 6), ("default", 7)):
        desk.draft(f"Look up order ORD-{number} today", tenant=tenant, plans=1)
    found = desk.promotions()
    assert sorted((one.tenant, one.drafts) for one in found) == [("bank", 2), ("default", 3)]
    assert found[0].model_milliseconds >= found[1].model_milliseconds
    assert desk.promotions(limit=1) == found[:1]
    assert [one.tenant for one in desk.promotions("bank")] == ["bank"]


def test_a_promotion_does_not_take_the_name_of_another_flow(desk):
    (found,) = desk.promotions()
    desk.submit(found.source, found.name, by="ann", triggers=[])
    assert desk.promotions()[0].name == f"{found.name}-2"


def test_a_draft_that_leaves_something_out_is_not_promoted(workspace):
    for number in (1, 2):
        assert workspace.draft(f"Look up order ORD-{number}. Then paint the fence purple.").uncovered
    assert workspace.promotions() == []


@pytest.mark.parametrize("id", ["", "nothing", "0" * 12])
def test_an_unknown_promotion_is_an_error(shop, id):
    with pytest.raises(InputError, match="nothing to promote"):
        shop.promote(id, by="ann")


def test_only_an_author_of_its_tenant_can_see_and_promote_it(desk):
    (found,) = desk.promotions()
    configure(desk, login())
    team = Workspace(catalog=SHOP)
    teller, bob = team.signed_in(claims("teller")), team.signed_in(claims("bob"))
    assert teller.promotions() == teller.promotions("default") == []
    with pytest.raises(InputError, match="nothing to promote"):
        teller.promote(found.id, by="")
    with pytest.raises(RefusedError, match="author role"):
        bob.promote(found.id, by="")
