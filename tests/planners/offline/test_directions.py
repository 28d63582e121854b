"""However a limit, a choice or a flag is worded, the refund runs in just the cases that are meant, or a gap is reported."""

import operator

import pytest

from planner_core.language import truth

LIMITS = {
    operator.gt: ["over $50", "more than $50", "above 50", "not $50 or less"],
    operator.ge: ["at least $50", "$50 or more", "no less than $50", "not under $50"],
    operator.lt: ["under $50", "less than $50", "below 50"],
    operator.le: ["at most $50", "$50 or less", "up to $50", "no more than $50", "not over $50"],
}
CASES = [
    *((words, {n: test(n, 50) for n in (49, 50, 51)}) for test, phrases in LIMITS.items() for words in phrases),
    ("shipped", {"SHIPPED": True, "PENDING": False}),
    ("not shipped", {"SHIPPED": False, "PENDING": True}),
    ("disputed", {True: True, False: False}),
    ("not disputed", {True: False, False: True}),
    ("undisputed", {True: False, False: True}),
]
REFUNDS_IN_THE_CASE = [
    "Refund ORD-1 if it is {}.",
    "Only if ORD-1 is {}, refund it.",
    "Don't refund ORD-1 unless it is {}.",
    "ORD-1 {}? Refund it.",
    "Check ORD-1. {}: refund it.",
    "Orders that are {} get refunded. Apply that to ORD-1.",
    "Is ORD-1 {}? If so, refund it. If not, hold it.",
    "Hold ORD-1 unless it is {}, in which case refund it.",
    "Refund ORD-1, but only when it's {}.",
    "Refund ORD-1 as long as it is {}.",
]
REFUNDS_OTHERWISE = [
    "Refund ORD-1 unless it is {}.",
    "Refund ORD-1, except when it is {}.",
    "Refund ORD-1, but not if it is {}.",
    "Refund ORD-1. Never refund {}.",
    "Refund ORD-1. Never refund orders that are {}.",
    "Refund ORD-1. Don't if it is {}.",
    "Orders that are {} must not be refunded. Refund ORD-1.",
    "No refund if it is {}. Otherwise refund ORD-1.",
    "If ORD-1 is {}, hold it. Otherwise refund it.",
    "Is ORD-1 {}? If not, refund it.",
    "Refund ORD-1, though if it is {} leave it alone.",
    "Refund ORD-1, never while it is {}.",
    "Refund ORD-1. If it is {}, hold it instead.",
]


class Everything:
    """A scope in which every value is the same one."""

    def __init__(self, value):
        self.read = lambda ref: value
        self.ran = lambda step: True


@pytest.mark.parametrize("template", REFUNDS_IN_THE_CASE + REFUNDS_OTHERWISE)
def test_a_guard_never_points_the_other_way_in_silence(draft, template):
    wrong, planned = [], 0
    for words, holds in CASES:
        answer = draft(template.format(words), {"disputed": False} if "disputed" in words else {}, count=1)
        if answer.uncovered:
            continue
        planned += 1
        guards = [step.guard for step in answer.candidates[0].plan.steps if step.capability == "refund_charge"]
        runs = {value: sum(not guard or truth(guard, Everything(value)) for guard in guards) for value in holds}
        if runs != {value: held == (template in REFUNDS_IN_THE_CASE) for value, held in holds.items()}:
            wrong.append((words, answer.candidates[0].plan.text))
    assert (wrong, planned > 0) == ([], True)
