import subprocess
import sys

import pytest

import planner_core
from planner_core import Settings
from planner_core.errors import InputError


def test_the_library_imports_nothing_heavy():
    code = "import sys; from planner_core import Flow, Plan, validate, diff; import planner_core.export; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not {"streamlit", "duckdb", "pandas", "openai", "onnxruntime", "z3"} & set(loaded)


def test_every_public_name_loads():
    assert [getattr(planner_core, name).__name__ for name in dir(planner_core)] == dir(planner_core)


def test_the_environment_wins_and_the_files_key_stays_with_the_files_model(tmp_path, monkeypatch):
    (tmp_path / "settings.toml").write_text(
        'model = "vllm:a"\nbase_url = "http://127.0.0.1:1"\nkey_file = "k"\nstep_limit = 9'
    )
    assert Settings.load(tmp_path).key_file == tmp_path / "k"
    monkeypatch.setenv("PLANDESK_MODEL", "openai:b")
    settings = Settings.load(tmp_path)
    assert (settings.model, settings.base_url, settings.key_file, settings.step_limit) == ("openai:b", None, None, 9)


@pytest.mark.parametrize(
    ("text", "says"),
    [("step_limt = 1", "Did you mean `step_limit`"), ("step_limit = 0", "`step_limit`"), ("= 1", "line 1")],
)
def test_bad_settings(tmp_path, text, says):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(InputError, match=says):
        Settings.load(tmp_path)
