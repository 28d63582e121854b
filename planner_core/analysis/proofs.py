"""Each policy proved on every path of a plan, or broken by a case; and the guards that would mend it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from planner_core.analysis.cases import MISSING, Missing, Trial
from planner_core.analysis.policies import as_guard, conjunction, inputs_limited, inputs_read
from planner_core.analysis.solver import TIME_LIMIT, Search, SymbolicRun, SymbolicTurn
from planner_core.analysis.solver.run import calls_among
from planner_core.analysis.solver.terms import Model, Term, Truth, both, either, holds, no, pick, total
from planner_core.analysis.solver.values import Lack, Number, certain
from planner_core.analysis.solver.witness import witness
from planner_core.catalog import Catalog
from planner_core.language.tree import operands
from planner_core.plan import Plan, Policy
from planner_core.plan.policies import applying
from planner_core.values import Value

Verdict = Literal["holds", "repeated", "broken", "unknown"]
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
    run = SymbolicRun.alone(plan, catalog, policies)
    search = Search(run.world, seconds)
    return [_proof(policy, run, search) for policy in policies]


def _proof(policy: Policy, run: SymbolicRun, search: Search) -> Proof:
    turns, doubted = [turn for turn in run.turns if policy in turn.policies], list[str]()
    for turn in turns:
        doubts = search.undecided
        model = search.find(turn.wanted, no(turn.allows(policy)), wishes=[no(run.errs)])
        if model is not None and (example := witness(run, model)):
            return Proof(
                policy,
                "broken",
                (turn.step.id,),
                example.about(run.plan, [turn.step.id]),
                _given(policy, [turn], model),
            )
        doubted += [turn.step.id] * (model is not None or search.undecided > doubts)
    if doubted:
        return Proof(policy, "unknown", tuple(dict.fromkeys(doubted)))
    for capability in dict.fromkeys(turn.step.capability for turn in turns):
        if proof := _repetition(policy, [turn for turn in turns if turn.step.capability == capability], search):
            return proof
    return Proof(policy, "holds", _steps(turns))


def _repetition(policy: Policy, turns: list[SymbolicTurn], search: Search) -> Proof | None:
    run, limited = turns[0].run, inputs_limited(policy, turns[0].capability)
    if len(turns) < 2 or not limited:
        return None
    sums = {name: certain(Number(_sum(turns, name))) for name in limited if any(_amount(t, name) for t in turns)}
    exceeds = either(*(both(turn.called, no(turn.allows(policy, sums))) for turn in turns))
    # A sum leaves out the copies of a list's last item, of which there can be any number.
    endless = either(*(both(turn.called, turn.copies > 1) for turn in turns))
    doubts = search.undecided
    model = search.find(calls_among(turns) > 1, either(exceeds, endless), wishes=[exceeds, run.goes_well])
    if model is None:
        return Proof(policy, "repeated", _steps(turns)) if search.undecided > doubts else None
    called = [turn for turn in turns if holds(model, turn.called)]
    example = witness(run, model)
    example = example and example.about(run.plan, _steps(called))
    return Proof(policy, "repeated", _steps(called), example, _given(policy, called, model) if example else {})


def _amount(turn: SymbolicTurn, name: str) -> tuple[Truth, Term] | None:
    return turn.inputs[name].number if name in turn.inputs else None


def _sum(turns: list[SymbolicTurn], name: str) -> Term:
    amounts = ((turn, found) for turn in turns if (found := _amount(turn, name)))
    zero = turns[0].world.real(0)
    return total(pick(both(turn.called, is_number), amount, zero) for turn, (is_number, amount) in amounts)


def _steps(turns: Iterable[SymbolicTurn]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(turn.step.id for turn in turns))


def _given(policy: Policy, turns: list[SymbolicTurn], model: Model) -> dict[str, tuple[Value | Missing, ...]]:
    def given(turn: SymbolicTurn, name: str) -> Value | Missing:
        value = turn.world.concrete(model, turn.inputs[name]) if name in turn.inputs else MISSING
        return MISSING if isinstance(value, Lack) else value

    return {name: tuple(given(turn, name) for turn in turns) for name in inputs_read(policy, turns[0].capability)}


def guarded(plan: Plan, catalog: Catalog, policy: Policy) -> Plan:
    """`plan` with the policy's rule added to the guard of each step that breaks it."""
    run = SymbolicRun.alone(plan, catalog, [policy])
    search = Search(run.world)
    faulty = (turn for turn in run.turns if turn.policies and search.possible(turn.wanted, no(turn.allowed)))
    for id in _steps(faulty):
        step = plan.by_id[id]
        added = operands(as_guard(policy.condition, step, plan, catalog), "and")
        mended = replace(step, guard=conjunction(operands(step.guard, "and") + added))
        plan = Plan(tuple(mended if line is step else line for line in plan.lines))
    return plan
