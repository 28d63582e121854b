"""The command that writes a flow to a file, or to the files that an engine runs."""

import sys
from os.path import isdir, isfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from planner_core.errors import InputError
from workbench.cli.command import Commands, Desk, MaybeWho

if TYPE_CHECKING:
    from workbench.cli.terminal import Terminal

_ENDINGS = {".yaml": "yaml", ".yml": "yaml", ".acm.json": "acm", ".java": "nexora"}


def export(
    desk: Desk,
    flow: Annotated[str, typer.Argument(metavar="FLOW[@VERSION]")],
    format: Annotated[
        str | None, typer.Option(help="json, yaml, acm or nexora. By default, as PATH ends, else json.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="PATH", help="A file or a folder. What an engine needs is written beside the file."),
    ] = None,
    java_package: Annotated[str, typer.Option(metavar="NAME", help="Of the Java for Nexora.")] = "plandesk",
    nexora_package: Annotated[
        str, typer.Option(metavar="NAME", help="Of Nexora's own classes: me.virul.nexora in 0.5.")
    ] = "com.nexora",
    who: MaybeWho = None,
) -> None:
    """Write an approved flow as a signed file, or for ACM or Nexora."""
    from planner_core.export import Packages

    by_ending = (format for ending, format in _ENDINGS.items() if out and out.name.lower().endswith(ending))
    format = (format or next(by_ending, "json")).lower()
    files = desk.workspace.export_files(flow, format, by=who, packages=Packages(java_package, nexora_package))
    about = {"flow": flow, "format": format}
    (name, text), *support = files.items()
    if not out:
        desk.answer({**about, "text": text, "files": files}, lambda _: _print(text, alone=not support))
        return
    # `Path.is_dir` raises on a name that is too long, which `desk.write` explains.
    own = out / name if isdir(out) or (support and not out.suffix) else out  # noqa: PTH112
    paths = {own: text} | {_beside(own, name): text for name, text in support}
    for path, text in paths.items():
        desk.write(path, text)

    def tell(terminal: Terminal) -> None:
        beside = f", and beside it {', '.join(name for name, _ in support)}" if support else ""
        terminal.say(f"Wrote {own}{beside}.", "green")
        if format == "nexora" and own.name != name:
            terminal.say(f"Java compiles it only under its class's name. Rename it {name}.", "yellow")

    desk.answer({**about, "out": str(own), "written": list(map(str, paths))}, tell)


def _print(text: str, *, alone: bool) -> None:
    sys.stdout.buffer.write(text.encode())
    if not alone:
        print("This runs only with its support files, which --out writes too.", file=sys.stderr)


def _beside(own: Path, name: str) -> Path:
    """Where a support file goes. Nobody asked for its name, so it replaces only an earlier export's."""
    from planner_core.documents import read_bytes
    from planner_core.export.targets import MARK

    path = own.with_name(name)
    if path == own or (isfile(path) and MARK.encode() not in read_bytes(path)):  # noqa: PTH113
        raise InputError(f"The export would replace {path} with a support file.", "Export into a folder of its own.")
    return path


COMMANDS: Commands = {"export": export}
