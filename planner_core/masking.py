"""Keys and card numbers that were pasted into a text are taken out before it is planned, sent or stored."""

import re

KEY, CARD = "[masked key]", "[masked card number]"

_KEY = re.compile(
    r"""-----BEGIN[A-Z ]*PRIVATE\ KEY-----.*?(?:-----END[A-Z ]*PRIVATE\ KEY-----|\Z)
    | (?<![\w-])(?:
        (?:sk|rk|pk)[-_](?=[\w-]*\d)[\w-]{16,} | (?:gh[pousr]|github_pat|hf|whsec|gsk|npm)_\w{20,} | glpat-[\w-]{16,}
        | xox[a-z]-[\w-]{10,} | (?:AKIA|ASIA)[0-9A-Z]{16}\b | AIza[\w-]{30,} | eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]{8,})""",
    re.X | re.S,
)
# A secret of no known make is told by what introduces it.
_LABELLED = re.compile(
    r"""(\b(?:bearer\ | (?:api[ _-]?key|secret(?:[ _-]?key)?|(?:access|auth|api)[ _-]?token|password)
        (?:\ is\ |\s*[:=]\s*)["']?) | ://[^\s/:@]+:(?=[^\s/@]+@))
    (?=[^\s"']*\d)[^\s"'@,;]{7,}[^\s"'@,;.)]""",
    re.X | re.I,
)
# In the groups that cards are printed in, or whole. An id such as ORD-4111... or a decimal's tail is left alone.
_CARD = re.compile(
    r"(?<![\w+-])(?<!\d\.)(?=[2-6])(?:\d{13,19}|\d{4}([ .\u00a0-])(?:\d{6}\1\d{4,5}|\d{4}\1\d{4}\1\d{4}))(?!\w)"
)


def masked(text: str) -> str:
    text = _LABELLED.sub(lambda found: found[1] + KEY, _KEY.sub(KEY, text))
    return _CARD.sub(lambda found: CARD if _passes_luhn(found[0]) else found[0], text)


def holds_mask(text: str) -> bool:
    return KEY in text or CARD in text


def _passes_luhn(number: str) -> bool:
    digits = [int(digit) for digit in reversed(number) if digit.isdigit()]
    return (sum(digits[::2]) + sum(sum(divmod(2 * digit, 10)) for digit in digits[1::2])) % 10 == 0
