"""Where a request goes, what it holds, and where a key may appear."""

import logging
import subprocess
import sys
from dataclasses import replace

import pytest

from planner_core.planners.model import ModelPlanner
from planner_core.planners.model.providers import PROVIDERS, locate
from planner_core.settings import Settings
from tests.model_server import ModelServer, Response, answer, error, says, sends, streams

KEY = "sk-planted/0123456789"
GOOD = says(answer(["order = lookup_order(orderId='ORD-881')"]))


@pytest.fixture
def every_key(monkeypatch):
    for provider in PROVIDERS.values():
        monkeypatch.setenv(provider.key_variable, f"secret-{provider.key_variable}")


@pytest.mark.parametrize(
    ("provider", "url", "variable"),
    [
        ("openai", "https://api.openai.com/v1", "OPENAI_API_KEY"),
        ("anthropic", "https://api.anthropic.com/v1/", "ANTHROPIC_API_KEY"),
        ("gemini", "https://generativelanguage.googleapis.com/v1beta/openai/", "GEMINI_API_KEY"),
        ("openrouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY"),
        ("ollama", "http://localhost:11434/v1/", "OLLAMA_API_KEY"),
    ],
)
def test_a_provider_has_its_own_address_and_key(every_key, monkeypatch, server, provider, url, variable):
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    endpoint = locate(Settings(model=f"{provider}:maker/name:8b"))
    assert (endpoint.url, endpoint.key, endpoint.model) == (url, f"secret-{variable}", "maker/name:8b")
    assert "secret" not in repr(endpoint)


@pytest.mark.parametrize(
    ("provider", "variable", "limit"),
    [
        ("openai", "OPENAI_API_KEY", {"max_completion_tokens"}),
        ("azure", "AZURE_OPENAI_API_KEY", {"max_completion_tokens"}),
        ("anthropic", "ANTHROPIC_API_KEY", {"max_tokens"}),
        ("gemini", "GEMINI_API_KEY", set()),
        ("openrouter", "OPENROUTER_API_KEY", {"max_tokens"}),
        ("vllm", "VLLM_API_KEY", {"max_tokens"}),
        ("ollama", "OLLAMA_API_KEY", {"max_tokens"}),
        ("llamacpp", "LLAMA_API_KEY", {"max_tokens"}),
    ],
)
def test_only_the_model_the_messages_a_schema_and_a_limit_are_sent(every_key, draft, server, provider, variable, limit):
    assert draft(GOOD, model=f"{provider}:name").candidates
    [request] = server.requests
    assert request.path == "/v1/chat/completions"
    assert request.headers["authorization"] == f"Bearer secret-{variable}"
    assert set(request.body) == {"model", "messages", "response_format", "stream", "stream_options", *limit}
    assert request.body["model"] == "name"
    assert request.body["response_format"]["json_schema"]["strict"] is True


@pytest.mark.parametrize(
    ("settings", "advice"),
    [
        ({"model": "gpt-5"}, "PLANDESK_MODEL"),
        ({"model": "vllm:"}, "provider:name"),
        ({"model": "opnai:gpt-5"}, "Did you mean `openai`?"),
        ({"model": "openai:gpt-5"}, "OPENAI_API_KEY"),
        ({"model": "azure:mine", "base_url": None}, "PLANDESK_BASE_URL"),
        ({"model": "vllm:name", "base_url": None}, "PLANDESK_BASE_URL"),
        ({"base_url": "127.0.0.1/v1"}, "http"),
    ],
)
def test_a_wrong_setting_is_rejected_with_what_to_set(server, brief, settings, advice):
    decline = ModelPlanner(replace(server.settings(), **settings)).plan(brief())
    assert (decline.reason, server.requests) == ("REJECTED", [])
    assert advice in decline.detail


def test_a_key_pasted_into_another_setting_is_not_quoted(server, brief):
    for settings in ({"model": KEY}, {"base_url": f"{server.url}?key={KEY}"}):
        decline = ModelPlanner(replace(server.settings(), **settings)).plan(brief())
        assert decline.reason == "REJECTED"
        assert KEY not in decline.detail


def test_a_key_file_wins_over_the_variable(every_key, draft, server, tmp_path):
    (tmp_path / "key").write_text(f"{KEY}\n")
    draft(GOOD, key_file=tmp_path / "key")
    assert server.requests[0].headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize("content", [None, "", f"{KEY}\nand more", f"{KEY}é"])
def test_an_unusable_key_file_is_rejected(every_key, draft, server, tmp_path, content):
    if content is not None:
        (tmp_path / "key").write_text(content)
    decline = draft(GOOD, key_file=tmp_path / "key")
    assert (decline.reason, server.requests) == ("REJECTED", [])
    assert "key_file" in decline.detail
    assert KEY not in decline.detail


@pytest.mark.parametrize("own_key", ["", KEY])
def test_the_variables_of_the_sdk_reach_no_other_server(draft, server, monkeypatch, own_key):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Team: ambient\nAuthorization: Bearer ambient\nAccept: ambient")
    monkeypatch.setenv("VLLM_API_KEY", own_key)
    with ModelServer(GOOD) as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.url)
        monkeypatch.setenv("HTTP_PROXY", other.url)
        assert draft(GOOD).candidates
    assert other.requests == []
    assert "ambient" not in repr(server.requests)
    assert server.requests[0].headers.get("authorization") == (f"Bearer {KEY}" if own_key else None)


def test_a_redirect_is_not_followed(draft):
    with ModelServer(GOOD) as other:
        decline = draft(Response(status=307, headers={"Location": f"{other.url}/chat/completions"}))
    assert (decline.reason, other.requests) == ("REJECTED", [])


@pytest.mark.parametrize(
    "echo",
    [
        error(401, f"Incorrect API key: {KEY}"),
        error(400, "x" * 285 + KEY),
        Response('{"error": {"message": "sk-planted\\/0123456789"}}', 403),
        Response(f"<html>Bearer {KEY}</html>", 502, "text/html"),
        sends({"error": {"code": 402, "message": KEY}}),
        says(None, refusal=KEY),
        says(answer([f"a = {KEY}"], unsupported=[KEY])),
        streams(answer([f"a = send_email(to='{KEY}', body='')"])),
    ],
)
def test_a_key_that_the_server_echoes_is_kept_nowhere(draft, brief, server, monkeypatch, caplog, echo):
    monkeypatch.setenv("VLLM_API_KEY", KEY)
    caplog.set_level(logging.DEBUG)
    told = []
    outcome = draft(echo, brief=brief(f"Refund ORD-881 with {KEY}.", progress=told.append))
    assert outcome.calls
    assert "sk-planted" not in repr([outcome, told, caplog.text, [request.text for request in server.requests]])


def test_a_stand_in_key_does_not_change_a_plan(draft, monkeypatch):
    monkeypatch.setenv("VLLM_API_KEY", "ORD")
    assert "ORD-881" in draft(GOOD).candidates[0].plan.text


def test_importing_the_planner_does_not_import_the_sdk():
    code = "import sys, planner_core.planners.model; print('openai' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "False\n"
