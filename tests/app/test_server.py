"""Where the app agrees to listen. Nothing here opens a socket."""

import pytest
from typer.testing import CliRunner

from planner_core.errors import InputError, RefusedError
from tests.team import configure, login
from workbench.app import server
from workbench.cli import app


@pytest.mark.parametrize("host", ["0.0.0.0", "::", "", "0", "192.0.2.1", "localhost.example.com"])
def test_without_a_login_it_refuses_to_listen_beyond_loopback(host):
    with pytest.raises(RefusedError, match="Without a login"):
        server.configuration(host, None)


def test_the_command_refuses_before_it_takes_a_port(monkeypatch):
    monkeypatch.setattr(server, "_free_port", lambda *_: pytest.fail("It went on to take a port."))
    result = CliRunner().invoke(app, ["--host", "0.0.0.0", "--no-browser"])
    assert (result.exit_code, "set up [login]" in result.output) == (1, True)


def test_with_a_login_it_answers_under_the_name_that_people_use(workspace):
    configure(workspace, login())
    config = server.configuration("0.0.0.0", workspace.team.login)
    assert (config["server.address"], config["server.allowedHosts"][-1]) == ("0.0.0.0", "plandesk.example.com")
    assert server.configuration(None, workspace.team.login)["server.address"] == "127.0.0.1"


def test_the_client_secret_comes_from_the_environment_or_a_file(workspace, monkeypatch):
    configure(workspace, login())
    with pytest.raises(InputError, match="PLANDESK_CLIENT_SECRET"):
        workspace.team.login.client_secret(workspace.folder)
    configure(workspace, login().replace("client_id", 'client_secret_file = "secret"\nclient_id'))
    (workspace.folder / "secret").write_bytes(b"\xef\xbb\xbffrom the file\r\n")
    assert workspace.team.login.client_secret(workspace.folder) == "from the file"
    monkeypatch.setenv("PLANDESK_CLIENT_SECRET", "from the environment")
    assert workspace.team.login.client_secret(workspace.folder) == "from the environment"
