"""Writing Java in which users' text stays text, and that stays within the limits of a class file."""

import re

from planner_core.errors import InputError
from planner_core.export.program import Term
from planner_core.hashing import digest

# A term takes at most 10 of a method's 65,535 bytes for each of its atoms, and 3 of a class's 65,535 constants.
MOST_IN_METHOD, MOST_IN_CLASS = 6_000, 20_000

_WIDTH, _INDENT = 120, "    "
# A constant holds 65,535 bytes, and a character takes up to 6.
_LONGEST_TEXT = 10_000
_KEYWORDS = (
    "_|abstract|assert|boolean|break|byte|case|catch|char|class|const|continue|default|do|double|else|enum|extends|"
    "false|final|finally|float|for|goto|if|implements|import|instanceof|int|interface|long|native|new|null|package|"
    "private|protected|public|return|short|static|strictfp|super|switch|synchronized|this|throw|throws|transient|"
    "true|try|void|volatile|while"
)
_WORD = rf"(?!(?:{_KEYWORDS})\b)[A-Za-z_]\w*"
_PACKAGE = re.compile(rf"{_WORD}(?:\.{_WORD})*", re.A)


def package(name: str) -> str:
    if not _PACKAGE.fullmatch(name):
        raise InputError(f"`{name}` cannot name a Java package.", "Write it like com.example.flows.")
    return name


def class_name(name: str) -> str:
    """`double charge` gives `DoubleChargeFlow`. Where letters are lost, a hash keeps two names apart."""
    words = "".join(word[0].upper() + word[1:] for word in re.findall("[A-Za-z0-9]+", name))
    start = words if words[:1].isalpha() else f"The{words}"
    return f"{start}{'' if name.isascii() and words else digest(name)[:8]}Flow"


def quoted(text: str) -> str:
    r"""In ASCII and on one line, so also safe after `//`. Java reads `\u000a` as a line's end even inside quotes."""

    def spelt(found: re.Match[str]) -> str:
        if found[0] in '"\\':
            return f"\\{found[0]}"
        if found[0].isascii():
            return "\\n" if found[0] == "\n" else f"\\{ord(found[0]):03o}"
        units = found[0].encode("utf-16-be", "surrogatepass")
        return "\\u" + units.hex(" ", 2).replace(" ", "\\u")

    return '"' + re.sub(r'["\\]|[^ -~]', spelt, text) + '"'


def expression(part: str | int | Term | None, depth: int = 0) -> str:
    """A term as a call, broken over lines where it is long. `depth` is the indentation of its first line."""
    match part:
        case str() if len(part) > _LONGEST_TEXT:
            pieces = (part[at : at + _LONGEST_TEXT] for at in range(0, len(part), _LONGEST_TEXT))
            return expression(("String.join", "", *pieces), depth)
        case str():
            return quoted(part)
        case None:
            return "null"
        case bool():
            return str(part).lower()
        case int():
            # No list is longer than the greatest int, so any further position is just as absent.
            return str(min(part, 2**31 - 1))
    name, *arguments = part
    shown = [expression(argument, depth + 1) for argument in arguments]
    if "\n" not in (flat := f"{name}({', '.join(shown)})") and len(_INDENT * depth + flat) < _WIDTH:
        return flat
    return f"{name}(" + ",".join(f"\n{_INDENT * (depth + 1)}{one}" for one in shown) + ")"


def size(part: str | int | Term | None) -> int:
    return sum(map(size, part)) if isinstance(part, tuple) else 1 + len(str(part)) // _LONGEST_TEXT
