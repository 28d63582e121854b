"""The workspace's policies, and plans that keep to them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from importlib.resources import files
from pathlib import Path

from planner_core.analysis.inputs import declared
from planner_core.analysis.policies import faults
from planner_core.analysis.safer import safer
from planner_core.catalog import Catalog
from planner_core.catalog.modules import SAMPLES
from planner_core.documents import read_bytes
from planner_core.errors import InputError, RefusedError, suggest
from planner_core.findings import errors
from planner_core.flows import Flow
from planner_core.flows.names import folded
from planner_core.plan import Plan, Policy
from planner_core.plan.policy_files import parse_policies
from planner_core.workspace.editing import Editing
from planner_core.workspace.sources import PlanLike, Source

MAX_POLICIES = 500
MAX_POLICY_NAME = 200


class Governing(Editing):
    @property
    def sample_policies(self) -> list[Policy]:
        """Those that come with the samples and fit the catalog. None is in force until it is added."""
        catalog, text = self.catalog, files(SAMPLES).joinpath("policies.yaml").read_bytes()
        return [policy for policy in parse_policies(text, "The samples") if not any(faults(policy, catalog))]

    @property
    def unused_sample_policies(self) -> list[Policy]:
        """Those that could be added without taking the place of another."""
        taken = {folded(policy.name) for policy in self.policies}
        return [policy for policy in self.sample_policies if folded(policy.name) not in taken]

    def add_policies(
        self,
        policies: Iterable[Policy] | str | Path,
        *,
        by: str | None = None,
        replacing: Sequence[str] = (),
        overwrite: bool = True,
    ) -> tuple[Policy, ...]:
        """Each takes the place of any of its name, and those named in `replacing` go. A path names a file of them."""
        who = self._maybe_actor(by, "admin")
        given = parse_policies(read_bytes(policies), str(policies)) if isinstance(policies, str | Path) else policies
        added = _checked(given, self.catalog)
        with self._store.write() as session:
            before = session.policies()
            if (after := _merged(before, added, replacing, overwrite)) != before:
                session.set_policies(after)
                session.ledger.append("POLICIES", "policies", who, {"policies": after})
        return after

    def would_stop(self, policies: Iterable[Policy], *, replacing: Sequence[str] = ()) -> list[Flow]:
        """The live flows that `add_policies` would send back for review. Nothing is changed."""
        before = self.policies
        after = _merged(before, _checked(policies, self.catalog), replacing, overwrite=True)
        return [flow for flow in self.flows() if flow.policy_drift(after) and not flow.policy_drift(before)]

    def remove_policy(self, name: str, *, by: str | None = None) -> tuple[Policy, ...]:
        return self.add_policies((), by=by, replacing=[name])

    def safer(self, plan: PlanLike) -> Plan | None:
        """The plan with the conditions that make it keep to the policies, if conditions are enough for some."""
        source, catalog = self.source(plan), self.catalog

        def complete(mended: Plan) -> Plan | None:
            mended = Plan.parse(declared(mended, source.context, catalog).text)
            return None if errors(self._validate(replace(source, plan=mended), catalog)) else mended

        return safer(self.examine(source), complete)

    def make_safer(self, ref: str, *, by: str) -> Source:
        """Store `safer` as a new revision of a draft's plan."""
        if not (plan := self.safer(ref)):
            raise RefusedError("No condition makes this plan safer.", "Check it to see what the policies need.")
        return self.edit(ref, plan.text, by=by)


def _checked(policies: Iterable[Policy], catalog: Catalog) -> dict[str, Policy]:
    """Tidied, by their folded names."""
    added: dict[str, Policy] = {}
    for count, policy in enumerate(policies, 1):
        _require_room(count)
        policy = Policy(**{**policy.model_dump(), "name": " ".join(policy.name.split()), "rule": policy.rule.strip()})
        if not policy.name or len(policy.name) > MAX_POLICY_NAME:
            raise InputError("A policy needs a name.", f"Say it in a sentence of up to {MAX_POLICY_NAME} characters.")
        if fault := next(faults(policy, catalog), None):
            raise InputError(f"The policy “{policy.name}” cannot be used, so none was changed.", fault)
        if added.setdefault(folded(policy.name), policy) != policy:
            raise InputError(f"Two policies are named “{policy.name}”.", "Give each a name of its own.")
    return added


def _merged(
    policies: Sequence[Policy], added: dict[str, Policy], replacing: Sequence[str], overwrite: bool
) -> tuple[Policy, ...]:
    before = {folded(policy.name): policy for policy in policies}
    if missing := next((name for name in replacing if folded(name) not in before), None):
        names = (policy.name for policy in policies)
        raise InputError(f"There is no policy “{missing[:MAX_POLICY_NAME]}”.", suggest(missing, names))
    if not overwrite and (taken := (added.keys() & before.keys()) - set(map(folded, replacing))):
        raise RefusedError(f"There is a policy “{before[taken.pop()].name}” already.", "Choose another name.")
    gone = set(map(folded, replacing)) - added.keys()
    after = tuple(policy for name, policy in (before | added).items() if name not in gone)
    _require_room(len(after))
    return after


def _require_room(count: int) -> None:
    if count > MAX_POLICIES:
        raise InputError(f"A workspace holds up to {MAX_POLICIES} policies.", "Join some with `and`.")
