"""Starts the app on this machine's loopback address."""

from __future__ import annotations

import socket
import threading
import tomllib
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

import streamlit as st

from planner_core import Workspace
from planner_core.errors import InputError
from workbench.app import session
from workbench.app.main import main

FIRST_PORT = 8501


def serve(workspace: Workspace, port: int | None, *, browser: bool) -> None:
    config = dict(_options(tomllib.loads(Path(__file__).with_name("config.toml").read_text(encoding="utf-8"))))
    address = config["server.address"]
    port = _free_port(address, [port] if port else list(range(FIRST_PORT, FIRST_PORT + 100)))
    # A damaged workspace is told here, in the terminal, before a browser opens.
    workspace.drafts(1)
    session.use(workspace)
    threading.Thread(target=import_module, args=["pandas"], daemon=True).start()
    print(f"Plandesk is at http://{address}:{port} (workspace {workspace.folder}). Ctrl+C stops it.", flush=True)
    st.App(main).run(config=config | {"server.port": port, "server.headless": not browser})


def _options(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from _options(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _free_port(address: str, choices: list[int]) -> int:
    for port in choices:
        try:
            socket.create_server((address, port)).close()
        except OSError:
            continue
        return port
    raise InputError(f"Port {choices[0]} cannot be used.", "Choose another with --port.")
