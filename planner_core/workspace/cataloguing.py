"""Changing the workspace's catalog. Each change is a new edition with its own version, and can be undone."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath

from planner_core.analysis.policies import faults
from planner_core.catalog import Capability, Catalog, Effect
from planner_core.catalog.annotations import Annotation
from planner_core.catalog.changes import CatalogChange, Level, changes, level_of, next_version, numbers
from planner_core.catalog.effects import suggested_effect
from planner_core.catalog.formats import NATIVE, read_file, read_unreported
from planner_core.catalog.imported import Imported, some
from planner_core.catalog.lint import Flaw, lint
from planner_core.catalog.recipe import CatalogSource, Recipe, choosing
from planner_core.errors import InputError, RefusedError, suggest
from planner_core.flows import Flow
from planner_core.flows.drift import GRADES, Drift, graded
from planner_core.plan import Policy
from planner_core.store.catalogs import SAMPLES, Edition
from planner_core.workspace.base import sample_catalog
from planner_core.workspace.versioning import Versioning

type Importable = Imported | Catalog | str | Path
CURRENT = "current"


@dataclass(frozen=True)
class CatalogDiff:
    old: Catalog
    new: Catalog
    changes: list[CatalogChange]
    flows: list[Drift]
    """Each live flow against the new catalog, worst first."""

    @property
    def level(self) -> Level | None:
        return level_of(self.changes)


@dataclass(frozen=True)
class CatalogUpdate(CatalogDiff):
    summary: str
    source: CatalogSource | None
    """The one that was imported or chosen from."""
    from_samples: bool
    affected: list[Drift]
    """The flows that stand differently after it: stopped, or routed to again."""
    unfit: list[str]
    """For each policy that fitted the catalog and no longer would, a sentence."""
    saved: bool = False
    """False for a dry run, and where there was nothing to change."""


@dataclass(frozen=True)
class _Step:
    recipe: Recipe
    summary: str
    source: CatalogSource | None = None
    version: str | None = None
    """One that the file gives itself."""
    parent: int | None = None
    """Where undoing leads, if not to the edition before."""


class Cataloguing(Versioning):
    @property
    def recipe(self) -> Recipe:
        """The catalog's sources. With none, the catalog is the samples."""
        with self._store.read() as session:
            return session.recipe()

    def catalog_history(self) -> list[Edition]:
        """Newest first."""
        with self._store.read() as session:
            return session.editions()

    @property
    def visible_catalog(self) -> Catalog:
        """Without the capabilities that are only for tenants of which this person is no member."""
        return self.catalog.only(self._sees)

    def import_catalog(
        self,
        file: Importable,
        *,
        source: str | None = None,
        namespace: str | None = None,
        only: Sequence[str] | None = None,
        alone: bool = False,
        by: str | None = None,
        dry_run: bool = False,
    ) -> CatalogUpdate:
        """Add a source, or update the one that the file is a new edition of. `alone` removes all the others."""
        actor = self._maybe_actor(by, "admin")
        imported = _imported(file)

        def step(recipe: Recipe, _: list[Edition]) -> _Step:
            new = recipe.reading(imported, source, namespace, only)
            others = [one.name for one in recipe.sources if one.name != new.name]
            verb = "Add" if len(others) == len(recipe.sources) else "Update"
            origin = f" from {PurePath(new.file).name}" if new.file else ""
            removal = f", and remove {some(others)}" if alone and others else ""
            recipe = (Recipe() if alone else recipe).with_source(new)
            own_version = imported.catalog.version if len(recipe.sources) == 1 else None
            return _Step(recipe, f"{verb} the source `{new.name}`{origin}{removal}", new, own_version)

        return self._change(step, actor, dry_run)

    def choose(
        self,
        source: str,
        only: Sequence[str] | None = None,
        *,
        add: Sequence[str] = (),
        drop: Sequence[str] = (),
        namespace: str | None = None,
        by: str | None = None,
        dry_run: bool = False,
    ) -> CatalogUpdate:
        """Which of a source's capabilities are used, and under which namespace. The file is not read again."""

        def step(recipe: Recipe, _: list[Edition]) -> _Step:
            new = choosing(recipe.source(source), only, namespace)
            if add or drop:
                dropped = set(new.matching(drop))
                new = choosing(new, [id for id in (*new.in_use, *new.matching(add)) if id not in dropped], None)
            under = f", under the namespace `{new.namespace}`" if new.namespace else ""
            summary = f"Choose {len(new.in_use):,} of the {len(new.offered.by_id):,} in `{new.name}`{under}"
            return _Step(recipe.with_source(new), summary, new)

        return self._change(step, self._maybe_actor(by, "admin"), dry_run)

    def annotate(
        self,
        annotations: Mapping[str, Annotation],
        *,
        afresh: bool = False,
        more_examples: Sequence[str] = (),
        guess_effects: bool = False,
        by: str | None = None,
        dry_run: bool = False,
    ) -> CatalogUpdate:
        """By id, or by a pattern such as `slack.*`. `afresh` first forgets their earlier annotations.

        `more_examples` join those that each has. With `guess_effects`, an unknown effect becomes the suggested one.
        """

        def step(recipe: Recipe, _: list[Edition]) -> _Step:
            new = recipe.annotated(annotations, afresh=afresh, more_examples=more_examples, guess_effects=guess_effects)
            return _Step(new, f"Annotate {some(recipe.matching(annotations), 3)}")

        return self._change(step, self._maybe_actor(by, "admin"), dry_run)

    def remove_source(self, name: str, *, by: str | None = None, dry_run: bool = False) -> CatalogUpdate:
        def step(recipe: Recipe, _: list[Edition]) -> _Step:
            return _Step(recipe.without(name), f"Remove the source `{recipe.source(name).name}`")

        return self._change(step, self._maybe_actor(by, "admin"), dry_run)

    def restore_catalog(
        self, version: str | None = None, *, by: str | None = None, dry_run: bool = False
    ) -> CatalogUpdate:
        """Go back to a version. By default undo the last change, and each time after that the one before."""

        def step(_: Recipe, editions: list[Edition]) -> _Step:
            parents = {one.seq: one.parent for one in editions}
            if not editions or (not version and editions[0].parent < 0):
                raise RefusedError("There is no change to the catalog that could be undone.")
            seq = _edition(version, editions).seq if version else editions[0].parent
            with self._store.read() as session:
                recipe = session.recipe(seq)
            target = next((f"version {one.version}" for one in editions if one.seq == seq and recipe.sources), None)
            return _Step(
                recipe, f"Go back to {target or 'the samples'}", parent=None if version else parents.get(seq, -1)
            )

        return self._change(step, self._maybe_actor(by, "admin"), dry_run)

    def catalog_diff(self, old: Importable, new: Importable) -> CatalogDiff:
        """Each is a file, a stored version such as `1.2.0`, or `current`."""
        before, after = self._compared(old), self._compared(new)
        was, now = (side if isinstance(side, Catalog) else side.catalog for side in (before, after))
        recipe, live, judged = self.recipe, self.flows(), now
        if isinstance(after, Imported):
            # A file is one source among others, and lacks the namespace and annotations that the flows know it by.
            source = recipe.earlier(after) or (recipe.earlier(before) if isinstance(before, Imported) else None)
            if source and not self.given_catalog:
                edition = source.but(offered=now)
                others = recipe.without(source.name).catalog.by_id
                judged = _catalog((others | {one.id: one for one in edition.capabilities}).values())
                if isinstance(before, Catalog):
                    now = judged
            else:
                approved = {one.id: one for flow in live for one in flow.capabilities}
                rest = {id: one for id, one in (approved | self.catalog.by_id).items() if id not in was.by_id}
                judged = _catalog((rest | now.by_id).values())
        return CatalogDiff(was, now, changes(was, now), _drifts(live, judged))

    def suggested_effects(self) -> dict[str, Effect]:
        """For the capabilities whose effect is unknown, where their name or HTTP method suggests one."""
        sources = () if self.given_catalog else self.recipe.sources
        known = {id: effect for source in sources for id, effect in source.suggestions.items()}
        unknown = (one.id for one in self.visible_catalog.capabilities if one.effect == "unknown")
        return {id: effect for id in unknown if (effect := known.get(id) or suggested_effect(id)) != "unknown"}

    def lint_catalog(self) -> list[Flaw]:
        with self._store.read() as session:
            spoiled = session.spoiled()
        return lint(self.visible_catalog, spoiled, self.suggested_effects())

    def _compared(self, side: Importable) -> Imported | Catalog:
        """A whole catalog, or one file."""
        if isinstance(side, Catalog | Imported):
            return side
        if side == CURRENT:
            return self.catalog
        if isinstance(side, str) and side.replace(".", "").isdigit() and not Path(side).exists():
            with self._store.read() as session:
                return session.catalog(_edition(side, session.editions()).seq) or sample_catalog()
        return read_unreported(Path(side))

    def _change(
        self, make: Callable[[Recipe, list[Edition]], _Step], actor: str | None, dry_run: bool
    ) -> CatalogUpdate:
        """Worked out with the lock free, and again if someone else changed the catalog meanwhile."""
        while True:
            with self._store.read() as session:
                recipe, editions, old = session.recipe(), session.editions(), session.catalog() or sample_catalog()
                policies, live = session.policies(), session.live_flows()
            step = make(recipe, editions)
            new = step.recipe.catalog if step.recipe.sources else sample_catalog()
            found = changes(old, new)
            touched = (old.by_id[one.capability] for one in found if one.kind != "added")
            if recipe.sources and not all(map(self._sees, touched)):
                raise RefusedError("This would change another tenant's capabilities.", "Ask an admin of all tenants.")
            if step.recipe.sources:
                new = new.model_copy(update={"version": _version(old, step, level_of(found), editions)})
            _refuse_unguarding(policies, recipe, step.recipe)
            unfit = [
                f"The policy “{policy.name}” no longer fits the catalog. {fault}"
                for policy in policies
                if (fault := next(faults(policy, new), None)) and not any(faults(policy, old))
            ]
            before, flows = set(_drifts(live, old)), _drifts(live, new)
            affected = [flow for flow in flows if flow not in before]
            update = CatalogUpdate(
                old, new, found, flows, step.summary, step.source, not recipe.sources, affected, unfit
            )
            if dry_run or (_same(step.recipe, recipe) and new.version == old.version and step.parent is None):
                return update
            about = {"version": new.version, "capabilities": len(new.capabilities), "hash": new.fingerprint}
            with self._store.write() as session:
                if session.last_edition() == len(editions):
                    parent = len(editions) if step.parent is None else step.parent
                    about["sources"] = session.add_edition(step.recipe, new, parent, step.summary, actor)
                    session.ledger.append("CATALOG", "catalog", actor, about | {"change": step.summary})
                    return replace(update, saved=True)


def _drifts(flows: Iterable[Flow], catalog: Catalog) -> list[Drift]:
    return sorted((graded(flow, catalog) for flow in flows), key=lambda one: GRADES.index(one.grade))


def _imported(file: Importable) -> Imported:
    if isinstance(file, Catalog):
        return Imported(file, NATIVE)
    return file if isinstance(file, Imported) else read_file(Path(file))


def _refuse_unguarding(policies: Iterable[Policy], old: Recipe, new: Recipe) -> None:
    """A policy names its capability by id, so under another namespace the same action would go unguarded."""
    ids = {(source.name, own): id for id, (source, own) in new.origins.items()}
    for policy in policies:
        source, own = old.origins.get(policy.capability or "", (None, ""))
        if source and (renamed := ids.get((source.name, own), policy.capability)) != policy.capability:
            raise RefusedError(
                f"`{policy.capability}` would become `{renamed}`, which the policy “{policy.name}” would not guard.",
                "Remove that policy, make this change, and add the policy again with the new id.",
            )


def _catalog(capabilities: Iterable[Capability]) -> Catalog:
    return Catalog(capabilities=tuple(capabilities))


def _same(one: Recipe, other: Recipe) -> bool:
    new, old = ([(source.offered.fingerprint, source.to_json()) for source in side.sources] for side in (one, other))
    return new == old


def _edition(version: str, editions: list[Edition]) -> Edition:
    if not (found := next((one for one in editions if one.version == version), None)):
        fix = suggest(version, (one.version for one in editions), "`plandesk catalog history` lists the versions.")
        raise InputError(f"The catalog never had the version {version[:40]}.", fix)
    return found


def _version(old: Catalog, step: _Step, level: Level | None, editions: list[Edition]) -> str:
    """It only ever rises, so that a version names one catalog. A lone file's own is used if it is high enough."""
    if not editions:
        return step.version or "1.0.0"
    highest = max((one.version for one in editions if one.version != SAMPLES), key=numbers)
    due = next_version(highest, level or "patch") if level or highest != old.version else highest
    return step.version if step.version and numbers(step.version) > numbers(due) else due
