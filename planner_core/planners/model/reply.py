"""What a server's reply means: the model's words, or the one reason why there are none."""

import json
import re
from dataclasses import dataclass
from typing import Any, Literal

from pydantic import BaseModel, JsonValue, TypeAdapter, ValidationError

from planner_core.planners.model.providers import SET_MODEL, SET_URL, Endpoint
from planner_core.planners.planner import Reason

type Feature = Literal["schema", "stream"]

_CREDIT = re.compile(r"insufficient.(quota|credit)|credit balance", re.I)
_KEY = re.compile(r"api.?key|authenticat", re.I)
_FILTERED = re.compile(r"content.?(filter|policy|management)|flagged", re.I)
_OVERLONG = re.compile(r"context.(length|size|window)|(prompt|input) is too long|exceeds the maximum number of", re.I)
_INVALID = re.compile(r"invalid.request|not.found", re.I)
_FEATURES: dict[Feature, re.Pattern[str]] = {
    "schema": re.compile(r"response.?format|schema|structured.output|grammar|guided", re.I),
    "stream": re.compile(r"\bstream", re.I),
}
_LONGEST_QUOTE = 300


@dataclass(frozen=True)
class Piece:
    """A whole body, or one event of a stream."""

    text: str
    status: int = 200
    streamed: bool = False
    retry_after: float | None = None


@dataclass(frozen=True)
class Fault:
    reason: Reason
    detail: str
    passing: bool = False
    """The same request may succeed later."""
    retry_after: float | None = None
    blames: frozenset[Feature] = frozenset()
    """What the server may have refused, so that the request can be sent without it."""


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None
    reasoning: JsonValue = None
    reasoning_content: JsonValue = None


class _Choice(BaseModel):
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None
    error: JsonValue = None


class _Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None


class _Body(BaseModel):
    choices: list[_Choice] | None = None
    usage: _Usage | None = None
    error: JsonValue = None


# Gemini puts an error in a list.
_BODY: TypeAdapter[_Body | tuple[_Body]] = TypeAdapter(_Body | tuple[_Body])


@dataclass
class Reply:
    """Built piece by piece, so that a stream and a plain body are judged alike."""

    endpoint: Endpoint
    text: str = ""
    thinking: int = 0
    """The length of the reasoning that came in a field of its own, which is left unread."""
    prompt_tokens: int | None = None
    answer_tokens: int | None = None
    _refusal: str = ""
    _finish: str = ""
    _whole: bool = False
    _fault: Fault | None = None

    def add(self, piece: Piece | Fault) -> None:
        self._fault = self._fault or (piece if isinstance(piece, Fault) else self._read(piece))

    @property
    def fault(self) -> Fault | None:
        """Why the finished reply cannot be used."""
        name = self.endpoint.name
        if self._fault:
            return self._fault
        if self._refusal or self._finish.startswith(("content_filter", "refusal")):
            return self._refused(self._refusal or self._finish)
        if self._finish in ("length", "max_tokens", "model_context_window_exceeded"):
            detail = f"{name} reached its token limit. Ask for fewer plans, or choose a model that reasons less."
            return Fault("TRUNCATED", detail)
        if self._finish in ("error", "abort"):
            return Fault("UNAVAILABLE", f"{name} failed while it was answering. Try again later.", passing=True)
        if not self._whole:
            return Fault("NETWORK", f"The connection closed before {name} had finished. Try again.", passing=True)
        return None

    def _read(self, piece: Piece) -> Fault | None:
        if piece.status >= 300:
            return self._error(piece.status, _decoded(piece.text), piece.retry_after)
        try:
            parsed = _BODY.validate_json(piece.text)
        except ValidationError:
            return self._foreign()
        body = parsed[0] if isinstance(parsed, tuple) else parsed
        choice = body.choices[0] if body.choices else _Choice()
        if error := body.error or choice.error:
            return self._error(_status(error), error)
        if body.choices is None and not piece.streamed:
            return self._foreign()
        message = choice.message or choice.delta or _Message()
        self.text += message.content or ""
        self.thinking += len(str(message.reasoning or message.reasoning_content or ""))
        self._refusal += message.refusal or ""
        self._finish = (choice.finish_reason or self._finish).lower()
        self._whole = bool(self._finish) or not piece.streamed
        if body.usage:
            self.prompt_tokens, self.answer_tokens = body.usage.prompt_tokens, body.usage.completion_tokens
        return None

    def _error(self, status: int, error: Any, retry_after: float | None = None) -> Fault:
        """The status alone misleads: spent credit is a 429 or a 400, and so are a bad key and a filtered prompt."""
        name, whole, words = self.endpoint.name, str(error), _words(error)
        said = f"{status}: {self._quote(words)}"
        blames = frozenset(feature for feature, named in _FEATURES.items() if named.search(whole))
        if status == 402 or _CREDIT.search(whole):
            return Fault("REJECTED", f"The account for {name} has no credit ({said}). Add credit, or change the key.")
        if status in (408, 429) or status >= 500:
            reason: Reason = "NETWORK" if status == 408 else "UNAVAILABLE"
            detail = f"{name} is busy or failing ({said}). Try again later."
            return Fault(reason, detail, passing=True, retry_after=retry_after, blames=blames - {"stream"})
        if status < 400:
            return Fault("REJECTED", f"{self.endpoint.url} redirects elsewhere. Set {SET_URL} to the final address.")
        if status == 401 or _KEY.search(words):
            return Fault("REJECTED", f"{name} did not accept the key ({said}). Check {self.endpoint.key_source}.")
        if _FILTERED.search(whole):
            return self._refused(words)
        if status == 413 or _OVERLONG.search(whole):
            detail = f"The prompt is too long for {name} ({said}). Give it a larger context, or lower `prompt_budget`."
            return Fault("TRUNCATED", detail)
        detail = f"{name} rejected the request ({said}). Check {SET_MODEL}, the base URL and what the key may use."
        return Fault("REJECTED", detail, blames=blames)

    def _refused(self, words: str) -> Fault:
        detail = f"{self.endpoint.name} refused to answer ({self._quote(words)}). Reword the request."
        return Fault("REFUSED", detail)

    def _foreign(self) -> Fault:
        detail = f"The reply from {self.endpoint.url} is not a chat completion. Check {SET_URL}, and any proxy."
        return Fault("CLIENT_ERROR", detail)

    def _quote(self, words: str) -> str:
        """The key is hidden first, or shortening could leave a part of it."""
        shown = "".join(filter(str.isprintable, " ".join(self.endpoint.hide(words).split())))
        return shown[:_LONGEST_QUOTE].rstrip(".") or "no message"


def _decoded(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return text


def _words(error: Any) -> str:
    match error:
        case [inner, *_] | {"error": dict() as inner} | {"message": inner} | {"error": inner} | {"detail": inner}:
            return _words(inner)
    return str(error)


def _status(error: JsonValue) -> int:
    """The status that an error inside a 200 stands for."""
    match error:
        case {"code": int(code)} if code >= 400:
            return code
    return 400 if any(known.search(str(error)) for known in (_KEY, _FILTERED, _OVERLONG, _INVALID)) else 500
