"""One HTTP exchange through the SDK, ended by the deadline whatever the server does."""

import asyncio
import ssl
import time
from collections.abc import Awaitable, Callable, Iterator
from contextlib import suppress
from functools import partial
from queue import Empty, SimpleQueue
from threading import Thread
from typing import Any

import httpx2
import openai
from pydantic import BaseModel, ValidationError

from planner_core.planners.model.providers import SET_URL, Endpoint
from planner_core.planners.model.reply import Fault, Piece

_Send = Callable[[Callable[[Piece], None]], Awaitable[None]]


class _Sdk(openai.AsyncOpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The SDK's own hold OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS, whoever the server is."""
        return {"Accept": "application/json", "Content-Type": "application/json", "User-Agent": self.user_agent}


class _Loaded(BaseModel):
    name: str
    context_length: int


class _Running(BaseModel):
    models: list[_Loaded]


def exchange(endpoint: Endpoint, body: dict[str, Any], deadline: float) -> Iterator[Piece | Fault]:
    """What the server sends, as it arrives, in the caller's thread. `deadline` is on the monotonic clock."""
    return _arrivals(endpoint, partial(_post, endpoint, body), deadline)


def ollama_window(endpoint: Endpoint, deadline: float) -> int | None:
    """The tokens of context with which Ollama has loaded the model. A proxy in front of it may not say."""
    names = (endpoint.model.lower(), f"{endpoint.model}:latest".lower())
    for piece in _arrivals(endpoint, partial(_get_running, endpoint), deadline):
        with suppress(ValidationError):
            models = _Running.model_validate_json(piece.text).models if isinstance(piece, Piece) else []
            return next((model.context_length for model in models if model.name.lower() in names), None)
    return None


def _arrivals(endpoint: Endpoint, send: _Send, deadline: float) -> Iterator[Piece | Fault]:
    """The SDK's time-out starts again with each byte, so the call is a task that can be cancelled.
    It has a thread of its own because the caller's may already run an event loop.
    """
    arrivals = SimpleQueue[Piece | Fault | None]()
    Thread(target=lambda: asyncio.run(_relay(endpoint, send, deadline, arrivals.put)), daemon=True).start()
    try:
        while arrival := arrivals.get(timeout=max(0, deadline - time.monotonic())):
            yield arrival
    except Empty:
        yield _late(endpoint)


async def _relay(endpoint: Endpoint, send: _Send, deadline: float, put: Callable[[Piece | Fault | None], None]) -> None:
    try:
        async with asyncio.timeout(deadline - time.monotonic()):
            await send(put)
    except TimeoutError:
        put(_late(endpoint))
    except openai.APIStatusError as error:
        put(Piece(error.response.text, error.status_code, retry_after=_retry_after(error.response)))
    except (openai.APIConnectionError, httpx2.TransportError) as error:
        cause = type(error.__cause__ or error).__name__
        detail = f"The connection to {endpoint.url} failed ({cause}). Check that the server is up, and {SET_URL}."
        put(Fault("NETWORK", detail, passing=True))
    except Exception as error:
        # Nothing in this thread may be left unsaid: the caller would wait, and then blame the network.
        put(Fault("CLIENT_ERROR", f"The call to {endpoint.url} failed: {type(error).__name__}: {error}"))
    put(None)


def _http(endpoint: Endpoint) -> httpx2.AsyncClient:
    secure = endpoint.url.lower().startswith("https:")
    # Plain HTTP needs no certificates, which are slow to load. A context without them trusts nobody.
    verify = secure or ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    # A redirect would take the request to a server that nobody chose, and a proxy can read plain HTTP.
    return openai.DefaultAsyncHttpxClient(follow_redirects=False, trust_env=secure, verify=verify)


async def _get_running(endpoint: Endpoint, put: Callable[[Piece], None]) -> None:
    url = endpoint.url.rstrip("/").removesuffix("/v1") + "/api/ps"
    headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
    async with _http(endpoint) as http:
        put(Piece((await http.get(url, headers=headers)).text))


async def _post(endpoint: Endpoint, body: dict[str, Any], put: Callable[[Piece], None]) -> None:
    http = _http(endpoint)
    # Given no key, the SDK would take OPENAI_API_KEY. Its retries cannot tell a rate limit from spent credit.
    sdk = _Sdk(api_key=endpoint.key or "none", base_url=endpoint.url, http_client=http, max_retries=0, timeout=None)
    headers = {} if endpoint.key else {"Authorization": openai.omit}
    async with sdk, sdk.chat.completions.with_streaming_response.create(**body, extra_headers=headers) as response:
        if response.headers.get("content-type", "").lower().startswith("text/event-stream"):
            async for event in httpx2.EventSource(response.http_response):
                if event.data == "[DONE]":
                    break
                if event.data:
                    put(Piece(event.data, streamed=True))
        else:
            put(Piece(await response.text()))


def _retry_after(response: httpx2.Response) -> float | None:
    with suppress(KeyError, ValueError):
        return max(0, float(response.headers["retry-after"]))
    return None


def _late(endpoint: Endpoint) -> Fault:
    return Fault("NETWORK", f"{endpoint.name} did not finish in time. Try again, or raise `deadline` in the settings.")
