"""Loads a backup into an empty folder and an empty database. It never replaces anything."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, Engine
from sqlalchemy.exc import DBAPIError

from arena.errors import RefusedError
from arena_server.backup import archive
from arena_server.backup.archive import BackupContents, BackupManifest
from arena_server.base.data_folder import LOCK_FILE, sole_use_of
from arena_server.store.copying import copy_rows, has_rows, tables_of
from arena_server.store.engines import (
    SQLITE_FILE,
    cause_of,
    database_url,
    explaining,
    open_engine,
    shown,
    sqlite_file,
    sqlite_url,
)
from arena_server.store.schema import migrate, revision_of, upgrade
from arena_server.store.server_lock import sole_writer

_STAGING = ".restoring-"


def restore(
    file: Path, data: Path, database: str | None, settings: Path | None = None
) -> BackupContents:
    """The folder may hold the backup itself, and the server's `settings` file."""
    url = database_url(data, database)
    manifest = archive.manifest_of(file)
    with ExitStack() as stack:
        stack.enter_context(sole_use_of(data))
        _check_folder(data, url, file, settings)
        with explaining(url):
            writer = stack.enter_context(sole_writer(url))
            _check_database(writer)
        staging = Path(stack.enter_context(tempfile.TemporaryDirectory(None, _STAGING, data)))
        archive.unpack(file, manifest, staging)
        source = stack.enter_context(_up_to_date(staging / SQLITE_FILE, file))
        migrate(writer)
        _load(source, writer, staging, data)
        return BackupContents.of(source, manifest.taken_at, _bundles_in(manifest))


def _check_folder(data: Path, url: URL, *given: Path | None) -> None:
    harmless = {data / LOCK_FILE, data / "lost+found", *filter(None, given)}
    if database := sqlite_file(url):  # judged by its rows, in `_check_database`
        harmless |= {Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm", ".lock")}
    resolved = {path.resolve() for path in harmless}
    for path in sorted(data.iterdir()):
        if path.resolve() not in resolved and not (path.is_file() and path.stat().st_size == 0):
            raise RefusedError(
                f"{data} is not empty (it holds {path.name}), and was left as it is. "
                "Move it aside, or restore into another --data."
            )


def _check_database(engine: Engine) -> None:
    with engine.connect() as connection:
        taken = has_rows(connection) if revision_of(connection) else bool(tables_of(connection))
    if taken:
        other = "--data" if sqlite_file(engine.url) else "--database, made with createdb"
        raise RefusedError(
            f"the database {shown(engine.url)} is not empty, and was left as it is. "
            f"Restore into another {other}."
        )


@contextmanager
def _up_to_date(snapshot: Path, file: Path) -> Iterator[Connection]:
    engine = open_engine(sqlite_url(snapshot))
    try:
        with engine.connect() as connection:
            try:
                revision = revision_of(connection)
            except RefusedError:
                raise archive.from_newer_version(file) from None
        if revision is None:
            raise archive.damaged(file)
        upgrade(engine)
        with engine.connect() as connection:
            yield connection
    except DBAPIError as error:
        raise RefusedError(
            f"{file} could not be loaded ({cause_of(error)}). "
            "Check the database and the room on its disk, then try again."
        ) from None
    finally:
        engine.dispose()


def _load(source: Connection, writer: Engine, staging: Path, data: Path) -> None:
    """The files are in place before the rows are committed, and go again if those are not."""
    with ExitStack() as undo:
        with writer.begin() as target:
            copy_rows(source, target)
            (staging / archive.BUNDLES).rename(data / archive.BUNDLES)
            undo.callback(shutil.rmtree, data / archive.BUNDLES)
            for name in archive.TOKENS:
                if (staging / name).exists():
                    undo.callback((staging / name).replace(data / name).unlink)
        undo.pop_all()


def _bundles_in(manifest: BackupManifest) -> int:
    return sum(name.startswith(f"{archive.BUNDLES}/") for name in manifest.hashes)
