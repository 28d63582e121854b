"""The embedding model: getting it, and turning texts into vectors."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from planner_core.errors import PlandeskError
from planner_core.hashing import digest
from planner_core.settings import Settings

type Vectors = NDArray[np.float32]

MODEL = "Xenova/all-MiniLM-L6-v2"
_TOKENIZER, _WEIGHTS = "tokenizer.json", "onnx/model.onnx"
_SUPPLY = f"Put `{_TOKENIZER}` and `{_WEIGHTS}` of {MODEL} in a folder, and name the folder in PLANDESK_ENCODER."
_MOST_TOKENS, _BATCH = 96, 64
_LENGTHS = (5, 14, 24, 40)


class EncoderError(PlandeskError):
    """An embedding model that cannot be had."""


class Encoder:
    def __init__(self, folder: Path) -> None:
        import onnxruntime
        from tokenizers import Tokenizer

        options = onnxruntime.SessionOptions()
        # The texts are so short that more threads only wait for one another.
        options.intra_op_num_threads = 1
        try:
            self._tokenizer = Tokenizer.from_file(str(folder / _TOKENIZER)).compile()
            self._session = onnxruntime.InferenceSession(folder / _WEIGHTS, options, ["CPUExecutionProvider"])
            self.key = digest([round(float(value), 2) for value in self.encode(["key"])[0, :8]])[:16]
            """Tells this model's vectors from another's."""
        except Exception as error:  # Both libraries raise bare exceptions.
            raise EncoderError(f"The embedding model in {folder} cannot be read.", _SUPPLY) from error

    @classmethod
    def load(cls, settings: Settings, progress: Callable[[str], None] = lambda _: None) -> Encoder:
        """The model in the folder that the settings name, else our own copy, which is downloaded on first use."""
        if settings.encoder:
            return cls(Path(settings.encoder).expanduser())
        folder = settings.cache / "models" / MODEL
        for name in (_TOKENIZER, _WEIGHTS):
            if not (folder / name).is_file():
                progress(f"Downloading the embedding model, once (90 MB): {name}")
                _download(name, folder)
        return cls(folder)

    def encode(self, texts: Sequence[str]) -> Vectors:
        """One vector of length 1 for each text."""
        ids = [list(self._tokenizer.encode(text, padding=None).ids)[:_MOST_TOKENS] for text in texts]
        # A call has a high fixed cost and padding has a low one, so texts of about one length go together.
        alike = defaultdict(list)
        for at, row in enumerate(ids):
            alike[bisect_left(_LENGTHS, len(row))].append(at)
        found: dict[int, Vectors] = {}
        for places in alike.values():
            for start in range(0, len(places), _BATCH):
                batch = places[start : start + _BATCH]
                found.update(zip(batch, self._run([ids[at] for at in batch]), strict=True))
        return np.array([found[at] for at in range(len(texts))], np.float32)

    def in_context(self, words: Sequence[str]) -> Vectors:
        """One vector for each word, as it is meant among the others."""
        found = []
        for start in range(0, len(words), _MOST_TOKENS):
            rows = [list(self._tokenizer.encode(word, padding=None).ids) for word in words[start:][:_MOST_TOKENS]]
            pieces = [row[1:-1][:3] or row[-1:] for row in rows]
            states = self._states([[rows[0][0], *chain(*pieces), rows[0][-1]]])[0]
            found.append(states[np.cumsum([1, *map(len, pieces[:-1])])])
        return np.concatenate(found)

    def _run(self, rows: list[list[int]]) -> Vectors:
        totals = self._states(rows).sum(axis=1)
        vectors: Vectors = totals / np.linalg.norm(totals, axis=1, keepdims=True)
        return vectors

    def _states(self, rows: list[list[int]]) -> Vectors:
        """A vector for each id of each row, and zeros past a row's end."""
        width = max(map(len, rows))
        ids = np.array([row + [0] * (width - len(row)) for row in rows], np.int64)
        mask = np.arange(width) < np.array([[len(row)] for row in rows])
        given = {"input_ids": ids, "attention_mask": mask.astype(np.int64), "token_type_ids": ids * 0}
        states: Vectors = self._session.run(None, given)[0] * mask[:, :, None]
        return states


def _download(name: str, folder: Path) -> None:
    from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url

    try:
        # The download alone would retry an unreachable hub for 20 seconds.
        get_hf_file_metadata(hf_hub_url(MODEL, name), token=False, timeout=4)
        hf_hub_download(MODEL, name, local_dir=folder, token=False)
    except Exception as error:  # The hub raises its own errors, its HTTP client's and the file system's.
        raise EncoderError("The embedding model could not be downloaded.", _SUPPLY) from error
