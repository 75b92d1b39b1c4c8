import pytest

from tests.support.server import Server


@pytest.fixture(scope="session")
def short_timeout_server(tmp_path_factory):
    """A server that waits half a second, where the defaults are 5 and 30."""
    data = tmp_path_factory.mktemp("short_timeout_server") / "data"
    server = Server(data, "--limit", "away_s=0.5", "--limit", "late_s=0.5")
    yield server
    server.close()
