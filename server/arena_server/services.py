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
from arena_core.referee.clock import RefereeClock
from arena_core.seats.house import HouseBots
from arena_server.base.compute import ComputePool
from arena_server.base.config import Config
from arena_server.base.metrics import Metrics
from arena_server.cluster.cluster import Cluster
from arena_server.cluster.temporal import TemporalAddress
from arena_server.execution.bundle_store import BundleStore
from arena_server.execution.host import BotHost
from arena_server.execution.live_matches import LiveMatches
from arena_server.jobs import queries
from arena_server.jobs.attempts import JobAttempts
from arena_server.jobs.runner import JobRunner
from arena_server.remote.registry import RemoteBotRegistry
from arena_server.results import overview
from arena_server.results.rating_cache import RatingCache
from arena_server.sandbox.choice import identity_of, open_sandbox
from arena_server.store import bots, teams, versions
from arena_server.store.database import Store, open_store
from arena_server.store.tokens import TokenRegistry
from arena_server.tournaments.director import DirectorDeps
from arena_server.tournaments.directors import Directors
from arena_server.tournaments.updates import TournamentUpdates
from arena_server.uploads.receiver import UploadReceiver
from arena_server.uploads.trial_runner import TrialRunner

P = ParamSpec("P")


@dataclass(frozen=True, kw_only=True)
class Services:
    """What the gRPC API and the site work with."""

    limits: Limits
    store: Store
    tokens: TokenRegistry
    remote_bots: RemoteBotRegistry
    compute: ComputePool
    ratings: RatingCache
    updates: TournamentUpdates
    directors: Directors
    bundles: BundleStore
    uploads: UploadReceiver
    trials: TrialRunner
    live_matches: LiveMatches
    host: BotHost
    cluster: Cluster
    attempts: JobAttempts
    metrics: Metrics

    async def change_tournament(
        self, change: Callable[Concatenate[Session, P], int], /, *args: P.args, **kwargs: P.kwargs
    ) -> Tournament:
        """Stores a change that returns a tournament's id, and has its director follow it."""
        tournament_id = await self.store.write(change, *args, **kwargs)
        self.directors.changed(tournament_id)
        tournament = await self.store.read(overview.describe_by_id, tournament_id)
        return self.updates.with_trouble(tournament)

    async def status(self) -> Status:
        store, online = self.store, self.remote_bots.online()
        waiting, running = await store.read(queries.counts)
        return Status(
            version=version("scopone-arena"),
            uptime_s=(datetime.now(UTC) - self.remote_bots.opened_at).total_seconds(),
            workers=(await self.host.describe("server"), *self.cluster.workers.workers()),
            jobs_waiting=waiting,
            jobs_running=running,
            trials=len(await store.read(versions.pending)),
            bots=tuple(b for b in await store.read(bots.listed, None, online) if b.bot in online),
            troubles=tuple(filter(None, (store.trouble, self.host.trouble, self.cluster.trouble))),
        )


@asynccontextmanager
async def open_services(config: Config) -> AsyncIterator[Services]:
    """Opens the data folder. Tournaments go on only once `background_tasks` is entered."""
    async with AsyncExitStack() as stack:
        limits, clock = config.limits, RefereeClock()
        temporal = TemporalAddress.parse(config.temporal) if config.temporal else None
        store = stack.enter_context(open_store(config.data, config.database))
        compute, house = ComputePool(), HouseBots(clock)
        stack.callback(compute.close)
        stack.callback(house.close)
        await store.write(teams.ensure_built_in)
        await store.write(bots.ensure_house, house.offered)

        tokens = TokenRegistry(config.data, await store.read(teams.ordinary))
        bundles = BundleStore(config.data / "bundles")
        sandbox = await open_sandbox(config.sandbox, config.data, limits, config.oci_runtime)
        stack.push_async_callback(sandbox.close)
        host = BotHost(sandbox, bundles.program, config.tables, clock, limits)
        live_matches, remote_bots = LiveMatches(), RemoteBotRegistry(clock, limits)
        ratings = RatingCache(store, compute)
        cluster = Cluster(temporal, identity_of(config.data), live_matches)
        updates = TournamentUpdates(store, host, cluster)
        runner = JobRunner(store, remote_bots, host, house, cluster, live_matches, limits)
        directors = Directors(
            DirectorDeps(store, runner, compute, ratings, remote_bots, updates, limits)
        )
        trials = TrialRunner(store, host, cluster, directors.changed)
        uploads = UploadReceiver(
            store, bundles, cluster.workers if temporal else sandbox, trials, limits
        )
        stack.callback(uploads.close)
        yield Services(
            limits=limits,
            store=store,
            tokens=tokens,
            remote_bots=remote_bots,
            compute=compute,
            ratings=ratings,
            updates=updates,
            directors=directors,
            bundles=bundles,
            uploads=uploads,
            trials=trials,
            live_matches=live_matches,
            host=host,
            cluster=cluster,
            attempts=runner.attempts,
            metrics=Metrics(runner.attempts.counts),
        )


@asynccontextmanager
async def background_tasks(services: Services) -> AsyncIterator[None]:
    """Runs tournaments and trials. The next server redoes whatever is interrupted on exit."""
    parts = (services.directors, services.trials, services.metrics, services.ratings)
    tasks = [asyncio.create_task(part.run()) for part in parts]
    try:
        yield
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.wait(tasks)
