"""A workspace with a little of everything in it. Only the model's words are made up."""

from planner_core import Workspace
from tests.model_server import ModelServer, answer, error, says
from tests.shop import SHOP

MODEL = "vllm:stand-in"
LOOK = 'order = lookup_order(orderId="ORD-1")'
MAIL = 'mail = send_email(to=order.email, body="Hello")'
WRONG = "order = lookup_order(number=1)"
FORMULA = "=HYPERLINK(1) Look up order ORD-1 <img src=x> ![a](b)."


def fill(folder=None):
    """Gives the ids of the drafts, by what became of each."""
    with ModelServer(says(answer([LOOK]))) as server:
        desk, ids = Workspace(folder, catalog=SHOP, settings=server.settings(repairs=1)), {}

        def draft(name, goal, *replies, **more):
            server.replies[:] = replies or server.replies
            ids[name] = desk.draft(goal, by="ann", **more).id

        draft("model", "Look up order ORD-1.", says(answer([LOOK], [LOOK, MAIL]), prompt_tokens=1000))
        draft("cached", "Look up order ORD-1.")
        draft("other", "Look up order ORD-1.", says(answer([LOOK, MAIL]), prompt_tokens=1000), fresh=True)
        draft("repaired", "Fetch order ORD-1.", says(answer([WRONG])), says(answer([LOOK])))
        draft("fallback", "Fetch the order ORD-2.", says(answer([WRONG])))
        draft("down", "Fetch the order ORD-3.", error(401))
        for number in (7, 8):
            flowers = f"Send flowers to customer C-{number}"
            draft(f"flowers {number}", f"Look up order ORD-1. {flowers}", says(answer([LOOK], unsupported=[flowers])))
        draft("bank", FORMULA, says(answer([LOOK])), tenant="bank")
        draft("offline", "Fetch order ORD-4.", planner="offline")
        desk.submit(f"{ids['model']}/plan-b", "look", by="ann")
        desk.comment("look", "Fine by me.", by="bob")
        desk.approve("look", by="bob")
        draft("rule", "Look up order ORD-1.")
        desk.submit(f"{ids['repaired']}/plan-a", "fetch", by="ann")
    return ids
