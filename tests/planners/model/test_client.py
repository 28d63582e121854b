"""Each way in which a server can behave gives one reason, within the deadline."""

import asyncio
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from planner_core.planners.model import ModelPlanner
from planner_core.settings import Settings
from tests.model_server import Response, answer, error, refuses_schema, says, sends, streams

WORDS = answer(["order = lookup_order(orderId='ORD-881')"])
GOOD = says(WORDS)
PLAIN = sends({"choices": [{"message": {"content": WORDS}, "finish_reason": "stop"}]})

# The reply, its reason, and how often the request is sent.
BEHAVIOURS = {
    "bad key": (error(401, "Incorrect API key provided."), "REJECTED", 1),
    "bad key, in a list": (sends([{"error": {"code": 400, "message": "API key not valid."}}], 400), "REJECTED", 1),
    "no access": (error(403), "REJECTED", 1),
    "unknown model": (error(404, "The model does not exist."), "REJECTED", 1),
    "unknown field": (error(400, "Unknown name 'x'."), "REJECTED", 1),
    "no credit": (error(402), "REJECTED", 1),
    "no credit, as 429": (error(429, code="insufficient_quota"), "REJECTED", 1),
    "no credit, as 400": (error(400, "Your credit balance is too low."), "REJECTED", 1),
    "no credit, in a 200": (sends({"error": {"code": 402, "message": "Pay."}}), "REJECTED", 1),
    "bad key, in a 200": (sends({"error": {"code": "invalid_api_key", "message": "No."}}), "REJECTED", 1),
    "rate limit": (error(429), "UNAVAILABLE", 3),
    "rate limit past the deadline": (error(429, retry_after=300), "UNAVAILABLE", 1),
    "server error": (error(500), "UNAVAILABLE", 3),
    "gateway page": (Response("<html>Bad gateway</html>", 502, "text/html"), "UNAVAILABLE", 3),
    "error in a 200": (sends({"error": {"message": "Upstream failed."}}), "UNAVAILABLE", 3),
    "error in a choice": (sends({"choices": [{"error": {"code": 502}}]}), "UNAVAILABLE", 3),
    "error in mid-stream": (streams(WORDS, then=[{"error": {"code": 502}}]), "UNAVAILABLE", 3),
    "error as the finish": (says(WORDS, "error"), "UNAVAILABLE", 3),
    "stream closed early": (streams(WORDS, finish=None), "NETWORK", 3),
    "body closed early": (replace(PLAIN, cut=20), "NETWORK", 3),
    "refusal": (says(None, refusal="I cannot help."), "REFUSED", 1),
    "refusal as the finish": (says("", "refusal"), "REFUSED", 1),
    "filtered answer": (says(WORDS, "content_filter"), "REFUSED", 1),
    "filter with no message": (sends({"choices": [{"finish_reason": "content_filter: OTHER"}]}), "REFUSED", 1),
    "filtered prompt": (error(400, code="content_filter"), "REFUSED", 1),
    "token limit": (says(WORDS, "length"), "TRUNCATED", 1),
    "token limit in a stream": (streams(WORDS[:30], "length"), "TRUNCATED", 1),
    "thinking used the limit": (says(None, "length"), "TRUNCATED", 1),
    "overlong prompt": (error(400, "the request exceeds the available context size"), "TRUNCATED", 1),
    "no words": (says(" "), "EMPTY", 1),
    "no choices": (sends({"choices": []}), "EMPTY", 1),
    "reasoning alone": (says(None, reasoning=WORDS), "EMPTY", 1),
    "reasoning that never ends": (says(f"<think>{WORDS}"), "EMPTY", 1),
    "a web page": (Response("<html>Sign in</html>", content_type="text/html"), "CLIENT_ERROR", 1),
    "broken JSON": (Response('{"choices": [{'), "CLIENT_ERROR", 1),
    "other JSON": (sends({"status": "ok"}), "CLIENT_ERROR", 1),
    "a broken encoding": (replace(PLAIN, headers={"Content-Encoding": "gzip"}), "CLIENT_ERROR", 1),
}


@pytest.mark.parametrize(("reply", "reason", "sent"), BEHAVIOURS.values(), ids=BEHAVIOURS)
def test_a_behaviour_gives_its_reason(draft, server, reply, reason, sent):
    decline = draft(reply)
    assert (decline.reason, len(server.requests), len(decline.calls)) == (reason, sent, 1)


@pytest.mark.parametrize(
    "reply",
    [PLAIN, streams(WORDS), says(WORDS, reasoning="Hm."), says(WORDS, reasoning_content=answer(["x = y()"]))],
)
def test_a_plain_body_and_a_stream_are_read_alike(draft, reply):
    assert [one.plan.text for one in draft(reply).candidates] == ['order = lookup_order(orderId="ORD-881")']


def test_a_decline_quotes_the_server(draft):
    assert "404: No model `gpt-6`" in draft(sends([{"error": {"message": "No model `gpt-6`."}}], 404)).detail


def test_a_retry_waits_as_long_as_the_server_asks(draft, brief):
    told = []
    [call] = draft(error(429, retry_after=0.2), GOOD, brief=brief(progress=told.append)).calls
    assert (call.answer, call.milliseconds >= 200) == (WORDS, True)
    assert "Trying again in 0.2 s" in told[1]


def test_a_retry_keeps_nothing_of_a_broken_stream(draft):
    assert draft(streams(WORDS[:40], finish=None), GOOD).calls[0].answer == WORDS


def test_a_refused_schema_is_dropped_for_the_whole_draft(draft, server):
    proposal = draft(refuses_schema(GOOD), refuses_schema(says("Hello.")), refuses_schema(GOOD))
    assert ["response_format" in request.body for request in server.requests] == [True, False, False]
    assert "by prompt alone" in proposal.notes[0]


@pytest.mark.parametrize("read", [300, 4096])
def test_an_answer_to_a_prompt_that_ollama_cut_is_not_trusted(draft, read):
    decline = draft(says(WORDS, prompt_tokens=read), model="ollama:small")
    assert (decline.reason, decline.invalid) == ("TRUNCATED", [])
    assert "OLLAMA_CONTEXT_LENGTH" in decline.detail


@pytest.mark.parametrize("reply", [replace(PLAIN, drip=0.05), replace(streams(WORDS), drip=0.05)])
def test_a_dripping_server_is_left_at_the_deadline(draft, server, reply):
    assert draft(reply, deadline=0.5).reason == "NETWORK"
    assert server.hung_up.wait(3)


def test_one_deadline_covers_every_round(draft):
    slow = replace(sends({"choices": [{"message": {"content": "Hello."}}]}), delay=0.3)
    decline = draft(slow, deadline=0.7, repairs=5)
    assert decline.reason == "NETWORK"
    assert sum(call.milliseconds for call in decline.calls) < 1500


def test_a_server_that_is_down_is_a_network_fault(brief):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}/v1"
        decline = ModelPlanner(Settings(model="vllm:name", base_url=url)).plan(brief())
    assert decline.reason == "NETWORK"
    assert url in decline.detail


def test_it_works_inside_an_event_loop_and_reports_in_the_callers_thread(draft, brief):
    threads = set()

    async def cell():
        return draft(error(503), GOOD, brief=brief(progress=lambda _: threads.add(threading.current_thread())))

    assert asyncio.run(cell()).candidates
    assert threads == {threading.current_thread()}


def test_threads_can_share_a_planner(server, brief):
    server.replies = [lambda request: says(answer([f"o = lookup_order(orderId='{request.prompt.split()[-1]}')"]))]
    orders = [f"ORD-{number}" for number in range(4)]
    with ThreadPoolExecutor(4) as pool:
        proposals = pool.map(ModelPlanner(server.settings()).plan, map(brief, orders))
    assert [proposal.candidates[0].plan.steps[0].inputs["orderId"].value for proposal in proposals] == orders


def test_a_repair_from_which_ollama_dropped_the_request_is_not_trusted(draft):
    decline = draft(streams("Hello.", prompt_tokens=3000), streams(WORDS, prompt_tokens=2990), model="ollama:small")
    assert (decline.reason, len(decline.calls)) == ("TRUNCATED", 2)


@pytest.mark.parametrize(("window", "trusted"), [(4096, False), (8192, True)])
def test_an_answer_that_overran_ollamas_context_is_not_trusted(draft, server, window, trusted):
    server.window = window
    outcome = draft(streams(WORDS, prompt_tokens=4090), model="ollama:stand-in")
    assert getattr(outcome, "reason", None) == (None if trusted else "TRUNCATED")
