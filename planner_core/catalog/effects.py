"""An effect that a source states, and one that is only suggested, for a person to confirm."""

from typing import Any, cast, get_args

from planner_core.catalog.capability import Effect
from planner_core.catalog.fields import name_words
from planner_core.errors import InputError

_VERBS: dict[str, Effect] = {
    **dict.fromkeys(
        ("get", "list", "find", "search", "read", "fetch", "retrieve", "lookup", "show", "describe", "calculate"),
        "read",
    ),
    **dict.fromkeys(
        ("create", "add", "update", "set", "edit", "modify", "rename", "upload", "login", "logout", "enable"), "write"
    ),
    **dict.fromkeys(
        ("delete", "remove", "revoke", "cancel", "void", "send", "pay", "destroy", "purge", "uninstall", "reset"),
        "irreversible",
    ),
}
_GRAVE_TO_MAKE = {"refund", "charge", "capture", "payment", "payout", "transfer", "message", "email", "merge", "return"}
_METHODS: dict[str, Effect] = {"GET": "read", "HEAD": "read", "OPTIONS": "read", "DELETE": "irreversible"}


def suggested_effect(id: str, method: str = "") -> Effect:
    """From the verbs in its id and its HTTP method, whichever is graver. A GET can revoke a token."""
    words = name_words(id)
    said = [_VERBS[word] for word in words if word in _VERBS]
    if "irreversible" in said or method == "DELETE":
        return "irreversible"
    if said[:1] == ["read"] and method not in ("PUT", "PATCH") and not {"or", "and"} & {*words}:
        return "read"
    if not said and _METHODS.get(method) == "read":
        return "read"
    if _GRAVE_TO_MAKE & {word.removesuffix("s") for word in words}:
        return "irreversible"
    return "write" if said or method else "unknown"


def own_keys(entry: dict[str, Any]) -> dict[str, Any]:
    """What an operation or a tool says in this catalog's own words, as `effect` or `x-effect`, and `x-tenants`."""
    found: dict[str, Any] = {}
    if (effect := entry.get("x-effect", entry.get("effect"))) and str(effect).casefold() in get_args(Effect):
        found["effect"] = cast(Effect, str(effect).casefold())
    if tenants := entry.get("x-tenants", entry.get("tenants")):
        names = tenants.split(",") if isinstance(tenants, str) else tenants
        if not isinstance(names, list) or not all(isinstance(name, str) and name.strip() for name in names):
            raise InputError("Its tenants are not a list of names.")
        found["tenants"] = tuple(name.strip() for name in names)
    return found
