"""Commands that try a plan without running it."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from planner_core.errors import InputError
from workbench.cli.command import Commands, ContextOption, Desk, MaybeWho, PlanArgument, Who, context_of
from workbench.cli.flows import Out, deliver

if TYPE_CHECKING:
    from planner_core.render.trials import ToldTrial
    from planner_core.workspace import Source
    from workbench.cli.terminal import Terminal

_STYLES = {"ran": "green", "failed": "red"}


def try_(
    desk: Desk,
    plan: PlanArgument,
    case: Annotated[Path | None, typer.Option(metavar="FILE", help="A context and step outputs to try.")] = None,
    context: ContextOption = None,
    save: Annotated[str | None, typer.Option(metavar="NAME", help="Keep the case with the flow.")] = None,
    who: MaybeWho = None,
) -> None:
    """Dry-run a plan on one case, or with none, show every path. No handler is called."""
    source = desk.workspace.source(desk.plan(plan), context_of(context))
    if case and context:
        raise InputError("A case has its own context.", "Put the values in the case's file, or leave out --case.")
    if save is not None and not case:
        raise InputError("There is no case to save.", "Name its file with --case.")
    if not case:
        _every_path(desk, source)
    elif save is None:
        _one_case(desk, desk.workspace.dry_run(source, case))
    else:
        _one_case(desk, desk.workspace.save_case(source, case, save, by=who or ""))


def _one_case(desk: Desk, told: ToldTrial) -> None:
    from workbench.cli.reports import trial_report

    def tell(out: Terminal) -> None:
        for step, ending, why in told.steps:
            out.say(f"{told.narrator.title(step)}: {ending}. {why}".strip(), _STYLES.get(ending, "dim"))
        out.say(told.verdict, "bold")
        for surprise in told.surprises:
            out.say(surprise, "red")

    desk.answer(trial_report(told) | {"surprises": told.surprises}, tell, failed=not told.trial.passes)


def _every_path(desk: Desk, source: Source) -> None:
    from planner_core.findings import errors
    from planner_core.render.trials import does, tell_proof, when
    from planner_core.render.words import sentence_case
    from workbench.cli.reports import trial_report

    paths, examined, saved = desk.workspace.paths(source), desk.workspace.examine(source), desk.workspace.cases(source)
    proofs = [(proof, tell_proof(proof, paths.narrator)) for proof in examined.proofs]

    def tell(out: Terminal) -> None:
        rows = (
            ("\n".join(map(sentence_case, row.facts)) or when((), alone=paths.is_one), does(row.acts))
            for row in paths.rows
        )
        out.table(["Case", "When", "What happens"], [(at, *row) for at, row in enumerate(rows, 1)])
        if paths.doubt:
            out.say(paths.doubt, "yellow")
        for proof, sentence in proofs:
            style = "red" if proof.blocks else "green" if proof.verdict == "holds" else "yellow"
            out.say(f"Policy “{proof.policy.name}”: {proof.verdict}. {sentence}", style)
        out.findings(oddity.finding for oddity in examined.oddities)
        for one in saved:
            out.say(f"Saved case {one}", "green" if one.passes else "red")

    report = {
        "paths": list(map(trial_report, paths.rows)),
        "undecided": paths.table.undecided,
        "policies": [{"name": one.policy.name, "verdict": one.verdict, "message": told} for one, told in proofs],
        "findings": examined.findings,
        "cases": [{"name": one.name, "passes": one.passes, "changes": one.changes} for one in saved],
    }
    desk.answer(report, tell, failed=bool(errors(examined.findings)) or not all(one.passes for one in saved))


def report(desk: Desk, flow: Annotated[str, typer.Argument(metavar="FLOW[@VERSION|@review]")], out: Out = None) -> None:
    """Write the review report, one HTML page for people outside the workbench."""
    deliver(desk, desk.workspace.report(flow), out, {"flow": flow})


def forget_case(desk: Desk, plan: PlanArgument, name: str, who: Who) -> None:
    """Remove a saved case."""
    desk.workspace.remove_case(desk.plan(plan), name, by=who)
    desk.answer({"removed": name}, lambda out: out.say(f"Removed the case “{name}”."))


COMMANDS: Commands = {"try": try_, "forget-case": forget_case, "report": report}
