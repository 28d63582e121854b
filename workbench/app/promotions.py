"""Drafts that recur, and the flows that could answer them."""


def promotions(tenant: str | None = None) -> None:
    pass
