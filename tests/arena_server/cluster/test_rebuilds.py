"""A bot that has passed its trial, and then fails to build."""

import asyncio
import shutil
from dataclasses import replace

import pytest

from arena.bundles.manifest import Manifest
from arena_core.base.limits import Limits
from arena_core.processes.interface import BuildError
from arena_core.referee.clock import RefereeClock
from arena_core.referee.seat import HostError
from arena_core.verify.log import verify_log
from arena_server.execution.host import BotHost
from arena_server.execution.job import rebuild
from arena_server.sandbox.docker import DockerSandbox
from tests.support.docker import program
from tests.support.uploads import FIRST, Uploader


@pytest.mark.temporal
@pytest.mark.timeout(400)
@pytest.mark.parametrize("on_a_worker", [False, True])
def test_a_bot_that_no_longer_builds_forfeits_and_its_round_goes_on(
    start_server, start_worker, temporal, tmp_path, on_a_worker
):
    if on_a_worker:
        start_worker(server := start_server("--temporal", temporal.address))
    else:
        server = start_server("--sandbox", "process", "--tables", 1)
    builds, team = tmp_path / "builds.txt", Uploader(server)
    only_once = f"echo >> {builds}; [ $(wc -l < {builds}) = 1 ] || (echo worn out; false)"
    manifest = f'runtime = "python"\nrun = "bot.py"\nbuild = "{only_once}"'
    version = team.submit({"bot.py": FIRST, "bot.toml": manifest})
    for built in list(tmp_path.rglob(f"{version.sha256}/")):
        shutil.rmtree(built)

    name = server.begin(team.bot, "house/random", boards=15)
    assert [(m["forfeit"], m["deals"]) for m in server.matches(name)] == [(True, [])] * 30
    assert server.organiser.standings(name)[0].bot == "house/random"
    assert "worn out" in team.output(name)
    assert builds.read_text().count("\n") == 3, "the trial, and two tries in the first job"
    server.organiser.download_log(tmp_path / "log", name)
    assert verify_log(tmp_path / "log").matches == 30
    assert "worn out" not in (tmp_path / "log").read_text()


@pytest.mark.docker
def test_a_missing_or_changed_runtime_is_the_hosts_failure(docker_api, tmp_path):
    passed = program(tmp_path, "true")
    changed = replace(passed, manifest=Manifest("python", "true", "false"))
    missing = program(tmp_path, "true", runtime="cobol")

    async def check():
        sandbox = DockerSandbox(passed.sha256, Limits())
        host = BotHost(sandbox, None, 1, RefereeClock(), Limits())
        try:
            with pytest.raises(BuildError, match="status 1"):
                await rebuild(host, 0, "rossi/bot", changed)
            await rebuild(host, 0, "rossi/bot", passed)
            with pytest.raises(HostError, match="has changed"):
                await rebuild(host, 0, "rossi/bot", changed)
            with pytest.raises(HostError, match="no runtime cobol"):
                await rebuild(host, 0, "rossi/bot", missing)
        finally:
            await sandbox.discard(passed)
            await sandbox.close()

    asyncio.run(check())
