"""Whether the model in the settings can be reached, and what to fix if not."""

import time
from dataclasses import dataclass, replace

from planner_core.errors import InputError
from planner_core.planners.model.answer import SCHEMA
from planner_core.planners.model.client import MORE_CONTEXT, Client
from planner_core.planners.model.providers import PROVIDERS, SET_MODEL, locate
from planner_core.planners.model.reply import Fault
from planner_core.settings import Settings

_QUESTION = 'Answer with exactly this JSON: {"plans": [], "unsupported": []}'
_FEW_TOKENS = 64
_ANSWER_ROOM = 1000


@dataclass(frozen=True)
class Checkup:
    ok: bool
    summary: str
    """What was tried and what came of it, or the cause and what to fix."""


def check_connection(settings: Settings) -> Checkup:
    """Makes one tiny call in the form of a draft's. It holds nothing of the workspace."""
    if not settings.model:
        return Checkup(
            True,
            "No model is set, so plans are drafted offline and nothing that you type leaves this machine. "
            f"To use one, set {SET_MODEL} like `ollama:qwen3:8b`. The providers are {', '.join(PROVIDERS)}.",
        )
    try:
        endpoint = locate(settings)
    except InputError as error:
        return Checkup(False, str(error))
    # A small model can ramble for minutes. OpenAI's own limit is left alone: its reasoning models refuse a low one.
    if "max_tokens" in endpoint.provider.token_limit:
        endpoint = replace(endpoint, provider=replace(endpoint.provider, token_limit={"max_tokens": _FEW_TOKENS}))
    client = Client(endpoint, SCHEMA, time.monotonic() + settings.deadline, lambda _: None)
    said = client.ask([{"role": "user", "content": _QUESTION}])
    if isinstance(said, Fault) and said.reason != "TRUNCATED":
        return Checkup(False, said.detail)
    tried = f"Sent a test question to {endpoint.name} at {endpoint.url}"
    if isinstance(said, str) and not said.strip():
        return Checkup(False, f"{tried}, and the answer was empty. Choose another model.")
    sentences = [f"{tried}. It answered in {client.calls[0].milliseconds:,} ms.", *client.notes]
    if (window := client.window()) and window < settings.prompt_budget + _ANSWER_ROOM:
        sentences += [f"Its context of {window:,} tokens is too small for a full prompt and an answer.", MORE_CONTEXT]
    return Checkup(True, " ".join(sentences))
