"""What a workspace's catalog is made of: its sources, what is chosen of each, and their annotations."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import PurePath

from pydantic import Field as Setting

from planner_core.catalog.annotations import Annotation
from planner_core.catalog.capability import Capability, Catalog, Effect, Example
from planner_core.catalog.effects import suggested_effect
from planner_core.catalog.imported import Imported, Note, Operation, some
from planner_core.errors import InputError, RefusedError, suggest
from planner_core.records import Record

_NAME = re.compile(r"\w[\w.\-]{0,59}")
_NAMESPACE = re.compile(r"[^\W\d][\w\-]{0,39}")


class CatalogSource(Record):
    """One imported file. Ids here are the file's own, without the namespace."""

    name: str
    file: str = ""
    title: str = ""
    format: str
    offered: Catalog = Setting(exclude=True)
    """All that the file holds, chosen or not."""
    namespace: str = ""
    chosen: tuple[str, ...] | None = None
    """None is all of them, and whatever a later import adds."""
    annotations: dict[str, Annotation] = {}  # noqa: RUF012
    operations: dict[str, Operation] = {}  # noqa: RUF012
    notes: tuple[Note, ...] = ()
    requests: tuple[Example, ...] = ()

    def but(self, **changes: object) -> CatalogSource:
        """Unlike `model_copy`, it keeps nothing that was worked out from the old values."""
        return CatalogSource.model_validate({key: getattr(self, key) for key in CatalogSource.model_fields} | changes)

    def full_id(self, id: str) -> str:
        return f"{self.namespace}.{id}" if self.namespace else id

    @cached_property
    def in_use(self) -> list[str]:
        chosen = self.offered.by_id.keys() if self.chosen is None else set(self.chosen)
        return [id for id in self.offered.by_id if id in chosen]

    @cached_property
    def capabilities(self) -> list[Capability]:
        def finished(id: str) -> Capability:
            own = self.offered.by_id[id]
            one = self.annotations[id].applied(own) if id in self.annotations else own
            return one.model_copy(update={"id": self.full_id(id)}) if self.namespace else one

        return list(map(finished, self.in_use))

    @cached_property
    def suggestions(self) -> dict[str, Effect]:
        """By the id in the catalog."""
        methods = {id: operation.method for id, operation in self.operations.items()}
        return {self.full_id(id): suggested_effect(id, methods.get(id, "")) for id in self.in_use}

    def matching(self, patterns: Iterable[str]) -> list[str]:
        """The ids that are meant by ids, by patterns such as `chat_*`, and by `tag:NAME`."""
        found: dict[str, None] = {}
        for pattern in patterns:
            own = pattern if pattern in self.offered.by_id else pattern.removeprefix(f"{self.namespace}.")
            if own.startswith("tag:"):
                tag = own[4:].casefold()
                ids = [id for id, one in self.operations.items() if tag in map(str.casefold, one.tags)]
            else:
                ids = _matching(own, self.offered.by_id)
            if not ids:
                tags = [f"tag:{tag}" for one in self.operations.values() for tag in one.tags]
                fix = suggest(own, [*self.offered.by_id, *tags], "Give ids, or patterns such as `*refund*`.")
                raise InputError(f"Nothing in `{self.name}` matches `{pattern[:100]}`.", fix)
            found |= dict.fromkeys(ids)
        return list(found)

    @cached_property
    def report(self) -> list[Note]:
        """The reader's notes on what is in use, and the choices and annotations that no longer fit the file."""
        unused = self.offered.by_id.keys() - set(self.in_use)
        notes = [
            note.model_copy(update={"subjects": subjects})
            for note in self.notes
            if (subjects := tuple(one for one in note.subjects if note.kind == "skipped" or one not in unused))
        ]
        gone = [id for id in dict.fromkeys([*(self.chosen or ()), *self.annotations]) if id not in self.offered.by_id]
        left = {
            "It is not chosen.": [id for id in self.offered.by_id if id in unused],
            "It was chosen or annotated, and the file no longer has it. That is kept in case it returns.": gone,
        }
        notes += (Note(kind="skipped", reason=why, subjects=tuple(ids)) for why, ids in left.items() if ids)
        return notes + [Note(kind="changed", reason=why, subjects=(id,)) for id, why in self._misfits()]

    def _misfits(self) -> Iterator[tuple[str, str]]:
        for id, annotation in self.annotations.items():
            if own := self.offered.by_id.get(id):
                yield from ((id, f"{stray.message} Its annotation has no effect.") for stray in annotation.strays(own))
                if own.effect != "unknown" and annotation.effect not in (None, own.effect):
                    yield id, f"The file says that its effect is {own.effect}, and its annotation overrides that."


@dataclass(frozen=True)
class Recipe:
    sources: tuple[CatalogSource, ...] = ()

    @cached_property
    def catalog(self) -> Catalog:
        """Its version is the store's to give."""
        givers: dict[str, CatalogSource] = {}
        for source in self.sources:
            ids = list(map(source.full_id, source.in_use))
            if shared := [id for id in ids if id in givers]:
                other = givers[shared[0]].name
                raise RefusedError(
                    f"`{source.name}` and `{other}` would both give {some(shared)}. Nothing was changed.",
                    f"To keep both, give one a namespace. If one takes the other's place, import it as the source "
                    f"`{other}`.",
                )
            givers |= dict.fromkeys(ids, source)
        return Catalog(
            capabilities=tuple(one for source in self.sources for one in source.capabilities),
            requests=tuple(request for source in self.sources for request in source.requests),
        )

    @cached_property
    def origins(self) -> dict[str, tuple[CatalogSource, str]]:
        """For each id of the catalog, its source and its id there."""
        return {source.full_id(id): (source, id) for source in self.sources for id in source.in_use}

    def source(self, name: str) -> CatalogSource:
        named = {source.name.casefold(): source for source in self.sources}
        if not (found := named.get(name.casefold())):
            fix = suggest(name, (source.name for source in self.sources), "" if named else "Import a file first.")
            raise InputError(f"The catalog has no source `{name[:100]}`.", fix)
        return found

    def earlier(self, imported: Imported, namespace: str | None = None) -> CatalogSource | None:
        """The source that a file is a new edition of: the two share half of their ids, or it is the very same file."""
        new = imported.catalog.by_id.keys()

        def likeness(source: CatalogSource) -> tuple[bool, bool, float]:
            same_file = (source.file, source.title) == (imported.file, imported.title)
            # Two uploads named `tools.json` need not be one file.
            same_file &= PurePath(source.file).is_absolute() or not source.file
            shared = len(new & source.offered.by_id.keys()) / max(len(new), len(source.offered.by_id))
            if namespace not in (None, source.namespace):
                return same_file and not source.namespace, False, 0
            return same_file or shared >= 0.5, same_file, shared

        alike = sorted((one for one in self.sources if likeness(one)[0]), key=likeness, reverse=True)
        if len(alike) > 1 and likeness(alike[0]) == likeness(alike[1]):
            raise RefusedError(
                f"The file could be a new edition of `{alike[0].name}` or of `{alike[1].name}`.", "Name the source."
            )
        return next(iter(alike), None)

    def reading(
        self, imported: Imported, name: str | None, namespace: str | None, only: Sequence[str] | None
    ) -> CatalogSource:
        """The file as a source. A new edition keeps the namespace, the choice and the annotations of the old."""
        if name is None:
            old = self.earlier(imported, namespace)
        elif not _NAME.fullmatch(name):
            raise InputError(f"`{name[:80]}` cannot name a source.", "Use up to 60 letters, digits, `-` and `_`.")
        else:
            old = next((one for one in self.sources if one.name.casefold() == name.casefold()), None)
        read = {key: getattr(imported, key) for key in ("file", "title", "format", "notes", "operations")}
        read |= {"offered": imported.catalog, "requests": imported.catalog.requests}
        new = old.but(**read) if old else CatalogSource(name=name or self.free_name(imported, namespace), **read)
        return choosing(new, only, namespace)

    def free_name(self, imported: Imported, namespace: str | None = None) -> str:
        stem = namespace or re.sub(r"[^\w.]+", "-", PurePath(imported.file).stem).strip("-.")[:50] or "catalog"
        taken = {source.name.casefold() for source in self.sources}
        names = (stem, *(f"{stem}-{number}" for number in range(2, len(taken) + 3)))
        return next(name for name in names if name.casefold() not in taken)

    def with_source(self, new: CatalogSource) -> Recipe:
        return Recipe(tuple(({source.name: source for source in self.sources} | {new.name: new}).values()))

    def without(self, name: str) -> Recipe:
        gone = self.source(name)
        return Recipe(tuple(source for source in self.sources if source is not gone))

    def matching(self, patterns: Iterable[str]) -> list[str]:
        if not self.sources:
            raise RefusedError("The samples cannot be annotated.", "Import a file of your own first.")
        found: list[str] = []
        for pattern in patterns:
            if not (ids := _matching(pattern, self.origins)):
                unused = next((one for one in self.sources if pattern in map(one.full_id, one.offered.by_id)), None)
                fix = f"Choose it from `{unused.name}` first." if unused else suggest(pattern, self.origins)
                raise InputError(f"The catalog has no capability `{pattern[:100]}`.", fix)
            found += ids
        return list(dict.fromkeys(found))

    def annotated(
        self,
        annotations: Mapping[str, Annotation],
        *,
        afresh: bool = False,
        more_examples: Sequence[str] = (),
        guess_effects: bool = False,
    ) -> Recipe:
        kept = {source.name: dict(source.annotations) for source in self.sources}
        for pattern, new in annotations.items():
            for source, id in map(self.origins.__getitem__, self.matching([pattern])):
                own = kept[source.name]
                old = Annotation() if afresh else own.get(id, Annotation())
                offered = source.offered.by_id[id]
                now, extra = old.then(new).applied(offered), Annotation()
                if more_examples:
                    extra = Annotation(examples=tuple(dict.fromkeys([*now.examples, *more_examples])))
                guess = source.suggestions[source.full_id(id)] if guess_effects else "unknown"
                if now.effect == "unknown" != guess:
                    extra = extra.then(Annotation(effect=guess))
                (whole := new.then(extra)).check(Annotation(inputs=old.inputs, outputs=old.outputs).applied(offered))
                own[id] = old.then(whole)
                if own[id] == Annotation():
                    del own[id]
        return Recipe(tuple(source.but(annotations=kept[source.name]) for source in self.sources))


def choosing(source: CatalogSource, only: Sequence[str] | None, namespace: str | None) -> CatalogSource:
    """None leaves either as it is. `only=["*"]` is everything, now and later."""
    if namespace and not _NAMESPACE.fullmatch(namespace):
        raise InputError(f"`{namespace[:80]}` cannot be a namespace.", "Use one short word, such as `stripe`.")
    chosen = source.chosen if only is None else None if "*" in only else tuple(source.matching(only))
    source = source.but(chosen=chosen, namespace=source.namespace if namespace is None else namespace)
    if not source.in_use:
        raise RefusedError(f"Nothing of `{source.name}` would be chosen.", "Choose at least one, or remove the source.")
    return source


def _matching(pattern: str, ids: Mapping[str, object]) -> list[str]:
    if pattern in ids:
        return [pattern]
    return [id for id in ids if fnmatchcase(id.casefold(), pattern.casefold())] if {*"*?"} & {*pattern} else []
