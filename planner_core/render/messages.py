"""A finding's message for someone who does not read the plan language."""

import re

from planner_core.catalog import Capability
from planner_core.errors import InputError
from planner_core.language import parse_expression, refs
from planner_core.render.sentences import Narrator, title
from planner_core.render.words import words

# The words before a piece of code say what it names. An id that is no identifier has backticks of its own.
_CODE = re.compile(
    r"(?<=the condition )`(?P<condition>.+)`(?=\.$)"
    r"|(?<=calls )`+(?P<capability>[^`]+)`+"
    r"|(?:(?<=leaves out )|(?<=no input ))`(?P<input>[^`]+)`"
    r"|`(?P<step>[^`]+)`"
)


def in_words(message: str, narrator: Narrator) -> str:
    """With the steps and conditions that it sets as `code` told as the story tells them. Other code stays."""

    def told(found: re.Match[str]) -> str:
        if id := found["capability"]:
            return f"“{title(narrator.catalog.by_id.get(id) or Capability(id=id))}”"
        if name := found["input"]:
            return f"“{words(name)}”"
        if code := found["condition"]:
            return _condition(code, narrator) or found[0]
        return narrator.name(found["step"]) if found["step"] in narrator.plan.by_id else found[0]

    return _CODE.sub(told, message)


def _condition(code: str, narrator: Narrator) -> str | None:
    try:
        node = parse_expression(code)
    except InputError:
        return None
    known = all(ref.name in narrator.plan.by_id for ref in refs(node) if ref.names_step)
    return f"that {narrator.condition(node)}" if known else None
