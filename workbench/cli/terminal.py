"""Drawing for a terminal. Users' text is never read as markup or as an escape sequence."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich import box
from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from planner_core.errors import PlandeskError

if TYPE_CHECKING:
    from planner_core.findings import Finding
    from planner_core.render.outcomes import Comparison
    from planner_core.render.sentences import Narrator

_EFFECT_STYLES = {"read": "dim", "write": "yellow", "irreversible": "red", "unknown": "magenta"}


def plain(text: object, style: str = "") -> Text:
    return Text("".join(c if c.isprintable() or c == "\n" else " " if c.isspace() else "�" for c in str(text)), style)


class Terminal:
    def __init__(self, *, stderr: bool = False) -> None:
        self.console = Console(stderr=stderr)

    def say(self, text: object = "", style: str = "") -> None:
        """Left to the terminal to wrap, so that a command or a plan's line can be copied whole."""
        self.console.print(plain(text, style), soft_wrap=True)

    @contextmanager
    def progress(self, first: str) -> Iterator[Callable[[str], None]]:
        with self.console.status(first) as status:
            yield lambda text: status.update(plain(text))

    def error(self, error: PlandeskError) -> None:
        self.say(error.message, "bold red")
        if error.fix:
            self.say(error.fix)

    def findings(self, findings: Iterable[Finding]) -> None:
        for finding in findings:
            self.say(
                f"{finding.severity} {finding.code}: {finding}", "red" if finding.severity == "error" else "yellow"
            )

    def gaps(self, uncovered: Iterable[str]) -> None:
        for instruction in uncovered:
            self.say(f"Not covered: {instruction}", "bold yellow")

    def changes(self, changes: Comparison) -> None:
        for told in changes.story():
            sign, style = {"added": ("+", "green"), "removed": ("-", "red")}.get(told.change.kind, ("~", "blue"))
            self.say(f"{sign} {told}", style)
        if not changes.diff:
            self.say(changes, "green")
            return
        self.say("\nOutcomes", "bold")
        for difference in changes.differences:
            self.say(difference)
        if changes.remark:
            self.say(changes.remark, "dim")

    def story(self, narrator: Narrator) -> None:
        from planner_core.render.words import EFFECTS

        for number, told in enumerate(narrator.story(), 1):
            effect = plain(f"  {EFFECTS[told.effect]}", _EFFECT_STYLES[told.effect])
            self.console.print(Text.assemble(plain(f"{number}. {told.title}", "bold"), effect))
            lines = [*(plain(line, "cyan") for line in told.timing), *(plain(f"{k}: {v}") for k, v in told.values)]
            self.console.print(Padding(Text("\n").join([*lines, plain(told.waits, "dim")]), (0, 0, 0, 3), expand=False))

    def table(self, headers: Sequence[str], rows: Iterable[Sequence[object]], empty: str = "") -> None:
        table = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
        for header in headers:
            table.add_column(header, overflow="fold")
        for row in rows:
            table.add_row(*(plain("" if cell is None else cell) for cell in row))
        self.console.print(table if table.rows else plain(empty))
