"""Word forms, from lemminflect's tables. Its own loader takes most of a second, so the rows are searched as text."""

import gzip
from bisect import bisect_left
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

_PARTS = {"modal": "AUX"}


def dictionary_forms(word: str) -> dict[str, str]:
    """The dictionary form of a lower-case word, for each part of speech that it can be."""
    rows = (*_rows("lemma_lu.csv.gz", word), *_rows("lemma_overrides.csv", word))
    return {_PARTS.get(part, part.upper()): forms.partition("/")[0].lower() for part, forms in rows}


def participle(verb: str) -> str:
    known = [form for tag, form in _rows("infl_overrides.csv", verb) if tag == "VBN"]
    known += [row[2] or row[1] for row in _rows("infl_lu.csv.gz", verb) if row[0] == "verb"]
    return next(filter(None, known), verb.removesuffix("e") + "ed").rpartition("/")[2]


def _rows(table: str, word: str) -> list[list[str]]:
    """The cells that follow `word`, in each row that starts with it."""
    lines = _lines(table)
    found = lines[bisect_left(lines, f"{word},") : bisect_left(lines, f"{word}-")] if "," not in word else []
    return [line.split(",")[1:] for line in found]


@cache
def _lines(table: str) -> list[str]:
    data = Path(str(distribution("lemminflect").locate_file(f"lemminflect/resources/{table}"))).read_bytes()
    return sorted((gzip.decompress(data) if table.endswith(".gz") else data).decode().splitlines())
