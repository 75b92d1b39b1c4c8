"""Carries a deletion through: first in the database, and then on disk."""

import asyncio
import logging
from collections.abc import Callable, Collection
from contextlib import nullcontext, suppress
from datetime import datetime

from sqlmodel import Session

from arena.values import Removal
from arena_core.processes.interface import Program
from arena_core.referee.seat import HostError
from arena_server.base.data_folder import no_backup_under_way
from arena_server.execution.bundle_store import BundleStore
from arena_server.execution.host import BotHost
from arena_server.housekeeping import deleting, pruning
from arena_server.housekeeping.deleting import Deletion
from arena_server.store.database import Store

# The most practice in one transaction, behind which the results of running tournaments wait.
_BATCH = 20

logger = logging.getLogger(__name__)


class Remover:
    """For one call. In a `dry_run` it only counts."""

    def __init__(self, store: Store, bundles: BundleStore, host: BotHost, dry_run: bool) -> None:
        self._store = store
        self._bundles = bundles
        self._host = host
        self._dry_run = dry_run
        self._run = store.read_unfiltered if dry_run else store.write

    async def delete(
        self,
        change: Callable[[Session, bool], Deletion],
        on_stored: Callable[[Removal], None] = lambda _: None,
    ) -> Removal:
        """`change` is told whether it is a dry run."""
        bundles = self._bundles
        async with bundles.changing:
            with nullcontext() if self._dry_run else no_backup_under_way(bundles.folder.parent):
                removal, unused = await self._run(change, self._dry_run)
                if not self._dry_run:
                    on_stored(removal)
                programs = await self._programs(unused)
                removal += await asyncio.to_thread(self._delete_files, unused)
        return removal + await self._discard_builds(programs)

    async def prune(self, before: datetime) -> Removal:
        read, dry_run = self._store.read_unfiltered, self._dry_run
        on_disk = await asyncio.to_thread(self._bundles.stored_before, before)
        removal = await self.delete(
            lambda session, dry: pruning.delete_failed_uploads(session, before, on_disk, dry)
        )
        practice = await read(pruning.old_practice, before)
        for first in range(0, len(practice), _BATCH):
            batch = practice[first : first + _BATCH]
            removal += await self._run(deleting.delete_tournaments, batch, dry_run)
        for tournament_id in await read(pruning.with_old_output, before):
            removal += await self._run(pruning.delete_output_of, tournament_id, dry_run)
        unused = await self._programs(await read(pruning.with_unused_builds, before))
        return removal + await self._discard_builds(unused)

    async def _programs(self, hashes: Collection[str]) -> list[Program]:
        programs = []
        for sha256 in hashes:
            with suppress(HostError):  # a bundle that is lost names no build
                programs.append(await self._bundles.program(sha256))
        return programs

    def _delete_files(self, hashes: Collection[str]) -> Removal:
        paths = [path for path in map(self._bundles.path, hashes) if path.exists()]
        removal = Removal(bundles=len(paths), size=sum(path.stat().st_size for path in paths))
        for path in () if self._dry_run else paths:
            path.unlink()
        return removal

    async def _discard_builds(self, programs: Collection[Program]) -> Removal:
        sandbox, removal = self._host.sandbox, Removal()
        try:
            for program in programs:
                async with self._host.trial_locks.of(program.sha256):
                    if await sandbox.is_built(program):
                        removal += Removal(builds=1, size=await sandbox.built_size(program))
                        if not self._dry_run:
                            await sandbox.discard(program)
        except HostError as error:
            logger.warning("Builds were left in place: %s", error)
        return removal
