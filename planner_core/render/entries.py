"""The ledger's entries in sentences."""

from collections.abc import Callable
from typing import Any

from planner_core.render.answers import REASONS, answerer
from planner_core.render.records import plan_name
from planner_core.render.words import counted

type Body = dict[str, Any]


def _drafted(body: Body) -> str:
    source = answerer("cache" if body["cached"] else body["planner"]).lower()
    return f"Got {counted(body['planCount'], 'plan')} ({source})." if body["planCount"] else "Got no plan."


def _asked(body: Body) -> str:
    tokens = [body["promptTokens"], body["answerTokens"]]
    return f"Asked {body['model']}" + ("." if None in tokens else f", in {counted(sum(tokens), 'token')}.")


def _approved(body: Body) -> str:
    if "version" in body:
        return f"Approved it as version {body['version']}"
    return f"Approved it, with {counted(body['missing'], 'more approval')} needed"


def _priced(body: Body) -> str:
    if not (price := body["price"]):
        return "Removed its price."
    return f"Priced a million tokens at ${price['prompt']} for the prompt and ${price['answer']} for the answer."


def _decided(what: Callable[[Body], str]) -> Callable[[Body], str]:
    return lambda body: f"{what(body)} ({body['identity']})" + (f": “{body['comment']}”" if body["comment"] else ".")


KINDS: dict[str, tuple[str, Callable[[Body], str]]] = {
    "PLANNER_SUMMARY": ("Draft", _drafted),
    "MODEL_CALL": ("Model call", _asked),
    "DECLINE": ("Decline", lambda body: f"{answerer(body['planner'])} declined. {REASONS[body['reason']]}."),
    "EDIT": ("Edit", lambda body: f"Made {plan_name(body['plan'])}."),
    "SUBMITTED": ("Submission", _decided(lambda _: "Submitted it for review")),
    "WAIVER": ("Waiver", lambda body: f"Waived “{body['instruction']}”: “{body['waiver']}”"),
    "COMMENT": ("Comment", _decided(lambda body: "Commented" + f" on the step {body['step']}" * bool(body["step"]))),
    "CHANGES_REQUESTED": ("Changes requested", _decided(lambda _: "Asked for changes")),
    "REJECTED": ("Rejection", _decided(lambda _: "Rejected it")),
    "WITHDRAWN": ("Withdrawal", _decided(lambda _: "Withdrew it")),
    "APPROVED": ("Approval", _decided(_approved)),
    "ROLLED_BACK": ("Rollback", _decided(lambda body: f"Rolled back to version {body['version']}")),
    "REVOKED": ("Revocation", _decided(lambda body: f"Revoked version {body['version']}")),
    "EXPORT": ("Export", lambda body: f"Exported version {body['version']} as {body['format']}."),
    "RUN": ("Run", lambda body: f"A run of version {body['version']}: {body['status']}."),
    "CASE": (
        "Saved case",
        lambda body: (
            f"Saved the case “{body['saved']}”." if "saved" in body else f"Removed the case “{body['removed']}”."
        ),
    ),
    "CATALOG": ("Catalog change", lambda body: f"Changed the catalog to version {body['version']}: {body['change']}"),
    "POLICIES": ("Policy change", lambda body: f"Changed the policies, leaving {len(body['policies']):,} in force."),
    "PRICES": ("Price change", _priced),
    "RESTORED": ("Restore", lambda body: f"Restored a back-up of {counted(body['entries'], 'entry')}."),
}
"""Each kind's name for people, and how its entries are told."""


def what_happened(kind: str, body: Any) -> str:
    """An entry that was tampered with is still listed."""
    try:
        return KINDS[kind][1](body)
    except LookupError, TypeError, ValueError, AttributeError:
        return f"An entry of the kind {kind} that cannot be told in words."
