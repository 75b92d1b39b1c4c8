"""Runs jobs: on a worker if it can, or else here, from taking a table to storing the matches."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterable
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from functools import partial

from arena.values import BotKind, ClockKind
from arena_core.base.limits import Limits
from arena_core.base.names import SEARCHERS, kind_of
from arena_core.referee.seat import Seat
from arena_core.seats.house import HouseBots
from arena_server.cluster.cluster import Cluster
from arena_server.cluster.leases import WORKER_LOST
from arena_server.execution.claim import WaitingJob
from arena_server.execution.host import CPUS_A_TABLE, BotHost, cpus_for
from arena_server.execution.job import cause_of, run_job
from arena_server.execution.live_matches import LiveMatches
from arena_server.execution.table_pool import Priority, TablePool
from arena_server.jobs import queries
from arena_server.jobs.attempts import JobAttempts
from arena_server.remote.registry import RemoteBotRegistry
from arena_server.remote.seat import AbsenceAllowance, RemoteSeat
from arena_server.store.database import Store, StoreError

# A table of quick house bots never waits, so more of them would only slow the others' turns.
_HOUSE_TABLES = 2


@dataclass
class _PairingState:
    """What the jobs of one pairing share, by bot."""

    allowances: dict[str, AbsenceAllowance] = field(default_factory=dict)
    start_failures: dict[str, str] = field(default_factory=dict)


class JobRunner:
    def __init__(
        self,
        store: Store,
        remote_bots: RemoteBotRegistry,
        host: BotHost,
        house: HouseBots,
        cluster: Cluster,
        live_matches: LiveMatches,
        limits: Limits,
    ) -> None:
        self.attempts = JobAttempts(store, limits)
        self._store = store
        self._cluster = cluster
        self._live_matches = live_matches
        self._remote_bots = remote_bots
        self._host = host
        self._house = house
        self._limits = limits
        self._open_tables = TablePool(limits.open_tables)
        self._house_tables = TablePool(_HOUSE_TABLES)
        self._pairings: dict[int, defaultdict[int, _PairingState]] = {}

    async def run(self, job: WaitingJob, *, resumed: bool) -> bool:
        """Makes one attempt at a job, and returns whether its matches are now stored.

        `resumed` says that the tournament was created under an earlier server.
        """
        pairings = self._pairings.setdefault(job.tournament_id, defaultdict(_PairingState))
        pairing = pairings[job.pairing_id]
        with self.attempts.sharing(job.job_id, pairing.start_failures):
            # A remote bot is connected to this process, so its jobs can't go to a worker.
            if self._cluster.in_use and BotKind.REMOTE not in map(kind_of, job.bots):
                if job.priority is Priority.LADDER:
                    return await self._run_on_a_spare_table(job)
                return await self._run_on_a_worker(job)
            remote_seat = partial(self._remote_seat, job, pairing, resumed)
            async with self._table_for(job) as table:
                await self._host.clock.admission.room_for_table()
                if (claim := await self.attempts.claim(job.job_id)) is None:
                    return False
                try:
                    with self._live_matches.table(claim) as show:
                        result = await run_job(
                            self._host, self._house, table, claim, show, remote_seat
                        )
                except Exception as error:
                    await self.attempts.fail(claim.job_id, claim.attempt, cause_of(error))
                    return False
            return await self.attempts.store(claim, result)

    def tables(self, bots: Iterable[str], clock: ClockKind) -> int:
        """How many pairings of these bots it takes to keep every table busy."""
        if BotKind.HOSTED not in map(kind_of, bots):
            return 1  # a pairing that is cheap to start is split among the tables
        return self.hosted_tables(clock)

    def hosted_tables(self, clock: ClockKind) -> int:
        """How many jobs with a hosted bot can be played at once."""
        tables = self._cluster.workers.tables() or self._host.tables
        return tables * CPUS_A_TABLE // cpus_for(clock)

    def forget(self, tournament_id: int, but: Collection[int] = ()) -> None:
        """Drops what was kept for a tournament's pairings, but for those with these ids."""
        kept = self._pairings.pop(tournament_id, dict[int, _PairingState]())
        if still := {each: kept[each] for each in but if each in kept}:
            self._pairings[tournament_id] = defaultdict(_PairingState, still)

    def forget_pairing(self, tournament_id: int, pairing_id: int) -> None:
        if kept := self._pairings.get(tournament_id):
            kept.pop(pairing_id, None)

    async def _run_on_a_spare_table(self, job: WaitingJob) -> bool:
        async with self._cluster.spare.borrowed(cpus_for(job.clock), job.gives_way) as recalled:
            playing = asyncio.create_task(self._run_on_a_worker(job))
            playing.add_done_callback(lambda _: recalled.set())
            try:
                await recalled.wait()
                if playing.done():
                    return playing.result()
            finally:
                playing.cancel()
            await self._store.write_retrying(queries.interrupt, job.job_id)
            return False

    async def _run_on_a_worker(self, job: WaitingJob) -> bool:
        job_id, leases = job.job_id, self._cluster.leases
        try:
            await self._cluster.play(job_id, job.priority, cpus_for(job.clock))
            # After an outage, Temporal is done with a job that its worker may still be playing.
            if attempt := await self._store.read_unfiltered(queries.open_attempt, job_id):
                await leases.ended(job_id, attempt).wait()
                await self.attempts.fail(job_id, attempt, WORKER_LOST)  # if it is still open
            return await self._store.read_unfiltered(queries.is_stored, job_id)
        except StoreError:
            return False  # the director waits for the database, and looks again
        finally:
            leases.release(job_id)

    def _table_for(self, job: WaitingJob) -> AbstractAsyncContextManager[int]:
        kinds = set(map(kind_of, job.bots))
        if BotKind.HOSTED in kinds:
            return self._host.table(job.priority, cpus=cpus_for(job.clock), gives_way=job.gives_way)
        on_the_loop = kinds == {BotKind.HOUSE} and set(job.bots).isdisjoint(SEARCHERS)
        never_waits = on_the_loop and not job.fixed_pace
        return (self._house_tables if never_waits else self._open_tables).take(job.priority)

    def _remote_seat(
        self, job: WaitingJob, pairing: _PairingState, resumed: bool, bot: str, number: int
    ) -> Seat:
        if bot not in pairing.allowances:
            grace_s = self._remote_bots.restart_grace_s() if resumed else 0.0
            remote, clock = self._remote_bots.bot(bot), self._host.clock
            pairing.allowances[bot] = AbsenceAllowance(remote, clock, self._limits.away_s, grace_s)
        waits = job.priority is not Priority.TOURNAMENT  # behind the bot's turns in tournaments
        return RemoteSeat(pairing.allowances[bot], number, practice=waits)
