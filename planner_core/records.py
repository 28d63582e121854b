"""The base of everything that is stored or printed as JSON."""

from typing import Self

import simplejson
from pydantic import BaseModel, ConfigDict, ValidationError
from pydantic.alias_generators import to_camel

from planner_core.errors import InputError, suggest
from planner_core.hashing import canonical


class Record(BaseModel):
    """Immutable, with camelCase keys and no unknown ones."""

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        defer_build=True,
    )

    # pydantic's own JSON writes a Decimal as text and reads a fraction as a float.
    def to_json(self) -> str:
        return canonical(self)

    @classmethod
    def from_json(cls, text: str) -> Self:
        return cls.model_validate(simplejson.loads(text, use_decimal=True))

    @classmethod
    def read(cls, data: object, what: str, form: str) -> Self:
        """From what a person wrote. `what` names it in an error, and `form` says how it should look."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            problem = min(error.errors(), key=lambda one: one["type"] != "extra_forbidden")
        key = ".".join(map(str, problem["loc"]))[:80]
        if problem["type"] == "extra_forbidden":
            raise InputError(f"{what} has an unknown key `{key}`.", suggest(key, map(to_camel, cls.model_fields), form))
        if problem["type"] == "missing" or not key:
            raise InputError(f"{what} has no `{key}`." if key else f"{what} is not a set of named values.", form)
        raise InputError(f"{what} has a wrong `{key}`.", f"{problem['msg']}.")
