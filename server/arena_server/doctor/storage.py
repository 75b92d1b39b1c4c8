"""Checks the data folder, its disk and the database."""

import os
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import Connection

from arena.errors import ArenaError
from arena_core.base.limits import Limits
from arena_server.backup.archive import bundles_used
from arena_server.doctor.diagnosis import Diagnosis, Severity, broken_by
from arena_server.store.engines import database_url, opened, shown, sqlite_file
from arena_server.store.schema import revision_of, revisions

_MB = 2**20
_LEAST_MB = 100
# Taking in the largest upload needs room for it as sent, unpacked, and packed again.
_AMPLE_MB = 2 * Limits.upload_mb + Limits.unpacked_mb
_RESTORE = "Restore a backup into another folder: arena restore FILE --data DIR"


def check_disk(data: Path) -> Iterator[Diagnosis]:
    nearest = data
    try:
        nearest = next(folder for folder in (data, *data.parents) if folder.exists())
        with tempfile.TemporaryFile(dir=nearest) as file:
            file.write(b"arena")
            file.flush()
            os.fsync(file.fileno())
    except OSError as error:
        detail = f"Nothing can be written in {nearest}: {error.strerror}."
        yield Diagnosis(
            "disk", Severity.BROKEN, detail, "Run as the server's user, or mend --data."
        )
        return
    yield check_free_space("disk", data, shutil.disk_usage(nearest).free)
    if nearest == data and os.name == "posix" and data.stat().st_mode & 0o077:
        detail = f"Other users can look into {data}, which holds every team's uploads."
        yield Diagnosis(
            "disk", Severity.WARNING, detail, f"Run: chmod 700 {shlex.quote(str(data))}"
        )


def check_free_space(check: str, folder: Path, free_bytes: int) -> Diagnosis:
    free_mb = free_bytes // _MB
    detail = f"{free_mb:,} MB are free for {folder}."
    if free_mb >= _AMPLE_MB:
        return Diagnosis(check, Severity.OK, detail)
    status = Severity.WARNING if free_mb >= _LEAST_MB else Severity.BROKEN
    return Diagnosis(check, status, detail, f"Make room: one large upload needs {_AMPLE_MB:,} MB.")


def check_database(data: Path, database: str | None) -> Iterator[Diagnosis]:
    try:
        url = database_url(data, database)
        path = sqlite_file(url)
        if path and not (path.exists() and path.stat().st_size):
            yield _not_made_yet(data, shown(url))
            return
        with opened(url) as engine, engine.connect() as connection:
            yield from _check_sqlite(connection) if path else _check_postgres(connection)
            yield from _check_contents(connection, data)
    except ArenaError as error:
        yield broken_by("database", error)
    except OSError as error:
        detail = f"{error.filename} can't be read: {error.strerror}."
        yield Diagnosis("database", Severity.BROKEN, detail, "Run as the server's user.")


def _not_made_yet(data: Path, name: str) -> Diagnosis:
    if (data / "organiser.token").exists():
        detail = f"A server has used {data}, but {name} holds no arena."
        return Diagnosis("database", Severity.WARNING, detail, "Give the server's own --database.")
    return Diagnosis(
        "database", Severity.OK, f"{name} holds no arena yet; `arena serve` makes one."
    )


def _check_sqlite(connection: Connection) -> Iterator[Diagnosis]:
    verdict = connection.exec_driver_sql("PRAGMA quick_check(1)").scalar_one()
    if verdict != "ok":
        detail = f"The file is damaged: {verdict.splitlines()[-1]}."
        yield Diagnosis("database", Severity.BROKEN, detail, _RESTORE)


def _check_postgres(connection: Connection) -> Iterator[Diagnosis]:
    for setting in ("fsync", "synchronous_commit"):
        if connection.exec_driver_sql(f"SHOW {setting}").scalar_one() == "off":
            detail = f"PostgreSQL has {setting} off, so a crash can lose stored matches."
            yield Diagnosis("database", Severity.WARNING, detail, f"Set {setting} = on.")
    may_write = (
        "SELECT has_schema_privilege(current_schema(), 'CREATE') "
        "AND current_setting('transaction_read_only') = 'off'"
    )
    if not connection.exec_driver_sql(may_write).scalar_one():
        detail = "The database is read-only, or this user may not make tables in it."
        fix = "Name the primary server, and make the user the database's owner."
        yield Diagnosis("database", Severity.BROKEN, detail, fix)


def _check_contents(connection: Connection, data: Path) -> Iterator[Diagnosis]:
    name, revision = shown(connection.engine.url), revision_of(connection)
    if revision is None:
        yield _not_made_yet(data, name)
        return
    if revision == revisions()[-1]:
        yield Diagnosis("database", Severity.OK, f"{name} answers, and its tables are up to date.")
    else:
        detail = f"{name} is from an older version, and the server's next start will upgrade it."
        yield Diagnosis("database", Severity.WARNING, detail, "First run: arena backup FILE")
    bundles = bundles_used(connection)
    if missing := [bundle for bundle in bundles if not (data / bundle).is_file()]:
        detail = f"{data} lacks {len(missing)} of {len(bundles)}, such as {missing[0]}."
        fix = "Check --data, or unzip them from a backup into that folder."
        yield Diagnosis("bundles", Severity.BROKEN, detail, fix)
    elif bundles:
        yield Diagnosis(
            "bundles", Severity.OK, f"All that the database names are there: {len(bundles)}."
        )
