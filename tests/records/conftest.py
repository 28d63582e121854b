import shutil

import pytest

from planner_core import Settings, Workspace
from tests.history import fill
from tests.shop import SHOP
from tests.team import claims, configure, login


@pytest.fixture(scope="session")
def filled(tmp_path_factory):
    folder = tmp_path_factory.mktemp("filled") / "workspace"
    return folder, fill(folder)


@pytest.fixture
def ids(filled):
    return filled[1]


@pytest.fixture
def desk(filled, tmp_path):
    """A copy of the workspace of `tests.history`."""
    return Workspace(shutil.copytree(filled[0], tmp_path / "workspace"), catalog=SHOP, settings=Settings(encoder="off"))


@pytest.fixture
def teller(desk):
    """Someone who may see the tenant `bank` alone."""
    configure(desk, login())
    return desk.signed_in(claims("teller"))
