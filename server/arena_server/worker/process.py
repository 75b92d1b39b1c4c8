"""The worker process: it takes tasks from Temporal for as long as its sandbox works."""

import asyncio
import itertools
import logging
import secrets
import socket
from collections.abc import Iterator
from contextlib import AsyncExitStack, aclosing, closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

import filelock

from arena.endpoint import Endpoint
from arena.errors import ArenaError, TooSlowError, UnavailableError
from arena.v1.workers_pb2 import CheckInResponse
from arena.values import Worker
from arena_core.base.limits import Limits
from arena_core.referee.clock import RefereeClock
from arena_core.seats.house import HouseBots
from arena_server.base.config import SandboxKind
from arena_server.base.signals import stop_signal
from arena_server.base.supervision import Supervisor, referee_monitors
from arena_server.cluster.temporal import TemporalAddress
from arena_server.cluster.worker_registry import CHECK_IN_S
from arena_server.execution.bundle_store import BundleStore
from arena_server.execution.host import BotHost
from arena_server.sandbox.choice import open_sandbox
from arena_server.worker.activities import WorkerActivities
from arena_server.worker.poller import TaskPoller
from arena_server.worker.server_client import ServerClient

logger = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class WorkerConfig:
    endpoint: Endpoint
    temporal: TemporalAddress
    data: Path
    sandbox: SandboxKind
    oci_runtime: str | None
    tables: int | None


def run(config: WorkerConfig) -> None:
    """Works until SIGINT or SIGTERM, and then finishes its tables. A second signal drops them."""
    # It prints a traceback for every cancelled or failed task; `WorkerActivities` logs the cause.
    logging.getLogger("temporalio.activity").setLevel(logging.ERROR)
    with _own_folder(config.data) as (number, folder), suppress(asyncio.CancelledError):
        asyncio.run(_work(config, number, folder))


async def _work(config: WorkerConfig, number: int, folder: Path) -> None:
    main = asyncio.current_task()
    assert main is not None
    stopping = stop_signal(on_second=main.cancel)
    name = f"{socket.gethostname()}-{number + 1}-{secrets.token_hex(2)}"
    placeholder = Worker(name=name, machine="", cpus=0, tables=0, busy=0, trouble="it is starting")
    async with aclosing(ServerClient(config.endpoint, BundleStore(folder / "bundles"))) as server:
        settings = await server.check_in(placeholder, leaving=True)
        while not stopping.is_set():
            limits, clock = Limits.parse(settings.limits), RefereeClock()
            async with AsyncExitStack() as stack:
                sandbox = await open_sandbox(config.sandbox, folder, limits, config.oci_runtime)
                stack.push_async_callback(sandbox.close)
                house = stack.enter_context(closing(HouseBots(clock)))
                monitors = referee_monitors(house, limits.frozen_s)
                await stack.enter_async_context(Supervisor().running(monitors))
                # Workers that share a folder take different CPUs, so that they can share a machine.
                host = BotHost(sandbox, server.program, config.tables, clock, limits, index=number)
                activities = WorkerActivities(name, server, host, house)
                poller = TaskPoller(config.temporal, settings.task_queue, activities)
                stack.push_async_callback(poller.abandon)
                logger.info("Worker %s is ready. Tables: %d.", name, host.tables)
                settings = await _poll_until_changed(settings, name, server, host, poller, stopping)
        with suppress(ArenaError):
            await server.check_in(placeholder, leaving=True)


async def _poll_until_changed(
    settings: CheckInResponse,
    name: str,
    server: ServerClient,
    host: BotHost,
    poller: TaskPoller,
    stopping: asyncio.Event,
) -> CheckInResponse:
    """Works until it is stopped or the server sends new settings, and returns the latest.

    They change when the server restarts with other limits, or in another data folder.
    """
    latest = settings
    while True:
        worker = await host.describe(name)
        if worker.trouble is None:
            worker = replace(worker, cpu_clock_refusal=await host.sandbox.cpu_clock_refusal())
        if ending := stopping.is_set() or latest != settings:
            if poller.is_over:
                return latest
            aim = "to stop" if stopping.is_set() else "to take up the server's new settings"
            worker = replace(worker, trouble=f"it is finishing its tables, {aim}")
        await poller.set_polling(enabled=worker.trouble is None)
        with suppress(UnavailableError, TooSlowError):
            latest = await server.check_in(
                replace(worker, trouble=worker.trouble or poller.trouble)
            )
        if ending or latest == settings:
            with suppress(TimeoutError):
                async with asyncio.timeout(CHECK_IN_S):
                    await (poller.ended() if ending else stopping.wait())


@contextmanager
def _own_folder(data: Path) -> Iterator[tuple[int, Path]]:
    """The first that no other worker is using. A restart finds its bundles and its leftovers."""
    for number in itertools.count():
        folder = data / f"worker-{number + 1}"
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        try:
            lock = filelock.FileLock(folder / "worker.lock").acquire(blocking=False)
        except filelock.Timeout:
            continue
        with lock:
            yield number, folder
        return
