"""A workspace's settings. This is the only reader of the environment."""

from __future__ import annotations

import os
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config

from planner_core.errors import InputError, suggest

SETTINGS_FILE = "settings.toml"
STEP_LIMIT = 50

_VARIABLES = {"model": "PLANDESK_MODEL", "base_url": "PLANDESK_BASE_URL", "encoder": "PLANDESK_ENCODER"}


def variable(name: str) -> str | None:
    """An environment variable, if it is set and not blank."""
    return os.environ.get(name, "").strip() or None


def workspace_folder(given: str | Path | None = None) -> Path:
    return _expanded(given or variable("PLANDESK_WORKSPACE") or ".plandesk").absolute()


def _expanded(path: str | Path) -> Path:
    # `Path.expanduser` raises for a user who does not exist.
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _cache_folder() -> Path:
    return Path(variable("XDG_CACHE_HOME") or Path.home() / ".cache") / "plandesk"


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Settings:
    model: str | None = None
    """`provider:name`. With none, nothing that the user types leaves the machine."""
    base_url: str | None = None
    key_file: Path | None = None
    deadline: Annotated[float, Field(gt=0)] = 60
    """Seconds that the model has for one draft, retries and repairs included."""
    repairs: Annotated[int, Field(ge=0, le=5)] = 2
    prompt_budget: Annotated[int, Field(ge=1500)] = 4000
    """Tokens. A catalog that does not fit is searched, and only what the request may need is sent."""
    cache_minutes: Annotated[float, Field(ge=0, le=525_600)] = 60
    priorities: dict[str, int] = field(default_factory=dict)
    """By planner name, in place of its own."""
    step_limit: Annotated[int, Field(ge=1, le=500)] = STEP_LIMIT
    lock_wait: Annotated[float, Field(gt=0)] = 20
    """Seconds to wait for another process to finish with the workspace."""
    encoder: str | None = None
    """A folder that holds the embedding model, or `off`. With none, the model is downloaded once."""
    cache: Path = field(default_factory=_cache_folder)

    @classmethod
    def load(cls, workspace: Path) -> Settings:
        """The workspace's settings file, under the environment's variables."""
        path = workspace / SETTINGS_FILE
        try:
            stored = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.is_file() else {}
        except (OSError, ValueError) as error:
            raise InputError(f"Cannot read {path}: {error}.", "Mend it as UTF-8 TOML, or remove it.") from None
        given = {name: value for name, key in _VARIABLES.items() if (value := variable(key))}
        if given.get("model", stored.get("model")) != stored.get("model"):
            # The file's address and key belong to the file's model, and must not meet another provider's.
            stored = {name: value for name, value in stored.items() if name not in ("base_url", "key_file")}
        if isinstance(stored.get("key_file"), str):
            stored["key_file"] = workspace / _expanded(stored["key_file"])
        try:
            return TypeAdapter(cls).validate_python(stored | given)
        except ValidationError as error:
            problem = error.errors()[0]
            name, known = str(problem["loc"][0]), cls.__dataclass_fields__
            if name not in known:
                raise InputError(f"`{name}` in {path} is not a setting.", suggest(name, known)) from None
            raise InputError(f"`{name}` in {path} is wrong.", f"{problem['msg']}.") from None
