"""The parts of a running arena, and the one place where they are put together."""

import asyncio
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from typing import Concatenate, ParamSpec

from sqlmodel import Session

from arena.values import Status, Tournament
from arena_core.base.limits import Limits
from arena_core.referee.clock import FairClock
from arena_core.seats.house import House
from arena_server.base.compute import Compute
from arena_server.base.config import Config
from arena_server.base.metrics import Metrics
from arena_server.cluster.cluster import Cluster
from arena_server.cluster.temporal import Temporal
from arena_server.execution.bundle_store import Shelf
from arena_server.execution.host import Host
from arena_server.execution.live_matches import Stage
from arena_server.jobs import queries
from arena_server.jobs.attempts import Ledger
from arena_server.jobs.runner import Runner
from arena_server.remote.registry import Lobby
from arena_server.results.rating_cache import RatingBook
from arena_server.sandbox.choice import identity_of, open_sandbox
from arena_server.store import bots, teams, tournaments, versions
from arena_server.store.database import Store, open_store
from arena_server.store.tokens import Tokens
from arena_server.tournaments.director import Staff
from arena_server.tournaments.directors import Office
from arena_server.tournaments.updates import News
from arena_server.uploads.receiver import Intake
from arena_server.uploads.trial_runner import Examiner

P = ParamSpec("P")


@dataclass(frozen=True, kw_only=True)
class Services:
    """What the edges work with."""

    limits: Limits
    store: Store
    tokens: Tokens
    lobby: Lobby
    compute: Compute
    ratings: RatingBook
    news: News
    office: Office
    shelf: Shelf
    intake: Intake
    examiner: Examiner
    stage: Stage
    host: Host
    cluster: Cluster
    ledger: Ledger
    metrics: Metrics

    async def change_tournament(
        self, change: Callable[Concatenate[Session, P], int], /, *args: P.args, **kwargs: P.kwargs
    ) -> Tournament:
        """Stores a change that returns a tournament's id, and has its director follow it."""
        tournament_id = await self.store.write(change, *args, **kwargs)
        self.office.changed(tournament_id)
        tournament = await self.store.read(tournaments.describe_by_id, tournament_id)
        return self.news.with_trouble(tournament)

    async def status(self) -> Status:
        store, online = self.store, self.lobby.online()
        waiting, running = await store.read(queries.counts)
        return Status(
            version=version("scopone-arena"),
            uptime_s=(datetime.now(UTC) - self.lobby.opened_at).total_seconds(),
            workers=(await self.host.describe("server"), *self.cluster.roster.workers()),
            jobs_waiting=waiting,
            jobs_running=running,
            trials=len(await store.read(versions.pending)),
            bots=tuple(b for b in await store.read(bots.listed, None, online) if b.bot in online),
            troubles=tuple(filter(None, (store.trouble, self.host.trouble, self.cluster.trouble))),
        )


@asynccontextmanager
async def open_services(config: Config) -> AsyncIterator[Services]:
    """Opens the data folder. Tournaments go on only once `directing` is entered."""
    async with AsyncExitStack() as stack:
        limits, clock = config.limits, FairClock()
        temporal = Temporal.parse(config.temporal) if config.temporal else None
        store = stack.enter_context(open_store(config.data, config.database))
        compute, house = Compute(), House(clock)
        stack.callback(compute.close)
        stack.callback(house.close)
        await store.write(teams.ensure_built_in)
        await store.write(bots.ensure_house, house.offered)

        tokens = Tokens(config.data, await store.read(teams.ordinary))
        shelf = Shelf(config.data / "bundles")
        sandbox = await open_sandbox(config.sandbox, config.data, limits, config.oci_runtime)
        stack.push_async_callback(sandbox.close)
        host = Host(sandbox, shelf.program, config.tables, clock, limits)
        stage, lobby, ratings = Stage(), Lobby(clock, limits), RatingBook(store, compute)
        cluster = Cluster(temporal, identity_of(config.data), stage)
        news = News(store, host, cluster)
        runner = Runner(store, lobby, host, house, cluster, stage, limits)
        office = Office(Staff(store, runner, compute, ratings, lobby, news, limits))
        examiner = Examiner(store, host, cluster, office.changed)
        intake = Intake(store, shelf, cluster.roster if temporal else sandbox, examiner, limits)
        stack.callback(intake.close)
        yield Services(
            limits=limits,
            store=store,
            tokens=tokens,
            lobby=lobby,
            compute=compute,
            ratings=ratings,
            news=news,
            office=office,
            shelf=shelf,
            intake=intake,
            examiner=examiner,
            stage=stage,
            host=host,
            cluster=cluster,
            ledger=runner.ledger,
            metrics=Metrics(runner.ledger.counts),
        )


@asynccontextmanager
async def directing(services: Services) -> AsyncIterator[None]:
    """Runs tournaments and trials. What leaving interrupts, the next server does again."""
    parts = (services.office, services.examiner, services.metrics, services.ratings)
    tasks = [asyncio.create_task(part.run()) for part in parts]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
