import pytest

from tests.support.docker import docker_api  # noqa: F401
from tests.support.server import Server


def hosting_server(folder, *flags):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SERVER_SECRET", "hush")
        return Server(folder / "data", "--limit", "late_s=0.3", *flags)


@pytest.fixture(scope="session")
def process_server(tmp_path_factory):
    """A server that runs uploads as plain processes."""
    flags = ["--sandbox", "process", "--limit", "upload_mb=1", "--tables", 4]
    server = hosting_server(tmp_path_factory.mktemp("process_server"), *flags)
    yield server
    server.close()


@pytest.fixture(scope="session")
def docker_server(tmp_path_factory, docker_api):  # noqa: F811
    """A server that runs uploads in Docker."""
    server = hosting_server(tmp_path_factory.mktemp("docker_server"), "--sandbox", "docker")
    yield server
    server.close()
