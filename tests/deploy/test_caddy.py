"""The site and gRPC through deploy/Caddyfile, on one port."""

import json
import os
import random
import shutil
import subprocess
import threading
from contextlib import closing, contextmanager

import pytest

import arena
from arena.errors import TokenError
from arena_cli import main
from tests.deploy.proxy import DEPLOY, caddy_before, caddy_program
from tests.support.cluster import free_port
from tests.support.server import Server
from tests.support.uploads import FIRST

pytestmark = pytest.mark.caddy


@pytest.fixture(scope="module")
def port():
    return free_port()


@pytest.fixture(scope="module")
def server(tmp_path_factory, port):
    flags = ["--sandbox", "process", "--public-address", f"localhost:{port}"]
    with closing(Server(tmp_path_factory.mktemp("proxied") / "data", *flags, web=True)) as made:
        yield made


@pytest.fixture(scope="module")
def door(server, port, tmp_path_factory):
    with caddy_before(server, port, tmp_path_factory.mktemp("caddy")) as made:
        yield made


def first(view):
    return view.legal[0]


@contextmanager
def connected(server, door, play):
    team, stop = server.add_team(), threading.Event()
    options = {"name": "bot", "token": team.token, "stop": stop, "on_status": lambda _: None}
    thread = threading.Thread(target=arena.connect, args=[play], kwargs=options | door.link)
    thread.start()
    try:
        server.wait_online(f"{team.name}/bot")
        yield f"{team.name}/bot"
    finally:
        stop.set()
        thread.join()


def faults(matches):
    return [p["fault"] for m in matches for deal in m["deals"] for p in deal["plays"] if p["fault"]]


def test_a_remote_bot_plays_and_finds_a_restarted_server(server, door):
    with connected(server, door, first) as bot:
        matches = server.matches(server.begin(bot, "house/random"))
        server.kill()
        server.start()
        server.wait_online(bot)
        matches += server.matches(server.begin(bot, "house/random"))

    assert [match["forfeit"] for match in matches] == [False] * 4
    assert faults(matches) == []


def test_a_large_upload_goes_in_and_comes_back(server, door, tmp_path):
    source = tmp_path / "bot"
    source.mkdir()
    (source / "bot.py").write_text(FIRST)
    (source / "weights.bin").write_bytes(random.Random(7).randbytes(24 * 2**20))

    with arena.Client(token=server.add_team().token, **door.link) as team:
        sent = team.submit(source, name="heavy")
        back = team.download_version("heavy", tmp_path / "back.tar.gz")

    assert back.sha256 == sent.sha256
    assert (tmp_path / "back.tar.gz").stat().st_size > 24 * 2**20


def test_a_refusal_keeps_its_kind_and_its_words(door):
    wrong = {"token": "not-a-token-of-this-server", **door.link}
    with arena.Client(**wrong) as stranger, pytest.raises(TokenError, match="doesn't know that"):
        stranger.tournaments()
    with pytest.raises(TokenError, match="doesn't know that"):
        arena.connect(first, name="bot", **wrong)


def test_an_event_arrives_while_its_stream_is_still_open(server, door):
    thinking, go_on = threading.Event(), threading.Event()

    def ponder(view):
        thinking.set()
        go_on.wait(60)
        return view.legal[0]

    with connected(server, door, ponder) as bot:
        name = server.begin(bot, "house/random", move_ms=100_000)
        assert thinking.wait(30)
        with door.opened(f"/tournaments/{name}/events") as stream:
            assert stream.headers.get_content_type() == "text/event-stream"
            data = next(line for line in stream if line.startswith(b"data: "))
        go_on.set()
        server.organiser.wait(name)

    assert bot.partition("/")[0] in str(json.loads(data.removeprefix(b"data: ")))


def test_the_site_gives_teams_the_public_address(door):
    status, home = door.get("/")

    assert status == 200
    assert f"arena login --server {door.address} --tls" in home


@pytest.mark.parametrize("path", ["/metrics", "/metrics?name=x", "/metrics/", "/%6detrics"])
def test_metrics_are_not_public(door, path):
    assert door.get(path) == (404, "")


def test_the_health_check_goes_through_tls(door, capsys):
    assert main(["health", "--server", door.address, "--ca", str(door.ca)]) == 0
    assert main(["health", "--server", door.address, "--tls"]) == 1
    assert "certificate isn't trusted" in capsys.readouterr().err


def adapted(program, **settings):
    command = [program, "adapt", "--config", DEPLOY / "Caddyfile"]
    env = os.environ | {"ARENA_DOMAIN": "localhost"} | settings
    [served] = json.loads(subprocess.check_output(command, env=env))["apps"]["http"][
        "servers"
    ].values()
    return served


def test_the_tested_caddy_is_the_one_that_compose_pins():
    version = subprocess.check_output([caddy_program(), "version"], text=True).split()[0]

    assert f"caddy:{version.removeprefix('v')}}}" in (DEPLOY / "compose.https.yaml").read_text()


def test_timeouts_come_from_the_environment():
    assert "idle_timeout" not in adapted(caddy_program())
    assert adapted(caddy_program(), CADDY_TIMEOUTS="idle 7s")["idle_timeout"] == 7 * 10**9


def test_the_systems_caddy_reads_the_file_too():
    program = shutil.which("caddy") or pytest.skip("Debian's Caddy is missing. Run: .ci/deploy")

    assert adapted(program)["listen"] == [":443"]
