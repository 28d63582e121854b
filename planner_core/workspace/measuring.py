"""Telemetry, the prices behind its costs, and users' own queries."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from importlib import import_module
from typing import TYPE_CHECKING

from planner_core.analysis.themes import themes
from planner_core.errors import InputError, suggest
from planner_core.hashing import digest
from planner_core.store import Store
from planner_core.store.telemetry import LEADS, MOST_ROWS, MOST_TOPICS, Price, Scope
from planner_core.store.views import Parameters, run_query
from planner_core.values import is_unicode
from planner_core.workspace.tracing import Tracing

if TYPE_CHECKING:
    from pandas import DataFrame

    from planner_core.reading.meanings import Meanings

TABLES = (
    *("totals", "planners", "days", "savings", "models", "declines", "faults", "uncovered", "unstable"),
    *("reviews", "waits", "choices", "drafts"),
)
MAX_PRICE = 100_000


def _measured(name: str) -> cached_property[DataFrame]:
    return cached_property(lambda telemetry: telemetry._measure(name, telemetry.scope))


@dataclass
class Telemetry:
    """Each table is a DataFrame that is read when it is first used. A figure that is not known is missing, not 0."""

    scope: Scope
    _store: Store
    _describe: Callable[[], dict[str, str]]
    _meanings: Callable[[], Meanings]

    totals = _measured("totals")
    planners = _measured("planners")
    days = _measured("days")
    models = _measured("models")
    declines = _measured("declines")
    unstable = _measured("unstable")
    reviews = _measured("reviews")
    waits = _measured("waits")
    choices = _measured("choices")

    def __getitem__(self, table: str) -> DataFrame:
        if table not in TABLES:
            raise InputError(f"Telemetry has no table `{table[:80]}`.", suggest(table, TABLES, ", ".join(TABLES)))
        frame: DataFrame = getattr(self, table)
        return frame

    @cached_property
    def savings(self) -> DataFrame:
        """Estimated: each answer of a rule or the cache spared the average draft that the model made in this scope."""
        from pandas import DataFrame

        every = self._measure("averages", replace(self.scope, planner=None, model=None)).set_index("answered_by")
        asked = self._measure("averages", replace(self.scope, planner="model")) if self.scope.model else None
        usual = (every if asked is None else asked.set_index("answered_by")).reindex(["model"]).astype(float).iloc[0]
        own = every.reindex(["rules", "cache"]).astype(float).fillna(0)
        answers = own["drafts"].astype(int)
        return DataFrame(
            {
                "answers": answers,
                "seconds": answers * (usual["milliseconds"] - own["milliseconds"]) / 1000,
                "tokens": (answers * usual["tokens"]).round().astype("Int64"),
                "cost": answers * usual["cost"],
                "model_drafts": int(usual.fillna(0)["drafts"]),
            }
        ).reset_index()

    @cached_property
    def faults(self) -> DataFrame:
        """With today's description of each capability. One that the catalog lacks has none."""
        found = self._measure("faults", self.scope)
        return found.assign(description=found["capability"].map(self._describe()))

    @cached_property
    def uncovered(self) -> DataFrame:
        """`at_least` says that rarer wordings were not read, so `times` may be more."""
        from pandas import DataFrame

        rows = [
            (group["instruction"].iloc[0], group["times"].sum(), group["instruction"].tolist()[1:], _key(group))
            for group in self._themes
        ]
        frame = DataFrame(rows, columns=["instruction", "times", "other_wordings", "theme"])
        frame["at_least"] = sum(map(len, self._themes)) == MOST_TOPICS
        return frame.sort_values("times", ascending=False, kind="stable", ignore_index=True)

    @property
    def is_by_meaning(self) -> bool:
        """Whether `uncovered` is grouped with the embedding model, and not by shared words."""
        return bool(self._meanings().encoder)

    @cached_property
    def drafts(self) -> DataFrame:
        """The newest."""
        return self.behind()

    @cached_property
    def options(self) -> dict[str, list[str]]:
        """The values that each filter can take."""
        found = self._measure("options", Scope())
        return {str(name): sorted(set(found[name].dropna())) for name in found}

    def behind(self, limit: int | None = MOST_ROWS, **leads: str) -> DataFrame:
        """The newest drafts behind a row of a table, such as `behind(reason="INVALID_PLAN")`."""
        given: dict[str, object] = dict(leads)
        if given.pop("theme", None) is not None:
            every = (group["topic"].tolist() for group in self._themes)
            given["topics"] = next((topics for topics in every if leads["theme"] in map(_topic_key, topics)), [])
        if unknown := next((name for name in given if name not in LEADS), None):
            raise InputError(
                f"Drafts cannot be found by `{unknown}`.", suggest(unknown, {*LEADS, "theme"} - {"topics"})
            )
        with self._store.read() as session:
            return session.drafts_behind(self.scope, given, limit)

    @cached_property
    def _themes(self) -> list[DataFrame]:
        topics = self._measure("topics", self.scope)
        return [topics.iloc[at] for at in themes(topics["topic"].tolist(), self._meanings())] if len(topics) else []

    def _measure(self, name: str, scope: Scope) -> DataFrame:
        with self._store.read() as session:
            return session.measure(name, scope)


def _key(group: DataFrame) -> str:
    return _topic_key(group["topic"].iloc[0])


def _topic_key(topic: str) -> str:
    """Short enough for a link, and it finds its group even when another wording has come to lead that."""
    return digest(topic)[:12]


class Measuring(Tracing):
    def telemetry(
        self,
        since: datetime | None = None,
        tenant: str | None = None,
        *,
        until: datetime | None = None,
        planner: str | None = None,
        model: str | None = None,
        catalog_version: str | None = None,
    ) -> Telemetry:
        """A time with no zone is in UTC, as the tables' are."""
        _load_pandas()
        since, until = (at and at.replace(tzinfo=at.tzinfo or UTC) for at in (since, until))
        return Telemetry(
            Scope(since, until, tenant, planner, model, catalog_version),
            self._store,
            self._descriptions,
            lambda: self._offline.indexes.meanings(),
        )

    def sql(self, query: str, parameters: Parameters = None) -> DataFrame:
        """One SELECT over the documented views. `parameters` fill its `?` or `$name`."""
        _load_pandas()
        if not is_unicode(query) or "\0" in query:
            raise InputError("The query holds bytes that are not text.", "Type it again, as UTF-8.")
        return run_query(self._store, query, parameters)

    @property
    def prices(self) -> dict[str, Price]:
        with self._store.read() as session:
            return session.prices()

    def set_price(self, model: str, prompt: float, answer: float, *, by: str | None = None) -> None:
        """What `model` costs, in dollars for a million tokens. It applies to past drafts too."""
        if not all(0 <= price <= MAX_PRICE for price in (prompt, answer)):
            raise InputError("That is not a price.", f"Give dollars for a million tokens, from 0 to {MAX_PRICE:,}.")
        if not (model.isprintable() and all(model.strip().partition(":"))):
            raise InputError(f"`{model[:80]}` does not name a model.", "Write it as in the settings: `provider:name`.")
        self._change_price(model.strip(), Price(prompt, answer), by)

    def remove_price(self, model: str, *, by: str | None = None) -> None:
        """Its cost becomes unknown again."""
        if model not in (prices := self.prices):
            raise InputError(f"`{model[:80]}` has no price.", suggest(model, prices))
        self._change_price(model, None, by)

    def _change_price(self, model: str, price: Price | None, by: str | None) -> None:
        who = self._maybe_actor(by, "admin")
        with self._store.write() as session:
            session.set_price(model, price)
            session.ledger.append("PRICES", model, who, {"price": price})

    def _descriptions(self) -> dict[str, str]:
        return {one.id: one.description for one in self.catalog.capabilities if self._sees(one)}


def _load_pandas() -> None:
    """Before any lock is taken, since it takes a second."""
    import_module("pandas")
