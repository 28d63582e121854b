"""What a waiting user sees while an answer streams in."""

import json
import time
from dataclasses import replace

import pytest

from planner_core.planners.model import status
from tests.model_server import answer, error, streams

STEPS = ["order = lookup_order(orderId='ORD-881')", "refund = refund_charge(chargeId=order.charges[1].id)"]


def because(rationale):
    return json.dumps({"plans": [{"rationale": rationale, "steps": STEPS}], "unsupported": []})


@pytest.fixture
def watch(draft, brief, monkeypatch):
    """Every line that a reply gives rise to."""
    monkeypatch.setattr(status, "INTERVAL", 0)

    def run(reply):
        told = []
        draft(reply, brief=brief(progress=told.append))
        return told

    return run


def test_the_rationale_is_shown_as_it_arrives(watch):
    told = watch(streams(because('Refunds the "second" café charge.')))
    growing = [line.partition("plan 1: ")[2] for line in told if "plan 1: " in line]
    assert len(growing) > 4
    assert all('Refunds the "second" café charge.'.startswith(part) for part in growing)
    assert told[-2] == 'vllm:stand-in is writing plan 1, step 2: Refunds the "second" café charge.'


def test_a_first_try_in_the_reasoning_is_not_shown(watch):
    told = watch(streams(f"<think>{because('A first try.')}</think>{because('Final.')}"))
    assert any("is thinking" in line for line in told)
    assert not any("first try" in line for line in told)


def test_reasoning_in_a_field_of_its_own_counts_as_progress(watch):
    told = watch(streams("", then=[{"choices": [{"delta": {"reasoning": "Let me see."}}]}]))
    assert "vllm:stand-in is thinking (characters: 11)." in told


def test_a_rationale_cannot_drive_the_terminal(watch):
    assert all(line.isprintable() for line in watch(streams(because("Red \x1b[31m\nand \ud83d on."))))


def test_lines_come_at_most_ten_a_second(draft, brief):
    times = []
    reply = replace(streams(because("Word. " * 20)), drip=0.0002)
    draft(reply, brief=brief(progress=lambda line: "stand-in is" in line and times.append(time.monotonic())))
    assert 2 <= len(times) <= 1 + 10 * (times[-1] - times[0])


def test_a_stream_keeps_its_token_counts(draft):
    [call] = draft(streams(answer(STEPS), prompt_tokens=1234)).calls
    assert (call.prompt_tokens, call.answer_tokens) == (1234, -(-len(answer(STEPS)) // 5))


def test_a_server_that_refuses_to_stream_is_asked_for_one_piece(draft, server):
    refusal = error(400, "Your organization must be verified to stream this model.")
    assert "in one piece" in draft(refusal, streams(answer(STEPS))).notes[0]
    assert ["stream" in request.body for request in server.requests] == [True, False]
