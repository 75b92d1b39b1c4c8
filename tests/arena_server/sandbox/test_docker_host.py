import asyncio
import uuid

import pytest

from arena_core.referee.seat import HostError
from arena_server.sandbox.docker.confinement import shortcoming
from arena_server.sandbox.docker.daemon import SERVER_LABEL, DockerDaemon
from tests.support.docker import Relay, containers_of

pytestmark = pytest.mark.docker


@pytest.fixture
def relay(docker_api, monkeypatch):
    with Relay() as made:
        monkeypatch.setenv("DOCKER_HOST", made.url)
        yield made


def test_missing_docker_is_a_trouble_with_its_fix(bench, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no")
    box = bench.sandbox()
    assert bench.wait(box.trouble()) == (
        "Docker can't be reached (No such file or directory). "
        "Start Docker, or set DOCKER_HOST to its socket."
    )
    with pytest.raises(HostError):
        bench.start(box, bench.program("cat"))


def test_unknown_oci_runtime_is_a_trouble(bench):
    trouble = bench.wait(bench.sandbox(oci_runtime="nonesuch").trouble())
    assert "no OCI runtime 'nonesuch'" in trouble
    assert "runc" in trouble


def test_limit_that_the_host_lacks_is_named(docker_api):
    info = docker_api.info()
    assert shortcoming(info, None) is None
    assert "swap, processes" in shortcoming({**info, "SwapLimit": False, "PidsLimit": False}, None)


def test_container_that_docker_warns_about_is_not_used(bench):
    daemon = DockerDaemon(bench.server_id)
    # Docker warns that it discards published ports when it is given the host's network.
    dropped = {"NetworkMode": "host", "PortBindings": {"80/tcp": [{"HostPort": "0"}]}}
    with pytest.raises(HostError, match="can't confine a bot as asked"):
        daemon.create({"Image": "scopone-arena/executable", "Cmd": ["true"], "HostConfig": dropped})
    daemon.disconnect()
    assert not bench.containers()


def test_restart_removes_only_what_this_server_left(bench, docker_api):
    other_id, bot = uuid.uuid4().hex, bench.program("cat")
    bench.start(bench.sandbox(other_id), bot)
    box = bench.sandbox()
    bench.start(box, bot)
    in_use = bench.containers()
    labels = {SERVER_LABEL: bench.server_id}
    left = docker_api.create_container("scopone-arena/executable", "sleep 600", labels=labels)
    docker_api.start(left)

    assert bench.wait(box.trouble()) is None
    assert bench.containers() == in_use
    assert len(containers_of(docker_api, other_id)) == 1


def test_close_stops_what_is_running(bench):
    box = bench.sandbox()
    _, output = bench.start(box, bench.program("cat"))
    bench.wait(box.close())
    assert output.over.is_set()
    assert not bench.containers()


def test_lost_docker_is_a_host_failure_and_is_tidied_up_after(bench, relay):
    box, bot = bench.sandbox(), bench.program("echo up; cat")
    assert bench.wait(box.trouble()) is None
    process, output = bench.start(box, bot)
    assert bench.wait(output.line()) == "up"

    relay.cut()
    bench.wait(output.over.wait())
    for _ in range(2):
        with pytest.raises(HostError, match="Docker can't be reached"):
            bench.wait(process.stop())
    assert "Docker can't be reached" in bench.wait(box.trouble())
    assert len(bench.containers()) == 1

    relay.mend()
    assert bench.wait(box.trouble()) is None
    assert not bench.containers()
    assert bench.wait(bench.start(box, bot)[1].line()) == "up"


def test_link_lost_for_an_instant_is_not_blamed_on_the_bot(bench, relay):
    process, output = bench.start(bench.sandbox(), bench.program("echo up; cat"))
    assert bench.wait(output.line()) == "up"
    relay.cut()
    relay.mend()
    bench.wait(output.over.wait())
    with pytest.raises(HostError, match="link to a container was lost"):
        bench.wait(process.stop())


def test_docker_lost_during_a_build_is_not_blamed_on_the_bot(bench, docker_api, relay):
    bot = bench.program("true", build="sleep 600")

    async def cut_the_build():
        building = asyncio.create_task(bench.sandbox().build(bot, 0))
        running = {"label": f"{SERVER_LABEL}={bench.server_id}"}
        while not docker_api.containers(filters=running):
            await asyncio.sleep(0.05)
        relay.cut()
        await building

    with pytest.raises(HostError):
        bench.wait(cut_the_build())
