"""The run rules over values that are not known yet, for z3.

This is a second statement of the evaluator and the interpreter. Nothing that it finds is shown until the real
interpreter has done the same on the same values, and property tests hold the two together.
"""

from planner_core.analysis.solver.run import SymbolicRun, SymbolicTurn
from planner_core.analysis.solver.search import Search
from planner_core.analysis.solver.world import TIME_LIMIT, OutOfTimeError, World

__all__ = ["TIME_LIMIT", "OutOfTimeError", "Search", "SymbolicRun", "SymbolicTurn", "World"]
