import subprocess

import pytest

from arena.endpoint import Endpoint, save_login
from tests.support.cluster import TemporalServer
from tests.support.server import ARENA


@pytest.fixture
def temporal(tmp_path):
    started = TemporalServer(tmp_path)
    yield started
    started.stop()


@pytest.mark.temporal
def test_a_worker_beside_its_server_needs_no_token_even_after_a_login(
    temporal, start_server, tmp_path, monkeypatch
):
    server = start_server("--temporal", temporal.address)
    monkeypatch.setenv("ARENA_CONFIG", str(tmp_path / "config"))
    monkeypatch.setenv("ARENA_DATA", str(server.data))
    # By name, as a login over TLS has it.
    save_login(Endpoint(f"localhost:{server.port}", server.organiser_token))

    flags = ["--temporal", temporal.address, "--sandbox", "process", "--cache", tmp_path / "cache"]
    with subprocess.Popen([*ARENA, "worker", *flags], stderr=subprocess.PIPE, text=True) as worker:
        try:
            assert any("is ready" in line for line in worker.stderr)
        finally:
            worker.terminate()
