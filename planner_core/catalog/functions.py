"""Typed Python functions as capabilities, and as their handlers."""

import inspect
import re
from annotationlib import Format
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from types import ModuleType
from typing import Annotated, Any, get_type_hints, overload

from pydantic import ValidationError
from pydantic.fields import FieldInfo

from planner_core.catalog.capability import Capability, Catalog, Effect
from planner_core.catalog.hints import Member, Side, field_for, shape_for, to_python
from planner_core.catalog.native import capability_from, catalog_from
from planner_core.errors import InputError, suggest
from planner_core.language import Field
from planner_core.values import Value, to_output, to_value

_MARK = "__plandesk_capability__"
_SIGNATURE = "__plandesk_signature__"
_SECTION = re.compile(r"^(?:Args|Arguments|Parameters|Returns|Raises)(?::|\n-+)$|^:(?:param|returns?|raises)\b", re.M)


@overload
def capability[Function: Callable[..., Any]](function: Function, /) -> Function: ...
@overload
def capability[Function: Callable[..., Any]](
    *,
    effect: Effect = ...,
    id: str | None = ...,
    tenants: Sequence[str] = ...,
    idempotent: bool = ...,
    examples: Sequence[str] = ...,
) -> Callable[[Function], Function]: ...
def capability(
    function: Any = None,
    /,
    *,
    effect: Effect = "unknown",
    id: str | None = None,
    tenants: Sequence[str] = (),
    idempotent: bool = False,
    examples: Sequence[str] = (),
) -> Any:
    """Marks a function as a capability, and leaves it as it is. Its types are read when a catalog is made."""

    def mark[Function: Callable[..., Any]](function: Function) -> Function:
        if not inspect.isfunction(function):
            raise InputError("`@capability` marks a function.", 'Name its options: `@capability(effect="read")`.')
        stated = {"effect": effect, "tenants": tenants, "idempotent": idempotent, "examples": examples}
        setattr(function, _MARK, {"id": function.__name__ if id is None else id, **stated})
        return function

    return mark if function is None else mark(function)


def catalog_of(module: ModuleType) -> Catalog:
    """The marked functions of a module and of the submodules that it imports, with its `VERSION` and `REQUESTS`."""
    document: dict[str, Any] = {
        "version": getattr(module, "VERSION", None),
        "capabilities": [signature.entry() for signature in _signatures(module).values()],
        "requests": to_value(getattr(module, "REQUESTS", None)),
    }
    return catalog_from(document, module.__name__)


def handlers_of(module: ModuleType) -> dict[str, Callable[..., Any]]:
    """By capability id, a callable that takes and gives plan values. It is async where the function is."""
    return {id: signature.handler() for id, signature in _signatures(module).items()}


def marked(module: ModuleType) -> dict[str, Callable[..., Any]]:
    """The marked functions by id. Their types are not read."""
    found: dict[str, Callable[..., Any]] = {}
    for function in dict.fromkeys(_marked(module)):
        if found.setdefault(id := _id(function), function) is not function:
            raise InputError(f"{module.__name__}: Two capabilities have the id `{id}`.", "Give one another `id`.")
    return found


def typed_handler(function: Callable[..., Any]) -> tuple[Callable[..., Any], Capability] | None:
    """Of a marked function, or of a handler that was made of one. None for any other callable."""
    if signature := getattr(function, "__dict__", {}).get(_SIGNATURE):
        return function, capability_from(signature.entry(), signature.place)
    if not _is_marked(function):
        return None
    return typed_handler(_Signature(function, _id(function), f"Capability `{_id(function)}`").handler())


def _id(function: Callable[..., Any]) -> str:
    return str(getattr(function, _MARK)["id"]).strip()


def _signatures(module: ModuleType) -> dict[str, _Signature]:
    if not (found := marked(module)):
        raise InputError(f"{module.__name__} has no capabilities.", "Mark its functions with `@capability`.")
    return {id: _Signature(one, id, f"{module.__name__}, capability `{id}`") for id, one in found.items()}


def _marked(module: ModuleType) -> Iterator[Callable[..., Any]]:
    for name, value in list(vars(module).items()):
        if inspect.ismodule(value) and value.__name__ == f"{module.__name__}.{name}":
            yield from _marked(value)
        elif inspect.isclass(value):
            if method := next((key for key, item in vars(value).items() if _is_marked(item)), None):
                raise InputError(
                    f"{module.__name__}: The capability `{name}.{method}` is a method.",
                    "Mark a function of the module that calls it.",
                )
        elif _is_marked(value):
            yield value


def _is_marked(value: object) -> bool:
    return callable(value) and _MARK in getattr(value, "__dict__", ())


@dataclass(frozen=True)
class _Signature:
    function: Callable[..., Any]
    id: str
    place: str

    @cached_property
    def hints(self) -> dict[str, Any]:
        try:
            return get_type_hints(self.function, include_extras=True)
        except (NameError, AttributeError, SyntaxError, TypeError) as error:
            raise self.unresolved(error) from None

    @cached_property
    def parameters(self) -> list[Member]:
        signature = inspect.signature(self.function, annotation_format=Format.STRING)
        return [self.member(parameter) for parameter in signature.parameters.values()]

    @cached_property
    def result(self) -> Field:
        """What it returns, under the name that a value other than an object is given."""
        return self.field(Member("result", self.hints.get("return", Any)), "output", "its result")

    @property
    def wraps_result(self) -> bool:
        return self.result.type not in ("object", "any")

    def member(self, parameter: inspect.Parameter) -> Member:
        if parameter.kind not in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY):
            raise InputError(
                f"{self.place}: A plan cannot pass `{parameter}` by name.",
                "Give each input a parameter of its own, with no `*`, `**` or `/`.",
            )
        if parameter.name not in self.hints:
            raise InputError(
                f"{self.place}: The parameter `{parameter.name}` has no type.",
                f"Give it one, such as `{parameter.name}: str`.",
            )
        if isinstance(parameter.default, FieldInfo):
            return Member(parameter.name, Annotated[self.hints[parameter.name], parameter.default])
        return Member(parameter.name, self.hints[parameter.name], parameter.default is not parameter.empty)

    def field(self, member: Member, side: Side, label: str) -> Field:
        try:
            return field_for(member, side)
        except NameError as error:
            raise self.unresolved(error) from None
        except InputError as error:
            raise InputError(f"{self.place}, {label}: {error.message}", error.fix) from None

    def unresolved(self, error: Exception) -> InputError:
        return InputError(
            f"{self.place}: Its types cannot be read: {error}.", "Define or import each at the top of the module."
        )

    def entry(self) -> dict[str, Any]:
        """As a native file would hold it, so that both are checked by one reader."""
        if inspect.isgeneratorfunction(self.function) or inspect.isasyncgenfunction(self.function):
            raise InputError(f"{self.place}: It is a generator, so calling it does nothing.", "Return a list.")
        inputs = [self.field(member, "input", f"input `{member.attribute}`") for member in self.parameters]
        outputs = [self.result] if self.wraps_result else self.result.fields
        return {
            **getattr(self.function, _MARK),
            "description": " ".join(_SECTION.split(inspect.getdoc(self.function) or "")[0].split()),
            "inputs": [field.model_dump(exclude_defaults=True) for field in inputs],
            "outputs": [field.model_dump(exclude_defaults=True, exclude={"required"}) for field in outputs],
        }

    def handler(self) -> Callable[..., Any]:
        # A function that cannot be called by a plan is refused now, not in the middle of a run.
        self.entry()

        def call(**inputs: Value) -> Value:
            return self.output(self.function(**self.arguments(inputs)))

        async def call_async(**inputs: Value) -> Value:
            return self.output(await self.function(**self.arguments(inputs)))

        is_async = inspect.iscoroutinefunction(self.function)
        if not is_async and inspect.iscoroutinefunction(inspect.unwrap(self.function)):
            raise InputError(f"{self.place}: A plain decorator hides that it is async.", "Make the wrapper async.")
        handler = call_async if is_async else call
        setattr(handler, _SIGNATURE, self)
        return handler

    def arguments(self, inputs: dict[str, Value]) -> dict[str, Any]:
        members = {member.name("input"): member for member in self.parameters}
        for name in inputs:
            if name not in members:
                raise InputError(f"`{self.id}` has no input `{name}`.", suggest(name, members))
        arguments = {}
        for name, member in members.items():
            if name in inputs:
                arguments[member.attribute] = self.argument(name, member, inputs[name])
            elif member.required:
                raise InputError(f"`{self.id}` needs the input `{name}`.", "Bind it in the plan.")
            elif not member.has_default:
                default = next(info for info in reversed(member.infos) if not info.is_required())
                arguments[member.attribute] = default.get_default(call_default_factory=True)
        return arguments

    def argument(self, name: str, member: Member, value: Value) -> Any:
        if why := shape_for(member.annotation, "input").misfit(to_value(value)):
            raise InputError(f"The input `{name}` of `{self.id}` {why}.", "Correct it in the plan or the context.")
        try:
            return to_python(member.annotation, value)
        except (ValueError, TypeError) as error:
            # pydantic's whole message quotes the value, which must stay out of logs.
            cause = error.errors()[0]["msg"] if isinstance(error, ValidationError) else error
            raise InputError(
                f"The input `{name}` of `{self.id}` is refused: {cause}.", "Correct it in the plan or the context."
            ) from None

    def output(self, returned: object) -> Value:
        return to_output({"result": returned} if self.wraps_result else {} if returned is None else returned)
