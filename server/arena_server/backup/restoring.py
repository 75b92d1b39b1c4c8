"""Loads a backup into an empty folder and an empty database. It never replaces anything.

The commit of the rows is the last step, and a marker is in the folder until it is done. So after a
kill, either the database is empty and the files can go, or only the marker is left to remove.
"""

import os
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
from arena_server.base.data_folder import LOCK_FILE, RESTORE_MARKER, RESTORED_FILE, sole_use_of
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
_FILES = (archive.BUNDLES, *archive.SECRETS, RESTORED_FILE)


def restore(
    file: Path,
    data: Path,
    database: str | None,
    settings: Path | None = None,
    *,
    any_size: bool = False,
) -> BackupContents:
    """The folder may hold the backup itself, and the server's `settings` file."""
    url = database_url(data, database)
    manifest = archive.manifest_of(file, any_size=any_size)
    marker = data / RESTORE_MARKER
    with ExitStack() as stack:
        stack.enter_context(sole_use_of(data, restoring=True))
        _check_folder(data, url, file, settings)
        with explaining(url):
            writer = stack.enter_context(sole_writer(url))
            taken = _is_taken(writer)
        if not taken:
            _remove_restored_files(data)
            _fill(file, manifest, data, writer, any_size)
        elif not (marker.exists() and marker.read_bytes() == _receipt(manifest, writer)):
            other = "--data" if sqlite_file(url) else "--database, made with createdb"
            raise RefusedError(
                f"the database {shown(url)} is not empty, and was left as it is. "
                f"Restore into another {other}."
            )
        _remove(*data.glob(f"{_STAGING}*"), marker)
        with explaining(url), writer.connect() as connection:
            return BackupContents.of(connection, manifest.taken_at, _bundles_in(manifest))


def _fill(file: Path, manifest: BackupManifest, data: Path, writer: Engine, any_size: bool) -> None:
    with ExitStack() as undo:
        undo.callback(_remove_restored_files, data)
        _mark(data, b"")
        staging = Path(tempfile.mkdtemp(None, _STAGING, data))
        archive.unpack(file, manifest, staging, any_size=any_size)
        (staging / RESTORED_FILE).touch()
        with _up_to_date(staging / SQLITE_FILE, file) as source:
            migrate(writer)
            with writer.begin() as target:
                copy_rows(source, target)
                for name in _FILES:
                    if (staging / name).exists():
                        (staging / name).replace(data / name)
                _mark(data, _receipt(manifest, writer))
            undo.pop_all()


def _receipt(manifest: BackupManifest, writer: Engine) -> bytes:
    """What the marker holds once only the commit is left: which backup went to which database."""
    path = sqlite_file(writer.url)
    url = writer.url.difference_update_query(["application_name"])
    return f"{manifest.hashes[SQLITE_FILE]} {path.resolve() if path else shown(url)}".encode()


def _mark(data: Path, content: bytes) -> None:
    with (data / RESTORE_MARKER).open("wb") as marker:
        marker.write(content)
        marker.flush()
        os.fsync(marker.fileno())


def _restored_files(data: Path) -> list[Path]:
    """What an unfinished restore has put in the folder. The marker comes last."""
    marked = (*_FILES, RESTORE_MARKER) if (data / RESTORE_MARKER).exists() else ()
    return [*data.glob(f"{_STAGING}*"), *(data / name for name in marked)]


def _remove_restored_files(data: Path) -> None:
    _remove(*_restored_files(data))


def _remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def _check_folder(data: Path, url: URL, *given: Path | None) -> None:
    harmless = {data / LOCK_FILE, data / "lost+found", *_restored_files(data), *filter(None, given)}
    if database := sqlite_file(url):  # judged by its rows, in `_is_taken`
        harmless |= {Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm", ".lock")}
    resolved = {path.resolve() for path in harmless}
    for path in sorted(data.iterdir()):
        if path.resolve() not in resolved and not (path.is_file() and path.stat().st_size == 0):
            raise RefusedError(
                f"{data} is not empty (it holds {path.name}), and was left as it is. "
                "Move it aside, or restore into another --data."
            )


def _is_taken(engine: Engine) -> bool:
    with engine.connect() as connection:
        return has_rows(connection) if revision_of(connection) else bool(tables_of(connection))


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


def _bundles_in(manifest: BackupManifest) -> int:
    return sum(name.startswith(f"{archive.BUNDLES}/") for name in manifest.hashes)
