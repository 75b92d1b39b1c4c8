"""Drives one tournament from its first entry to its last round.

A director keeps nothing that the database lacks. Each time it wakes it reads where the tournament
stands and takes the next step, so a restart, an organiser's act and a finished job are all alike.
"""

import asyncio
import logging
import time
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from secrets import randbits

from sqlmodel import Session

from arena.values import Rating, TournamentState
from arena_core.base.limits import Limits
from arena_core.base.tasks import is_set_within
from arena_core.formats.interface import Round
from arena_core.formats.registry import FORMATS, is_continuous
from arena_server.base.compute import ComputePool
from arena_server.base.supervision import Supervisor
from arena_server.execution.claim import WaitingJob
from arena_server.jobs import queries
from arena_server.jobs.runner import JobRunner
from arena_server.remote.registry import RemoteBotRegistry
from arena_server.results import overview
from arena_server.results.rating_cache import RatingCache
from arena_server.store import tournaments
from arena_server.store.database import Store, StoreError, read_only
from arena_server.store.models import TournamentRow, utc_now
from arena_server.tournaments import lifecycle, open_rounds, reveals, rounds
from arena_server.tournaments.arrivals import Arrivals
from arena_server.tournaments.refits import Refitter
from arena_server.tournaments.updates import TournamentUpdates

_JOBS_AT_ONCE = 2048
_PRACTICE_JOBS_AT_ONCE = 2
_SMALL_FIELD = 32
_RETRY_S = 1.0
# asyncio sleeps on the monotonic clock, which ignores changes to the date and system suspend.
_LONGEST_SLEEP_S = 30.0

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class DirectorDeps:
    """What every director works with."""

    store: Store
    runner: JobRunner
    compute: ComputePool
    ratings: RatingCache
    remote_bots: RemoteBotRegistry
    updates: TournamentUpdates
    supervisor: Supervisor
    limits: Limits
    arrivals: Arrivals


class Director:
    def __init__(self, tournament_id: int, deps: DirectorDeps) -> None:
        self._id = tournament_id
        self._deps = deps
        self._woken = asyncio.Event()
        self._jobs: dict[int, asyncio.Task[bool]] = {}
        self._jobs_are_of: tuple[int, int] | None = None
        """The round, and the count of replays, that the running jobs belong to."""
        self._refill_at = 0
        self._field_due_s = 0.0
        """When a continuous tournament's field is next compared with the arena's bots."""
        self._refitter: Refitter | None = None

    def wake(self) -> None:
        self._field_due_s = 0.0
        self._woken.set()

    def bots_changed(self) -> None:
        if self._refitter:  # only a continuous tournament follows them
            self.wake()

    def restart_pairing(self, pairing_id: int, job_ids: Iterable[int]) -> None:
        """Stops its jobs, which then start again, with no memory of absences or failed starts."""
        self._deps.runner.forget_pairing(self._id, pairing_id)
        for task in filter(None, map(self._jobs.get, job_ids)):
            task.cancel()

    async def run(self) -> None:
        """Returns when the tournament is over."""
        try:
            while True:
                self._woken.clear()
                try:
                    row = await self._deps.store.read_unfiltered(tournaments.get, self._id)
                    if TournamentState(row.state).over:
                        return
                    sleep_s = await self._step(row)
                except tournaments.TournamentDeletedError:
                    return
                except StoreError:
                    sleep_s = _RETRY_S
                except Exception as error:
                    part = f"the director of tournament {self._id}"
                    sleep_s = self._deps.supervisor.report(part, error)
                await is_set_within(self._woken, min(sleep_s, _LONGEST_SLEEP_S))
        finally:
            await self._stop_jobs()

    async def _step(self, row: TournamentRow) -> float:
        """Does what is due, and returns the seconds until something else may be."""
        continuous = is_continuous(row.settings)
        if self._jobs_are_of != (now_of := (0 if continuous else row.round, row.replays)):
            await self._stop_jobs()
            self._jobs_are_of = now_of
        if row.state == TournamentState.OPEN:
            return await self._follow_schedule(row)
        if continuous:
            return await self._play_continuously(row)
        if row.state == TournamentState.PAUSED or reveals.awaits_reveal(row):
            return _LONGEST_SLEEP_S
        if not row.round_closed:
            return await self._play_round(row)
        if row.round == 0:
            arriving = self._awaits_arrivals(row)
            if not await self._deps.store.write_retrying(
                rounds.confirm_versions, self._id, arriving, self._deps.limits
            ):
                self._deps.updates.changed(self._id)
                return _RETRY_S if arriving else _LONGEST_SLEEP_S
        if (pause_s := _seconds_until(row.next_round_at)) > 0:
            field = await self._deps.store.read_unfiltered(tournaments.active, row)
            if len(field) >= 2:  # or there is no round to wait for
                return pause_s
        await self._pair_round(row)
        return 0

    def _awaits_arrivals(self, row: TournamentRow) -> bool:
        """A practice match has no deadline to meet, and should not wait for rivals' uploads."""
        is_practice = row.challenger_id is not None
        return not is_practice and self._deps.arrivals.any_by(row.closes_at or row.starts_at)

    async def _follow_schedule(self, row: TournamentRow) -> float:
        deps = self._deps
        due = row.starts_at if row.entries_closed else row.closes_at or row.starts_at
        if due is None:
            return _LONGEST_SLEEP_S
        if (wait_s := _seconds_until(due)) > 0:
            return wait_s
        missed = due < deps.remote_bots.opened_at
        if missed and row.settings.auto_enter and (grace_s := deps.remote_bots.restart_grace_s()):
            return grace_s  # only bots that have found the restarted server can be entered
        online = deps.remote_bots.online()
        await deps.store.write_retrying(
            lifecycle.apply_schedule, self._id, online, deps.limits, self._awaits_arrivals(row)
        )
        deps.updates.changed(self._id)
        return _RETRY_S if row.reason else 0

    async def _pair_round(self, row: TournamentRow) -> None:
        deps = self._deps
        if row.round == 0:
            await deps.store.write_retrying(rounds.seed, self._id, await self._ratings(row))
        before = await deps.store.read_unfiltered(rounds.next_input, self._id)
        before = replace(before, tables=deps.runner.tables(before.active, before.settings.clock))
        paired = Round((), ())
        plan: Sequence[Round] = ()
        if len(before.active) >= 2:
            paired, plan = await deps.compute.run(FORMATS[before.settings.format].pair, before)
        if await deps.store.write_retrying(
            rounds.open_round, self._id, before, paired, plan, deps.limits
        ):
            length = FORMATS[before.settings.format].revised_length(before, paired)
            about = {"tournament": row.name, "round": before.round}
            logger.info('"%s": round %d of %d.', row.name, before.round, length, extra=about)
        deps.updates.changed(self._id)

    async def _play_round(self, row: TournamentRow) -> float:
        deps = self._deps
        most = _JOBS_AT_ONCE if row.challenger_id is None else _PRACTICE_JOBS_AT_ONCE
        running = set(self._jobs)
        waiting_jobs, complete = await deps.store.read_unfiltered(_round_so_far, row, most)
        if complete:
            rated = await self._ratings(row)
            await deps.store.write_retrying(rounds.close_round, self._id, rated, deps.limits)
            deps.updates.changed(self._id)
            return 0
        self._refill_at = most // 2 if len(waiting_jobs) == most else 0
        self._start_jobs(row, (job for job in waiting_jobs if job.job_id not in running))
        return _LONGEST_SLEEP_S

    async def _play_continuously(self, row: TournamentRow) -> float:
        """Pairs for each table that is free, and waits for no round to end."""
        deps, ends_at = self._deps, row.settings.ends_at
        online, tables = deps.remote_bots.online(), deps.runner.hosted_tables(row.settings.clock)
        if self._refitter is None:
            self._refitter = Refitter(
                self._id, deps.store, deps.compute, deps.supervisor, self._woken.set
            )
        if ends_at and _seconds_until(ends_at) <= 0:
            await self._stop_jobs()
            await self._refitter.fit()
            await deps.store.write_retrying(open_rounds.end, self._id, deps.limits)
            deps.updates.changed(self._id)
            return 0
        self._refitter.start()
        if time.monotonic() >= self._field_due_s:
            self._field_due_s = time.monotonic() + _LONGEST_SLEEP_S
            await deps.store.write_retrying(open_rounds.update_field, self._id, online, deps.limits)
        if row.state == TournamentState.RUNNING:
            pairs = await self._choose(online, tables)
            await deps.store.write_retrying(open_rounds.advance, self._id, pairs)
            running, self._refill_at = set(self._jobs), _JOBS_AT_ONCE
            waiting_jobs = await deps.store.read_unfiltered(queries.waiting, row, _JOBS_AT_ONCE)
            deps.runner.forget(self._id, but=[job.pairing_id for job in waiting_jobs])
            self._start_jobs(row, (job for job in waiting_jobs if job.job_id not in running))
        deps.updates.changed(self._id)
        return _seconds_until(ends_at) if ends_at else _LONGEST_SLEEP_S

    async def _choose(self, online: Mapping[str, int], tables: int) -> list[tuple[int, int]]:
        """In another process if the field is large, as it would hold the GIL."""
        store, asked = self._deps.store, (self._id, online, tables, randbits(64))
        if (await store.read(overview.describe_by_id, self._id)).entrants <= _SMALL_FIELD:
            return await store.read(open_rounds.choose, *asked)
        return await self._deps.compute.run(read_only, store.url, open_rounds.choose, *asked)

    def _start_jobs(self, row: TournamentRow, waiting_jobs: Iterable[WaitingJob]) -> None:
        # Not `started_at`: a run that was missed starts before its bots have found this server.
        resumed = row.created_at < self._deps.remote_bots.opened_at
        for waiting_job in waiting_jobs:
            self._start_job(waiting_job, resumed)

    def _start_job(self, waiting_job: WaitingJob, resumed: bool) -> None:
        def ended(task: asyncio.Task[bool]) -> None:
            del self._jobs[waiting_job.job_id]
            self._deps.updates.changed(self._id)
            if self._refitter:
                self._refitter.results_changed()
            if not task.cancelled() and (error := task.exception()):
                self._deps.supervisor.report(f"a job of tournament {self._id}", error)
                asyncio.get_running_loop().call_later(_RETRY_S, self.wake)
            elif task.cancelled() or not task.result() or len(self._jobs) <= self._refill_at:
                self._woken.set()

        task = asyncio.create_task(self._deps.runner.run(waiting_job, resumed=resumed))
        self._jobs[waiting_job.job_id] = task
        task.add_done_callback(ended)

    async def _stop_jobs(self) -> None:
        running = list(self._jobs.values())
        for task in running:
            task.cancel()
        await asyncio.gather(*running, return_exceptions=True)
        self._deps.runner.forget(self._id)
        if self._refitter:
            await self._refitter.stop()

    async def _ratings(self, row: TournamentRow) -> Sequence[Rating]:
        return await self._deps.ratings.fitted(row.pool) if row.pool else ()


def _round_so_far(session: Session, row: TournamentRow, most: int) -> tuple[list[WaitingJob], bool]:
    return queries.waiting(session, row, most), rounds.is_round_complete(session, row)


def _seconds_until(moment: datetime | None) -> float:
    return (moment - utc_now()).total_seconds() if moment else 0.0
