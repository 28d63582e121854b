"""The Java for Nexora reads a goal as Plandesk does."""

import random

from planner_core.flows.matcher import Matcher
from planner_core.flows.triggers import escaped
from planner_core.hashing import canonical
from tests.export.engines import on_nexora
from tests.flows import test_matcher as examples
from tests.signed import signed

MORE = {
    "Refund ᎠᎡ": ['Refund ᎠᎡ "."', "refund ꭰꭱ."],
    "Straße ΟΔΟΣ ırmak café": ["STRASSE οδος ırmak cafe\u0301", "straẞe οδοσ irmak café", "Strasse ΟΔΟΣ İrmak café"],
    '退款 "{note}" 𠀀': ["退款\u3000“好” 𠀀", '退款"好" 𠀀', '退款 "好"𠀀'],
    'Note "{note}"': [
        'Note "sk-abcdefgh12345678"',
        'Note "password is hunter2222"',
        'Note "[masked key]"',
        'Note " "',
        'Note "4111 1111 1111 1111"',
        'Note "4111 1111 1111 1112"',
    ],
    escaped('*/ \\u000a "$x" {y}'): ['*/ \\u000a "$x" {y}'],
}
PIECES = [*" .,'\"’“-−+#@/_s1٣\u0301\u00a0\u200b𠀀", "'s", "000", " and more"]


def test_the_same_goals_match_with_the_same_values(tmp_path):
    matching, missing = (test.pytestmark[0].args[1] for test in (examples.test_matches, examples.test_does_not_match))
    table = [*((wording, [goal]) for wording, goal, _ in matching), *missing, *MORE.items()]
    chance, jobs = random.Random(0), []
    for wording, goals in table:
        flow = signed("a = note()", triggers=(examples.trigger(wording),))
        places = [(goal, chance.randint(0, len(goal))) for goal in chance.choices(goals, k=40)]
        typos = [goal[:at] + chance.choice(PIECES) + goal[at + chance.randint(0, 1) :] for goal, at in places]
        jobs += [{"flow": flow, "goal": goal} for goal in [*goals, *typos, "a-" * 4000, "'" + "a " * 4000]]
    matches = [Matcher([job["flow"]]).match(job["goal"]) for job in jobs]
    wanted = [
        (job["goal"], canonical([match.values] if match else [])) for job, match in zip(jobs, matches, strict=True)
    ]
    assert [
        (job["goal"], canonical(found)) for job, found in zip(jobs, on_nexora(tmp_path, jobs), strict=True)
    ] == wanted
    assert sum(map(bool, matches)) > 100
