"""The solver and the interpreter agree: what one finds the other does, and what happens is never ruled out."""

import random

import pytest

from planner_core.analysis.cases import Trial, dry_run
from planner_core.analysis.examination import examine
from planner_core.analysis.oddities import oddities
from planner_core.analysis.outcomes import outcomes_between
from planner_core.analysis.paths import path_table
from planner_core.analysis.proofs import prove
from planner_core.catalog import Catalog
from planner_core.flows.contracts import contracts
from tests.analysis import puzzles
from tests.analysis.puzzles import CATALOG

SEEDS = range(20)


def end(trial):
    return trial.outcome, trial.progress.status == "failed"


def ends(progress):
    return {(id, state.status) for id, state in progress.steps.items() if state.status != "blocked"}


@pytest.mark.parametrize("seed", SEEDS)
def test_every_way_that_a_step_ends_is_in_the_table(seed):
    rng = random.Random(seed)
    plan, policies = puzzles.plan(rng), [puzzles.policy(rng)] * (seed % 2)
    table = path_table(plan, CATALOG, policies)
    shown = set().union(*(ends(row.progress) for row in table.rows))
    seen = set().union(*(ends(dry_run(plan, CATALOG, puzzles.case(rng, plan), policies)) for _ in range(60)))
    assert {id for id, _ in seen - shown} <= set(table.undecided)
    dead = {one.finding.place.step for one in oddities(plan, CATALOG, policies) if one.finding.code == "NEVER_RUNS"}
    assert not {(id, "ran") for id in dead} & (shown | seen)


@pytest.mark.parametrize("seed", SEEDS)
def test_a_policy_that_is_proved_never_denies_and_one_that_is_broken_does(seed):
    rng = random.Random(1000 + seed)
    policies = [puzzles.policy(rng)]
    plan = puzzles.plan(rng, rule=policies[0])

    def denies(progress):
        return any("does not allow" in turn.reason for state in progress.steps.values() for turn in state.turns)

    frozen = Catalog(capabilities=contracts(plan, CATALOG, policies))
    for proof, signed in zip(prove(plan, CATALOG, policies), prove(plan, frozen, policies), strict=True):
        assert proof.verdict == signed.verdict
        if proof.verdict == "broken":
            assert denies(proof.example.progress)
        elif not proof.blocks:
            assert not any(denies(dry_run(plan, CATALOG, puzzles.case(rng, plan), policies)) for _ in range(60))


@pytest.mark.parametrize("seed", SEEDS)
def test_plans_that_differ_in_some_case_have_a_difference_of_outcomes(seed):
    rng = random.Random(2000 + seed)
    before = puzzles.plan(rng)
    after = puzzles.plan(rng, like=before)
    outcomes = outcomes_between(examine(before, CATALOG), examine(after, CATALOG))
    cases = [puzzles.case(rng, before, after) for _ in range(40)]
    runs = [[end(Trial(case, dry_run(plan, CATALOG, case))) for case in cases] for plan in (before, after)]
    assert outcomes.differences or outcomes.undecided or runs[0] == runs[1]
    for one in outcomes.differences:
        assert end(one.before) != end(one.after)
