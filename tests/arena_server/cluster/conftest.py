import pytest

from tests.support.cluster import TemporalServer, Worker
from tests.support.docker import docker_api
from tests.support.postgres import postgres

__all__ = ["docker_api", "postgres"]


@pytest.fixture(scope="module")
def temporal(tmp_path_factory):
    server = TemporalServer(tmp_path_factory.mktemp("temporal"))
    yield server
    server.stop()


@pytest.fixture
def start_worker(temporal, tmp_path, start_server):
    started = []

    def start(server, sandbox="process", *flags):
        started.append(Worker(server, temporal, tmp_path / "cache", "--sandbox", sandbox, *flags))
        return started[-1]

    yield start
    for worker in started:
        worker.close()
