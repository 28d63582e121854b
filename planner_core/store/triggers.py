"""The triggers of stored flows. SQL finds the few that are worth reading, and the matcher judges them."""

from contextlib import suppress

from planner_core.errors import RefusedError
from planner_core.flows import Definition, Flow, Trigger
from planner_core.flows.matcher import Match, Matcher
from planner_core.flows.names import folded
from planner_core.flows.wording import forms, keys, tokens
from planner_core.store.tables import Tables, decoded

_LIVE = "triggers SEMI JOIN (FROM flows WHERE live AND tenant = $1) USING (key, version)"
_NEAREST = 20


class Triggers(Tables):
    def add_triggers(self, flow: Flow) -> None:
        for trigger in flow.triggers:
            self._insert("INSERT INTO triggers", **trigger_row(flow, trigger))

    def match(self, goal: str, tenant: str) -> Match | None:
        query = f"SELECT DISTINCT key, version FROM {_LIVE} WHERE {_lacked('needs')} = 0"
        flows = [
            flow
            for ref in self._select(query, tenant, _keys(goal))
            for flow in self._records(Flow, "flows WHERE key = ? AND version = ?", *ref)
        ]
        return Matcher(flows).match(goal, tenant)

    def triggered(self, tenant: str, wording: str) -> Flow | None:
        """The one live flow that answers it."""
        with suppress(RefusedError):
            if match := self.match(wording, tenant):
                return match.flow
        return None

    def triggers_near(self, goal: str, tenant: str) -> list[tuple[str, Trigger]]:
        """Those of which the goal has the greatest part, with their flows' names."""
        share = f"1 - {_lacked('needs')} / len(needs)"
        order = f"ORDER BY {share} DESC, len(needs) DESC, key LIMIT {_NEAREST}"
        return self._named(f"{share} >= 0.5 {order}", tenant, _keys(goal))

    def rivals(self, definition: Definition, trigger: Trigger) -> list[tuple[str, Trigger]]:
        """The triggers of other live flows that it could collide with."""
        known = {key for part in trigger.parts for way in part.ways for key in way}
        where = f"key != $3 AND {_lacked('words')} = 0 ORDER BY key"
        return self._named(where, definition.tenant, list(known), folded(definition.name))

    def _named(self, where: str, *parameters: object) -> list[tuple[str, Trigger]]:
        rows = self._select(f"SELECT name, body FROM {_LIVE} WHERE {where}", *parameters)
        return [(name, decoded(Trigger, body)) for name, body in rows]


def trigger_row(flow: Flow, trigger: Trigger) -> dict[str, object]:
    single = (part for part in trigger.parts if len(part.ways) == 1)
    fixed = (text for part in trigger.parts if not part.slot for text in part.ways.values())
    words = (token.key for text in fixed for token in tokens(text) if not token.quoted and not forms(token))
    return {
        "key": folded(flow.name),
        "version": flow.version,
        "name": flow.name,
        "needs": sorted({key for part in single for way in part.ways for key in way}),
        "words": sorted(set(words)),
        "signature": trigger.signature,
        "body": trigger.to_json(),
    }


def _lacked(column: str) -> str:
    """How many of its keys are not in `$2`. `list_has_all` hashes `$2` anew for each row, and is ten times slower."""
    return f"len(list_filter({column}, lambda one: NOT list_contains($2::TEXT[], one)))"


def _keys(goal: str) -> list[str]:
    return list({key for token in tokens(goal) for key in keys(token)})
