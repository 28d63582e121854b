"""A small fitted network that gives each word of a request its role. It sees what the rules made of the word too."""

import itertools
import json
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from planner_core.reading.clauses import Clause
from planner_core.reading.encoder import Encoder, Vectors
from planner_core.reading.english import acts, is_participle, lemmas
from planner_core.reading.roles import ROLES, Stretch
from planner_core.reading.tokens import Token

WEIGHTS = Path(__file__).with_name("tagger.onnx")
WIDTH, MOST_FEATURES = 384, 14
_SAID_FOR = {"code": "x1", "email": "bob", "channel": "team", "quoted": "hello", "cited": "hello", "bullet": "-"}


def stretches(tokens: Sequence[Token], clauses: Sequence[Clause], encoder: Encoder | None) -> list[Stretch]:
    """Every token is in one. `clauses` is the rules' reading."""
    session, places = _network()
    given = {"features": numbered(features(tokens, clauses), places)[None], "vectors": vectors(tokens, encoder)[None]}
    (chances,), (opens,) = session.run(None, given)
    chances[:, ROLES.index("do")] += chances[:, ROLES.index("then")]
    cuts = [at for at in range(len(tokens)) if not at or opens[at] > 0.5]
    return [
        Stretch(range(start, stop), dict(zip(ROLES, chances[start:stop].mean(axis=0).tolist(), strict=True)))
        for start, stop in itertools.pairwise([*cuts, len(tokens)])
    ]


def features(tokens: Sequence[Token], clauses: Sequence[Clause]) -> list[list[str]]:
    """For each token, its word and then all else that is known of it."""
    homes = {at: clause for clause in clauses for at in range(clause.start, clause.stop)}
    return [[*_of_token(token), *_of_place(at, homes.get(at))][:MOST_FEATURES] for at, token in enumerate(tokens)]


def numbered(rows: Sequence[Sequence[str]], places: Mapping[str, int]) -> NDArray[np.int64]:
    """0 stands for a feature that the network does not know."""
    return np.array([[places.get(name, 0) for name in row] + [0] * (MOST_FEATURES - len(row)) for row in rows])


def vectors(tokens: Sequence[Token], encoder: Encoder | None) -> Vectors:
    """The network is also fitted with zeros for these, so it works without the encoder."""
    said = [";" if token.text == "\n" else _SAID_FOR.get(token.sort, token.word[:30]) for token in tokens]
    return encoder.in_context(said) if encoder else np.zeros((len(tokens), WIDTH), np.float32)


def _of_token(token: Token) -> list[str]:
    if token.sort not in ("word", "mark"):
        return ["", f"sort {token.sort}"]
    word = token.word
    shape = f"{token.text[0].isupper()} {is_participle(word)} {bool(acts(word))}"
    return [f"word {word}", f"ends {word[-2:]}", f"parts {sorted(lemmas(word))}", f"shape {shape}"]


def _of_place(at: int, home: Clause | None) -> list[str]:
    if not home:
        return ["outside"]
    place = "leads" if at < home.first else "opens" if at == home.first else "within"
    cues = (f"cue {cue}" for cue in sorted(home.cues))
    return [f"{place} {home.kind}", f"form {home.form}", f"governed {bool(home.provisos)} {bool(home.head)}", *cues]


@cache
def _network() -> tuple[onnxruntime.InferenceSession, dict[str, int]]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(WEIGHTS, options, ["CPUExecutionProvider"])
    names = json.loads(session.get_modelmeta().custom_metadata_map["features"])
    return session, {name: at for at, name in enumerate(names, 1)}
