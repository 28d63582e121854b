"""Fits the tagger of roles: python -m benchmarks.fit_tagger FOLDER [--hold-out SHARE]. It needs torch and onnx."""

import argparse
import json
import random
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import onnx
import torch
from torch import Tensor, nn

from planner_core.reading import read, tagger
from planner_core.reading.encoder import Encoder, Vectors
from planner_core.reading.roles import ROLES
from planner_core.settings import Settings

_MARK = re.compile(r"\{(\w+)\|([^{}]*)\}|([^{}]+)")
_SIZE, _EPOCHS, _BATCH, _RARE = 80, 24, 32, 4
_IGNORED = -100


@dataclass(frozen=True)
class Example:
    features: list[list[str]]
    vectors: Vectors
    roles: list[int]
    opens: list[float]

    @classmethod
    def of(cls, line: str, encoder: Encoder) -> Example:
        """From a line such as `{if|Over $5}: {then|refund it}`."""
        parts = [
            (role or "remark", marked or plain) for role, marked, plain in _MARK.findall(line.replace("\\n", "\n"))
        ]
        owners = [at for at, (_, text) in enumerate(parts) for _ in text]
        reading = read("".join(text for _, text in parts))
        own = [owners[token.start] for token in reading.tokens]
        return cls(
            tagger.features(reading.tokens, reading.clauses),
            tagger.vectors(reading.tokens, encoder),
            [ROLES.index(parts[at][0]) for at in own],
            [float(at != before) for before, at in zip([-1, *own], own, strict=False)],
        )


class Network(nn.Module):
    def __init__(self, features: int) -> None:
        super().__init__()
        self.features = nn.Embedding(features + 1, _SIZE, padding_idx=0)
        self.features.weight.data *= 0.2
        self.vectors = nn.Sequential(nn.Dropout(0.25), nn.Linear(tagger.WIDTH, _SIZE))
        self.reader = nn.LSTM(2 * _SIZE, _SIZE, 2, batch_first=True, bidirectional=True, dropout=0.25)
        self.dropout, self.head = nn.Dropout(0.25), nn.Linear(2 * _SIZE, len(ROLES) + 1)

    def scores(self, features: Tensor, vectors: Tensor) -> Tensor:
        words = self.dropout(torch.cat([self.features(features).sum(2), self.vectors(vectors)], 2))
        return self.head(self.dropout(self.reader(words)[0]))

    def forward(self, features: Tensor, vectors: Tensor) -> tuple[Tensor, Tensor]:
        """For each token, the chance of each role, and that it opens a stretch."""
        scores = self.scores(features, vectors)
        return scores[..., :-1].softmax(-1), scores[..., -1].sigmoid()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="text files with one marked request a line")
    parser.add_argument("--hold-out", type=float, default=0, help="score this share, unseen, and write no weights")
    arguments = parser.parse_args()
    random.seed(0)
    torch.manual_seed(0)
    encoder = Encoder.load(Settings())
    lines = [line for file in sorted(arguments.folder.glob("*.txt")) for line in file.read_text("utf-8").splitlines()]
    examples = [Example.of(line, encoder) for line in random.sample(lines, len(lines))]
    cut = int(len(examples) * arguments.hold_out)
    seen = Counter(name for example in examples[cut:] for name in {name for row in example.features for name in row})
    places = {name: at for at, name in enumerate(sorted(n for n, count in seen.items() if n and count >= _RARE), 1)}
    network = fit(examples[cut:], places)
    if cut:
        report(network, examples[:cut], places)
    else:
        write(network, examples[0], places)


def tensors(batch: Sequence[Example], places: Mapping[str, int]) -> list[Tensor]:
    rows = [(tagger.numbered(e.features, places), e.vectors, e.roles, e.opens) for e in batch]
    return [
        nn.utils.rnn.pad_sequence([torch.as_tensor(row) for row in column], batch_first=True, padding_value=padding)
        for column, padding in zip(zip(*rows, strict=True), (0, 0, _IGNORED, 0), strict=True)
    ]


def fit(examples: Sequence[Example], places: Mapping[str, int]) -> Network:
    network, steps = Network(len(places)), _EPOCHS * -(-len(examples) // _BATCH)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.05)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 8e-3, total_steps=steps, pct_start=0.15)
    for _ in range(_EPOCHS):
        # Requests of about one length go together, since the network reads the padding too.
        ordered = sorted(examples, key=lambda example: len(example.roles) + random.random())
        batches = [ordered[at : at + _BATCH] for at in range(0, len(ordered), _BATCH)]
        for batch in random.sample(batches, len(batches)):
            features, vectors, roles, opens = tensors(batch, places)
            features = features * (torch.rand(features.shape) > 0.12)
            scores, real = network.scores(features, vectors * (torch.rand(len(batch), 1, 1) > 0.2)), roles != _IGNORED
            loss = nn.functional.cross_entropy(scores[real][:, :-1], roles[real], label_smoothing=0.02)
            loss += nn.functional.binary_cross_entropy_with_logits(scores[real][:, -1], opens[real])
            optimizer.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimizer.step()
            schedule.step()
    return network.eval()


def report(network: Network, examples: Sequence[Example], places: Mapping[str, int]) -> None:
    """The share of each role's tokens that are given that role."""
    for name, kept in (("with the encoder", 1), ("without", 0)):
        pairs = []
        for features, vectors, roles, _ in (tensors([example], places) for example in examples):
            pairs += zip(roles[0].tolist(), network(features, vectors * kept)[0][0].argmax(1).tolist(), strict=True)
        right, total = Counter(role for role, given in pairs if role == given), Counter(role for role, _ in pairs)
        shares = (f"{ROLES[role]}={right[role] / count:.2f}" for role, count in sorted(total.items()))
        print(f"{name}: all={right.total() / total.total():.3f}", *shares)


def write(network: Network, example: Example, places: Mapping[str, int]) -> None:
    inputs, outputs = ["features", "vectors"], ["roles", "opens"]
    lengths = {name: {1: "tokens"} for name in (*inputs, *outputs)}
    given = tuple(tensors([example], places)[:2])
    torch.onnx.export(
        network, given, tagger.WEIGHTS, input_names=inputs, output_names=outputs, dynamic_axes=lengths, dynamo=False
    )
    model = onnx.load(tagger.WEIGHTS)
    onnx.helper.set_model_props(model, {"features": json.dumps(list(places))})
    onnx.save(model, tagger.WEIGHTS)


if __name__ == "__main__":
    main()
