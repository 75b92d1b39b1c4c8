"""Sees every upload through its build and trial, also after a restart."""

import asyncio
import logging
from collections.abc import AsyncGenerator, Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from arena.plain import from_plain
from arena.values import Version, VersionState
from arena_core.base.limits import Limits
from arena_core.referee.seat import HostError
from arena_server.cluster.cluster import Cluster
from arena_server.execution.host import BotHost
from arena_server.execution.job import cause_of
from arena_server.execution.trial import TrialConditions, TrialProgress, run_trial
from arena_server.store import versions
from arena_server.store.database import Store, StoreError
from arena_server.tournaments import timely_uploads

_TRIES = 3
_RETRY_S = 1.0

logger = logging.getLogger(__name__)


class TrialRunner:
    def __init__(
        self,
        store: Store,
        host: BotHost,
        cluster: Cluster,
        limits: Limits,
        on_settled: Callable[[], None],
    ) -> None:
        self._store = store
        self._host = host
        self._cluster = cluster
        self._limits = limits
        self._on_settled = on_settled
        self._under_way: set[int] = set()
        self._woken = asyncio.Event()
        self._changed = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        """Until cancelled."""
        self._under_way.clear()  # of an earlier run that failed
        async with asyncio.TaskGroup() as group:
            while True:
                self._woken.clear()
                known = set(self._under_way)
                try:
                    pending = await self._store.read(versions.pending)
                except StoreError:
                    await asyncio.sleep(_RETRY_S)
                    continue
                for version_id, sha256, team, trial in pending:
                    if version_id not in known:
                        self._under_way.add(version_id)
                        group.create_task(self._run_trial(version_id, sha256, team, trial or {}))
                await self._woken.wait()

    async def watch(self, version_id: int) -> AsyncGenerator[Version]:
        """The version now and as it changes, until it has passed or failed."""
        last = None
        while last is None or not last.state.settled:
            changed = self._changed
            version = await self._store.read(versions.describe_by_id, version_id)
            if version.state is VersionState.QUEUED and self._cluster.in_use:
                version = replace(version, detail=self._cluster.workers.unavailable() or "")
            if version == last:
                await changed.wait()
            else:
                yield (last := version)

    async def report(self, version_id: int, progress: TrialProgress) -> None:
        """Stores how far a trial has got. The first verdict stands."""
        if progress.built_size:
            await self._store.write_retrying(versions.note_build, version_id, progress.built_size)
        await self._store.write_retrying(
            timely_uploads.record_trial, version_id, progress.state, progress.detail, self._limits
        )
        self._changed.set()
        self._changed = asyncio.Event()
        if progress.state.settled:
            self._on_settled()

    async def _run_trial(
        self, version_id: int, sha256: str, team: int, trial: dict[str, Any]
    ) -> None:
        try:
            if self._cluster.in_use:
                await self._cluster.run_trial(version_id, sha256, team, trial)
            else:
                await self._run_locally(
                    version_id, sha256, team, from_plain(TrialConditions, trial)
                )
        except Exception as error:
            logger.warning("An upload could not be tried: %s.", cause := cause_of(error))
            why = f"the arena could not try it ({cause}). Submit it again."
            await self.report(version_id, TrialProgress(VersionState.FAILED, why))
        self._under_way.remove(version_id)

    async def _run_locally(
        self, version_id: int, sha256: str, team: int, conditions: TrialConditions
    ) -> None:
        report = partial(self.report, version_id)
        trial = partial(run_trial, self._host, sha256, conditions, report, team)
        for _ in range(_TRIES - 1):
            with suppress(HostError):
                return await trial()
        return await trial()
