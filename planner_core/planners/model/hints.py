"""What a workspace adds to the prompt: its policies, and its approved flows as examples."""

import re
from collections.abc import Iterable, Sequence

from planner_core.catalog import Capability
from planner_core.language import show_name
from planner_core.plan import Policy
from planner_core.planners.model.listing import flat
from planner_core.planners.model.tokens import estimate
from planner_core.planners.planner import Brief

POLICIES = """\
Policies. A step is denied unless its rule is true. A rule reads the step's inputs, the context and, by capability \
id, the steps that it waits for. Add the steps and conditions that keep a plan within them:"""
EXAMPLES = "Approved plans for other requests. Follow their habits, but take no value or step from them unasked:"

_MOST_EXAMPLES = 3
_NEAR = 0.2
"""The share of their words that two requests must have in common."""


def policies(brief: Brief, shown: Sequence[Capability], room: int) -> str:
    """Those that apply to a capability in the prompt. They are only hints: one that is left out is still enforced."""
    lines = (_policy(policy) for policy in brief.policies if any(map(policy.applies_to, shown)))
    return _section(f"\n\n{POLICIES}", lines, "", room)


def examples(brief: Brief, room: int) -> str:
    """The nearest first. One that calls what this tenant may not is never shown."""
    words = _words(brief.request.goal)
    likeness = [(len(words & (own := _words(one.goal))) / (len(words | own) or 1), one) for one in brief.precedents]
    nearest = {
        one.plan.text: f"Asked: {flat(one.goal)}\n{one.plan.text}"
        for like, one in sorted(likeness, key=lambda pair: -pair[0])
        if like >= _NEAR and all(step.capability in brief.catalog.by_id for step in one.plan.steps)
    }
    return _section(EXAMPLES, list(nearest.values())[:_MOST_EXAMPLES], "\n\n", room)


def _policy(policy: Policy) -> str:
    step = " ".join(filter(None, [policy.effect, show_name(policy.capability) if policy.capability else "step"]))
    return f"- {flat(policy.name)}. For every {step}: {flat(policy.rule)}"


def _section(heading: str, entries: Iterable[str], end: str, room: int) -> str:
    """Whole entries, as many as fit."""
    kept, room = [], room - estimate(heading + end)
    for entry in entries:
        if (cost := estimate(entry) + 1) <= room:
            kept.append(entry)
            room -= cost
    return "\n".join([heading, *kept]) + end if kept else ""


def _words(text: str) -> set[str]:
    """The first letters of each longer word, so that "refunds" meets "refunded"."""
    return {word[:5] for word in re.findall(r"[^\W\d_]{4,}", text.lower())}
