"""The bundles on disk, each under its hash."""

import asyncio
import os
import shutil
import tempfile
from collections.abc import AsyncIterator, Iterator
from contextlib import contextmanager
from datetime import datetime
from functools import lru_cache
from pathlib import Path

from arena.bundles.unpacking import manifest_of
from arena.errors import ArenaError
from arena_core.processes.interface import Program
from arena_core.referee.seat import HostError

_CHUNK_BYTES = 1 << 20


class BundleStore:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.changing = asyncio.Lock()
        """Held while a bundle and the rows that name it are stored, or deleted."""
        self._incoming = folder / "incoming"
        shutil.rmtree(self._incoming, ignore_errors=True)
        self._incoming.mkdir(parents=True, exist_ok=True)

    def path(self, sha256: str) -> Path:
        return self.folder / f"{sha256}.tar.gz"

    def stored_before(self, moment: datetime) -> set[str]:
        old = (p for p in self.folder.glob("*.tar.gz") if p.stat().st_mtime < moment.timestamp())
        return {path.name.removesuffix(".tar.gz") for path in old}

    @contextmanager
    def workspace(self) -> Iterator[Path]:
        """A temporary folder on the store's file system, so that `put` is an atomic rename."""
        with tempfile.TemporaryDirectory(dir=self._incoming, ignore_cleanup_errors=True) as folder:
            yield Path(folder)

    def put(self, bundle: Path, sha256: str) -> None:
        """Moves a bundle into the store, and syncs it so that it survives a power cut."""
        with bundle.open("rb+") as file:
            os.fsync(file.fileno())
        bundle.replace(self.path(sha256))
        if os.name == "posix":
            folder = os.open(self.folder, os.O_RDONLY)
            try:
                os.fsync(folder)
            finally:
                os.close(folder)

    async def program(self, sha256: str) -> Program:
        try:
            return await asyncio.to_thread(_program, self.path(sha256), sha256)
        except (OSError, ArenaError) as error:
            raise HostError(f"the stored bundle {sha256[:12]} can't be read") from error

    async def chunks(self, sha256: str) -> AsyncIterator[bytes]:
        with self.path(sha256).open("rb") as file:
            while data := await asyncio.to_thread(file.read, _CHUNK_BYTES):
                yield data


@lru_cache(maxsize=4096)
def _program(bundle: Path, sha256: str) -> Program:
    return Program(sha256, bundle, manifest_of(bundle))
