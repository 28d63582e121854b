"""One draft's talk with a model: what is sent, when it is sent again, and the record of it."""

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from planner_core.planners.model.providers import Endpoint
from planner_core.planners.model.reply import Fault, Feature, Reply
from planner_core.planners.model.status import Status
from planner_core.planners.model.tokens import fewest
from planner_core.planners.planner import ModelCall

type Message = dict[str, str]

PAUSES = (0.25, 1.0)
"""Seconds before each retry, unless the server names its own."""

MORE_CONTEXT = "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH, such as 16384, or lower `prompt_budget`."

_WITHOUT: dict[Feature, str] = {
    "schema": "The server refused the answer's schema, so the model was asked by prompt alone.",
    "stream": "The server refused to stream, so the answer was asked for in one piece.",
}
_FULL_WINDOWS = {2**power - spare for power in range(11, 19) for spare in (0, 1)}


@dataclass
class Client:
    endpoint: Endpoint
    schema: Mapping[str, object]
    deadline: float
    """On the monotonic clock."""
    progress: Callable[[str], None]
    calls: list[ModelCall] = field(default_factory=list)
    """One for each `ask`, however often it had to be sent."""
    refused: set[Feature] = field(default_factory=set)

    @property
    def name(self) -> str:
        return self.endpoint.name

    @property
    def notes(self) -> list[str]:
        return [_WITHOUT[feature] for feature in sorted(self.refused)]

    def ask(self, messages: Sequence[Message]) -> str | Fault:
        """The model's words. The key is in nothing that is sent, returned or recorded."""
        hide, started = self.endpoint.hide, time.monotonic()
        sent = tuple({**message, "content": hide(message["content"])} for message in messages)
        reply = self._persist(sent)
        milliseconds, fault = round((time.monotonic() - started) * 1000), reply.fault or self._cut(sent, reply)
        self.calls.append(
            ModelCall(
                model=self.endpoint.name,
                messages=sent,
                answer=hide(reply.text),
                prompt_tokens=reply.prompt_tokens,
                answer_tokens=reply.answer_tokens,
                milliseconds=milliseconds,
                fault=fault.reason if fault else None,
            )
        )
        return Fault(fault.reason, hide(fault.detail)) if fault else hide(reply.text)

    def _persist(self, messages: Sequence[Message]) -> Reply:
        pauses = list(PAUSES)
        while fault := (reply := self._send(messages)).fault:
            if feature := min(fault.blames - self.refused, default=None):
                self.refused.add(feature)
                self.progress(f"The server refused the {feature}. Asking again without it.")
                continue
            if not fault.passing or not pauses:
                break
            usual = pauses.pop(0)
            pause = usual if fault.retry_after is None else fault.retry_after
            if time.monotonic() + pause >= self.deadline:
                break
            self.progress(f"{self.endpoint.name} did not answer. Trying again in {pause:g} s.")
            time.sleep(pause)
        return reply

    def _send(self, messages: Sequence[Message]) -> Reply:
        # The SDK takes a second to import, which only a call should cost.
        from planner_core.planners.model.transport import exchange

        body: dict[str, Any] = {"model": self.endpoint.model, "messages": messages}
        if "schema" not in self.refused:
            strict = {"name": "plans", "strict": True, "schema": self.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": strict}
        if "stream" not in self.refused:
            body |= {"stream": True, "stream_options": {"include_usage": True}}
        reply, status = Reply(self.endpoint), Status(self.progress)
        for piece in exchange(self.endpoint, body | self.endpoint.provider.token_limit, self.deadline):
            reply.add(piece)
            status.show(reply)
        return reply

    def window(self) -> int | None:
        """The model's context in tokens, where the server would overrun it in silence."""
        from planner_core.planners.model.transport import ollama_window

        return ollama_window(self.endpoint, self.deadline) if self.endpoint.provider.cuts_prompts else None

    def _cut(self, messages: Sequence[Message], reply: Reply) -> Fault | None:
        if not self.endpoint.provider.cuts_prompts or not (read := reply.prompt_tokens):
            return None
        window = self.window()
        if read < self._floor(messages) or (not window and read in _FULL_WINDOWS):
            cause = f"read only {read:,} tokens of the prompt"
        elif window and read + (reply.answer_tokens or 0) >= window:
            # To make room for the rest of an answer, Ollama forgets the start of the prompt.
            cause = f"ran out of its {window:,} tokens of context"
        else:
            return None
        return Fault("TRUNCATED", f"{self.endpoint.name} {cause}, so its answer cannot be trusted. {MORE_CONTEXT}")

    def _floor(self, messages: Sequence[Message]) -> float:
        """The fewest tokens that they can be.

        A repair that is too long loses the request. That is a small part, which only the opening's own count exposes.
        """
        known = [(0, 0)] + [
            (len(call.messages), call.prompt_tokens or 0)
            for call in self.calls
            if call.messages == tuple(messages[: len(call.messages)])
        ]
        return max(count + 0.9 * sum(fewest(one["content"]) for one in messages[at:]) for at, count in known)
