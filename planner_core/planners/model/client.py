"""One draft's talk with a model: what is sent, when it is sent again, and the record of it."""

from __future__ import annotations

import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from planner_core.planners.model.providers import Endpoint
from planner_core.planners.model.reply import Fault, Feature, Reply
from planner_core.planners.model.status import Status
from planner_core.planners.model.tokens import fewest
from planner_core.planners.planner import ModelCall

Message = dict[str, str]

PAUSES = (0.25, 1.0)
"""Seconds before each retry, unless the server names its own."""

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
    def notes(self) -> list[str]:
        return [_WITHOUT[feature] for feature in sorted(self.refused)]

    def ask(self, messages: Sequence[Message]) -> str | Fault:
        """The model's words. The key is in nothing that is sent, returned or recorded."""
        hide, started = self.endpoint.hide, time.monotonic()
        sent = tuple({**message, "content": hide(message["content"])} for message in messages)
        reply = self._persist(sent)
        self.calls.append(
            ModelCall(
                model=self.endpoint.name,
                messages=sent,
                answer=hide(reply.text),
                prompt_tokens=reply.prompt_tokens,
                answer_tokens=reply.answer_tokens,
                milliseconds=round((time.monotonic() - started) * 1000),
            )
        )
        fault = reply.fault or self._cut(sent, reply.prompt_tokens)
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

    def _cut(self, messages: Sequence[Message], read: int | None) -> Fault | None:
        """A prompt was cut if fewer tokens were read than it must hold, or just as many as fill a usual window."""
        if not self.endpoint.provider.cuts_prompts or not read:
            return None
        # A chat that is too long loses whole messages, the request first. The count of its opening exposes that.
        known = [(0, 0)] + [
            (len(call.messages), call.prompt_tokens or 0)
            for call in self.calls[:-1]
            if call.messages == tuple(messages[: len(call.messages)])
        ]
        floor = max(count + 0.9 * sum(fewest(one["content"]) for one in messages[at:]) for at, count in known)
        if read >= floor and read not in _FULL_WINDOWS:
            return None
        return Fault(
            "TRUNCATED",
            f"{self.endpoint.name} read only {read:,} tokens of the prompt, so its answer cannot be trusted. "
            "Start Ollama with a larger OLLAMA_CONTEXT_LENGTH, or lower `prompt_budget`.",
        )
