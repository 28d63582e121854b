import random
import subprocess
import sys
from decimal import Decimal

import pytest
import yaml

from planner_core.documents import (
    MAX_BYTES,
    parse_document,
    parse_json,
    read_bytes,
    read_document,
    read_text,
    to_json,
    to_yaml,
)
from planner_core.errors import InputError
from planner_core.values import MAX_DEPTH, to_value

ODD = [
    *("NO", "ON", "off", "y", "~", "null", "True", "1e3", "1E+3", ".5", "-0", "010", "0o7", "0x1F", "1_000", "12:30"),
    *("2027-01-01", ".inf", "<<", "=", "", " ", "\n", "\n\n", "\r", "\t", "\x85", "\u2028", "\u2029", "\ufeff", "\0"),
    *(
        "\xa0",
        "\x7f",
        "\ufffe",
        "é",
        "日本",
        "😀",
        "---",
        "...",
        "- ",
        ": ",
        " #",
        "? ",
        "*a",
        "&a",
        "!a",
        "%",
        "|",
        ">",
    ),
    *("'", '"', "\\", "\\ud800", "{", "}", "[", "//", "/*", "word", "long " * 40),
]


def refusal(data):
    with pytest.raises(InputError) as caught:
        parse_document(data, "mine.txt")
    assert "mine.txt" in caught.value.message and caught.value.fix
    return str(caught.value)


def any_value(chance, depth=0):
    def text():
        return "".join(chance.choices(ODD, k=chance.choice([1, 1, 2, 4])))

    match chance.randrange(7 if depth < 3 else 5):
        case 0:
            return chance.choice([None, True, False, 0, -7, 10**30, 0.1])
        case 1:
            return Decimal(chance.randrange(-(10**35), 10**35)).scaleb(chance.randrange(-60, 5))
        case 5:
            return [any_value(chance, depth + 1) for _ in range(chance.randrange(4))]
        case 6:
            return {text(): any_value(chance, depth + 1) for _ in range(chance.randrange(4))}
    return text()


@pytest.mark.parametrize("write", [to_yaml, to_json])
def test_what_is_written_reads_back_the_same(write):
    chance = random.Random(1)
    for value in [*ODD, *(any_value(chance) for _ in range(2000))]:
        # By repr, since True == 1 and since the order of keys counts.
        assert repr(parse_document(write(value).encode(), "x")) == repr(to_value(value))


def test_other_yaml_readers_see_the_same_text():
    assert yaml.safe_load(to_yaml(ODD)) == ODD


def test_yaml_is_readable_and_never_folded():
    line = "word " * 40 + "end"
    data = {"z": ["NO", Decimal("1E-7")], "plan": "a = f()\nb = g()\n", "é": line}
    assert to_yaml(data) == f"z:\n- 'NO'\n- 0.0000001\nplan: |\n  a = f()\n  b = g()\né: {line}\n"


def test_json_keeps_order_digits_and_letters():
    assert to_json({"z": Decimal("0.10000000000000000001"), "a": "é"}) == (
        '{\n  "z": 0.10000000000000000001,\n  "a": "é"\n}\n'
    )


@pytest.mark.parametrize("text", ['{"a": 499.99999999999999999}', "a: 499.99999999999999999"])
def test_fractions_are_exact(text):
    assert parse_document(text, "x") == {"a": Decimal("499.99999999999999999")}


@pytest.mark.parametrize("word", ["NO", "ON", "off", "yes", "2027-01-01", "010", "12:30", "+4930123", "1_000", "0x1F"])
def test_yaml_words_stay_text(word):
    assert parse_document(f"{word}: {word}", "x") == {word: word}


def test_aliases_and_merges_give_separate_copies():
    found = parse_document("a: &base {x: [1], y: 2}\nb:\n  y: 3\n  <<: *base\nc: !!str 5\n---\n", "x")
    assert found == {"a": {"x": [1], "y": 2}, "b": {"x": [1], "y": 3}, "c": "5"}
    assert found["a"]["x"] is not found["b"]["x"]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ('{\n  "a": }', "not valid JSON at line 2, column 8"),
        ('{"a": 1,}', "not valid JSON at line 1"),
        ('// note\n{"a": 1}', "not valid JSON at line 1, column 1"),
        ('{"a": NaN}', "not valid JSON"),
        ('{"a": "open', "not valid JSON"),
        ('[{"a": "}"},\n{"a": 1,\n"a": 2}\n]', "`a` is given twice in the object that ends on line 3"),
        ('["\\ud800"]', "half of a character"),
        ("[1e99999999999999999999]", "400 digits"),
        ("a: " + "9" * 5000, "400 digits"),
        ("a: 1\nb: 2\n'a': 3", "line 3: The key `a` is given twice"),
        ("a:\n\t- 1", "not valid YAML at line 2"),
        ("```yaml\na: 1\n```", "Remove the ``` lines"),
        ("a:\xa01\nb: 2", "Line 1 has a no-break space"),
        ("a: \x01", "not valid YAML"),
        ("a: 1\n---\nb: 2", "more than one"),
        ("a: !!python/name:len ''", "tag `!!python/name:len`"),
        ("a: !!set {x}", "tag `!!set`"),
        ("a: &a [*a]", "`*a` names no complete value"),
        ("? [1]\n: 2", "key is not text"),
        ("<<: 1", "not an object"),
        (" \n", "is empty"),
        ("# only a comment", "is empty"),
        ("a: é".encode("cp1252"), "not UTF-8"),
        ("a: 1".encode("utf-16"), "not UTF-8"),
        ("a: 1".encode("utf-16-le"), "unacceptable character"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_a_bad_document_is_refused_with_its_cause(data, cause):
    assert cause in refusal(data)


BOMB = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}, *a{n - 1}]\n" for n in range(1, 50))
CHAIN = "a0: &a0 [x]\n" + "".join(f"a{n}: &a{n} [*a{n - 1}]\n" for n in range(1, 200))


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ("[" * 200_000, "nested"),
        ("[" * 70 + "]" * 70, "nested"),
        ("a: " + "[" * 200_000, "nested"),
        ("- " * 200_000, "nested"),
        (CHAIN, "nested"),
        (BOMB, "aliases"),
        (f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 10_000}]", "aliases"),
        (b" " * (MAX_BYTES + 1), "larger than"),
    ],
    ids=range(8),
)
def test_a_file_past_a_limit_is_refused(data, cause):
    assert cause in refusal(data)


def test_the_deepest_value_can_be_written_and_read():
    value = 1
    for _ in range(MAX_DEPTH):
        value = {"a": value}
    assert parse_document(to_yaml(value), "x") == parse_json(to_json(value), "x") == value


def test_a_file_is_judged_by_its_content_and_may_have_a_byte_order_mark(tmp_path):
    (path := tmp_path / "a.json").write_bytes("a: é\r\n".encode("utf-8-sig"))
    assert read_document(path) == {"a": "é"}
    assert read_text(path) == "a: é\r\n"


@pytest.mark.parametrize(
    ("name", "cause"),
    [("gone", "no file"), ("", "a folder"), ("big", "limit of 4"), ("big/x", "cannot be read")],
)
def test_a_file_that_cannot_be_read_is_named(tmp_path, name, cause):
    (tmp_path / "big").write_text("12345")
    with pytest.raises(InputError, match=cause) as caught:
        read_bytes(tmp_path / name, limit=4)
    assert str(tmp_path / name) in caught.value.message


def test_json_alone_does_not_load_yaml():
    code = "import sys, planner_core.documents as d; d.parse_document('{}', 'x'); print('yaml' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
