"""Each policy proved on every path of a plan, or broken by a case."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Literal

from planner_core.analysis.cases import MISSING, Missing, Trial, dry_run
from planner_core.analysis.policies import inputs_limited, inputs_read
from planner_core.analysis.solver import TIME_LIMIT, OutOfTimeError, Search, SymbolicRun, SymbolicTurn
from planner_core.analysis.solver.run import calls_among
from planner_core.analysis.solver.terms import Model, Term, Truth, both, either, holds, no, pick, total, whole
from planner_core.analysis.solver.values import Lack, Number, Symbolic, when
from planner_core.analysis.solver.witness import witness
from planner_core.catalog import Catalog
from planner_core.plan import Plan, Policy
from planner_core.plan.policies import applying
from planner_core.values import Value

type Verdict = Literal["holds", "repeated", "broken", "unknown"]
"""`repeated` holds for each call, but the calls of one run can add up to more than the limit."""


@dataclass(frozen=True)
class Proof:
    policy: Policy
    verdict: Verdict
    steps: tuple[str, ...]
    """Those at fault, or where it holds, all that it is for."""
    example: Trial | None = None
    given: dict[str, tuple[Value | Missing, ...]] = field(default_factory=dict)
    """In the example, each input that the rule reads, call by call."""

    @property
    def blocks(self) -> bool:
        return self.verdict in ("broken", "unknown")


def prove(plan: Plan, catalog: Catalog, policies: Sequence[Policy], seconds: float = TIME_LIMIT) -> list[Proof]:
    """For a valid plan. Only the policies that apply to it are answered."""
    if not (policies := applying(policies, plan, catalog)):
        return []
    proofs = {}
    for policy in policies:
        steps = (step.id for step in plan.graph.order if policy.applies_to(catalog.by_id[step.capability]))
        proofs[policy] = Proof(policy, "unknown", tuple(steps))
    with suppress(OutOfTimeError):
        run = SymbolicRun.alone(plan, catalog, policies, seconds)
        search = Search(run.world)
        turns = {policy: [turn for turn in run.turns if policy in turn.policies] for policy in policies}
        # What can block approval comes first, so that no time is lost to a sum.
        for policy in policies:
            proofs[policy] = _each_call(proofs[policy], turns[policy], search)
        for policy in (policy for policy in policies if proofs[policy].verdict == "repeated"):
            proofs[policy] = _their_sum(proofs[policy], turns[policy], search)
    return list(proofs.values())


def _each_call(proof: Proof, turns: list[SymbolicTurn], search: Search) -> Proof:
    policy, doubted = proof.policy, list[SymbolicTurn]()
    for turn in turns:
        doubts = search.undecided
        model = search.find(turn.wanted, no(turn.allows(policy)), wishes=[no(turn.run.errs)])
        if model is not None and (example := _denial(policy, turn, model)):
            return Proof(policy, "broken", (turn.step.id,), example, _given(policy, [(turn, 1)], model))
        doubted += [turn] * (model is not None or search.undecided > doubts)
    if doubted:
        return replace(proof, steps=_steps(doubted))
    return replace(proof, verdict="repeated" if len(turns) > 1 and any(_amounts(policy, turns)) else "holds")


def _denial(policy: Policy, turn: SymbolicTurn, model: Model) -> Trial | None:
    """The case, if it is this policy that stops the step in it."""
    run, id = turn.run, turn.step.id
    if not (example := witness(run, model)):
        return None
    progress = dry_run(run.plan, run.catalog, example.case, [policy, *run.policies])
    denied = any(f"“{policy.name}”" in one.reason for one in progress.steps[id].turns)
    return replace(example, progress=progress).about(run.plan, [id]) if denied else None


def _their_sum(proof: Proof, turns: list[SymbolicTurn], search: Search) -> Proof:
    """Whether a call would be denied if it were for the sum of all. What cannot be ruled out stays `repeated`."""
    policy, run, doubts = proof.policy, turns[0].run, search.undecided
    sums = {name: _sums(turns, name) for name in _amounts(policy, turns)}

    def summed(turn: SymbolicTurn) -> dict[str, Symbolic]:
        amounts = ((name, found) for name in sums if (found := _amount(turn, name)))
        return {
            name: when(is_number, Number(pick(amount < 0, *sums[name])), turn.inputs[name].known)
            for name, (is_number, amount) in amounts
        }

    exceeds = either(*(both(turn.called, no(turn.allows(policy, summed(turn)))) for turn in turns))
    if (model := search.find(exceeds, wishes=[run.goes_well, calls_among(turns) == 2])) is None:
        return proof if search.undecided > doubts else replace(proof, verdict="holds")
    called = [turn for turn in turns if holds(model, turn.called)]
    if not (example := witness(run, model)):
        return proof
    given = _given(policy, [(turn, whole(model, turn.copies)) for turn in called], model)
    return Proof(policy, "repeated", _steps(called), example.about(run.plan, _steps(called)), given)


def _amounts(policy: Policy, turns: list[SymbolicTurn]) -> list[str]:
    """The inputs that the rule limits, and that are numbers."""
    names = (name for turn in turns for name in inputs_limited(policy, turn.capability) if _amount(turn, name))
    return list(dict.fromkeys(names))


def _amount(turn: SymbolicTurn, name: str) -> tuple[Truth, Term] | None:
    return turn.inputs[name].number if name in turn.inputs else None


def _sums(turns: list[SymbolicTurn], name: str) -> tuple[Term, Term]:
    """Of the amounts below zero, and of those above it. A refund of -400 makes up for none of 400."""
    zero, amounts = turns[0].world.real(0), [(turn, *found) for turn in turns if (found := _amount(turn, name))]
    below, above = (
        total(
            pick(both(turn.called, known, sign * amount > 0), amount * turn.copies, zero)
            for turn, known, amount in amounts
        )
        for sign in (-1, 1)
    )
    return below, above


def _steps(turns: Iterable[SymbolicTurn]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(turn.step.id for turn in turns))


def _given(
    policy: Policy, calls: list[tuple[SymbolicTurn, int]], model: Model
) -> dict[str, tuple[Value | Missing, ...]]:
    """`calls` holds how many times each is made."""

    def given(turn: SymbolicTurn, name: str) -> Value | Missing:
        value = turn.world.concrete(model, turn.inputs[name]) if name in turn.inputs else MISSING
        return MISSING if isinstance(value, Lack) else value

    names = (name for turn, _ in calls for name in inputs_read(policy, turn.capability))
    return {name: sum(((given(turn, name),) * times for turn, times in calls), ()) for name in dict.fromkeys(names)}
