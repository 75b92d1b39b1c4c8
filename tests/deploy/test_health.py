"""`arena health`, which the image's health check runs."""

import json

from arena_cli import main
from tests.support.cluster import free_port


def test_a_running_server_is_healthy_to_anyone(server, capsys, monkeypatch):
    monkeypatch.setenv("ARENA_TOKEN", "not-a-token-of-this-server")

    assert main(["health", "--server", server.address]) == 0
    assert server.address in capsys.readouterr().out
    assert main(["health", "--server", server.address, "--json"]) == 0
    checked = {"server": server.address, "temporal": None, "docker": False}
    assert json.loads(capsys.readouterr().out) == checked


def test_a_missing_server_is_named(capsys):
    address = f"127.0.0.1:{free_port()}"

    assert main(["health", "--server", address]) == 1
    assert f"can't reach {address}" in capsys.readouterr().err


def test_a_missing_temporal_is_named(server, capsys):
    address = f"127.0.0.1:{free_port()}"

    assert main(["health", "--server", server.address, "--temporal", address]) == 1
    assert f"Temporal at {address} can't be used (no connection)" in capsys.readouterr().err


def test_a_missing_docker_is_named(server, capsys, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/none.sock")

    assert main(["health", "--server", server.address, "--docker"]) == 1
    assert "Docker can't be reached" in capsys.readouterr().err
