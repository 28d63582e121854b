"""A workspace's settings. This is the only reader of the environment."""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from ipaddress import ip_address
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, TypeAdapter, ValidationError, with_config

from planner_core.documents import read_text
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
        stored = _parsed(path, _text(path))
        given = {name: value for name, key in _VARIABLES.items() if (value := variable(key))}
        if given.get("model", stored.get("model")) != stored.get("model"):
            # The file's address and key belong to the file's model, and must not meet another provider's.
            stored = {name: value for name, value in stored.items() if name not in ("base_url", "key_file")}
        if isinstance(stored.get("key_file"), str):
            stored["key_file"] = workspace / _expanded(stored["key_file"])
        own = {name: value for name, value in stored.items() if name not in Team.model_fields}
        with _explained(path, [*cls.__dataclass_fields__, *Team.model_fields]):
            return TypeAdapter(cls).validate_python(own | given)


type Role = Literal["author", "reviewer", "admin"]
EVERY_TENANT = "*"

_Count = Annotated[int, Field(ge=1, le=10, strict=True)]
_Text = Annotated[str, Field(min_length=1)]


class _Table(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True, str_strip_whitespace=True)


class Approvers(_Table):
    """How many people must approve a plan that has a step of each effect."""

    read: _Count = 1
    write: _Count = 1
    irreversible: _Count = 1


class Grant(_Table):
    roles: tuple[Role, ...] = ()
    """With none, a person can only read."""
    tenants: tuple[_Text, ...] = ("default",)


def _private_address(address: str) -> str:
    parts = urlsplit(address)
    if not (parts.hostname and (parts.scheme == "https" or (parts.scheme == "http" and is_loopback(parts.hostname)))):
        raise ValueError("it must begin with https://, unless it is on this machine")
    return address.rstrip("/")


def _no_path(address: str) -> str:
    if urlsplit(address).path:
        raise ValueError("the app needs a host name of its own, with no path")
    return address


class Login(_Table):
    url: Annotated[str, AfterValidator(_private_address), AfterValidator(_no_path)]
    """Where people open the app."""
    issuer: Annotated[str, AfterValidator(_private_address)]
    client_id: _Text
    client_secret_file: Path | None = None
    name_claim: _Text = "email"
    groups_claim: _Text = "groups"
    scope: _Text = "openid email profile"
    hours: Annotated[float, Field(gt=0, le=720)] = 12
    """How long a login lasts, and so how long a change of groups at the provider can go unnoticed."""
    people: dict[str, Grant] = {}
    groups: dict[str, Grant] = {}

    def client_secret(self, workspace: Path) -> str:
        if secret := variable("PLANDESK_CLIENT_SECRET"):
            return secret
        if not self.client_secret_file:
            raise InputError(
                "The login has no client secret.", "Set PLANDESK_CLIENT_SECRET, or `client_secret_file` under [login]."
            )
        return read_text(workspace / _expanded(self.client_secret_file)).strip()


class Team(_Table):
    """Who may do what. It always comes from the file, so that no caller's own `Settings` can loosen it."""

    approvers: Approvers = Field(default_factory=Approvers)
    login: Login | None = None

    @classmethod
    def load(cls, workspace: Path) -> Team:
        path = workspace / SETTINGS_FILE
        return _team(path, _text(path))


@lru_cache(maxsize=4)
def _team(path: Path, text: str) -> Team:
    # All that is not a known setting is taken, since a misspelt table would otherwise read as no rule at all.
    theirs = {name: value for name, value in _parsed(path, text).items() if name not in Settings.__dataclass_fields__}
    with _explained(path, [name for table in (Team, Approvers, Login, Grant) for name in table.model_fields]):
        return Team.model_validate(theirs)


def is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _text(path: Path) -> str:
    return read_text(path) if os.path.lexists(path) else ""


def _parsed(path: Path, text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"Cannot read {path}: {error}.", "Mend it as TOML.") from None


@contextmanager
def _explained(path: Path, known: list[str]) -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        problems = error.errors()
        unknown = [one for one in problems if one["type"] in ("extra_forbidden", "unexpected_keyword_argument")]
        problem = (unknown or problems)[0]
        parts = [part for part in problem["loc"] if isinstance(part, str)]
        name = ".".join(parts)
        if unknown and parts[-1] in known:
            raise InputError(f"`{name}` in {path} is in the wrong table.", "Move it to its own.") from None
        if unknown:
            raise InputError(f"`{name}` in {path} is not a setting.", suggest(parts[-1], known)) from None
        raise InputError(f"`{name}` in {path} is wrong.", f"{problem['msg']}.") from None
