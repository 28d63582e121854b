"""Which inputs are credentials. A handler supplies those, so no planner sees them and no plan holds them."""

import re

from planner_core.catalog.fields import altered, by_path, name_words
from planner_core.catalog.imported import Report
from planner_core.language import Field

_ALWAYS = re.compile(
    r"(?:\w*api|access|secret|private|subscription|auth|app|application|consumer|developer|functions|master)key"
    r"|(?:api|access|refresh|auth|oauth|bearer|session|security|bot|private|csrf|xsrf|authentication)token"
    r"|(?:secret|password|passwd|passphrase|credentials?|jwt|bearer|authassertion|clientassertion|oauthsignature)"
)
_IN_A_HEADER = re.compile(r"authorization|authentication|auth|token|cookie|session|sessionid|sid|signature")
_IF_SAID = {"token", "key", "auth", "authorization", "pat", "pwd", "pass", "sig", "signature", "appid"}
_SAID = re.compile(
    r"\b(?:api[ _-]?(?:key|token)|(?:access|auth\w*|bearer|oauth|bot|secret|personal|session) (?:key|token|header)"
    r"|password|credential|bearer|to authenticate|for authentication)",
    re.I,
)
_NOT_A_SECRET = re.compile(
    r"\b(?:pag(?:e|es|ing|ination)|next|cursor|continu\w+|sync|idempoten\w+|symbol|ticker|erc-?20|crypto\w*|card"
    r"|payment|device|unique identifier|id of)\b",
    re.I,
)


def is_credential(field: Field, place: str = "") -> bool:
    """`place` is where an API takes it: `path`, `query`, `header` or `cookie`."""
    if field.type not in ("string", "object", "any") or field.enum or not (words := name_words(field.name)):
        return False
    endings = ["".join(words[-count:]) for count in (1, 2)]
    if any(map(_ALWAYS.fullmatch, endings)):
        return True
    if _NOT_A_SECRET.search(" ".join(words)):
        return False
    if words[-1] in _IF_SAID and _SAID.search(field.description):
        return True
    if _NOT_A_SECRET.search(field.description):
        return False
    if place in ("header", "cookie"):
        return any(map(_IN_A_HEADER.fullmatch, endings)) or words[-1].endswith("sessionid")
    # In a path, a token is the thing that is asked about, like any other id.
    return words[-1] == "token" and place != "path" and field.type != "object" and not _qualified(words)


def _qualified(words: list[str]) -> bool:
    """`slack_token` is a credential, but `from_token` and `max_token` are not."""
    return bool({"from", "to", "max", "min", "start", "end", "stop", "base", "quote", "account", "person"} & {*words})


def is_surely_credential(field: Field) -> bool:
    """By more than a name that ends in `token`, which can also be an id."""
    return is_credential(field, "path")


def without_credentials(inputs: tuple[Field, ...], report: Report) -> tuple[Field, ...]:
    for path in [path for path, field in by_path(inputs) if is_credential(field)]:
        report.changed(withheld(path))
        inputs = altered(inputs, path, None)
    return inputs


def withheld(name: str) -> str:
    return f"`{name}` is a credential, so it is not an input. The handler supplies it."
