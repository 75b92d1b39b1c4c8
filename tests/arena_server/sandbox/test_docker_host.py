import asyncio
import uuid

import pytest

from arena_core.referee.seat import HostError
from arena_server.sandbox.docker.confinement import missing_support
from arena_server.sandbox.docker.daemon import SERVER_LABEL, DockerDaemon
from tests.support.docker import Relay, containers_of

pytestmark = pytest.mark.docker


@pytest.fixture
def relay(docker_api, monkeypatch):
    with Relay() as made:
        monkeypatch.setenv("DOCKER_HOST", made.url)
        yield made


def test_missing_docker_is_a_trouble_with_its_fix(sandboxes, monkeypatch, tmp_path):
    monkeypatch.setenv("DOCKER_HOST", f"unix://{tmp_path}/no")
    box = sandboxes.sandbox()
    assert sandboxes.wait(box.trouble()) == (
        "Docker can't be reached (No such file or directory). "
        "Start Docker, or set DOCKER_HOST to its socket."
    )
    with pytest.raises(HostError):
        sandboxes.start(box, sandboxes.program("cat"))


def test_unknown_oci_runtime_is_a_trouble(sandboxes):
    trouble = sandboxes.wait(sandboxes.sandbox(oci_runtime="nonesuch").trouble())
    assert "no OCI runtime 'nonesuch'" in trouble
    assert "runc" in trouble


def test_limit_that_the_host_lacks_is_named(docker_api):
    info = docker_api.info()
    assert missing_support(info, None) is None
    assert "swap, processes" in missing_support(
        {**info, "SwapLimit": False, "PidsLimit": False}, None
    )


def test_container_that_docker_warns_about_is_not_used(sandboxes):
    daemon = DockerDaemon(sandboxes.server_id)
    # Docker warns of this under cgroup v1, as there is no memory limit, and drops it under v2.
    dropped = {"OomKillDisable": True}
    with pytest.raises(HostError, match="can't confine a bot as asked"):
        daemon.create({"Image": "scopone-arena/executable", "Cmd": ["true"], "HostConfig": dropped})
    daemon.disconnect()
    assert not sandboxes.containers()


def test_restart_removes_only_what_this_server_left(sandboxes, docker_api):
    other_id, bot = uuid.uuid4().hex, sandboxes.program("cat")
    sandboxes.start(sandboxes.sandbox(other_id), bot)
    box = sandboxes.sandbox()
    sandboxes.start(box, bot)
    in_use = sandboxes.containers()
    labels = {SERVER_LABEL: sandboxes.server_id}
    left = docker_api.create_container("scopone-arena/executable", "sleep 600", labels=labels)
    docker_api.start(left)

    assert sandboxes.wait(box.trouble()) is None
    assert sandboxes.containers() == in_use
    assert len(containers_of(docker_api, other_id)) == 1


def test_close_stops_what_is_running(sandboxes):
    box = sandboxes.sandbox()
    _, output = sandboxes.start(box, sandboxes.program("cat"))
    sandboxes.wait(box.close())
    assert output.over.is_set()
    assert not sandboxes.containers()


def test_lost_docker_is_a_host_failure_and_is_tidied_up_after(sandboxes, relay):
    box, bot = sandboxes.sandbox(), sandboxes.program("echo up; cat")
    assert sandboxes.wait(box.trouble()) is None
    process, output = sandboxes.start(box, bot)
    assert sandboxes.wait(output.line()) == "up"

    relay.cut()
    sandboxes.wait(output.over.wait())
    for _ in range(2):
        with pytest.raises(HostError, match="Docker can't be reached"):
            sandboxes.wait(process.stop())
    assert "Docker can't be reached" in sandboxes.wait(box.trouble())
    assert len(sandboxes.containers()) == 1

    relay.mend()
    assert sandboxes.wait(box.trouble()) is None
    assert not sandboxes.containers()
    assert sandboxes.wait(sandboxes.start(box, bot)[1].line()) == "up"


def test_link_lost_for_an_instant_is_not_blamed_on_the_bot(sandboxes, relay):
    process, output = sandboxes.start(sandboxes.sandbox(), sandboxes.program("echo up; cat"))
    assert sandboxes.wait(output.line()) == "up"
    relay.cut()
    relay.mend()
    sandboxes.wait(output.over.wait())
    with pytest.raises(HostError, match="link to a container was lost"):
        sandboxes.wait(process.stop())


def test_docker_lost_during_a_build_is_not_blamed_on_the_bot(sandboxes, docker_api, relay):
    bot = sandboxes.program("true", build="sleep 600")

    async def cut_the_build():
        building = asyncio.create_task(sandboxes.sandbox().build(bot, 0))
        running = {"label": f"{SERVER_LABEL}={sandboxes.server_id}"}
        while not docker_api.containers(filters=running):
            await asyncio.sleep(0.05)
        relay.cut()
        await building

    with pytest.raises(HostError):
        sandboxes.wait(cut_the_build())
