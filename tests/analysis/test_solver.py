"""The solver and the interpreter agree: what one finds the other does, and what happens is never ruled out."""

import random

import pytest

from planner_core.analysis.cases import Trial, dry_run
from planner_core.analysis.examination import examine
from planner_core.analysis.oddities import oddities
from planner_core.analysis.outcomes import outcomes_between
from planner_core.analysis.paths import path_table
from planner_core.analysis.proofs import prove
from tests.analysis import puzzles
from tests.analysis.puzzles import CATALOG

SEEDS = range(25)


def ends(progress):
    return {(id, state.status) for id, state in progress.steps.items() if state.status != "blocked"}


@pytest.mark.parametrize("seed", SEEDS)
def test_every_way_that_a_step_ends_is_in_the_table(seed):
    rng = random.Random(seed)
    plan, policies = puzzles.plan(rng), [puzzles.policy(rng)] * (seed % 2)
    table = path_table(plan, CATALOG, policies)
    shown = set().union(*(ends(row.progress) for row in table.rows))
    seen = set().union(*(ends(dry_run(plan, CATALOG, puzzles.case(rng), policies)) for _ in range(60)))
    assert table.undecided == ()
    assert seen <= shown
    dead = {one.finding.place.step for one in oddities(plan, CATALOG, policies) if one.finding.code == "NEVER_RUNS"}
    assert not {(id, "ran") for id in dead} & shown


@pytest.mark.parametrize("seed", SEEDS)
def test_a_policy_that_is_proved_never_denies_and_one_that_is_broken_does(seed):
    rng = random.Random(1000 + seed)
    plan, policies = puzzles.plan(rng), [puzzles.policy(rng)]

    def denies(progress):
        return any("does not allow" in turn.reason for state in progress.steps.values() for turn in state.turns)

    for proof in prove(plan, CATALOG, policies):
        assert proof.verdict != "unknown"
        if proof.verdict == "broken":
            assert denies(proof.example.progress)
        else:
            assert not any(denies(dry_run(plan, CATALOG, puzzles.case(rng), policies)) for _ in range(60))


@pytest.mark.parametrize("seed", SEEDS)
def test_plans_that_differ_in_some_case_have_a_difference_of_outcomes(seed):
    rng = random.Random(2000 + seed)
    before = puzzles.plan(rng)
    after = puzzles.plan(rng, like=before)
    outcomes = outcomes_between(examine(before, CATALOG), examine(after, CATALOG))
    cases = [puzzles.case(rng) for _ in range(40)]
    runs = [[Trial(case, dry_run(plan, CATALOG, case)).outcome for case in cases] for plan in (before, after)]
    assert not outcomes.undecided
    assert outcomes.differences or runs[0] == runs[1]
    for one in outcomes.differences:
        assert (one.before.outcome, one.before.progress.status) != (one.after.outcome, one.after.progress.status)
