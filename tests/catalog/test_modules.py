import re
import sys
from pathlib import Path

import pytest

from planner_core.catalog import handlers_of, load_module, parse_catalog, read_catalog
from planner_core.errors import InputError

TOOLS = """
from dataclasses import dataclass
from planner_core.catalog import capability
print("loading")

@dataclass
class Greeting:
    text: str

@capability(effect="read")
def greet(name: str) -> Greeting:
    return Greeting(f"Hello {name}")
"""


@pytest.fixture(autouse=True)
def own_import_path(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))


def test_a_python_file_is_read_afresh_and_displaces_no_namesake(tmp_path, capsys):
    (path := tmp_path / "re.py").write_text(TOOLS)
    assert read_catalog(path).by_id["greet"].outputs[0].name == "text"
    path.write_text(TOOLS.replace("greet", "hello"))
    assert handlers_of(load_module(path))["hello"](name="Ann") == {"text": "Hello Ann"}
    assert sys.modules["re"] is re
    assert capsys.readouterr().out == ""


def test_a_package_gives_the_capabilities_of_the_modules_that_it_imports(tmp_path):
    (folder := tmp_path / "greeting_tools").mkdir()
    (folder / "__init__.py").write_text("from . import polite\nVERSION = '2.0.0'")
    (folder / "polite.py").write_text(TOOLS)
    assert (list(read_catalog(folder).by_id), read_catalog(folder / "__init__.py").version) == (["greet"], "2.0.0")


def test_a_package_is_never_taken_for_its_namesake(tmp_path):
    (folder := tmp_path / "sample_capabilities").mkdir()
    (folder / "__init__.py").write_text(TOOLS)
    with pytest.raises(InputError, match="Rename the folder"):
        read_catalog(folder)


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("import not_installed", "No module named 'not_installed'"),
        ("x = 1\n1 / 0", r"ZeroDivisionError: division by zero \(broken.py, line 2\)"),
        ("def (", "SyntaxError.*line 1"),
        ("raise SystemExit(3)", "SystemExit"),
    ],
)
def test_a_module_that_fails_to_import_names_the_cause(tmp_path, code, cause):
    (path := tmp_path / "broken.py").write_text(code)
    with pytest.raises(InputError, match=f"broken.py cannot be imported.*{cause}"):
        read_catalog(path)


@pytest.mark.parametrize(("name", "cause"), [("gone.py", "no file"), ("gone.json", "no file"), ("", "is a folder")])
def test_a_path_that_holds_no_catalog_is_named(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        read_catalog(tmp_path / name)


def test_an_upload_never_runs():
    with pytest.raises(InputError, match="never runs"):
        parse_catalog(TOOLS.encode(), "tools.py")


def test_the_two_examples_in_the_manual_give_the_same_capability(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "catalogs.md").read_text(encoding="utf-8")
    for language, name in (("yaml", "a.yaml"), ("python", "a.py")):
        (tmp_path / name).write_text(re.search(f"```{language}\n(.*?)```", manual, re.S)[1])
    assert read_catalog(tmp_path / "a.yaml") == read_catalog(tmp_path / "a.py")
