import io
import shlex
import subprocess
from pathlib import Path

import pytest

from arena.endpoint import login_path
from tests.support.server import unique, wait_until


@pytest.fixture
def cli(cli, monkeypatch):
    monkeypatch.delenv("ARENA_SERVER")
    monkeypatch.delenv("ARENA_TOKEN")
    return cli


def test_a_login_serves_later_commands_until_logout(cli, server, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{server.organiser_token}\n"))
    assert "as the organiser" in cli("login", "--server", server.address)
    assert cli.json("team", "add", unique("team"))["token"]
    cli("logout")
    assert "token" in cli.error("team", "add", unique("team"), "--server", server.address)


def test_a_wrong_token_is_not_saved(cli, server):
    assert "token" in cli.error("login", "--server", server.address, "--token", "wrong")
    assert not login_path().exists()


def test_tls_mistakes_are_explained_and_a_login_keeps_the_certificate(
    cli, start_server, tmp_path, monkeypatch
):
    key = "-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem"
    request = f"openssl req -x509 {key} -days 1 -out cert.pem"
    names = ["-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost,IP:127.0.0.1"]
    subprocess.run([*request.split(), *names], check=True, capture_output=True)
    tls = ("--tls-cert", tmp_path / "cert.pem", "--tls-key", tmp_path / "key.pem")
    secure = start_server(*tls, "--no-web")
    team = secure.add_team()
    login = ("login", "--server", secure.address, "--token", team.token)

    assert "add --tls" in cli.error(*login)
    assert "--ca FILE" in cli.error(*login, "--tls")
    assert "no certificate" in cli.error(*login, "--ca", "key.pem")
    assert cli.json(*login, "--ca", "cert.pem")["team"] == team.name
    assert team.name in cli("team", "list")

    wait_until(lambda: "arena login" in secure.log())
    advice = next(line for line in secure.log().splitlines() if "arena login" in line)
    _, *words, redirect, token = shlex.split(advice.replace("HOST", "localhost"), comments=True)
    monkeypatch.setattr("sys.stdin", io.StringIO(Path(token).read_text()))
    assert redirect == "<"
    assert "as the organiser" in cli(*words, "--ca", "cert.pem")
