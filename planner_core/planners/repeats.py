"""The drafts of one request: which gave the same plan, and what had changed when one did not."""

from collections.abc import Sequence
from dataclasses import dataclass

from planner_core.planners.draft import Draft


@dataclass(frozen=True)
class Repeat:
    draft: Draft
    variant: int | None
    """Drafts whose first plans behave the same have the same number. None has no plan."""
    is_first: bool
    same: bool
    changed: tuple[str, ...]
    """Both since the draft before."""


def repeats(drafts: Sequence[tuple[Draft, str | None, str]]) -> list[Repeat]:
    """`drafts` are oldest first, each with the model that was asked and the fingerprint of its catalog."""
    variants: dict[str, int] = {}
    found: list[Repeat] = []
    for at, (draft, model, catalog) in enumerate(drafts):
        variant = variants.setdefault(draft.plans[0].plan.hash, len(variants) + 1) if draft.plans else None
        was, now = _setting(*drafts[max(0, at - 1)]), _setting(draft, model, catalog)
        changed = tuple(
            f"the {name}{_shift(was[name], now[name])}" for name in now if was.get(name, now[name]) != now[name]
        )
        found.append(Repeat(draft, variant, not at, not at or found[-1].variant == variant, changed))
    return found


def _setting(draft: Draft, model: str | None, catalog: str) -> dict[str, tuple[str, object]]:
    """For each thing that bears on a draft: how it is shown, and what tells it apart."""
    return {
        "planner": (draft.planner, None),
        **({"model": (model, None)} if model else {}),
        "catalog": (draft.capability_map_version, catalog),
        "context": ("", draft.context_ref),
        "answers to its questions": ("", draft.answers),
    }


def _shift(was: tuple[str, object], now: tuple[str, object]) -> str:
    return f" (from {was[0]} to {now[0]})" if was[0] != now[0] else ""
