"""The Temporal activity: it runs a job or a trial through `execution`, as the server does."""

import asyncio
import logging
from contextlib import suppress
from functools import partial
from typing import Any

from temporalio import activity
from temporalio.exceptions import ApplicationError

from arena.errors import ArenaError
from arena.plain import from_plain
from arena_core.referee.public import ObservableMatch
from arena_core.referee.seat import HostError
from arena_core.seats.house import HouseBots
from arena_server.cluster.messages import write_public
from arena_server.cluster.workflows import ACTIVITY, HEARTBEAT_S, WorkerTask
from arena_server.execution.claim import JobClaim, JobResult
from arena_server.execution.host import BotHost
from arena_server.execution.job import cause_of, run_job
from arena_server.execution.table_pool import Priority
from arena_server.execution.trial import TrialConditions, run_trial
from arena_server.worker.server_client import ServerClient
from arena_server.worker.slots import TableSlots

_SHOW_S = 0.25
_UNWANTED = "Job %d, attempt %d is no longer wanted."

logger = logging.getLogger(__name__)


class WorkerActivities:
    def __init__(self, name: str, server: ServerClient, host: BotHost, house: HouseBots) -> None:
        self._slots = TableSlots(host.tables)
        self._name = name
        self._server = server
        self._host = host
        self._house = house
        self._running: set[asyncio.Task[Any]] = set()

    def reset_slots(self) -> TableSlots:
        self._slots = TableSlots(self._host.tables)
        return self._slots

    def cancel_all(self) -> None:
        """Temporal gives them to another worker."""
        for task in self._running:
            task.cancel()

    @activity.defn(name=ACTIVITY)
    async def run_task(self, task: WorkerTask) -> None:
        heartbeat, work = asyncio.create_task(_heartbeat()), asyncio.create_task(self._run(task))
        self._running.add(work)
        try:
            # Temporal cancels an activity whose heartbeats it has missed, also through its own
            # outage. Only the server knows whether the work is still wanted.
            while not work.done():
                with suppress(asyncio.CancelledError):
                    await asyncio.wait([work])
            work.result()
        except Exception as error:
            logger.warning("A task failed: %s.", (cause := cause_of(error)).rstrip("."))
            raise ApplicationError(cause) from None
        finally:
            heartbeat.cancel()
            self._running.discard(work)

    async def _run(self, task: WorkerTask) -> None:
        # Rather than wait for this machine's sandbox, leave the task to another worker.
        if trouble := await self._host.sandbox.trouble():
            raise HostError(trouble)
        if task.job_id is not None:
            with self._slots.using(task.cpus):
                await self._play(task.job_id, task.cpus)
        elif task.version_id is not None:
            logger.info("Trying upload %s.", task.sha256[:12])
            report = partial(self._server.report, task.version_id)
            await run_trial(
                self._host, task.sha256, from_plain(TrialConditions, task.trial), report
            )

    async def _play(self, job_id: int, cpus: int) -> None:
        async with self._host.table(Priority.TOURNAMENT, cpus=cpus) as table:
            claim = await self._server.claim(job_id, retry=activity.info().attempt > 1)
            if claim is None:
                return
            facts = {"job": job_id, "attempt": claim.attempt}
            logger.info("Playing job %d, attempt %d.", job_id, claim.attempt, extra=facts)
            try:
                result = await self._play_while_wanted(claim, table)
            except asyncio.CancelledError:
                logger.info(_UNWANTED, job_id, claim.attempt, extra=facts)
                raise
            except Exception as error:
                await self._server.fail(claim, cause := cause_of(error))
                raise HostError(cause) from None
        if result is None or not await self._server.return_job(claim, result, self._name):
            logger.info(_UNWANTED, job_id, claim.attempt, extra=facts)

    async def _play_while_wanted(self, claim: JobClaim, table: int) -> JobResult | None:
        unsent: list[ObservableMatch] = []
        playing = asyncio.create_task(run_job(self._host, self._house, table, claim, unsent.append))
        try:
            while not playing.done():
                await asyncio.wait([playing], timeout=_SHOW_S)
                del unsent[:-2]  # the match being played, and the end of the one before
                matches = [write_public(each.label.id, each.public()) for each in unsent]
                del unsent[:-1]
                with suppress(ArenaError):  # the game goes on while the server is away
                    if not await self._server.show(claim, matches):
                        return None
            return playing.result()
        finally:
            playing.cancel()
            await asyncio.wait([playing])


async def _heartbeat() -> None:
    while True:
        activity.heartbeat()
        await asyncio.sleep(HEARTBEAT_S)
