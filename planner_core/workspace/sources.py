"""Finding a plan wherever it is kept, then checking or comparing it."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from planner_core.analysis.coverage import Coverage
from planner_core.analysis.diff import diff
from planner_core.analysis.examination import Examination, examine
from planner_core.analysis.inputs import declared, misfits
from planner_core.analysis.validation import validate
from planner_core.catalog import Capability, Catalog
from planner_core.display import Displayed
from planner_core.documents import read_text
from planner_core.errors import InputError, RefusedError, suggest
from planner_core.findings import Finding, Findings, errors
from planner_core.flows import Definition, Flow, Gap, Review, Trigger
from planner_core.flows.names import draft_of, flow_name, plan_of
from planner_core.language import Shape
from planner_core.plan import Plan
from planner_core.planners.draft import Draft, DraftPlan
from planner_core.planners.repeats import Repeat, repeats
from planner_core.render.changes import ChangeNarrator
from planner_core.render.outcomes import Comparison
from planner_core.render.sentences import Narrator
from planner_core.request import DEFAULT_TENANT, context_shapes, tenant_name
from planner_core.store import Session
from planner_core.values import is_unicode
from planner_core.workspace.base import Base
from planner_core.workspace.finding import find_flow, find_review

if TYPE_CHECKING:
    from planner_core.analysis.outcomes import Outcomes

IN_REVIEW = "review"
_FLOW_FILE = re.compile(r'[\s{"]*formatVersion"?\s*:')


@dataclass(frozen=True)
class Source(Displayed):
    """A plan, with what is known of where it came from."""

    ref: str
    plan: Plan
    tenant: str | None = None
    goal: str = ""
    context: Mapping[str, Shape] = field(default_factory=dict)
    authors: tuple[str, ...] = ()
    gaps: tuple[Gap, ...] = ()
    coverage: Coverage | None = None
    definition: Definition | None = None
    """What was submitted or approved, where it was."""
    answers: Mapping[str, str] = field(default_factory=dict)
    triggers: tuple[Trigger, ...] | None = None
    """What it is to answer once approved, if not the request's own wording."""
    capabilities: tuple[Capability, ...] = ()

    @classmethod
    def of_draft(cls, draft: Draft, plan: DraftPlan) -> Source:
        authors = draft.contributors + plan.editors
        gaps = tuple(Gap(instruction=text) for text in plan.uncovered)
        return cls(
            draft.ref(plan),
            plan.plan,
            draft.tenant,
            draft.goal,
            draft.context,
            authors,
            gaps,
            plan.coverage,
            answers=draft.answers,
            triggers=draft.triggers,
            capabilities=plan.capabilities,
        )

    @classmethod
    def of(cls, kept: Flow | Review) -> Source:
        ref, frozen = (kept.ref, kept) if isinstance(kept, Flow) else (f"{kept.name}@{IN_REVIEW}", kept.definition)
        coverage = None if isinstance(kept, Flow) else kept.coverage
        return cls(ref, frozen.plan, frozen.tenant, frozen.request, {}, kept.authors, frozen.gaps, coverage, frozen)

    def narrator(self, catalog: Catalog) -> Narrator:
        """A submitted plan is told with the capabilities as they were signed for, if `catalog` departs from those."""
        signed = self.definition
        return Narrator(self.plan, signed.catalog if signed and signed.catalog_drift(catalog) else catalog)


type PlanLike = str | Path | Plan | Source | Draft | Flow | Review
"""`DRAFT/plan-a`, `FLOW`, `FLOW@2` or `FLOW@review`; a `.plan` file; or a plan. A draft is its recommended plan.
Text never names a file."""


class Sources(Base):
    def source(self, plan: PlanLike, context: Mapping[str, object] | None = None, tenant: str | None = None) -> Source:
        """`context` and `tenant` add to, or replace, those that the plan was made with."""
        match plan:
            case Source():
                found = plan
            case Plan():
                found = Source("written by hand", plan)
            case Path():
                found = Source(plan.name.encode(errors="replace").decode(), _read_plan(plan))
            case Flow() | Review():
                found = Source.of(plan)
            case Draft():
                found = self.source(plan.ref(plan.recommended.plan if plan.recommended else ""))
            case str() if not plan.endswith(".plan"):
                with self._store.read() as session:
                    found = _find(session, plan)
            case _:
                what = f"`{plan[:80]}`" if isinstance(plan, str) else f"A {type(plan).__name__}"
                raise InputError(
                    f"{what} does not name a plan.",
                    "Give `draft.ref(plan)`, a flow's name, a `Plan`, or a file as a `Path`.",
                )
        shapes = {} if context is None else context_shapes(context)
        return replace(
            found, context={**found.context, **shapes}, tenant=found.tenant if tenant is None else tenant_name(tenant)
        )

    def has_name(self, name: str) -> bool:
        """Whether a plan was ever submitted under it."""
        with self._store.read() as session:
            return session.review(name) is not None

    def get_draft(self, id: str) -> Draft:
        with self._store.read() as session:
            return find_draft(session, id)

    def drafts_like(self, id: str, limit: int = 20) -> list[Repeat]:
        """The last drafts of this one's request, oldest first."""
        with self._store.read() as session:
            return repeats(session.drafts_like(find_draft(session, id), limit))

    def check(self, plan: PlanLike, context: Mapping[str, object] | None = None, tenant: str | None = None) -> Findings:
        """Every finding on the plan: those of `validate`, and if it is valid, those on its paths and policies."""
        source = self.source(plan, context, tenant)
        findings = self.validate(source, context)
        findings += [] if errors(findings) else self.examine(source).findings
        return Findings(sorted(findings, key=lambda found: found.severity))

    def validate(
        self, plan: PlanLike, context: Mapping[str, object] | None = None, tenant: str | None = None
    ) -> list[Finding]:
        """The findings on the plan's text, against today's catalog and its request."""
        source, catalog = self.source(plan, context, tenant), self.catalog
        drift = source.definition.drift(catalog, self.policies) if source.definition else []
        return [
            *self._validate(source, catalog),
            *misfits(source.plan, context or {}, catalog),
            *(source.coverage.findings if source.coverage else ()),
            *(Finding(code="DRIFT", message=change, fix="Submit the plan again for review.") for change in drift),
        ]

    def diff(self, before: PlanLike, after: PlanLike, context: Mapping[str, object] | None = None) -> Comparison:
        """What `after` does differently. An `input` line that one plan leaves out is taken from the other."""
        catalog, old, new = self.catalog, self.source(before, context), self.source(after, context)
        old, new = (
            replace(one, plan=declared(one.plan.with_inputs(other.plan.inputs), one.context, catalog))
            for one, other in ((old, new), (new, old))
        )
        changes = ChangeNarrator.of(diff(old.plan, new.plan), old.narrator(catalog), new.narrator(catalog))
        return Comparison(changes.diff, changes.old, changes.new, lambda: self._outcomes(old, new))

    def examine(self, plan: PlanLike) -> Examination:
        """Its paths and its policies' proofs. What was submitted is examined as it was frozen, and so as it runs."""
        source, catalog = self.source(plan), self.catalog
        if signed := source.definition:
            return examine(signed.plan, signed.catalog, signed.policies)
        if wrong := errors(self._validate(source, catalog)):
            raise RefusedError("The plan is not valid, so it cannot be tried.", f"Mend it first: {wrong[0]}")
        shapes = declared(source.plan, source.context, catalog).inputs
        return examine(source.plan.with_inputs(shapes), catalog, self.policies)

    def _outcomes(self, old: Source, new: Source) -> Outcomes | None:
        from planner_core.analysis.outcomes import outcomes_between

        try:
            return outcomes_between(self.examine(old), self.examine(new))
        except RefusedError:
            return None

    def _validate(self, source: Source, catalog: Catalog) -> list[Finding]:
        return validate(source.plan, catalog, source.context, source.tenant or DEFAULT_TENANT, self.settings.step_limit)


def _read_plan(path: Path) -> Plan:
    if _FLOW_FILE.match(text := read_text(path)):
        raise InputError(f"{path} is a flow file, not a plan.", "Name the flow, or use `verify` or `run` on the file.")
    return Plan.parse(text)


def _find(session: Session, ref: str) -> Source:
    if "/" in ref:
        draft = find_draft(session, ref)
        return Source.of_draft(draft, draft[plan_of(ref)])
    name, _, version = ref.partition("@")
    if version == IN_REVIEW or not (version or session.versions(flow_name(name))):
        return Source.of(find_review(session, name))
    return Source.of(find_flow(session, ref))


def find_draft(session: Session, ref: str) -> Draft:
    """By its id, or by the reference of one of its plans."""
    id = draft_of(ref) or ref
    if not is_unicode(id) or not (draft := session.draft(id.strip())):
        recent = (draft.id for draft in session.drafts(50))
        raise InputError(
            f"This workspace has no draft `{id[:80]}`.", suggest(id, recent, "Check the id and the workspace.")
        )
    return draft
