"""OpenAPI 3 and Swagger 2: one capability an operation."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from planner_core.catalog.capability import Capability
from planner_core.catalog.credentials import is_credential, withheld
from planner_core.catalog.effects import own_keys
from planner_core.catalog.imported import Imported, LimitError, Operation, Report, is_name, plain
from planner_core.catalog.references import Node
from planner_core.catalog.schemas import Schemas
from planner_core.errors import InputError
from planner_core.language import Field

_METHODS = ("get", "put", "post", "delete", "options", "head", "patch", "trace", "query")
_PATH_KEYS = ("parameters", "summary", "description", "servers", "additionalOperations")
_PLACES = ("path", "query", "querystring", "formdata", "body", "header", "cookie")
_TRANSPORT = ("accept", "content-type", "content-length")
_MEDIA = ("application/json", "json", "x-www-form-urlencoded", "multipart/", "*/*", "")


@dataclass(frozen=True)
class _Route:
    method: str
    path: str
    item: Node
    operation: Node

    @property
    def stated_id(self) -> str:
        stated = self.operation.get("operationId")
        return " ".join(str(stated).split()) if isinstance(stated, str | int) else ""

    @property
    def made_id(self) -> str:
        return "_".join([self.method.lower(), *re.findall(r"[^\W_]+", self.path.replace("{", " by "))])[:190]


def read_openapi(root: Node, name: str) -> Imported:
    key = "openapi" if "openapi" in root.value else "swagger"
    version = str(root.get(key)).strip()
    if version.partition(".")[0] not in ("2", "3"):
        raise InputError(f"{name} is {key} version {version[:20]}.", "Convert it to OpenAPI 3 or Swagger 2.0.")
    report = Report(name)
    reader = _Reader(report, Schemas(report), _key_names(root, report))
    routes = list(_routes(root, report))
    report.expect(len(routes))
    stated, repeats = Counter(route.stated_id for route in routes), Counter[str]()
    for route in routes:
        id = route.stated_id if is_name(route.stated_id) and stated[route.stated_id] == 1 else ""
        made = route.made_id
        while not id and (made in stated or made in report.capabilities):
            repeats[route.made_id] += 1
            made = f"{route.made_id}_{repeats[route.made_id] + 1}"
        with report.reading(id or made):
            if not id:
                fault = "shares its `operationId` with another" if route.stated_id else "has no `operationId`"
                report.changed(f"It {fault}, so it is named after its method and path.")
            report.add(reader.capability(id or made, route))
            tags = tuple(tag.value for tag in route.operation["tags"].entries() if isinstance(tag.value, str))
            report.operations[id or made] = Operation(method=route.method, path=route.path, tags=tags)
    for hook in root["webhooks"].members() | root["x-webhooks"].members():
        report.note("skipped", "A webhook is a call that the API makes, not one that a plan can make.", hook)
    format = "Swagger 2.0" if version[0] == "2" else f"OpenAPI {'.'.join([*version.split('.'), '0'][:2])}"
    return report.finished(format, plain(root["info"].get("title")))


def _routes(root: Node, report: Report) -> Iterator[_Route]:
    paths: dict[str, Node] = {}
    with report.reading("paths"):
        paths = root["paths"].followed().members() | root["x-ms-paths"].members()
    for path, item in paths.items():
        if path.startswith("x-"):
            continue
        with report.reading(path):
            if not isinstance((item := item.followed()).value, dict):
                raise InputError("The path holds no operations.")
            more = item["additionalOperations"].members()
            for method, operation in (item.members() | more).items():
                if method.lower() in _METHODS or method in more:
                    with report.reading(f"{method.upper()} {path}"):
                        if not isinstance((operation := operation.followed()).value, dict):
                            raise InputError("The operation is not an object with keys.")
                        yield _Route(method.upper(), path, item, operation)
                elif method not in _PATH_KEYS and (not method.startswith("x-") or operation.get("responses")):
                    report.note("skipped", "It is not under an HTTP method.", f"{method} {path}")


def _key_names(root: Node, report: Report) -> set[str]:
    """The parameters in which the API says that it takes a key."""
    names = set()
    for name, scheme in (
        root["components"]["securitySchemes"].members() | root["securityDefinitions"].members()
    ).items():
        with report.reading(f"security scheme {name}"):
            names.add(scheme.followed().text("name").casefold())
    return names


@dataclass(frozen=True)
class _Reader:
    report: Report
    schemas: Schemas
    key_names: set[str]

    def capability(self, id: str, route: _Route) -> Capability:
        operation = route.operation
        if operation.get("deprecated") is True:
            self.report.changed("The API marks it as deprecated. It is imported all the same.")
        if operation.get("callbacks"):
            self.report.changed("Its callbacks are left out: they are calls that the API makes.")
        told = operation if operation.text("summary") or operation.text("description") else route.item
        inputs, outputs = self.inputs(route), self.outputs(operation["responses"])
        return Capability(
            id=id,
            description=self.report.description(told.get("summary"), told.get("description")),
            inputs=tuple(self.with_unit(field, outputs) for field in inputs),
            outputs=outputs,
            **own_keys(operation.value),
        )

    def with_unit(self, field: Field, outputs: tuple[Field, ...]) -> Field:
        """An API often says that an amount is in cents only where it gives it back."""
        echo = next((one for one in outputs if (one.name, one.type) == (field.name, field.type)), None)
        if field.unit or not echo or not echo.unit:
            return field
        self.report.changed("An input with no unit takes that of the output of the same name.")
        return field.model_copy(update={"unit": echo.unit})

    def inputs(self, route: _Route) -> tuple[Field, ...]:
        found: dict[str, Field] = {}
        for place, field in sorted(self.given(route), key=lambda pair: _PLACES.index(pair[0])):
            is_key = place not in ("path", "body") and field.name.casefold() in self.key_names
            if is_key or (place != "body" and is_credential(field, place)):
                self.report.changed(withheld(field.name))
            elif place == "header" and field.name.casefold() in _TRANSPORT:
                self.report.changed(f"The header `{field.name}` is left to the handler.")
            else:
                name, prefix = field.name, "body" if place == "formdata" else place
                while name in found:
                    name = f"{prefix}_{name}"
                if name != field.name:
                    self.report.changed(f"Two inputs are named `{field.name}`, so the one in the {prefix} is `{name}`.")
                found[name] = field if name == field.name else field.model_copy(update={"name": name})
        return tuple(found.values())

    def given(self, route: _Route) -> Iterator[tuple[str, Field]]:
        """Each input with its place. An operation's parameter overrides its path's."""
        parameters: dict[tuple[str, str], Node] = {}
        for listed in (route.item["parameters"], route.operation["parameters"]):
            if not isinstance((listed := listed.followed()).value or [], list):
                raise InputError("Its `parameters` are not a list.")
            for parameter in map(Node.followed, listed.entries()):
                place, stated = parameter.text("in").lower(), parameter.get("name")
                name = str(stated).strip() if isinstance(stated, str | int) else "body" * (place == "body")
                if place not in _PLACES or not is_name(name):
                    raise InputError("One of its parameters has no `name`, or no `in` that says where it goes.")
                parameters[place, name] = parameter
        for name in re.findall(r"\{[+#]?([^{}*+]+)[*+]?\}", route.path):
            if ("path", name) not in parameters and is_name(name):
                self.report.changed(f"Its path holds `{name}`, which it does not declare. That is taken as text.")
                parameters["path", name] = route.item.holding({"type": "string"})
        for (place, name), parameter in parameters.items():
            if place == "body":
                yield from self.body(parameter, parameter["schema"])
            else:
                yield from self.parameter(parameter, place, name)
        if (body := route.operation["requestBody"].followed()).value:
            yield from self.body(body, _content(body))

    def parameter(self, parameter: Node, place: str, name: str) -> Iterator[tuple[str, Field]]:
        # Swagger writes the type on the parameter itself.
        schema = _content(parameter)
        flat = self.schemas.flat(schema if schema.value else parameter)
        if "password" in flat.marks:
            self.report.changed(withheld(name))
            return
        shape = self.schemas.shape(
            replace(flat, description=plain(parameter.get("description")) or flat.description), "input"
        )
        yield place, Field(name=name, required=place == "path" or _is_required(parameter), **dict(shape))

    def body(self, body: Node, schema: Node) -> Iterator[tuple[str, Field]]:
        flat = self.schemas.flat(schema)
        if flat.faults and not flat.properties:
            raise InputError(f"Its body cannot be read. {flat.faults[0]}")
        if list(flat.properties) == ["data"] and (inner := self.schemas.flat(flat.properties["data"])).properties:
            self.report.changed("Its body is wrapped in `data`. The fields inside are the inputs.")
            flat = inner
        if flat.properties and flat.kind == "any":
            flat = replace(flat, kind="object")
        shape = self.schemas.shape(flat, "input")
        if flat.properties and flat.kind == "object":
            # Where the body is only not said to be required, its schema is believed: authors forget the flag.
            optional = body.get("required") is False
            yield from (
                ("body", one.model_copy(update={"required": False}) if optional else one) for one in shape.fields
            )
        elif schema.get("additionalProperties") is not False and (schema.value or body.get("content")):
            about = {"description": shape.description or plain(body.get("description"))}
            yield "body", Field(name="body", required=_is_required(body), **dict(shape) | about)

    def outputs(self, responses: Node) -> tuple[Field, ...]:
        """Of the first success that has a schema. `default` is an error, unless it is all that there is."""
        try:
            every = {code: one for code, one in responses.followed().members().items() if not code.startswith("x-")}
            codes = sorted(code for code in every if code.startswith("2") or list(every) == ["default"])
            schemas = (_content(every[code].followed()) for code in codes)
            return next((self.schemas.outputs(schema) for schema in schemas if schema.value), ())
        except LimitError:
            raise
        except InputError as error:
            self.report.changed(f"{error} So no outputs are declared.")
            return ()


def _content(holder: Node) -> Node:
    """The schema of a body, a response or a parameter, in the media type that is nearest to JSON."""
    offered = {media.lower(): one["schema"] for media, one in holder["content"].members().items() if one.get("schema")}
    return next((schema for word in _MEDIA for media, schema in offered.items() if word in media), holder["schema"])


def _is_required(node: Node) -> bool:
    return str(node.get("required")).casefold() in ("true", "yes")
