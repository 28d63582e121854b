"""What every command shares: three options, two ways to answer, and the exit statuses."""

import gc
import inspect
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, wraps
from importlib import import_module
from os.path import dirname, isdir, isfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Concatenate

import typer

import planner_core
from planner_core.errors import InputError, PlandeskError, RefusedError

if TYPE_CHECKING:
    from workbench.cli.terminal import Terminal

WorkspaceOption = Annotated[
    Path | None, typer.Option(metavar="DIR", help="By default $PLANDESK_WORKSPACE, else .plandesk.")
]
CatalogOption = Annotated[
    Path | None, typer.Option(metavar="FILE", help="By default the workspace's, else the samples.")
]
JsonOption = Annotated[bool, typer.Option("--json", help="Answer in JSON.")]
PortOption = Annotated[int | None, typer.Option(min=1, max=65535, help="By default 8501, or the next that is free.")]
BrowserOption = Annotated[bool, typer.Option(help="Open the app in a browser.")]
ContextOption = Annotated[str | None, typer.Option(metavar="JSON", help='Named values, such as {"region": "EU"}.')]
TenantOption = Annotated[str | None, typer.Option(help="Whose capabilities may be used.")]
PlannerOption = Annotated[str | None, typer.Option(help="Ask only this one: rules, model or offline.")]
Who = Annotated[str, typer.Option("--as", metavar="WHO", help="Who is acting.")]
MaybeWho = Annotated[str | None, typer.Option("--as", metavar="WHO", help="Who is acting.")]
PlanArgument = Annotated[str, typer.Argument(metavar="PLAN", help="A .plan file, DRAFT/plan-a, or FLOW[@VERSION].")]
FlowArgument = Annotated[str, typer.Argument(metavar="FLOW", help="The flow's name.")]


@dataclass
class Desk:
    folder: Path | None
    catalog: Path | None
    as_json: bool

    @cached_property
    def workspace(self) -> planner_core.Workspace:
        _load_library()
        return planner_core.Workspace(self.folder, catalog=self.catalog)

    def plan(self, argument: str) -> str | Path:
        """A file, or a stored plan's reference, which holds no dot but an edit's, as in `plan-a.2`."""
        path = Path(argument)
        is_file = path.suffix[1:2].isalpha() or isdir(dirname(argument))
        return path if is_file or (isfile(path) and not self.workspace.has_name(argument)) else argument

    def write(self, out: Path, content: str | bytes) -> None:
        if self.workspace.owns(out):
            raise InputError(f"{out} is one of the workspace's own files.", "Choose another path.")
        try:
            out.parent.mkdir(parents=True, exist_ok=True)
            out.write_bytes(content.encode() if isinstance(content, str) else content)
        except OSError as error:
            raise InputError(
                f"Cannot write {out}: {error.strerror}.", "Name a file in a folder that you may write to."
            ) from None

    def answer(self, data: object, tell: Callable[[Terminal], object], *, failed: bool = False) -> None:
        if self.as_json:
            from planner_core.documents import to_json

            sys.stdout.buffer.write(to_json(data).encode(errors="replace"))
        else:
            from workbench.cli.terminal import Terminal

            tell(Terminal())
        if failed:
            raise typer.Exit(1)


@cache
def _load_library() -> None:
    """Its objects are never garbage, and searching them, above all at exit, takes a quarter of a command's time.

    They are frozen before any user's module loads, since a frozen file would not be flushed at exit.
    """
    gc.disable()
    import_module("planner_core.workspace")
    gc.freeze()
    gc.enable()


type Action = Callable[Concatenate[Desk, ...], None]
type Commands = dict[str, Action]
"""By name. A name of two words is a command in a group."""


def command(function: Action) -> Callable[..., None]:
    """`function` as typer sees it: the shared options in place of the `Desk`, and errors as messages."""

    @wraps(function)
    def run(*, workspace: Path | None, catalog: Path | None, as_json: bool, **arguments: Any) -> None:
        desk = Desk(workspace, catalog, as_json)
        try:
            from planner_core.values import is_unicode

            if not all(is_unicode(str(given)) for given in (workspace, *arguments.values())):
                raise InputError("An argument holds bytes that are not text.", "Type it again, as UTF-8.")
            function(desk, **arguments)
        except PlandeskError as error:
            from workbench.cli.terminal import Terminal

            Terminal(stderr=True).error(error)
            desk.answer({"error": {"message": error.message, "fix": error.fix}}, lambda _: None)
            raise typer.Exit(1 if isinstance(error, RefusedError) else 2) from None

    _, *own = inspect.signature(function, eval_str=True).parameters.values()
    shared = [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=option)
        for name, option, default in (
            ("workspace", WorkspaceOption, None),
            ("catalog", CatalogOption, None),
            ("as_json", JsonOption, False),
        )
    ]
    run.__signature__ = inspect.Signature(own + shared)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in own + shared}
    return run


def context_of(option: str | None) -> dict[str, Any] | None:
    from planner_core.documents import parse_json

    if option is None:
        return None
    if not isinstance(context := parse_json(option, "--context"), dict):
        raise InputError("--context is not a set of named values.", 'Write it like {"region": "EU"}.')
    return context
