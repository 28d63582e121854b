"""One attempt at one call: a plain or an async handler, under a time limit."""

import asyncio
import inspect
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextvars import ContextVar, copy_context
from dataclasses import dataclass
from pathlib import Path
from threading import Thread
from typing import Any

from planner_core.errors import InputError, PlandeskError
from planner_core.plan import Call, Done, Failed
from planner_core.runtime.outcomes import Outcome, Unanswered, label, unusable
from planner_core.values import OutputError, to_output, to_value

type Handler = Callable[..., Any]
type Attempt = tuple[Outcome, bool]
"""An outcome, and whether another attempt could end otherwise."""


class OutcomeUnknownError(Exception):
    """A handler raises this when it cannot tell whether its action took effect."""


@dataclass(frozen=True)
class CurrentCall:
    run: str
    step: str
    item: int | None

    @property
    def key(self) -> str:
        """The same on every attempt and after a resume, so it serves as another service's idempotency key."""
        return f"{self.run}/{label((self.step, self.item))}"


_CURRENT: ContextVar[CurrentCall] = ContextVar("call")
_LONGEST_REASON = 1000
# The request may have arrived, and only the answer been lost.
_NO_ANSWER = (OutcomeUnknownError, TimeoutError, ConnectionResetError, ConnectionAbortedError, asyncio.CancelledError)


def current_call() -> CurrentCall:
    """Inside a handler: the run and the step that it is working for."""
    if call := _CURRENT.get(None):
        return call
    raise InputError("No step is running here.", "Call `current_call` inside a handler.")


async def attempt(handler: Handler, call: Call, run: str, seconds: float) -> Attempt:
    _CURRENT.set(CurrentCall(run, *call.key))
    # A copy, so that a handler that changes its inputs changes nothing that another step reads.
    inputs = {name: to_value(value) for name, value in call.inputs.items()}
    limit = asyncio.timeout(seconds)
    try:
        async with limit:
            output = handler(**inputs) if inspect.iscoroutinefunction(handler) else await _in_thread(handler, inputs)
            return Done(to_output(await output if inspect.isawaitable(output) else output)), False
    except OutputError as error:
        return unusable(call, f"its output cannot be read. {error.message}"), False
    except (Exception, SystemExit, asyncio.CancelledError) as error:
        if isinstance(error, asyncio.CancelledError) and (task := asyncio.current_task()) and task.cancelling():
            raise
        if limit.expired():
            return Unanswered(f"It gave no answer within {seconds:g} s."), True
        return _raised(error)


async def _in_thread(handler: Handler, inputs: dict[str, Any]) -> Any:
    """A thread cannot be stopped. So it is no pool's, which one that hangs would clog, and it holds up no exit."""
    future: Future[tuple[Any, BaseException | None]] = Future()
    future.set_running_or_notify_cancel()

    def work() -> None:
        try:
            future.set_result((handler(**inputs), None))
        except BaseException as error:
            future.set_result((None, error))

    Thread(target=copy_context().run, args=(work,), daemon=True).start()
    output, error = await asyncio.wrap_future(future)
    if error:
        raise error
    return output


def _raised(error: BaseException) -> Attempt:
    if isinstance(error, PlandeskError):
        return Failed(str(error)[:_LONGEST_REASON]), False
    place = traceback.extract_tb(error.__traceback__)[-1]
    told = f"{type(error).__name__}: {error}"[:_LONGEST_REASON].removesuffix(": ").rstrip(".")
    reason = f"{told} ({Path(place.filename).name}, line {place.lineno})."
    return Unanswered(reason) if any(isinstance(one, _NO_ANSWER) for one in _causes(error)) else Failed(reason), True


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    """An HTTP client raises an error of its own for a time-out, from the socket's."""
    seen = set()
    while error and id(error) not in seen:
        seen.add(id(error))
        yield error
        error = error.__cause__ or error.__context__
