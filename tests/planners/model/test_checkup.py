"""Testing the connection."""

import pytest

from planner_core.planners.model import check_connection
from planner_core.settings import Settings
from tests.model_server import answer, error, refuses_schema, says, streams


def test_with_no_model_nothing_is_sent(server):
    checkup = check_connection(Settings(base_url=server.url))
    assert (checkup.ok, "PLANDESK_MODEL" in checkup.summary, server.requests) == (True, True, [])


def test_one_tiny_call_is_made(server):
    server.replies = [streams(answer())]
    checkup = check_connection(server.settings())
    assert (checkup.ok, server.url in checkup.summary) == (True, True)
    assert [len(request.prompt) < 100 for request in server.requests] == [True]


def test_a_refused_schema_is_mentioned(server):
    server.replies = [refuses_schema(says(answer()))]
    assert "by prompt alone" in check_connection(server.settings()).summary


@pytest.mark.parametrize(
    ("model", "reply", "advice"),
    [
        ("vllm:name", error(401), "Check VLLM_API_KEY"),
        ("vllm:name", error(404), "Check PLANDESK_MODEL"),
        ("vllm:name", says(""), "empty"),
        ("openai:name", says(answer()), "Set OPENAI_API_KEY"),
    ],
)
def test_a_failure_says_what_to_fix(server, model, reply, advice):
    server.replies = [reply]
    checkup = check_connection(server.settings(model))
    assert (checkup.ok, advice in checkup.summary) == (False, True)


def test_a_model_that_rambles_is_still_reached(server):
    server.replies = [streams("Well, let me", "length")]
    assert check_connection(server.settings()).ok


@pytest.mark.parametrize(("window", "warned"), [(4096, True), (16384, False)])
def test_a_context_that_is_too_small_is_mentioned(server, window, warned):
    server.replies, server.window = [streams(answer())], window
    assert ("OLLAMA_CONTEXT_LENGTH" in check_connection(server.settings("ollama:stand-in")).summary) == warned
