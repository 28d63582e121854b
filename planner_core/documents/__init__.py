"""Reading users' files into values, and writing values as JSON or YAML. YAML loads only when it is needed."""

from pathlib import Path

from planner_core.documents.checks import MAX_BYTES, decoded, refuse_large
from planner_core.documents.json_text import MEANT_AS_JSON, parse_json, to_json
from planner_core.errors import InputError
from planner_core.values import Value

__all__ = [
    "MAX_BYTES",
    "parse_document",
    "parse_json",
    "read_bytes",
    "read_document",
    "read_text",
    "to_json",
    "to_yaml",
]


def read_bytes(path: Path | str, limit: int = MAX_BYTES) -> bytes:
    try:
        if Path(path).is_dir():
            raise InputError(f"{path} is a folder, not a file.", "Name a file inside it.")
        with Path(path).open("rb") as file:
            data = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"There is no file {path}.", "Check the path.") from None
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"{path} cannot be read: {cause}.", "Check the path and its permissions.") from None
    refuse_large(data, str(path), limit)
    return data


def read_text(path: Path | str, limit: int = MAX_BYTES) -> str:
    return decoded(read_bytes(path, limit), str(path))


def read_document(path: Path | str) -> Value:
    return parse_document(read_bytes(path), str(path))


def parse_document(data: bytes | str, name: str) -> Value:
    """JSON or YAML, judged by the content. `name` is what messages call it."""
    refuse_large(data, name, MAX_BYTES)
    text = decoded(data, name)
    if MEANT_AS_JSON.match(text):
        return parse_json(text, name)
    from planner_core.documents.yaml_text import parse_yaml

    return parse_yaml(text, name)


def to_yaml(data: object) -> str:
    from planner_core.documents.yaml_text import write_yaml

    return write_yaml(data)
