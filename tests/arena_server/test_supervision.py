"""A background task or helper process that dies or freezes is reported, and restarted."""

import asyncio
import os
import signal
import threading
from contextlib import closing

import psutil
import pytest

from arena.endpoint import Endpoint
from arena.errors import UnavailableError
from arena_cli.commands.health import check_grpc
from arena_core.referee.watchdog import Watchdog
from arena_server.base.compute import ComputePool
from arena_server.base.config import Config, SandboxKind
from arena_server.base.supervision import HelperError, PoolMonitor, Supervisor, monitor_watchdog
from arena_server.jobs.runner import JobRunner
from arena_server.services import open_services
from arena_server.tournaments.director import Director
from tests.arena_server.tournaments.scripted_arena import ScriptedArena
from tests.arena_server.web.visiting import Visitor
from tests.support.server import wait_until


@pytest.mark.parametrize("error", [KeyError("lost"), asyncio.CancelledError()])
def test_task_that_dies_is_logged_reported_and_restarted(error, caplog):
    async def fail_once():
        now_s, errors, restarted = 0, [error], asyncio.Event()
        supervisor = Supervisor(lambda: now_s)

        async def direct():
            if errors:
                raise errors.pop()
            restarted.set()

        async with supervisor.running({"the director": direct}):
            await restarted.wait()
        [trouble] = supervisor.troubles
        assert "the director failed" in trouble and not supervisor.healthy
        now_s = 10
        assert supervisor.healthy and supervisor.troubles == [trouble]
        now_s = 1000
        assert supervisor.troubles == []

    asyncio.run(asyncio.wait_for(fail_once(), 30))
    assert f"Restarting the director: {type(error).__name__}" in caplog.text


@pytest.mark.parametrize(("how", "said"), [(signal.SIGSTOP, "froze"), (signal.SIGKILL, "died")])
def test_call_to_a_lost_pool_process_is_answered_by_a_new_one(how, said):
    async def lose_one(pool):
        supervisor, lost = Supervisor(), await pool.run(os.getpid)
        async with supervisor.running({"the pool": PoolMonitor(pool, 1).run}):
            os.kill(lost, how)
            assert await pool.run(os.getpid) != lost
            assert said in supervisor.troubles[0]

    with closing(ComputePool(1)) as pool:
        asyncio.run(asyncio.wait_for(lose_one(pool), 30))


@pytest.mark.parametrize(
    ("owner", "method", "part"), [(Director, "_step", "the director"), (JobRunner, "run", "a job")]
)
def test_tournament_that_keeps_failing_is_in_the_status(tmp_path, monkeypatch, owner, method, part):
    async def fail(*_, **__):
        raise KeyError("lost")

    async def serve():
        async with open_services(Config(data=tmp_path, sandbox=SandboxKind.NONE)) as services:
            async with services.supervisor.running({"directors": services.directors.run}):
                while services.supervisor.healthy:
                    await asyncio.sleep(0.01)
            return (await services.status()).troubles

    arena = ScriptedArena(tmp_path)
    arena.begin("cup", "house/greedy", "house/random")
    arena.engine.dispose()
    monkeypatch.setattr(owner, method, fail)
    troubles = asyncio.run(asyncio.wait_for(serve(), 30))
    assert any(each.startswith(f"{part} of tournament 1 failed") for each in troubles)


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_watchdog_that_dies_is_reported_and_samples_again():
    class FailsOnce:
        failed, sampled_again = False, threading.Event()

        def sample(self):
            if not self.failed:
                self.failed = True
                raise KeyError("lost")
            self.thread = threading.current_thread()
            self.sampled_again.set()
            raise SystemExit  # ends the thread, which has no other way to stop

    watchdog, sampled = Watchdog(), FailsOnce()
    watchdog.watch(sampled)
    with pytest.raises(HelperError, match="its thread died"):
        asyncio.run(asyncio.wait_for(monitor_watchdog(watchdog), 30))
    assert sampled.sampled_again.wait(30)
    sampled.thread.join(30)  # or its end is reported in another test


def site_of(server):
    """The child that holds the site's port."""
    children = psutil.Process(server.process.pid).children()
    ports = {each.laddr.port: child for child in children for each in child.net_connections()}
    return ports[server.web_port]


def test_site_is_restarted_when_it_freezes_or_dies_and_ends_with_the_server(start_server):
    server = start_server("--limit", "frozen_s=2", web=True, cold=True)
    visitor = Visitor(server)
    assert visitor.get("/").status == 200

    site_of(server).suspend()
    cup = server.begin("house/greedy", "house/random")
    wait_until(lambda: "Restarting the site: its process froze" in server.log())
    with pytest.raises(UnavailableError, match="arena status"):
        check_grpc(Endpoint(server.address))
    assert len(server.matches(cup)) == 2
    assert visitor.json(f"/api/v1/tournaments/{cup}")["state"] == "finished"

    site_of(server).kill()
    wait_until(lambda: "died with status -9" in " ".join(server.organiser.status().troubles))
    assert "arena_troubles 1.0" in visitor.get("/metrics").text

    site = site_of(server)
    server.kill()
    wait_until(lambda: not site.is_running() or site.status() == psutil.STATUS_ZOMBIE)
