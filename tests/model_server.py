"""A local HTTP server that plays a model provider.

    with ModelServer(error(503), says(answer(['order = lookup_order(orderId="ORD-1")']))) as server:
        ModelPlanner(server.settings()).plan(brief)

Each request gets the next reply, and the last reply repeats. `server.requests` holds what arrived.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Event, Lock, Thread
from typing import Any, Self

from planner_core.settings import Settings


@dataclass(frozen=True)
class Received:
    path: str
    headers: dict[str, str]
    """With names in lower case."""
    text: str

    @property
    def body(self) -> Any:
        return json.loads(self.text)

    @property
    def prompt(self) -> str:
        return "\n".join(message["content"] for message in self.body["messages"])


@dataclass(frozen=True)
class Response:
    body: str = ""
    status: int = 200
    content_type: str = "application/json"
    headers: Mapping[str, str] = field(default_factory=dict)
    delay: float = 0
    """Seconds before anything is sent."""
    drip: float = 0
    """Seconds between the bytes of the body."""
    cut: int | None = None
    """Close the connection after this many bytes of the body."""


Reply = Response | Callable[[Received], "Reply"]


def answer(*plans: Sequence[object], unsupported: Sequence[str] = ()) -> str:
    """A model's words: one plan for each list of lines."""
    listed = [{"rationale": f"Reading {number}.", "steps": steps} for number, steps in enumerate(plans, 1)]
    return json.dumps({"plans": listed, "unsupported": unsupported})


def says(content: str | None, finish: str = "stop", prompt_tokens: int | None = None, **message: object) -> Reply:
    """A plain completion. Other keywords, such as `refusal` or `reasoning`, go into its message."""

    def reply(request: Received) -> Response:
        choice = {"index": 0, "message": {"role": "assistant", "content": content, **message}, "finish_reason": finish}
        read = prompt_tokens or len(request.prompt) // 3
        return sends(
            {"choices": [choice], "usage": {"prompt_tokens": read, "completion_tokens": len(content or "") // 3}}
        )

    return reply


def streams(
    content: str, finish: str | None = "stop", then: Iterable[object] = (), prompt_tokens: int | None = None
) -> Response:
    """An event stream, five characters an event, with `then` after them. With no `finish` it ends early."""
    deltas = [{"choices": [{"delta": {"content": content[at : at + 5]}}]} for at in range(0, len(content), 5)]
    ending = [
        {"choices": [{"delta": {}, "finish_reason": finish}]},
        {"choices": [], "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": len(deltas)}},
    ]
    events = [*map(json.dumps, [*deltas, *then]), *([*map(json.dumps, ending), "[DONE]"] if finish else [])]
    return Response(": working\n\n" + "".join(f"data: {event}\n\n" for event in events), 200, "text/event-stream")


def sends(body: object, status: int = 200) -> Response:
    return Response(json.dumps(body), status)


def error(status: int, message: str = "It went wrong.", retry_after: float = 0, **more: object) -> Response:
    """An error in OpenAI's form. Other keywords, such as `code`, go into it."""
    return replace(sends({"error": {"message": message, **more}}, status), headers={"Retry-After": str(retry_after)})


def refuses_schema(otherwise: Reply) -> Reply:
    refusal = error(400, "'response_format' of type 'json_schema' is not supported with this model.")
    return lambda request: refusal if "response_format" in request.body else otherwise


class ModelServer:
    def __init__(self, *replies: Reply) -> None:
        self.replies = list(replies)
        self.requests: list[Received] = []
        self.window: int | None = None
        """The context that it reports for the model `stand-in`, as Ollama does."""
        self.hung_up = Event()
        """Set when a client leaves in the middle of a reply."""
        self._closing, self._lock = Event(), Lock()
        play, report = self._play, self._report

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                play(self)

            def do_GET(self) -> None:
                report(self)

            def log_message(self, format: str, *args: object) -> None:
                """Keeps the tests' output clean."""

        self._http = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._http.server_port}/v1"

    def __enter__(self) -> Self:
        Thread(target=self._http.serve_forever, args=(0.005,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._closing.set()
        self._http.shutdown()
        self._http.server_close()

    def settings(self, model: str = "vllm:stand-in", **more: Any) -> Settings:
        return Settings(model=model, base_url=self.url, **{"encoder": "off", **more})

    def environment(self, model: str = "vllm:stand-in") -> dict[str, str]:
        """The variables that point another process here."""
        return {"PLANDESK_MODEL": model, "PLANDESK_BASE_URL": self.url}

    def _play(self, handler: BaseHTTPRequestHandler) -> None:
        text = handler.rfile.read(int(handler.headers["Content-Length"])).decode()
        request = Received(handler.path, {name.lower(): value for name, value in handler.headers.items()}, text)
        with self._lock:
            self.requests.append(request)
            reply = self.replies.pop(0) if len(self.replies) > 1 else self.replies[0]
        while callable(reply):
            reply = reply(request)
        try:
            self._write(handler, reply)
        except ConnectionError:
            self.hung_up.set()

    def _report(self, handler: BaseHTTPRequestHandler) -> None:
        running = sends({"models": [{"name": "stand-in:latest", "context_length": self.window}]})
        self._write(handler, running if self.window and handler.path == "/api/ps" else error(404))

    def _write(self, handler: BaseHTTPRequestHandler, response: Response) -> None:
        self._closing.wait(response.delay)
        body = response.body.encode()
        handler.send_response(response.status)
        usual = {"Content-Type": response.content_type, "Content-Length": str(len(body))}
        for name, value in {**usual, **response.headers}.items():
            handler.send_header(name, value)
        handler.end_headers()
        body = body[: response.cut]
        for part in [body[at : at + 1] for at in range(len(body))] if response.drip else [body]:
            handler.wfile.write(part)
            if self._closing.wait(response.drip):
                return
