"""Takes an upload in: checks that it is whole, packs it anew, and stores it as a version."""

import asyncio
import hashlib
from collections import Counter
from collections.abc import AsyncIterator, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from arena.bundles.packing import BundleLimits, pack
from arena.errors import InvalidError, LimitError, RefusedError, UnavailableError
from arena.plain import to_plain
from arena.values import Caller, ClockChoice, ClockKind, Hosting, Version
from arena_core.base.limits import Limits
from arena_core.base.names import did_you_mean, quoted
from arena_core.base.tasks import ignore_failure
from arena_server.base.compute import ComputePool
from arena_server.cluster.worker_registry import WorkerRegistry
from arena_server.execution.bundle_store import BundleStore
from arena_server.sandbox.interface import Sandbox
from arena_server.store import quotas
from arena_server.store.database import Store
from arena_server.store.models import utc_now
from arena_server.tournaments import timely_uploads
from arena_server.tournaments.arrivals import Arrivals
from arena_server.uploads.trial_choice import chosen_conditions
from arena_server.uploads.trial_runner import TrialRunner

_MB = 2**20


@dataclass(frozen=True)
class UploadHeader:
    """What the sender says is coming."""

    bot: str
    file_name: str
    size: int
    sha256: str
    tournament: str | None = None
    clock: ClockChoice = field(default_factory=ClockChoice)


class UploadReceiver:
    def __init__(
        self,
        store: Store,
        bundles: BundleStore,
        sandbox: Sandbox | WorkerRegistry,
        trials: TrialRunner,
        arrivals: Arrivals,
        limits: Limits,
    ) -> None:
        self._store = store
        self._bundles = bundles
        self._sandbox = sandbox
        self._trials = trials
        self._arrivals = arrivals
        self._limits = limits
        # Its own process, so that a large archive can't delay the pairing of a round.
        self.packer = ComputePool(processes=1)
        self._arriving: Counter[str | None] = Counter()

    def close(self) -> None:
        self.packer.close()

    async def hosting(self) -> Hosting:
        limits, trouble = self._limits, await self._sandbox.trouble()
        runtimes = () if trouble else tuple(await self._sandbox.runtimes())
        if not (trouble or runtimes):
            trouble = "there is no runtime yet. The organiser builds them with: arena runtime build"
        refusal = trouble and f"uploads are refused: {trouble.rstrip('.')}."
        if isinstance(self._sandbox, WorkerRegistry) and self._sandbox.unavailable():
            refusal = None  # the trial waits for a worker
        return Hosting(runtimes, refusal, limits.upload_mb, limits.unpacked_mb, limits.files)

    async def check_clock(self, clock: ClockKind) -> None:
        """Refuses the CPU clock if it can't be measured where the bots would run."""
        if clock is ClockKind.CPU and (why := await self._sandbox.cpu_clock_refusal()):
            raise RefusedError(f"--clock cpu can't be used: {why.rstrip('.')}.")

    async def receive(
        self, upload: UploadHeader, chunks: AsyncIterator[bytes], caller: Caller
    ) -> tuple[Version, tuple[str, ...]]:
        """The version, and what was left out of it."""
        limits = self._limits
        if upload.size > limits.upload_mb * _MB:
            raise LimitError(f"the upload is over {limits.upload_mb:,} MB, the limit upload_mb.")
        with self._upload_slot(caller), self._workspace() as folder, ExitStack() as arrival:
            await self._store.read(quotas.check_upload, upload.bot, upload.size, caller, limits)
            trial = await self._store.read(
                chosen_conditions, upload.tournament, upload.clock, caller, limits
            )
            hosting = await self.hosting()
            if hosting.refusal:
                raise RefusedError(hosting.refusal)
            if trial:
                await self.check_clock(trial.timing.clock)
            await _save(upload, chunks, folder / "upload")
            received_at = utc_now()
            arrival.enter_context(self._arrivals.holding(received_at))
            allowed = BundleLimits(limits.upload_mb, limits.unpacked_mb, limits.files)
            repack = partial(pack, name=upload.file_name or "bot")
            packed = await self.packer.run(repack, folder / "upload", folder / "bundle", allowed)
            _check_runtime(packed.manifest.runtime, hosting)

            async def keep() -> Version:
                async with self._bundles.changing:
                    await asyncio.to_thread(self._bundles.put, folder / "bundle", packed.sha256)
                    version = await self._store.write(
                        timely_uploads.add,
                        upload.bot,
                        packed,
                        received_at,
                        caller,
                        limits,
                        to_plain(trial),
                    )
                self._trials.wake()
                return version

            # A sender who hangs up must not leave a bundle that counts against no team's limit.
            keeping = asyncio.create_task(keep())
            keeping.add_done_callback(ignore_failure)
            until_kept = arrival.pop_all()
            keeping.add_done_callback(lambda _: until_kept.close())
            return await asyncio.shield(keeping), packed.left_out

    @contextmanager
    def _upload_slot(self, caller: Caller) -> Iterator[None]:
        if (arriving := self._arriving[caller.team]) >= self._limits.uploads_at_once:
            raise LimitError(f"{arriving} uploads are on their way, the limit uploads_at_once.")
        self._arriving[caller.team] += 1
        try:
            yield
        finally:
            self._arriving[caller.team] -= 1

    @contextmanager
    def _workspace(self) -> Iterator[Path]:
        try:
            with self._bundles.workspace() as folder:
                yield folder
        except OSError as error:
            problem = f"the server can't store the upload: {error.strerror}. Tell the organiser."
            raise UnavailableError(problem) from error


async def _save(upload: UploadHeader, chunks: AsyncIterator[bytes], path: Path) -> None:
    digest, size = hashlib.sha256(), 0
    with path.open("wb") as file:

        def keep(data: bytes) -> None:
            digest.update(data)
            file.write(data)

        async for data in chunks:
            if (size := size + len(data)) > upload.size:
                raise InvalidError(f"the upload is longer than the {upload.size:,} bytes stated.")
            await asyncio.to_thread(keep, data)
    if size < upload.size:
        raise InvalidError(f"the upload stopped at {size:,} of {upload.size:,} bytes. Try again.")
    if digest.hexdigest() != upload.sha256.lower():
        raise InvalidError("the upload doesn't have the SHA-256 stated. Try again.")


def _check_runtime(name: str, hosting: Hosting) -> None:
    known = [runtime.name for runtime in hosting.runtimes]
    if known and name not in known:  # with no worker to ask, the trial finds it out
        raise RefusedError(
            f"this arena has no runtime {quoted(name)}.{did_you_mean(name, known)} "
            f"It has: {', '.join(known)}."
        )
