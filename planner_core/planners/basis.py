"""What a draft was planned against. The ledger holds it, so that the draft can be derived again."""

from collections import defaultdict
from collections.abc import Callable

from planner_core.hashing import digest
from planner_core.language import Ref, Shape
from planner_core.plan.usage import FieldPath, only_named, read_paths
from planner_core.planners.draft import Draft
from planner_core.planners.planner import Brief, ModelCall
from planner_core.records import Record

type Snapshots = dict[str, Callable[[], object]]
"""By fingerprint. Each is written out only if it is new."""


class Basis(Record):
    request: str
    """The hash of the goal and of the answers to its questions."""
    catalog: str
    policies: str
    precedents: str
    """With the two above, the fingerprint of a snapshot."""
    shapes: dict[str, Shape]
    """The context's names and types: of its nested fields, those that a plan reads or that the model was shown."""
    count: int
    step_limit: int
    encoder: bool

    @classmethod
    def of(cls, draft: Draft, brief: Brief, *, shown: bool, encoder: bool) -> tuple[Basis, Snapshots]:
        policies = [policy.model_dump(exclude_defaults=True) for policy in brief.policies]
        taught = brief.precedents if draft.planner == "offline" else ()
        precedents = [{"goal": one.goal, "plan": one.plan.text} for one in taught]
        basis = cls(
            request=request_hash(draft),
            catalog=brief.catalog.fingerprint,
            policies=digest(policies),
            precedents=digest(precedents),
            shapes=brief.request.shapes if shown else _as_read(draft, brief),
            count=brief.count,
            step_limit=brief.step_limit,
            encoder=encoder,
        )
        return basis, {
            basis.catalog: lambda: brief.catalog.packed,
            basis.policies: lambda: policies,
            basis.precedents: lambda: precedents,
        }


def request_hash(draft: Draft) -> str:
    return digest([draft.goal, draft.answers])


def is_repair(call: ModelCall) -> bool:
    """It carries the model's last answer back to it."""
    return any(message.get("role") == "assistant" for message in call.messages)


def _as_read(draft: Draft, brief: Brief) -> dict[str, Shape]:
    paths: dict[Ref, set[FieldPath]] = defaultdict(set)
    for plan in draft.every_plan.values():
        for ref, read in read_paths(plan.plan).items():
            paths[ref] |= read
    return {name: only_named(shape, paths[Ref("context", name)]) for name, shape in brief.request.shapes.items()}
