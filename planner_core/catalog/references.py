"""Following `$ref`: within a file, and to files in its folder. Never to a URL, and never out of the folder."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from referencing import Registry, Resource
from referencing.exceptions import Unresolvable
from referencing.jsonschema import DRAFT202012

from planner_core.catalog.imported import LimitError
from planner_core.documents import MAX_BYTES, parse_document, read_bytes
from planner_core.errors import InputError

if TYPE_CHECKING:
    from referencing._core import Resolver

MAX_HOPS = 50
MAX_REFERRED_BYTES = 2 * MAX_BYTES


@dataclass(frozen=True, slots=True)
class Node:
    """A part of a document, which knows where its references lead. A part of the wrong kind reads as empty."""

    value: Any
    resolver: Resolver[Any]

    def __getitem__(self, key: str) -> Node:
        return self.holding(self.get(key))

    def get(self, key: str) -> Any:
        return self.value.get(key) if isinstance(self.value, dict) else None

    def text(self, key: str) -> str:
        return value.strip() if isinstance(value := self.get(key), str) else ""

    def holding(self, value: Any) -> Node:
        return value if isinstance(value, Node) else Node(value, self.resolver)

    def members(self) -> dict[str, Node]:
        return {key: self.holding(item) for key, item in self.value.items()} if isinstance(self.value, dict) else {}

    def entries(self) -> list[Node]:
        return [self.holding(item) for item in self.value] if isinstance(self.value, list) else []

    def target(self) -> Node:
        """What its `$ref` names."""
        reference = self.text("$ref")
        try:
            found = self.resolver.lookup(reference)
        # A pointer through a number or a text, or a malformed schema on the way to an anchor, raises the last three.
        except (Unresolvable, ValueError, TypeError, AttributeError) as error:
            cause: BaseException | None = error
            while cause and not isinstance(cause, InputError):
                cause = cause.__cause__ or cause.__context__
            if isinstance(cause, LimitError):
                raise cause from None
            raise InputError(f"The reference `{reference[:200]}` {cause or 'leads nowhere.'}") from None
        return Node(found.contents, found.resolver)

    def followed(self) -> Node:
        """With no `$ref` left at its top. Keys beside a reference override those of its target."""
        node = self
        for _ in range(MAX_HOPS):
            if not node.text("$ref"):
                return node
            target, own = node.target(), {key: item for key, item in node.value.items() if key != "$ref"}
            beside = {key: node.holding(item) if isinstance(item, dict | list) else item for key, item in own.items()}
            node = target.holding(target.value | beside) if own and isinstance(target.value, dict) else target
        raise InputError(f"The reference `{self.text('$ref')[:200]}` leads round in a circle.")


class Folder:
    """The files that a document may refer to. An upload has none."""

    def __init__(self, file: Path | None) -> None:
        self._folder = file and file.parent.resolve()
        self._address = (self._folder / file.name).as_uri() if file and self._folder else "file:///upload"
        self._bytes = 0
        self._registry: Registry[Any] = Registry(retrieve=self._retrieve)  # type: ignore[call-arg]
        self._read = cache(self._read_once)

    def root(self, document: Any) -> Node:
        registry = self._registry.with_resource(self._address, DRAFT202012.create_resource(document))
        return Node(document, registry.resolver(self._address))

    def _retrieve(self, address: str) -> Resource[Any]:
        parts = urlsplit(address)
        if parts.scheme != "file" or parts.netloc:
            raise InputError("is a URL, which an import never fetches.")
        if not self._folder:
            raise InputError("is to another file, which an upload cannot read.", "Use `plandesk catalog import`.")
        path = Path(url2pathname(parts.path)).resolve()
        if not path.is_relative_to(self._folder):
            raise InputError("is outside the file's folder, where an import never reads.")
        if isinstance(found := self._read(path), InputError):
            raise found
        return found

    def _read_once(self, path: Path) -> Resource[Any] | InputError:
        if not path.is_file():
            return InputError("names no file.")
        self._bytes += path.stat().st_size
        if self._bytes > MAX_REFERRED_BYTES:
            raise LimitError(f"The files that it refers to pass {MAX_REFERRED_BYTES:,} bytes.", "Refer to fewer.")
        try:
            return Resource.opaque(parse_document(read_bytes(path), path.name))
        except InputError as error:
            return InputError(f"cannot be read: {error.message}")
