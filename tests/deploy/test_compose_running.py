"""The Compose files, up from locally built images, playing submitted bots."""

import json
import os
import secrets
import shutil
from contextlib import closing
from pathlib import Path

import pytest

import arena
from arena_server.sandbox.docker.builds import BOT_LABEL
from tests.deploy.project import BASE, Project, build, stand_in
from tests.deploy.proxy import DEPLOY, ROOT_CERTIFICATE, Door, caddy_program, local_caddyfile
from tests.support import cluster
from tests.support.server import wait_until
from tests.support.uploads import FIRST

pytestmark = [pytest.mark.docker, pytest.mark.install, pytest.mark.timeout(900)]

# The image checks seldom, and Docker before version 25 waits that long for the first check too.
EAGER = "healthcheck: {interval: 3s}"


@pytest.fixture(scope="module")
def settings(docker_api):
    if not docker_api.images(BASE):
        pytest.skip(f"the image {BASE} is missing. Run: .ci/runtimes")
    socket = Path(os.environ.get("DOCKER_HOST", "/var/run/docker.sock").removeprefix("unix://"))
    return {
        "ARENA_IMAGE": build("scopone-arena-test", DEPLOY / "Dockerfile", DEPLOY.parent),
        "DOCKER_SOCKET": socket,
        "DOCKER_GID": socket.stat().st_gid,
        "GRPC_PORT": 0,
        "WEB_PORT": 0,
    }


@pytest.fixture
def submit(docker_api, tmp_path):
    """Uploads a bot that no earlier run has built, and returns its name."""
    source, versions = tmp_path / "bot.py", []
    source.write_text(f"# {secrets.token_hex()}\n{FIRST}")

    def upload(organiser, **link):
        with arena.Client(token=organiser.add_team("rossi").token, **link) as team:
            versions.append(team.submit(source, name="first"))
        return "rossi/first"

    yield upload
    for version in versions:
        for image in docker_api.images(filters={"label": f"{BOT_LABEL}={version.sha256}"}):
            docker_api.remove_image(image["Id"], force=True)


def begin(organiser, name, bot, **settings):
    organiser.create_tournament(name, rounds=1, boards=1, target=1, move_ms=30_000, **settings)
    organiser.enter(name, bot, "house/random")
    organiser.start(name)


def assert_cleanly_played(organiser, name):
    organiser.wait(name)
    matches = [line for line in organiser.log(name) if line["type"] == "match"]
    plays = [play for match in matches for deal in match["deals"] for play in deal["plays"]]
    # Boards are duplicate only when each seat has a container of its own.
    assert [(match["duplicate"], match["forfeit"]) for match in matches] == [(True, False)] * 2
    assert {play["fault"] for play in plays} == {""}


@pytest.mark.caddy
def test_one_machine_plays_a_bot_submitted_through_caddy(settings, submit, tmp_path):
    port = cluster.free_port()
    changes = f"""
      services:
        server: {{{EAGER}}}
        caddy:
          ports: !override ["127.0.0.1:{port}:443"]
          volumes:
            - {caddy_program()}:/usr/bin/caddy:ro
            - {local_caddyfile(tmp_path)}:/etc/local/Caddyfile:ro
    """
    own = {"ARENA_DOMAIN": "localhost", "CADDY_IMAGE": stand_in("caddy")}
    files = ["compose.yaml", "compose.https.yaml"]
    with closing(Project(tmp_path, files, settings | own, changes)) as compose:
        compose.up()
        assert compose.inside("server", "id", "-u") != "0"
        door = Door(port, tmp_path / "root.crt")
        door.ca.write_text(compose.inside("caddy", "cat", f"/data/{ROOT_CERTIFICATE}"))
        wait_until(door.answers)
        assert "arena login --server localhost:443 --tls" in door.get("/")[1]

        with compose.organiser() as organiser:
            begin(organiser, "cup", submit(organiser, **door.link), clock="cpu")
            assert_cleanly_played(organiser, "cup")

        compose.up("--force-recreate", "server")
        standings = json.loads(compose.inside("server", "arena", "standings", "cup", "--json"))
        assert len(standings) == 2


@pytest.mark.temporal
def test_a_cluster_scales_its_workers_and_another_machine_joins(settings, submit, tmp_path):
    temporal = shutil.which("temporal") or shutil.which("temporal", path=cluster.INSTALLED)
    if temporal is None:
        pytest.skip("the `temporal` program is missing. Run: .ci/temporal")
    changes = f"""
      services:
        server: {{{EAGER}}}
        worker: {{{EAGER}}}
        postgres: {{{EAGER}}}
        temporal: {{{EAGER}, volumes: ["{temporal}:/usr/local/bin/temporal:ro"]}}
    """
    own = {
        "POSTGRES_IMAGE": stand_in("postgres"),
        "POSTGRES_PASSWORD": secrets.token_hex(),
        "TEMPORAL_IMAGE": stand_in("temporal"),
        "TEMPORAL_PORT": 0,
    }
    files = ["compose.yaml", "compose.cluster.yaml"]
    # The host's network stands for the private one between two machines.
    far = f"services: {{worker: {{network_mode: host, {EAGER}}}}}"
    with (
        closing(Project(tmp_path, files, settings | own, changes)) as compose,
        closing(Project(tmp_path, ["compose.worker.yaml"], settings, far)) as other,
    ):
        compose.up("--scale", "worker=2")
        with compose.organiser() as organiser:
            wait_until(lambda: len(organiser.status().workers) == 1 + 2)
            # Each replica has found a place of its own in the shared cache.
            assert compose.inside("worker", "ls", "/cache").split() == ["worker-1", "worker-2"]
            bot = submit(organiser, server=organiser.endpoint.address)

            compose("stop", "worker")
            stopped = compose("ps", "--all", "--format", "{{.ExitCode}}", "worker")
            assert stopped.split() == ["0", "0"]
            begin(organiser, "cup", bot)
            joining = {
                "ARENA_SERVER": organiser.endpoint.address,
                "ARENA_TEMPORAL": compose("port", "temporal", "7233"),
                "ARENA_TOKEN": compose.inside("server", "cat", "/data/worker.token"),
            }
            other.write_settings("worker.env", joining)
            other.up()
            assert_cleanly_played(organiser, "cup")

        count = "SELECT count(*) FROM match"
        assert compose.inside("postgres", "psql", "-U", "arena", "-Atc", count) == "2"
