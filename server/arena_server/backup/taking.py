"""Takes a backup, beside a running server or without one."""

from pathlib import Path

from sqlalchemy import URL
from sqlalchemy.exc import DBAPIError

from arena.errors import InvalidError, LimitError, NotFoundError, RefusedError
from arena_server.backup import archive
from arena_server.backup.archive import BackupContents
from arena_server.backup.workspace import workspace
from arena_server.base.data_folder import keeping_bundles
from arena_server.store.copying import copy_rows
from arena_server.store.engines import (
    SQLITE_FILE,
    cause_of,
    database_url,
    opened,
    shown,
    sqlite_file,
    sqlite_url,
)
from arena_server.store.models import utc_now
from arena_server.store.schema import revision_of, upgrade


def take(
    file: Path, data: Path, database: str | None, *, allow_missing: bool = False
) -> BackupContents:
    url = database_url(data, database)
    if not (data / archive.BUNDLES).is_dir():
        raise NotFoundError(f"{data} is not an arena's data folder. Give the server's --data.")
    _check_destination(file)
    is_device = file.exists() and not file.is_file()
    with (
        keeping_bundles(data),
        workspace(data if is_device else file.resolve().parent) as folder,
    ):
        snapshot, taken_at = folder / SQLITE_FILE, utc_now()
        _snapshot(url, sqlite_url(snapshot))
        # A bundle is stored before its row is written, never changes, and can't be deleted just
        # now: so those that the snapshot names are all there.
        with opened(sqlite_url(snapshot)) as engine, engine.connect() as connection:
            bundles = _present(data, archive.bundles_used(connection), allow_missing)
            contents = BackupContents.of(connection, taken_at, len(bundles))
        secrets = [name for name in archive.SECRETS if (data / name).exists()]
        files = {SQLITE_FILE: snapshot} | {name: data / name for name in (*secrets, *bundles)}
        if is_device:
            archive.write(file, files, taken_at)
        else:
            archive.write(folder / "backup.zip", files, taken_at)
            (folder / "backup.zip").replace(file.resolve())
    return contents


def _check_destination(file: Path) -> None:
    if file.is_dir():
        raise InvalidError(f"{file} is a folder. Name a file, such as {file / 'arena.zip'}.")
    if not file.parent.is_dir():
        raise NotFoundError(f"there is no folder {file.parent}. Make it, or name another file.")
    if file.is_file() and file.stat().st_size:
        try:
            archive.manifest_of(file)
        except (InvalidError, LimitError):
            raise RefusedError(
                f"{file} exists and is not a backup, so it was left alone. Name another file."
            ) from None


def _snapshot(url: URL, copy_url: URL) -> None:
    no_arena = NotFoundError(
        f"the database {shown(url)} holds no arena. Give the server's --data and --database."
    )
    if (path := sqlite_file(url)) and not (path.exists() and path.stat().st_size):
        raise no_arena
    with opened(url) as engine, engine.begin() as source, opened(copy_url) as copy:
        if (revision := revision_of(source)) is None:
            raise no_arena
        try:
            upgrade(copy, revision)
            with copy.begin() as target:
                copy_rows(source, target)
        except DBAPIError as error:
            raise RefusedError(
                f"the database could not be copied ({cause_of(error)}). "
                "Check it, and that there is room beside the backup; then try again."
            ) from None


def _present(data: Path, bundles: list[str], allow_missing: bool) -> list[str]:
    missing = {name for name in bundles if not (data / name).is_file()}
    if missing and not allow_missing:
        raise RefusedError(
            f"{data} lacks {len(missing)} of the database's bundles, such as {min(missing)}. "
            "Check --data; if they are lost, back up the rest with --allow-missing."
        )
    return [name for name in bundles if name not in missing]
