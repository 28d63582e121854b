"""Asks the planners in turn, and makes a draft of the first answer."""

import logging
import secrets
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from string import ascii_lowercase

from planner_core.analysis.coverage import Coverage
from planner_core.analysis.examination import examine
from planner_core.analysis.gaps import with_admitted
from planner_core.analysis.inputs import declared, misfits
from planner_core.errors import InputError, PlandeskError
from planner_core.findings import errors
from planner_core.flows.contracts import contracts
from planner_core.hashing import digest
from planner_core.masking import holds_mask
from planner_core.plan import Plan
from planner_core.plan.usage import only_named
from planner_core.planners.draft import FALLBACK, Declined, Draft, DraftPlan
from planner_core.planners.planner import Brief, Candidate, Decline, ModelCall, Planner, Proposal

MAX_PLANS = 5

type Cover = Callable[[Brief, Plan], Coverage]

_MASKED = "A key or card number in the request was masked. If the flow needs it, pass it in the context."

log = logging.getLogger(__name__)


def run_chain(
    planners: Iterable[Planner], brief: Brief, cover: Cover | None, author: str | None = None
) -> tuple[Draft, list[ModelCall]]:
    """`planners` are asked in the order given."""
    if not 1 <= brief.count <= MAX_PLANS:
        raise InputError(f"A draft cannot hold {brief.count} plans.", f"Ask for 1 to {MAX_PLANS}.")
    started, request = time.perf_counter(), brief.request
    declines: list[Declined] = []
    calls: list[ModelCall] = []
    asked, answer, uncovered = "", None, [request.goal]
    for planner in planners:
        fallback = any(decline.planner == "model" for decline in declines)
        asked, answer = planner.name, _ask(planner, replace(brief, count=1) if fallback else brief)
        calls += answer.calls if answer else ()
        if isinstance(answer, Proposal):
            break
        if answer:
            log.warning("%s declined goal %s: %s", planner.name, digest(request.goal)[:12], answer.reason)
            invalid = tuple(_traced(plan, brief, cover, answer) for plan in _plans(answer.invalid, brief, _ids(asked)))
            declines.append(Declined(planner=planner.name, reason=answer.reason, detail=answer.detail, invalid=invalid))
            uncovered = list(answer.uncovered) or uncovered
    proposal = answer if isinstance(answer, Proposal) else Proposal(())
    plans = _plans(proposal.candidates, brief, [FALLBACK] if proposal.candidates and fallback else _ids("plan"))
    plans = tuple(_traced(plan, brief, None if asked == "rules" else cover, proposal) for plan in plans)
    match = proposal.match
    draft = Draft(
        # In time order, so that the store finds one with no scan.
        id=f"d{int(time.time()):x}{secrets.token_hex(4)}",
        at=datetime.now(UTC),
        author=author,
        goal=request.goal,
        tenant=request.tenant,
        context={name: only_named(shape, set()) for name, shape in request.shapes.items()},
        context_ref=request.context_ref,
        capability_map_version=brief.catalog.version,
        planner=asked,
        plans=plans,
        uncovered=plans[0].uncovered if plans else tuple(uncovered),
        questions=tuple(answer.questions if answer else ()),
        answers=dict(brief.answers),
        notes=tuple(dict.fromkeys([*proposal.notes, *[_MASKED] * holds_mask(request.goal)])),
        cached=proposal.cached_from is not None,
        cached_from=proposal.cached_from,
        flow=match.flow.ref if match else None,
        triggers=match.flow.triggers if match else None,
        slots=match.values if match else {},
        declines=tuple(declines),
        milliseconds=round(1000 * (time.perf_counter() - started)),
    )
    return draft, calls


def _checked(candidate: Candidate, brief: Brief) -> DraftPlan:
    """With its `input` lines, and read back from its text, so that what is checked is what is stored."""
    plan = Plan.parse(declared(candidate.plan, brief.request.shapes, brief.catalog).text)
    findings = (*brief.check(plan), *misfits(plan, brief.request.context, brief.catalog))
    proofs = [] if errors(findings) else examine(plan, brief.catalog, brief.policies).proofs
    return DraftPlan(
        id="",
        breaks=tuple(proof.policy.name for proof in proofs if proof.blocks),
        text=plan.text,
        rationale=candidate.rationale,
        findings=findings,
        capabilities=contracts(plan, brief.catalog),
    )


def _traced(plan: DraftPlan, brief: Brief, cover: Cover | None, answer: Proposal | Decline) -> DraftPlan:
    """A planner's word on what it left out is not enough, so each plan is traced to the request as well."""
    if not cover:
        return plan.model_copy(update={"uncovered": tuple(answer.uncovered)})
    coverage, uncovered = with_admitted(cover(brief, plan.plan), brief.request.goal, answer.uncovered)
    findings = plan.findings + coverage.findings
    return plan.model_copy(update={"coverage": coverage, "uncovered": uncovered, "findings": findings})


def _ask(planner: Planner, brief: Brief) -> Proposal | Decline | None:
    try:
        answer = planner.plan(brief)
    except PlandeskError:
        raise
    except Exception as error:
        # The exception's text may quote the context, so only its kind is kept.
        log.debug("%s failed", planner.name, exc_info=True)
        return Decline("CLIENT_ERROR", f"The planner `{planner.name}` failed with {type(error).__name__}.")
    if isinstance(answer, Proposal) and not answer.candidates:
        return Decline("EMPTY", "The planner gave no plan.", answer.uncovered, calls=answer.calls)
    return answer


def _ids(prefix: str) -> list[str]:
    return [f"{prefix}-{letter}" for letter in ascii_lowercase[:MAX_PLANS]]


def _plans(candidates: Sequence[Candidate], brief: Brief, ids: Sequence[str]) -> tuple[DraftPlan, ...]:
    """Valid plans first. Of plans that behave the same only the first is kept, and a draft is never padded."""
    distinct: dict[str, DraftPlan] = {}
    every = (_checked(candidate, brief) for candidate in candidates)
    for plan in sorted(every, key=lambda plan: not plan.is_valid):
        distinct.setdefault(plan.plan.hash, plan)
    kept = zip(ids[: brief.count], distinct.values(), strict=False)
    return tuple(plan.model_copy(update={"id": id}) for id, plan in kept)
