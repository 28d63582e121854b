"""Policies as a JSON or YAML file."""

from collections.abc import Sequence

from planner_core.documents import parse_document, to_yaml
from planner_core.errors import InputError
from planner_core.plan.policies import Policy

_FORM = "A policy has a `name`, a `rule`, and the `capability` or `effect` that it is for."


def parse_policies(data: bytes | str, name: str) -> list[Policy]:
    document = parse_document(data, name)
    listed = document["policies"] if isinstance(document, dict) and document.keys() == {"policies"} else document
    entries = [listed] if isinstance(listed, dict) else listed
    if not isinstance(entries, list):
        raise InputError(f"{name} holds no list of policies.", f"List them under `policies`. {_FORM}")
    return [Policy.read(entry, f"Policy {at} of {name}", _FORM) for at, entry in enumerate(entries, 1)]


def write_policies(policies: Sequence[Policy]) -> str:
    return to_yaml({"policies": [policy.model_dump(exclude_none=True) for policy in policies]})
