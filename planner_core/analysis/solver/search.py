"""Asking the solver: whether something can happen, and for the plainest case in which it does."""

from collections.abc import Iterator, Sequence
from itertools import count

import z3

from planner_core.analysis.solver.terms import Model, Truth, both, either, no
from planner_core.analysis.solver.world import Leaf, World


class Search:
    def __init__(self, world: World) -> None:
        self.world = world
        self.undecided = 0
        """How many questions have had no sure answer."""
        self._solver = z3.SimpleSolver(ctx=world.z3)
        self._usual: dict[int, list[Truth]] = {}
        self._pins: dict[int, list[Truth]] = {}
        self._names: dict[int, tuple[Truth, Truth]] = {}
        self._serial = count()

    def possible(self, *goal: Truth) -> bool | None:
        """None where it cannot tell."""
        if (truth := both(*goal)) is False:
            return False
        answer = self._check([] if truth is True else [self._named(truth)])
        if answer is False and not self.world.bounds.exhaustive:
            answer = None
        self.undecided += answer is None
        return answer

    def find(self, *goal: Truth, wishes: Sequence[Truth] = (), like: Model | None = None) -> Model | None:
        """A case of `goal`, with as many `wishes` as can be had, first ones first, and otherwise as near to `like`."""
        if not self.possible(*goal):
            return None
        needs = [self._named(both(*goal, no(self.world.loose)))]
        if not self._check(needs):
            self.undecided += 1
            return None
        model = self._solver.model()
        # The wishes are settled first, since a conflict among them can seem to involve any unknown.
        for ladders in ([[wish] for wish in wishes if not isinstance(wish, bool)], list(self._ladders(like))):
            if (kept := self._climb(needs, ladders)) is None:
                break
            needs, model = kept, self._solver.model()
        return model

    def _climb(self, needs: list[Truth], ladders: list[list[Truth]]) -> list[Truth] | None:
        """`needs` with the best rung of each ladder that can be had. In a conflict, the last ladder gives way."""
        rungs = {at: self._named(ladder.pop(0)) for at, ladder in enumerate(ladders)}
        while (answer := self._check([*needs, *rungs.values()], share=0.25)) is False:
            core = {name.ast.value for name in self._solver.unsat_core()}
            at = next(at for at in reversed(rungs) if rungs[at].ast.value in core)
            if ladders[at]:
                rungs[at] = self._named(ladders[at].pop(0))
            else:
                del rungs[at]
        return [*needs, *rungs.values()] if answer else None

    def _ladders(self, like: Model | None) -> Iterator[list[Truth]]:
        """For each unknown, what would be wished of it, best first."""
        leaves = self.world.leaves
        pins = self._pins.setdefault(id(like), []) if like is not None else []
        if like is not None:
            pins += [self._pin(leaf, like) for leaf in leaves[len(pins) :]]
        for at, leaf in enumerate(leaves):
            yield [*pins[at : at + 1], *self._usual_for(at, leaf)]

    def _pin(self, leaf: Leaf, like: Model) -> Truth:
        terms = leaf.term, *self.world.texts.when(leaf.term)
        return both(*(term == like.eval(term, model_completion=True) for term in terms))

    def _usual_for(self, at: int, leaf: Leaf) -> list[Truth]:
        if at not in self._usual:
            self._usual[at] = leaf.usual()
        return self._usual[at]

    def _named(self, truth: Truth) -> Truth:
        """A flag that implies `truth`, so that the solver keeps what it has learnt from one question to the next."""
        if (key := truth.get_id()) not in self._names:
            name = z3.Bool(f"goal{next(self._serial)}", self.world.z3)
            self._solver.add(either(no(name), truth))
            self._names[key] = name, truth
        return self._names[key][0]

    def _check(self, assumed: Sequence[Truth], share: float = 1) -> bool | None:
        """It may take `share` of the time that is left."""
        self._solver.add(*(rule for rule in self.world.new_rules() if rule is not True))
        self._solver.set("timeout", max(1, round(1000 * share * self.world.time_left())))
        names = (z3.Ast * len(assumed))(*(name.ast for name in assumed))
        answer = z3.Z3_solver_check_assumptions(self.world.z3.ref(), self._solver.solver, len(assumed), names)
        return {z3.Z3_L_TRUE: True, z3.Z3_L_FALSE: False}.get(answer)
