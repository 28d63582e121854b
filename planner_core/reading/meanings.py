"""How alike words are, and the vectors behind that. With no encoder, only stems and synonyms count."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache, lru_cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from zipfile import BadZipFile

import numpy as np

from planner_core.reading.encoder import Encoder, Vectors
from planner_core.reading.english import Words, opposed, senses, stem

_KEPT = 100_000
_UNRELATED = 0.3
"""The cosine of two words that have nothing to do with one another."""
_NEAREST, _SYNONYM, _SHORTENED = 0.9, 0.75, 0.65


@dataclass(frozen=True)
class _Group:
    stems: frozenset[str]
    openings: frozenset[str]
    senses: frozenset[str]
    vectors: Vectors


class Meanings:
    def __init__(self, encoder: Encoder | None = None, folder: Path | None = None, *, synonyms: bool = True) -> None:
        """The scorers are also fitted without `synonyms`, so that they do not lean on that table."""
        self.synonyms = synonyms
        self.encoder = encoder
        self._file = folder / "index" / f"{encoder.key}.npz" if encoder and folder else None
        self._kept = self._load()
        self._seen: dict[str, Vectors] = {}
        self._group = lru_cache(maxsize=20_000)(self._grouped)
        self.nearest = lru_cache(maxsize=100_000)(self._nearest)

    def vectors(self, texts: Sequence[str]) -> Vectors:
        """With no encoder, every vector is zero."""
        if not self.encoder or not texts:
            return np.zeros((len(texts), 1), np.float32)
        if len(self._seen) > _KEPT:
            self._seen = {}
        seen = self._seen
        with suppress(KeyError):
            return np.array([seen[text] for text in texts])
        new = [text for text in dict.fromkeys(texts) if text not in seen]
        if missing := [text for text in new if _key(text) not in self._kept]:
            # Rounded as on disk, so that a draft does not depend on what was cached.
            seen.update(zip(missing, self.encoder.encode(missing).astype(np.float16).astype(np.float32), strict=True))
        seen.update((text, self._kept[_key(text)].astype(np.float32)) for text in new if text not in seen)
        return np.array([seen[text] for text in texts])

    def keep(self, texts: Iterable[str], progress: Callable[[str], None]) -> None:
        """Puts the vectors of a catalog's texts on disk. Those of requests are never kept."""
        missing = [text for text in dict.fromkeys(texts) if _key(text) not in self._kept] if self.encoder else []
        added: dict[int, Vectors] = {}
        for start in range(0, len(missing), 500):
            progress(f"Indexing the catalog, once: {100 * start // len(missing)}%")
            batch = missing[start : start + 500]
            added.update(zip(map(_key, batch), self.vectors(batch), strict=True))
        if added:
            self._kept = self._load() | self._kept | added
            self._save()

    def overlap(self, words: Words, among: Words) -> float:
        """How much of `words` is found `among` the others, from 0 to 1."""
        return sum([self.nearest(word, among) for word in words]) / len(words) if words else 0.0

    def best(self, words: Words, among: Words) -> float:
        """How alike the two most alike are."""
        if len(words) == 1:
            return self.nearest(words[0], among)
        return max([self.nearest(word, among) for word in words], default=0.0)

    def like(self, one: str, other: str) -> float:
        return self.nearest(one, (other,))

    def _nearest(self, word: str, among: Words) -> float:
        """How like `word` the likest of the others is: 1 for a form of the same word, and 0 for its opposite."""
        if not among:
            return 0.0
        group, root = self._group(among), stem(word)
        if root in group.stems:
            return 1.0
        shortened = root in group.openings or not group.stems.isdisjoint(_openings(root))
        known = _SYNONYM if not group.senses.isdisjoint(senses(word)) else _SHORTENED if shortened else 0.0
        if not self.encoder:
            return known
        seen = self._seen.get(word)
        cosines: list[float] = group.vectors.dot(self.vectors([word])[0] if seen is None else seen).tolist()
        cosine = max(cosines)
        if (likeness := _scaled(cosine)) <= known:
            return known
        at = cosines.index(cosine)
        # An encoder puts opposites very close together.
        return self.nearest(word, among[:at] + among[at + 1 :]) if opposed(word, among[at]) else min(likeness, _NEAREST)

    def _grouped(self, words: Words) -> _Group:
        stems = frozenset(map(stem, words))
        openings = frozenset[str]().union(*map(_openings, stems))
        return _Group(
            stems, openings, frozenset[str]().union(*map(senses, words if self.synonyms else ())), self.vectors(words)
        )

    def _load(self) -> dict[int, Vectors]:
        # The file is only a cache: one that is absent or damaged is made again.
        with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile):
            if self._file:
                with self._file.open("rb") as file, np.load(file) as stored:
                    return dict(zip(stored["keys"].tolist(), stored["vectors"], strict=True))
        return {}

    def _save(self) -> None:
        if not self._file:
            return
        keys = list(self._kept)[-_KEPT:]
        with suppress(OSError):
            self._file.parent.mkdir(parents=True, exist_ok=True)
            with NamedTemporaryFile(dir=self._file.parent, delete=False) as file:
                np.savez(file, keys=np.array(keys), vectors=np.array([self._kept[key] for key in keys], np.float16))
            Path(file.name).replace(self._file)


class Likenesses:
    """How like any word each of some fixed words is, as `Meanings.nearest` has it, for all of them at once."""

    def __init__(self, meanings: Meanings, words: Words) -> None:
        self._meanings, self._words, self._vectors = meanings, words, meanings.vectors(words)
        self._places: dict[str, list[int]] = defaultdict(list)
        for at, word in enumerate(words):
            for key in (stem(word), *(f"<{part}" for part in _openings(stem(word))), *(f"~{s}" for s in senses(word))):
                self._places[key].append(at)
        self.to = cache(self._to)

    def _to(self, word: str) -> Vectors:
        root, places = stem(word), self._places
        found: Vectors = np.zeros(len(self._words), np.float32)
        if self._meanings.encoder and self._words:
            found = _scaled(self._vectors @ self._meanings.vectors([word])[0]).clip(0, _NEAREST)
            found[[at for at in np.flatnonzero(found > 0.05).tolist() if opposed(word, self._words[at])]] = 0
        synonyms = (f"~{sense}" for sense in senses(word) if self._meanings.synonyms)
        for keys, least in (((f"<{root}", *_openings(root)), _SHORTENED), (synonyms, _SYNONYM), ((root,), 1)):
            for at in (at for key in keys for at in places.get(key, ())):
                found[at] = max(found[at], least)
        return found


def _scaled[Cosine: (float, Vectors)](cosine: Cosine) -> Cosine:
    return (cosine - _UNRELATED) / (0.95 - _UNRELATED)


def _key(text: str) -> int:
    return int.from_bytes(hashlib.sha256(text.encode(errors="replace")).digest()[:7])


@lru_cache(maxsize=50_000)
def _openings(root: str) -> frozenset[str]:
    """What a word could be shortened to: `repo` for `repository`."""
    return frozenset(root[:length] for length in range(4, len(root) - 1))
