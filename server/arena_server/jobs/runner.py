"""Runs jobs: on a worker if it can, or else here, from taking a table to storing the matches."""

from collections import defaultdict
from contextlib import AbstractAsyncContextManager
from dataclasses import dataclass, field
from functools import partial

from arena.values import BotKind
from arena_core.base.limits import Limits
from arena_core.base.names import SEARCH, kind_of
from arena_core.referee.seat import Seat
from arena_core.seats.house import House
from arena_core.seats.stdio import Excuse
from arena_server.cluster.cluster import Cluster
from arena_server.execution.claim import Ticket
from arena_server.execution.host import Host
from arena_server.execution.job import Sitting, cause_of
from arena_server.execution.live_matches import Stage
from arena_server.execution.table_pool import Priority, Tables
from arena_server.jobs import queries
from arena_server.jobs.attempts import Ledger
from arena_server.remote.registry import Lobby
from arena_server.remote.seat import Attendance, RemoteSeat
from arena_server.store.database import Store

# A table of quick house bots never waits, so more of them would only slow the others' turns.
_HOUSE_TABLES = 2


@dataclass
class _PairingMemory:
    """What the jobs of one pairing share, by bot."""

    attendances: dict[str, Attendance] = field(default_factory=dict)
    excuses: defaultdict[str, Excuse] = field(default_factory=lambda: defaultdict(Excuse))


class Runner:
    def __init__(
        self,
        store: Store,
        lobby: Lobby,
        host: Host,
        house: House,
        cluster: Cluster,
        stage: Stage,
        limits: Limits,
    ) -> None:
        self.ledger = Ledger(store, limits)
        self._store = store
        self._cluster = cluster
        self._stage = stage
        self._lobby = lobby
        self._host = host
        self._house = house
        self._limits = limits
        self._open_tables = Tables(limits.open_tables)
        self._house_tables = Tables(_HOUSE_TABLES)
        self._memories: dict[int, defaultdict[int, _PairingMemory]] = {}

    async def run(self, ticket: Ticket, *, resumed: bool) -> bool:
        """Makes one attempt at a job, and returns whether its matches are now stored.

        `resumed` says that the tournament was created under an earlier server.
        """
        priority = Priority.PRACTICE if ticket.practice else Priority.TOURNAMENT
        # A remote bot's stream ends here, so its jobs stay here.
        if self._cluster.in_use and BotKind.REMOTE not in map(kind_of, ticket.bots):
            await self._cluster.play(ticket.job_id, priority)
            return await self._store.read(queries.is_stored, ticket.job_id)
        async with self._table_for(ticket, priority) as number:
            claim = await self.ledger.claim(ticket.job_id)
            if claim is None:
                return False
            memories = self._memories.setdefault(ticket.tournament_id, defaultdict(_PairingMemory))
            memory = memories[ticket.pairing_id]
            remote_seat = partial(self._remote_seat, ticket, memory, resumed)
            sitting = Sitting(self._host, self._house, number, remote_seat, memory.excuses)
            try:
                with self._stage.table() as show:
                    played = await sitting.play(claim, show)
            except Exception as error:
                await self.ledger.fail(claim.job_id, claim.attempt, cause_of(error))
                return False
        return await self.ledger.store(claim, played)

    def forget(self, tournament_id: int) -> None:
        """Drops what was kept for the pairings of a round that is over."""
        self._memories.pop(tournament_id, None)

    def _table_for(self, ticket: Ticket, priority: Priority) -> AbstractAsyncContextManager[int]:
        kinds = set(map(kind_of, ticket.bots))
        if BotKind.HOSTED in kinds:
            return self._host.table(priority)
        on_the_loop = kinds == {BotKind.HOUSE} and SEARCH not in ticket.bots
        never_waits = on_the_loop and not ticket.fixed_pace
        return (self._house_tables if never_waits else self._open_tables).take(priority)

    def _remote_seat(
        self, ticket: Ticket, memory: _PairingMemory, resumed: bool, bot: str, number: int
    ) -> Seat:
        if bot not in memory.attendances:
            grace_s = self._lobby.restart_grace_s() if resumed else 0.0
            remote, clock = self._lobby.bot(bot), self._host.clock
            memory.attendances[bot] = Attendance(remote, clock, self._limits.away_s, grace_s)
        return RemoteSeat(memory.attendances[bot], number, practice=ticket.practice)
