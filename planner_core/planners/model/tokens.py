"""How many tokens a text takes, judged without the model's tokenizer, which a provider does not give."""

import re

# Tokenizers split text about here before they merge anything.
_PIECE = re.compile(r"[^\w\n]?[^\W\d]+|\d{1,3}|[^\w\s]+")
# What a small vocabulary takes in one token. A larger one needs fewer.
_TOKEN = re.compile(r" ?(?:[A-Z]?[a-z]{1,8}|[A-Z]{1,2}|[!-/:-@\[-`{-~]{1,2})|.", re.S)


def fewest(text: str) -> int:
    return len(_PIECE.findall(text))


def estimate(text: str) -> int:
    """Close to SmolLM2's count for English, and mostly above it. Other scripts are counted by the byte."""
    return len(_TOKEN.findall(text)) + len(text.encode(errors="replace")) - len(text)
