"""The shapes of stored drafts, grouped by what they cost."""

from collections import defaultdict
from collections.abc import Sequence

from planner_core.planners import ModelCall
from planner_core.planners.recurrence import Sample, Sketch, Wording
from planner_core.store.tables import Tables, decoded

_WORDINGS = 10
_SAMPLES = 4

_RECURRING = f"""
WITH open AS NOT MATERIALIZED (
    SELECT rowid AS row, * EXCLUDE (body) FROM sketches
    ANTI JOIN (SELECT tenant, signature FROM triggers JOIN flows USING (key, version) WHERE live)
        USING (tenant, signature)
    WHERE ($1::TEXT[] IS NULL OR list_contains($1, tenant)) AND ($2::BIGINT IS NULL OR shape = $2)),
costliest AS MATERIALIZED (
    SELECT shape, (sum(model_milliseconds), coalesce(sum(tokens), 0), count(*)) AS cost
    FROM open GROUP BY shape HAVING count(*) > 1 ORDER BY cost DESC, shape LIMIT $3),
variants AS MATERIALIZED (
    SELECT shape, variant, signature, count(*) AS drafts, sum(model_milliseconds) AS ms, sum(tokens) AS tokens,
        max(row) AS newest, max(row, {_SAMPLES}) || [min(row)] AS rows
    FROM open SEMI JOIN costliest USING (shape) GROUP BY ALL),
usual AS (
    SELECT shape, variant FROM variants GROUP BY shape, variant
    QUALIFY row_number() OVER (PARTITION BY shape ORDER BY sum(drafts) DESC, max(newest) DESC) = 1),
wordings AS (
    SELECT shape, signature, sum(drafts) AS drafts, sum(ms) AS ms, sum(tokens) AS tokens FROM variants GROUP BY ALL)
SELECT shape, wordings.drafts, wordings.ms, wordings.tokens, rows
FROM wordings JOIN (FROM variants SEMI JOIN usual USING (shape, variant)) USING (shape, signature)
JOIN costliest USING (shape)
QUALIFY row_number() OVER (PARTITION BY shape ORDER BY wordings.drafts DESC, newest DESC) <= {_WORDINGS}
ORDER BY cost DESC, shape, wordings.drafts DESC, newest DESC"""


class Sketches(Tables):
    def add_sketch(self, sketch: Sketch, calls: Sequence[ModelCall]) -> None:
        counts = [count for call in calls for count in (call.prompt_tokens, call.answer_tokens) if count is not None]
        self._insert(
            "INSERT INTO sketches",
            tenant=sketch.sample.tenant,
            shape=sketch.shape,
            variant=sketch.variant,
            signature=sketch.signature,
            model_milliseconds=sum(call.milliseconds for call in calls),
            tokens=sum(counts) if counts else None,
            body=sketch.sample.to_json(),
        )

    def recurring(self, tenant: str | None, limit: int, shape: int | None = None) -> dict[int, list[Wording]]:
        """The costliest shapes, each with the commonest wordings that got its usual plan and are no live trigger."""
        tenants = self._tenants if tenant is None else [tenant] * (self._tenants is None or tenant in self._tenants)
        found = self._connection.execute(_RECURRING, [tenants, shape, limit]).fetchall()
        wanted = ", ".join(str(row) for *_, rows in found for row in rows) or "NULL"
        bodies = dict(self._select(f"SELECT rowid, body FROM sketches WHERE rowid IN ({wanted})"))
        shapes = defaultdict(list)
        for shape, drafts, milliseconds, tokens, rows in found:
            samples = [decoded(Sample, bodies[row]) for row in dict.fromkeys(rows)]
            shapes[shape].append(Wording(drafts, milliseconds, tokens, samples))
        return shapes
