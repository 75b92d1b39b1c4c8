"""The parts of a running arena, and the one place where they are put together."""

from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import AsyncExitStack, asynccontextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import partial
from importlib.metadata import version
from typing import Concatenate, ParamSpec

from nacl.signing import SigningKey
from sqlmodel import Session

from arena.values import Hosting, Role, Status, Tournament, Worker
from arena_core.base.limits import Limits
from arena_core.referee.clock import RefereeClock
from arena_core.seats.house import HouseBots
from arena_server.base.compute import ComputePool
from arena_server.base.config import Config
from arena_server.base.data_folder import RESTORED_FILE
from arena_server.base.metrics import Metrics
from arena_server.base.signing_key import signing_key_in
from arena_server.base.supervision import PoolMonitor, Supervised, Supervisor, referee_monitors
from arena_server.base.timed_cache import TimedCache
from arena_server.cluster.cluster import Cluster
from arena_server.cluster.temporal import TemporalAddress
from arena_server.execution.bundle_store import BundleStore
from arena_server.execution.host import BotHost
from arena_server.execution.live_matches import LiveMatches
from arena_server.jobs import queries
from arena_server.jobs.attempts import JobAttempts
from arena_server.jobs.runner import JobRunner
from arena_server.remote.registry import RemoteBotRegistry
from arena_server.results import overview, packed
from arena_server.results.rating_cache import RatingCache, fit_elsewhere
from arena_server.results.rating_views import RatingViews
from arena_server.results.reader import CallerReader
from arena_server.results.standings_cache import StandingsCache
from arena_server.sandbox.choice import identity_of, open_sandbox
from arena_server.store import assistants, bots, embargoes, teams, versions
from arena_server.store.database import Store, open_store
from arena_server.store.tokens import TokenRegistry
from arena_server.tournaments import repairs
from arena_server.tournaments.arrivals import Arrivals
from arena_server.tournaments.director import DirectorDeps
from arena_server.tournaments.directors import Directors
from arena_server.tournaments.updates import TournamentUpdates
from arena_server.uploads.receiver import UploadReceiver
from arena_server.uploads.trial_runner import TrialRunner

P = ParamSpec("P")

_HOSTING_KEPT_S = 1.0


@dataclass(frozen=True, kw_only=True)
class Services:
    """What the gRPC API works with."""

    limits: Limits
    private_practice: bool
    store: Store
    tokens: TokenRegistry
    signing_key: SigningKey
    remote_bots: RemoteBotRegistry
    compute: ComputePool
    ratings: RatingViews
    standings: StandingsCache[bytes]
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
    readers: Mapping[Role, CallerReader]
    recent_hosting: TimedCache[Hosting]
    """Finding it out takes calls to Docker, which callers must not be able to multiply."""
    supervisor: Supervisor
    background: Mapping[str, Supervised]
    """For the supervisor to run. The next server redoes whatever is interrupted on exit."""

    async def change_tournament(
        self, change: Callable[Concatenate[Session, P], int], /, *args: P.args, **kwargs: P.kwargs
    ) -> Tournament:
        """Stores a change that returns a tournament's id, and has its director follow it."""
        tournament_id = await self.store.write(change, *args, **kwargs)
        self.directors.changed(tournament_id)
        tournament = await self.store.read(overview.describe_by_id, tournament_id)
        return self.updates.with_trouble(tournament)

    async def status(self) -> Status:
        jobs = await self.store.read_unfiltered(queries.counts)
        return await self._status(await self.host.describe("server"), jobs)

    async def exposition(self) -> bytes:
        """The metrics. None describes the server's own sandbox, so Docker is not asked."""
        own = Worker(
            name="server",
            machine="",
            cpus=0,
            tables=0,
            busy=0,
            trouble=None,
            runtimes=(),
            load=self.host.clock.load(),
        )
        status = await self._status(own, await self.store.read(queries.counts))
        return self.metrics.exposition(status, await self.store.read(embargoes.any_in_force))

    async def _status(self, own: Worker, jobs: tuple[int, int]) -> Status:
        store, online = self.store, self.remote_bots.online()
        waiting, running = jobs
        holdups = (store.trouble, self.host.trouble, self.cluster.trouble)
        return Status(
            version=version("scopone-arena"),
            uptime_s=(datetime.now(UTC) - self.remote_bots.opened_at).total_seconds(),
            workers=(own, *self.cluster.workers.workers()),
            jobs_waiting=waiting,
            jobs_running=running,
            trials=len(await store.read(versions.pending)),
            bots=tuple(b for b in await store.read(bots.listed, None, online) if b.bot in online),
            troubles=(*filter(None, holdups), *self.supervisor.troubles),
        )


@asynccontextmanager
async def open_services(config: Config) -> AsyncIterator[Services]:
    """Opens the data folder. Tournaments go on only once `Services.background` runs."""
    async with AsyncExitStack() as stack:
        limits, clock = config.limits, RefereeClock()
        temporal = TemporalAddress.parse(config.temporal) if config.temporal else None
        store = stack.enter_context(open_store(config.data, config.database))
        compute, house = ComputePool(), HouseBots(clock)
        stack.callback(compute.close)
        stack.callback(house.close)
        await store.write(teams.ensure_built_in)
        await store.write(bots.ensure_house, house.offered)
        if (restored := config.data / RESTORED_FILE).exists():
            await store.write(repairs.deal_anew_after_restore)
            restored.unlink()

        tokens = TokenRegistry(
            config.data, await store.read(teams.ordinary), await store.read(assistants.rows)
        )
        bundles = BundleStore(config.data / "bundles")
        sandbox = await open_sandbox(config.sandbox, config.data, limits, config.oci_runtime)
        stack.push_async_callback(sandbox.close)
        host = BotHost(sandbox, bundles.program, config.tables, clock, limits)
        live_matches, remote_bots = LiveMatches(), RemoteBotRegistry(clock, limits)
        ratings = RatingCache(store, partial(fit_elsewhere, store, compute))
        cluster = Cluster(temporal, identity_of(config.data), live_matches)
        updates = TournamentUpdates(store, host, cluster)
        runner = JobRunner(store, remote_bots, host, house, cluster, live_matches, limits)
        supervisor, arrivals = Supervisor(), Arrivals()
        directors = Directors(
            DirectorDeps(
                store, runner, compute, ratings, remote_bots, updates, supervisor, limits, arrivals
            )
        )
        trials = TrialRunner(store, host, cluster, limits, directors.changed)
        uploads = UploadReceiver(
            store, bundles, cluster.workers if temporal else sandbox, trials, arrivals, limits
        )
        stack.callback(uploads.close)
        metrics = Metrics(runner.attempts.counts)
        pools = {
            "the pairing and rating processes": compute,
            "the upload packer": uploads.packer,
        }
        background: dict[str, Supervised] = {
            "the tournament directors": directors.run,
            "the trial runner": trials.run,
            "the lag sampler": metrics.run,
            "the first fit of the ratings": ratings.run,
            "the renewal of the database lock": store.renew_lock,
            **{name: PoolMonitor(p, limits.frozen_s).run for name, p in pools.items()},
            **referee_monitors(house, limits.frozen_s),
        }
        yield Services(
            limits=limits,
            private_practice=config.private_practice,
            store=store,
            tokens=tokens,
            signing_key=signing_key_in(config.data),
            remote_bots=remote_bots,
            compute=compute,
            ratings=RatingViews(ratings),
            standings=StandingsCache(packed.standings_response),
            updates=updates,
            directors=directors,
            bundles=bundles,
            uploads=uploads,
            trials=trials,
            live_matches=live_matches,
            host=host,
            cluster=cluster,
            attempts=runner.attempts,
            metrics=metrics,
            readers={role: CallerReader(store, compute) for role in Role},
            recent_hosting=TimedCache(uploads.hosting, _HOSTING_KEPT_S),
            supervisor=supervisor,
            background=background,
        )
