"""Reading a request: its instructions, conditions and values, and the capabilities that they may mean."""

from planner_core.reading.clauses import Clause
from planner_core.reading.indexes import Indexes
from planner_core.reading.mentions import Mention
from planner_core.reading.reader import Reading, read

__all__ = ["Clause", "Indexes", "Mention", "Reading", "read"]
