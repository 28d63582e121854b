"""What an export is given beside the flow."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Drafted:
    """The draft that a flow's plan came from."""

    context_ref: str
    plan_ids: tuple[str, ...]


@dataclass(frozen=True)
class Packages:
    """Of the generated Java, and the root of Nexora's own classes, which is `me.virul.nexora` in 0.5."""

    java: str = "plandesk"
    nexora: str = "com.nexora"
