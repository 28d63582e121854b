"""The base of everything that is stored or printed as JSON."""

from __future__ import annotations

from typing import Self

import simplejson
from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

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
