"""Every sample flow, on every case, makes the same calls in the dry run, in Python and on Temporal."""

import asyncio

import pytest

from planner_core.errors import PlandeskError
from planner_core.hashing import canonical
from planner_core.plan import Call, Failed
from planner_core.runtime import Runner, current_call
from planner_core.runtime.temporal import Temporal
from tests.sample_flows import CATALOG, NAMES, samples
from tests.signed import KEY


class Script:
    """Handlers that answer as each run's case says, and note what they were given."""

    def __init__(self, names):
        self.flows = [sample.flow for name in names for sample in samples(name)]
        self.cases = {
            f"{sample.flow.name}.{at}": (sample, case)
            for name in names
            for sample in samples(name)
            for at, case in enumerate(sample.cases)
        }
        self.heard = {id: [] for id in self.cases}
        self.handlers = {id: self.handler(id) for id in CATALOG.by_id}

    def handler(self, capability):
        def handle(**inputs):
            now = current_call()
            call = Call((now.step, now.item), capability, inputs, may_retry=False)
            self.heard[now.run].append(canonical([call.key, capability, inputs]))
            if isinstance(result := self.cases[now.run][1].result(call), Failed):
                raise PlandeskError(result.error)
            return result.output

        return handle

    async def check(self, runner):
        assert len(self.cases) >= len(self.flows)
        runs = (runner.arun(sample.flow.name, case.context, run_id=id) for id, (sample, case) in self.cases.items())
        for run in await asyncio.gather(*runs):
            sample, case = self.cases[run.id]
            expected = sample.expected(case)
            calls = [turn.call for state in expected.steps.values() for turn in state.turns if turn.call]
            assert sorted(self.heard[run.id]) == sorted(canonical([c.key, c.capability, c.inputs]) for c in calls), run
            assert (run.status, run.progress) == (expected.status, expected), run


@pytest.mark.parametrize("name", NAMES)
def test_python_agrees_with_the_dry_run(name):
    script = Script([name])
    asyncio.run(script.check(Runner(script.flows, key=KEY.public_key(), handlers=script.handlers, journal="runs")))


def test_temporal_agrees_with_the_dry_run(temporal):
    script, server = Script(NAMES), Temporal(temporal, "agreement", heartbeat=60, patience=60)

    async def check():
        worker = asyncio.create_task(server.serve(key=KEY.public_key(), handlers=script.handlers))
        try:
            await script.check(Runner(script.flows, key=KEY.public_key(), temporal=server))
        finally:
            worker.cancel()
            await asyncio.wait([worker])

    asyncio.run(check())
