import pytest

from tests.servers.hub import HubServer


@pytest.fixture
def hub():
    with HubServer(free=["bob"], organisations={"lab": ["ada"]}, page=3) as hub:
        yield hub
