"""The one canonical JSON, and the one hash."""

import hashlib

import simplejson

from planner_core.values import to_value


def canonical(data: object) -> str:
    """JSON that is the same for equal data: sorted keys, no spaces, and one spelling for each number."""
    return simplejson.dumps(to_value(data), sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def digest(data: object) -> str:
    """The SHA-256 of the canonical JSON, in hex."""
    return hashlib.sha256(canonical(data).encode(errors="surrogatepass")).hexdigest()
