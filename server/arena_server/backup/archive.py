"""The backup file: a zip that is laid out like a data folder on SQLite, with a manifest.

Whichever database it came from, the copy inside is SQLite, so that an old backup can be brought up
to date by the ordinary migrations.
"""

import hashlib
import io
import json
import os
import re
import shutil
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from importlib.metadata import version
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipFile, ZipInfo

from sqlalchemy import Connection, text

from arena.errors import InvalidError, LimitError, RefusedError
from arena.files import create, replacing
from arena_server.base.signing_key import KEY_FILE
from arena_server.store.engines import SQLITE_FILE

SECRETS = ("organiser.token", "worker.token", KEY_FILE)
BUNDLES = "bundles"

_MANIFEST = "arena-backup.json"
_FORMAT = 2  # 1 had no signing key
_BUNDLE = re.compile(rf"{BUNDLES}/[0-9a-f]{{64}}\.tar\.gz")
_CHUNK_BYTES = 1 << 20
_INDEX_BYTES = 16 * 2**20  # the zip's index or the manifest, of about 100,000 bundles
_ANY_RATIO_BYTES = 2**30
_MAX_RATIO = 100
_DAMAGE = (BadZipFile, zlib.error, EOFError, KeyError, ValueError, TypeError, RuntimeError)


@dataclass(frozen=True)
class BackupContents:
    taken_at: datetime
    tournaments: int
    matches: int
    bundles: int

    @staticmethod
    def of(connection: Connection, taken_at: datetime, bundles: int) -> "BackupContents":
        tournaments, matches = (
            connection.execute(text(f'SELECT count(*) FROM "{table}"')).scalar_one()
            for table in ("tournament", "match")
        )
        return BackupContents(taken_at, tournaments, matches, bundles)


@dataclass(frozen=True)
class BackupManifest:
    taken_at: datetime
    hashes: Mapping[str, str]
    """Each file's SHA-256, by its path in the data folder."""


def bundles_used(connection: Connection) -> list[str]:
    """Their paths in the data folder. Plain SQL, since the database may be of any revision."""
    hashes = connection.execute(text("SELECT DISTINCT sha256 FROM version")).scalars()
    return sorted(f"{BUNDLES}/{sha256}.tar.gz" for sha256 in hashes if sha256)


def write(path: Path, files: Mapping[str, Path], taken_at: datetime) -> None:
    with replacing(path, private=True) as file:
        with ZipFile(file, "w") as archive:
            hashes = {}
            for name, source in files.items():
                entry = ZipInfo(name, taken_at.timetuple()[:6])
                entry.compress_type = ZIP_STORED if _BUNDLE.fullmatch(name) else ZIP_DEFLATED
                with source.open("rb") as plain, archive.open(entry, "w", force_zip64=True) as kept:
                    hashes[name] = _copy(plain, kept)
                if _BUNDLE.fullmatch(name) and hashes[name] not in name:
                    raise RefusedError(
                        f"{source} is damaged. Unzip it from an earlier backup; or delete it, "
                        "and back up the rest with --allow-missing."
                    )
            manifest = {
                "format": _FORMAT,
                "version": version("scopone-arena"),
                "taken_at": taken_at.isoformat(),
                "sha256": hashes,
            }
            archive.writestr(_MANIFEST, json.dumps(manifest, indent=2))
        file.flush()
        if file.seekable():
            os.fsync(file.fileno())


def manifest_of(path: Path, *, any_size: bool = False) -> BackupManifest:
    with _reading(path, any_size) as archive, archive.open(_MANIFEST) as entry:
        size = archive.getinfo(_MANIFEST).file_size
        if size > _INDEX_BYTES and not any_size:
            raise _too_large(path, f"has a manifest of over {_INDEX_BYTES >> 20} MiB")
        # Without a size, `read` would inflate it all before it noticed a false one in the index.
        plain = json.loads(entry.read(size))
        if plain["format"] > _FORMAT:
            raise from_newer_version(path)
        hashes = dict(plain["sha256"])
        unknown = [n for n in hashes.keys() - {SQLITE_FILE, *SECRETS} if not _BUNDLE.fullmatch(n)]
        if unknown or SQLITE_FILE not in hashes:
            raise damaged(path)
        return BackupManifest(datetime.fromisoformat(plain["taken_at"]), hashes)


def unpack(path: Path, manifest: BackupManifest, folder: Path, *, any_size: bool = False) -> None:
    """Writes out the manifest's files, and checks each."""
    (folder / BUNDLES).mkdir()
    with _reading(path, any_size) as archive:
        size = sum(archive.getinfo(name).file_size for name in manifest.hashes)
        unpacks = f"unpacks to {size >> 20:,} MiB"
        if size > max(_ANY_RATIO_BYTES, _MAX_RATIO * path.stat().st_size) and not any_size:
            raise _too_large(path, f"{unpacks}, over {_MAX_RATIO} times its size")
        if size > (free := shutil.disk_usage(folder).free):
            raise LimitError(f"{path} {unpacks}, and the data folder has {free >> 20:,} MiB free.")
        for name, sha256 in manifest.hashes.items():
            with archive.open(name) as kept, create(folder / name, private=True) as plain:
                if _copy(kept, plain) != sha256:
                    raise damaged(path)
                plain.flush()
                os.fsync(plain.fileno())


def damaged(path: Path) -> InvalidError:
    return InvalidError(
        f"{path} is damaged, or was not made by `arena backup`. Copy it again, or use another."
    )


def from_newer_version(path: Path) -> RefusedError:
    return RefusedError(f"{path} is from a newer version of the arena. Upgrade scopone-arena.")


def _too_large(path: Path, problem: str) -> LimitError:
    return LimitError(f"{path} {problem}. If you trust it, restore it with --any-size.")


class _IndexLimitedFile(io.FileIO):
    """`zipfile` takes the whole index in one read, and everything else in small ones."""

    def read(self, size: int | None = -1, /) -> bytes:
        if size and size > _INDEX_BYTES:
            raise _too_large(Path(str(self.name)), f"has an index of over {_INDEX_BYTES >> 20} MiB")
        return super().read(size)


@contextmanager
def _reading(path: Path, any_size: bool) -> Iterator[ZipFile]:
    if path.exists() and not path.is_file():
        raise InvalidError(f"{path} is not a regular file. Name the backup's zip file.")
    opener = io.FileIO if any_size else _IndexLimitedFile
    try:
        with opener(str(path)) as file, ZipFile(file) as archive:
            # `zipfile` puts no bound on what one read inflates by the other methods.
            if {each.compress_type for each in archive.infolist()} - {ZIP_STORED, ZIP_DEFLATED}:
                raise damaged(path)
            yield archive
    except LimitError:
        raise
    except _DAMAGE:
        raise damaged(path) from None


def _copy(source: IO[bytes], target: IO[bytes]) -> str:
    """Returns the SHA-256 of what was copied."""
    digest = hashlib.sha256()
    while chunk := source.read(_CHUNK_BYTES):
        digest.update(chunk)
        target.write(chunk)
    return digest.hexdigest()
