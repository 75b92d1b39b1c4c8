"""The backup file: a zip that is laid out like a data folder on SQLite, with a manifest.

Whichever database it came from, the copy inside is SQLite, so that an old backup can be brought up
to date by the ordinary migrations.
"""

import hashlib
import json
import os
import re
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

from arena.errors import InvalidError, RefusedError
from arena.files import create, replacing
from arena_server.store.engines import SQLITE_FILE

TOKENS = ("organiser.token", "worker.token")
BUNDLES = "bundles"

_MANIFEST = "arena-backup.json"
_FORMAT = 1
_BUNDLE = re.compile(rf"{BUNDLES}/[0-9a-f]{{64}}\.tar\.gz")
_CHUNK_BYTES = 1 << 20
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
    return sorted(f"{BUNDLES}/{sha256}.tar.gz" for sha256 in hashes)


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


def manifest_of(path: Path) -> BackupManifest:
    with _reading(path) as archive:
        plain = json.loads(archive.read(_MANIFEST))
        if plain["format"] > _FORMAT:
            raise from_newer_version(path)
        hashes = dict(plain["sha256"])
        unknown = [n for n in hashes.keys() - {SQLITE_FILE, *TOKENS} if not _BUNDLE.fullmatch(n)]
        if unknown or SQLITE_FILE not in hashes:
            raise damaged(path)
        return BackupManifest(datetime.fromisoformat(plain["taken_at"]), hashes)


def unpack(path: Path, manifest: BackupManifest, folder: Path) -> None:
    """Writes out the manifest's files, and checks each."""
    (folder / BUNDLES).mkdir()
    with _reading(path) as archive:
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


@contextmanager
def _reading(path: Path) -> Iterator[ZipFile]:
    try:
        with ZipFile(path) as archive:
            yield archive
    except _DAMAGE:
        raise damaged(path) from None


def _copy(source: IO[bytes], target: IO[bytes]) -> str:
    """Returns the SHA-256 of what was copied."""
    digest = hashlib.sha256()
    while chunk := source.read(_CHUNK_BYTES):
        digest.update(chunk)
        target.write(chunk)
    return digest.hexdigest()
