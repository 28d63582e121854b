"""Starts the app on this machine's loopback address or, with a login, on any."""

import secrets
import socket
import threading
import tomllib
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import streamlit as st

from planner_core import Workspace
from planner_core.errors import InputError, RefusedError
from planner_core.settings import SETTINGS_FILE, Login, is_loopback
from workbench.app import session
from workbench.app.main import main

FIRST_PORT = 8501


def serve(workspace: Workspace, host: str | None, port: int | None, *, browser: bool) -> None:
    login = workspace.team.login
    config = configuration(host, login)
    credentials = {"auth": _credentials(login, workspace.folder)} if login else None
    address = config["server.address"]
    if login and not port:
        # The provider sends people back to one address, so the port cannot be whichever is free.
        url = urlsplit(login.url)
        port = url.port if url.scheme == "http" and url.port else FIRST_PORT
    port = _free_port(address, [port] if port else list(range(FIRST_PORT, FIRST_PORT + 100)))
    # A damaged workspace is told here, in the terminal, before a browser opens.
    workspace.drafts(1)
    session.use(workspace, with_login=bool(login))
    for library in ("z3", "pandas"):
        threading.Thread(target=import_module, args=[library], daemon=True).start()
    local = f"http://[{address}]:{port}" if ":" in address else f"http://{address}:{port}"
    where = f"{login.url}, listening on {local}" if login and login.url != local else local
    print(f"Plandesk is at {where} (workspace {workspace.folder}). Ctrl+C stops it.", flush=True)
    headless = not browser or bool(login)
    st.App(main, secrets=credentials).run(config=config | {"server.port": port, "server.headless": headless})


def configuration(host: str | None, login: Login | None) -> dict[str, Any]:
    """Streamlit's options, but for the port."""
    config = dict(_options(tomllib.loads(Path(__file__).with_name("config.toml").read_text(encoding="utf-8"))))
    address = config["server.address"] = config["server.address"] if host is None else host
    if login:
        url = urlsplit(login.url)
        config["server.allowedHosts"] += [url.hostname]
        config["server.corsAllowedOrigins"] = [f"{url.scheme}://{url.netloc}"]
    elif is_loopback(address):
        config["server.allowedHosts"] += [address]
    else:
        raise RefusedError(
            f"Without a login, the app listens only on this machine, and not on `{address}`: anyone could approve.",
            f"Leave out --host, or set up [login] in {SETTINGS_FILE}.",
        )
    return config


def _credentials(login: Login, folder: Path) -> dict[str, Any]:
    return {
        "redirect_uri": f"{login.url}/oauth2callback",
        # Made afresh and stored nowhere: a restart signs everybody out.
        "cookie_secret": secrets.token_hex(32),
        "client_id": login.client_id,
        "client_secret": login.client_secret(folder),
        "server_metadata_url": f"{login.issuer}/.well-known/openid-configuration",
        "client_kwargs": {"scope": login.scope},
    }


def _options(table: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in table.items():
        yield from _options(value, f"{prefix}{key}.") if isinstance(value, dict) else [(prefix + key, value)]


def _free_port(address: str, choices: list[int]) -> int:
    for port in choices:
        try:
            socket.create_server((address, port), family=socket.AF_INET6 if ":" in address else socket.AF_INET).close()
        except OSError:
            continue
        return port
    raise InputError(f"Port {choices[0]} cannot be used on {address}.", "Choose another with --port or --host.")
