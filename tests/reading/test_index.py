import socket
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

import sample_capabilities
from planner_core.catalog import Catalog, catalog_of
from planner_core.reading import Indexes
from planner_core.reading.encoder import MODEL, Encoder, EncoderError
from planner_core.settings import Settings

SAMPLES = catalog_of(sample_capabilities)
# Made before any test is given a home of its own, so that the model is downloaded once and not once a run.
SHARED = Settings()


@pytest.fixture(scope="module")
def model():
    try:
        Encoder.load(SHARED)
    except EncoderError as error:
        pytest.skip(error.message)
    return SHARED.cache / "models" / MODEL


def test_a_shortlist_holds_a_capability_for_each_instruction():
    index = Indexes(Settings(encoder="off")).of(SAMPLES)
    found = index.shortlist("Cancel ORD-1, wipe her laptop and page the on-call.", 6)
    assert {"cancel_order", "wipe_laptop", "page_oncall"} <= set(found)
    assert len(found) == 6


def test_only_what_changed_in_a_catalog_is_encoded_again(model, tmp_path):
    settings, few = Settings(encoder=str(model), cache=tmp_path), SAMPLES.capabilities[:3]
    told = []
    for size, indexed in ((2, True), (2, False), (1, False), (3, True)):
        told.clear()
        Indexes(settings).of(Catalog(capabilities=few[:size]), told.append)
        assert bool(told) == indexed


def test_a_damaged_index_is_made_again(model, tmp_path):
    settings, catalog = Settings(encoder=str(model), cache=tmp_path), Catalog(capabilities=SAMPLES.capabilities[:3])
    before = Indexes(settings).of(catalog).shortlist("Look up the order.", 3)
    next(tmp_path.glob("index/*.npz")).write_bytes(b"PK\x03\x04 damaged")
    assert Indexes(settings).of(catalog).shortlist("Look up the order.", 3) == before


def test_a_cached_model_needs_no_network(model, monkeypatch):
    monkeypatch.setattr(socket.socket, "connect", lambda *_: pytest.fail("It opened a connection."))
    assert Encoder.load(SHARED).encode(["refund"]).shape == (1, 384)


def test_a_folder_with_no_model_falls_back_on_words(tmp_path):
    indexes = Indexes(Settings(encoder=str(tmp_path)))
    assert indexes.of(SAMPLES).shortlist("Cancel the order.", 1) == ["cancel_order"]
    assert "word overlap" in indexes.note
    assert "PLANDESK_ENCODER" in indexes.note


@pytest.mark.parametrize("listening", [True, False], ids=["failing", "unreachable"])
def test_a_download_that_fails_does_so_fast(tmp_path, monkeypatch, listening):
    class Failing(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_error(503)

    with HTTPServer(("127.0.0.1", 0), Failing, bind_and_activate=False) as hub:
        hub.server_bind()
        if listening:
            hub.server_activate()
            threading.Thread(target=hub.serve_forever, args=(0.01,), daemon=True).start()
        address = f"http://127.0.0.1:{hub.server_port}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", address)
        monkeypatch.setattr(
            "huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE",
            address + "/{repo_id}/resolve/{revision}/{filename}",
        )
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
        indexes, told = Indexes(replace(SHARED, cache=tmp_path)), []
        indexes.of(SAMPLES, told.append)
        if listening:
            hub.shutdown()
    assert "could not be downloaded" in indexes.note
    assert "Downloading" in told[0]
