"""One encoder and the indexes of recent catalogs, shared between threads."""

import threading
from collections.abc import Callable
from typing import TYPE_CHECKING

from planner_core.catalog import Catalog
from planner_core.settings import Settings

if TYPE_CHECKING:
    from planner_core.reading.index import Index
    from planner_core.reading.meanings import Meanings

_KEPT = 16


class Indexes:
    """Loads nothing, not even numpy, until an index is asked for."""

    def __init__(self, settings: Settings) -> None:
        self.note = ""
        """Why search is by word overlap alone, once it is known to be."""
        self._settings = settings
        self._lock = threading.Lock()
        self._meanings: Meanings | None = None
        self._indexes: dict[str, Index] = {}

    def meanings(self, progress: Callable[[str], None] = lambda _: None) -> Meanings:
        """The likeness of words and texts, with no catalog."""
        with self._lock:
            self._meanings = self._meanings or self._load(progress)
            return self._meanings

    def of(self, catalog: Catalog, progress: Callable[[str], None] = lambda _: None) -> Index:
        from planner_core.reading.index import Index

        meanings = self.meanings(progress)
        with self._lock:
            index = self._indexes.pop(catalog.fingerprint, None) or Index(catalog, meanings, progress)
            self._indexes = dict([*self._indexes.items(), (catalog.fingerprint, index)][-_KEPT:])
            return index

    def _load(self, progress: Callable[[str], None]) -> Meanings:
        from planner_core.reading.encoder import Encoder, EncoderError
        from planner_core.reading.meanings import Meanings

        if self._settings.encoder == "off":
            self.note = (
                "Drafted on word overlap alone, since the setting `encoder` is `off`. Remove it for better drafts."
            )
            return Meanings()
        try:
            return Meanings(Encoder.load(self._settings, progress), self._settings.cache)
        except EncoderError as error:
            self.note = f"Drafted on word overlap alone. {error}"
            return Meanings()
