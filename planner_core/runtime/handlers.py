"""Finding the handler of each capability, and checking it against the contract that was approved."""

import inspect
from annotationlib import Format
from collections.abc import Iterator, Mapping
from importlib import import_module
from importlib.machinery import PathFinder
from pathlib import Path
from types import ModuleType

from planner_core.catalog import Capability, load_module, marked, typed_handler
from planner_core.catalog.modules import SAMPLES
from planner_core.catalog.units import unit_clashes
from planner_core.errors import InputError, RefusedError
from planner_core.flows import Flow
from planner_core.language import Shape, Step
from planner_core.runtime.calls import Handler

type HandlerSource = Mapping[str, Handler] | ModuleType | str | Path | None


class Handlers:
    def __init__(self, source: HandlerSource) -> None:
        """With no source, only a flow that was made on the samples has handlers."""
        self._functions = None if source is None else _functions(source)
        self._checked: dict[str, dict[str, Handler]] = {}

    def for_flow(self, flow: Flow) -> dict[str, Handler]:
        if flow.signature not in self._checked:
            self._checked[flow.signature] = self._check(flow)
        return self._checked[flow.signature]

    def _check(self, flow: Flow) -> dict[str, Handler]:
        if self._functions is None and not flow.on_samples:
            raise InputError(
                f"`{flow.name}` was not made on the sample catalog, so it needs your handlers.",
                "Name the module that has them (`--handlers` on the command line).",
            )
        functions = _functions(import_module(SAMPLES)) if self._functions is None else self._functions
        found, problems = {}, []
        for approved in flow.capabilities:
            if not callable(function := functions.get(approved.id)):
                problems.append(f"`{approved.id}` has no handler.")
                continue
            steps = [step for step in flow.plan.steps if step.capability == approved.id]
            found[approved.id], declared = typed_handler(function) or (function, None)
            faults = _departures(declared, approved, steps, flow.tenant) if declared else _misbindings(function, steps)
            problems += [f"The handler of `{approved.id}` {fault}." for fault in dict.fromkeys(faults)]
        if problems:
            raise RefusedError(
                f"These handlers cannot run `{flow.name}` as it was approved. {' '.join(problems)}",
                "Mend the handlers, or have the flow reviewed against them.",
            )
        return found


def _functions(source: Mapping[str, Handler] | ModuleType | str | Path) -> Mapping[str, Handler]:
    """A module offers its `HANDLERS`, else its functions that are marked, else its own functions by name."""
    if isinstance(source, Mapping):
        return dict(source)
    module = source if isinstance(source, ModuleType) else _module(str(source))
    if isinstance(table := getattr(module, "HANDLERS", None), Mapping):
        return dict(table)
    return marked(module) or {name: one for name, one in vars(module).items() if inspect.isfunction(one)}


def _module(name: str) -> ModuleType:
    """A file, a package's folder, or the name of a module that is in the working folder or installed."""
    parts = name.split(".")
    if name.casefold().endswith(".py") or not all(map(str.isidentifier, parts)):
        return load_module(Path(name))
    if (near := PathFinder.find_spec(parts[0], [str(Path.cwd())])) and near.origin:
        module = load_module(Path(near.origin))
        if len(parts) == 1:
            return module
    elif Path(*parts).with_suffix(".py").is_file():
        return load_module(Path(*parts).with_suffix(".py"))
    try:
        return import_module(name)
    except (Exception, SystemExit) as error:
        raise InputError(
            f"The handlers `{name}` cannot be imported: {type(error).__name__}: {error}.",
            "Name a .py file, a package's folder or an installed module.",
        ) from error


def _misbindings(function: Handler, steps: list[Step]) -> Iterator[str]:
    """All that can be known of a function that declares no contract."""
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        yield "is a generator, so calling it does nothing"
    try:
        # Its annotations may name what is imported only for type checking.
        signature = inspect.signature(function, annotation_format=Format.FORWARDREF)
    except ValueError:
        return
    for step in steps:
        try:
            signature.bind(**step.inputs)
        except TypeError as error:
            yield f"cannot take the inputs of `{step.id}` ({', '.join(step.inputs) or 'none'}): {error}"


def _departures(declared: Capability, approved: Capability, steps: list[Step], tenant: str) -> Iterator[str]:
    """A handler may say less than the catalog did, or offer more. It may not say otherwise."""
    if not declared.serves(tenant):
        yield f"does not serve the tenant `{tenant}`"
    if declared.effect != "unknown":
        if approved.effect not in ("unknown", declared.effect):
            yield f"has the effect {declared.effect}, not {approved.effect}"
        if approved.idempotent and not declared.idempotent:
            yield "is not marked idempotent, yet the flow may retry it"
    for step in steps:
        yield from (f"needs `{one.name}`" for one in declared.inputs if one.required and one.name not in step.inputs)
        for name in step.inputs:
            if not (field := declared.takes.field(name)):
                yield f"has no input `{name}`"
            elif why := _mismatch(approved.takes.at([name]), field, name):
                yield f"does not take what was approved: {why}"
    if why := _mismatch(declared.gives, approved.gives, ""):
        yield f"does not give what was approved: {why}"


def _mismatch(given: Shape, wanted: Shape, path: str) -> str | None:
    """Why a value of one shape may not do where the other is wanted."""
    if not wanted.admits(given.type):
        return f"`{path}` is {given.noun} where {wanted.noun} is needed"
    for place, unit, needed in unit_clashes(given, wanted, path):
        return f"`{place.lstrip('.')}` is in {unit} where {needed} are needed"
    if wanted.enum and (more := [choice for choice in given.enum if choice not in wanted.enum]):
        return f"`{path}` can be {more[0]}"
    for field in wanted.fields if given.fields else ():
        inner = f"{path}.{field.name}".lstrip(".")
        if part := given.field(field.name):
            if why := _mismatch(part, field, inner):
                return why
        elif field.required or not path:
            return f"`{inner}` is missing"
    return _mismatch(given.items, wanted.items, f"{path}[]") if given.items and wanted.items else None
