"""Prints what the model planner costs, with no model: python -m benchmarks.model FOLDER [--encoder off]."""

from __future__ import annotations

import argparse
import json
import statistics
import time
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

from huggingface_hub import hf_hub_download
from tokenizers import Tokenizer

from benchmarks.cases import Case, read_sets
from planner_core.analysis.predictions import Json
from planner_core.planners.model import ModelPlanner
from planner_core.planners.planner import Brief
from planner_core.reading import Indexes
from planner_core.request import Request
from planner_core.settings import Settings
from tests.model_server import ModelServer, answer, says

MODEL = "HuggingFaceTB/SmolLM2-360M-Instruct"
FREE_TEXT = "A short message."
"""Stands for a text whose wording the cases leave open."""


@cache
def _encoder() -> Callable[[str], Sequence[int]]:
    tokenizer = Tokenizer.from_file(hf_hub_download(MODEL, "tokenizer.json", token=False)).compile()
    return lambda text: list(tokenizer.encode(text).ids)


def tokens(text: str) -> int:
    return len(_encoder()(text))
