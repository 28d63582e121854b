"""From the solver's answer to a case, which counts only if the real interpreter does with it what the solver said."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from planner_core.analysis.cases import MISSING, Case, Fact, Trial, dry_run
from planner_core.analysis.policies import as_guard, is_idle
from planner_core.analysis.solver.run import SymbolicRun, SymbolicStep, SymbolicTurn
from planner_core.analysis.solver.terms import Model, Truth, both, holds, no
from planner_core.analysis.solver.values import Entry, Lack, certain
from planner_core.analysis.solver.world import TooLargeError
from planner_core.errors import InputError
from planner_core.language import Expression, Function, Ref, Step, refs
from planner_core.language.tree import children, operands
from planner_core.plan.interpreter import Status
from planner_core.values import Value


def witness(run: SymbolicRun, model: Model, shown: Mapping[str, Iterable[Expression]] | None = None) -> Trial | None:
    """`shown` holds, by step, what else than its guard decides the matter."""
    try:
        case = _case(run, model)
        progress = dry_run(run.plan, run.catalog, case, run.policies)
        if not holds(model, both(*(_predicts(run.steps[id], state.status) for id, state in progress.steps.items()))):
            return None
        facts = tuple(
            fact
            for step in run.plan.graph.order
            if (status := progress.steps[step.id].status) != "blocked"
            for fact in _facts(run, model, step, (shown or {}).get(step.id, ()), failed=status == "failed")
        )
    except TooLargeError, InputError:
        return None
    used = {id: output for id, output in case.outputs.items() if any(t.call for t in progress.steps[id].turns)}
    return Trial(case.model_copy(update={"outputs": used}), progress, facts)


def _case(run: SymbolicRun, model: Model) -> Case:
    world, outputs = run.world, {}
    for id, step in run.steps.items():
        if run.plan.by_id[id].loop:
            outputs[id] = world.repeated(model, (Entry(turn.live, turn.output, turn.copies) for turn in step.turns))
        else:
            outputs[id] = world.concrete(model, step.turns[0].output)  # type: ignore[assignment]
    failures = dict.fromkeys(turn.step.id for turn in run.turns if holds(model, both(turn.fails, turn.called)))
    return Case(context=world.concrete(model, certain(world.context)), outputs=outputs, failures=tuple(failures))


def _predicts(step: SymbolicStep, status: Status) -> Truth:
    if status in ("blocked", "failed"):
        return step.blocked if status == "blocked" else step.failed
    return step.ends_as[status == "ran"]


def _facts(run: SymbolicRun, model: Model, step: Step, shown: Iterable[Expression], *, failed: bool) -> Iterator[Fact]:
    asked = step.id in run.asked
    deciding = [*filter(None, [step.guard]), *shown, *_policed(run, step, failed=failed or asked)]
    if not (deciding or step.loop or failed or asked):
        return
    turns = [turn for turn in run.steps[step.id].turns if not step.loop or holds(model, turn.live)]
    tried = (turn for turn in turns if asked or (failed and holds(model, turn.guard.is_(True))))
    deciding += [node for turn in tried for node in _at_fault(turn, model)]
    if step.loop:
        size = Function("len", (step.loop.over,))
        if not isinstance(length := run.world.concrete(model, run.outside(step).value(size)), Lack):
            yield Fact(step, size, (length,))
        elif failed:
            turns, deciding = [run.outside(step)], [step.loop.over]
    for subject in dict.fromkeys(subject for node in deciding for subject in _subjects(node)):
        # What cannot be read into is told in place of its part.
        while isinstance(subject, Ref) and subject.path and any(_found(t, model, subject) is Lack.WRONG for t in turns):
            subject = replace(subject, path=subject.path[:-1])
        found = [_found(turn, model, subject) for turn in turns]
        values = tuple(MISSING if isinstance(value, Lack) else value for value in found if value is not Lack.UNKNOWN)
        if values:
            yield Fact(step, subject, values if any(value != values[0] for value in values) else values[:1])


def _found(turn: SymbolicTurn, model: Model, subject: Expression) -> Value | Lack:
    """A length is that of the value in the case, which the solver's own may not be."""
    if isinstance(subject, Ref) and subject.source == "context":
        return turn.world.concrete(model, turn.world.context.at(subject.name).at(subject.path))
    if not isinstance(subject, Function):
        return turn.world.concrete(model, turn.value(subject))
    whole = _found(turn, model, subject.parts[0])
    return len(whole) if isinstance(whole, str | list | dict) else whole if isinstance(whole, Lack) else Lack.WRONG


def _at_fault(turn: SymbolicTurn, model: Model) -> Iterator[Expression]:
    """The inputs that cannot be worked out, or do not fit."""
    for name, value in turn.inputs.items():
        sound = both(no(value.is_(Lack.WRONG, Lack.ABSENT)), turn.fits(value, turn.capability.takes.at([name])))
        if holds(model, no(sound)):
            yield turn.step.inputs[name]


def _policed(run: SymbolicRun, step: Step, *, failed: bool) -> Iterator[Expression]:
    """The tests that its policies make of values that it has. To be denied, it failed them with each earlier call."""
    graph = run.plan.graph
    before = {one.id: one for one in graph.before(step)}
    for policy in (policy for turn in run.steps[step.id].turns[:1] for policy in turn.policies):
        for rule in (test for part in operands(policy.condition, "or") for test in operands(part, "and")):
            named = {ref.name for ref in refs(rule)}
            for call in [one for one in before.values() if failed and one.capability in named] or [step]:
                test = as_guard(rule, step, run.plan, run.catalog, call)
                if test and not is_idle(test) and all(ref.name in before for ref in refs(test) if ref.names_step):
                    yield test


def _subjects(node: Expression) -> Iterator[Expression]:
    """The values that a person would look up to decide `node`."""
    match node:
        case Ref("policy") | Function("ran") | Function("exists", (Ref("step", _, ()),)):
            return
        case Ref() | Function("len", (Ref(),)):
            yield node
        case _:
            yield from (subject for child in children(node) for subject in _subjects(child))
