"""What the examples of a guard must show: each of its tests deciding it, both ways and around each limit."""

from collections.abc import Iterator
from dataclasses import dataclass

from planner_core.analysis.solver.expressions import limit_of
from planner_core.analysis.solver.run import SymbolicTurn
from planner_core.analysis.solver.terms import Truth, both, either, no
from planner_core.analysis.solver.texts import DAY, SECOND
from planner_core.analysis.solver.values import Lack, Number, Text
from planner_core.analysis.solver.world import step
from planner_core.language import Binary, Expression, Unary
from planner_core.language.evaluator import ORDERINGS


@dataclass(frozen=True)
class Test:
    """A part of a guard with no `and`, `or` or `not` in it."""

    turn: SymbolicTurn
    node: Expression
    decides: Truth
    """The rest of the guard leaves the decision to it."""

    @property
    def answers(self) -> list[Truth]:
        return [self.turn.truth(self.node).is_(answer) for answer in (True, False)]

    @property
    def around(self) -> list[Truth]:
        """That its left side is just below its right, on it, and just above it."""
        node, turn = self.node, self.turn
        if not isinstance(node, Binary) or node.operator not in ORDERINGS:
            return []
        limit = next((limit for side in (node.right, node.left) if (limit := limit_of(side)) is not None), None)
        points: list[list[Truth]] = [[], [], []]
        for one, left in turn.value(node.left).options:
            for other, right in turn.value(node.right).options:
                ordered, a, b = turn.in_order(left, right)
                if isinstance(left, Number):
                    units = [(True, turn.world.real(1 if limit is None else step(limit)))]
                elif isinstance(left, Text):
                    is_day = turn.world.texts.moment(left.term)[0] == DAY
                    units = [(is_day, 1), (no(is_day), SECOND)]
                for side in (-1, 0, 1) if ordered is not False else ():
                    near = either(*(both(truth, a - b == side * unit) for truth, unit in units))
                    points[side + 1].append(both(one, other, ordered, near))
        return [either(*point) for point in points]

    @property
    def edge(self) -> list[Truth]:
        """The two of `around` between which its answer changes."""
        return (
            self.around[:2] if isinstance(self.node, Binary) and self.node.operator in ("<", ">=") else self.around[1:]
        )


def tests_of(turn: SymbolicTurn) -> Iterator[Test]:
    def within(node: Expression, decides: Truth) -> Iterator[Test]:
        match node:
            case Unary("not", operand):
                yield from within(operand, decides)
            case Binary("and" | "or" as joint, left, right):
                neutral = (True,) if joint == "and" else (False, Lack.UNKNOWN)
                for side, rest in ((left, right), (right, left)):
                    yield from within(side, both(decides, turn.truth(rest).is_(*neutral)))
            case _:
                yield Test(turn, node, decides)

    return within(turn.step.guard, True) if turn.step.guard else iter(())
