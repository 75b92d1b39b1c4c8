"""Database URLs and engines, and a database's name without its password."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError, DBAPIError

from arena.errors import InvalidError, RefusedError
from arena_server.store import postgres

SQLITE_FILE = "arena.sqlite"

_POSTGRES_SCHEMES = ("postgres", "postgresql", "postgresql+psycopg")
_POSTGRES_DISK_FULL = "53100"
_FORMS = "Write postgresql://USER:PASSWORD@HOST:PORT/NAME or sqlite:///FILE"


def database_url(data: Path, text: str | None) -> URL:
    """What `--database` means: without it, the file in the data folder."""
    if not text or not text.strip():
        return sqlite_url(data / SQLITE_FILE)
    # No message quotes the text: in a URL that can't be read, any part may be the password.
    try:
        url = make_url(text.strip())
    except (ArgumentError, ValueError):
        raise InvalidError(f"--database is not a URL. {_FORMS}.") from None
    scheme = url.drivername.lower()
    if scheme == "sqlite" and url.database and url.database != ":memory:" and not url.host:
        return sqlite_url(Path(url.database).expanduser())
    if scheme not in _POSTGRES_SCHEMES:
        raise InvalidError(f"--database names neither PostgreSQL nor a SQLite file. {_FORMS}.")
    if any("@" in part for part in (url.host or "", url.database or "")) or text.count("@") > 1:
        raise InvalidError("--database has more than one @. In a name or password, write @ as %40.")
    return url.set(drivername="postgresql+psycopg")


def sqlite_url(path: Path) -> URL:
    return URL.create("sqlite", database=str(path.absolute()))


def sqlite_file(url: URL) -> Path | None:
    """None for PostgreSQL."""
    return Path(url.database or "") if url.get_backend_name() == "sqlite" else None


def shown(url: URL) -> str:
    """The database's name for people. The query is left out, as it too can hold a password."""
    if path := sqlite_file(url):
        return str(path)
    return str(URL.create("postgresql", url.username, None, url.host, url.port, url.database))


def cause_of(error: DBAPIError) -> str:
    """The driver's own words, on one line and without the statement or its values."""
    line = str(error.orig).strip().partition("\n")[0]
    return " ".join(line.rpartition("failed: ")[2].removeprefix("FATAL:").split()).rstrip(".")


def is_disk_full(error: DBAPIError) -> bool:
    if isinstance(error.orig, sqlite3.Error):
        # The low byte is the primary result code. A quota or a size limit shows as an I/O error.
        code = getattr(error.orig, "sqlite_errorcode", 0)
        return code & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
    return getattr(error.orig, "sqlstate", None) == _POSTGRES_DISK_FULL


def open_engine(url: URL) -> Engine:
    """Each of its transactions sees one snapshot. A SQLite file is made if it is missing."""
    if path := sqlite_file(url):
        if not path.exists():
            path.touch(mode=0o600)  # it will hold the secrets of running tournaments
        return _sqlite_engine(url)
    return postgres.engine(url)


@contextmanager
def opened(url: URL) -> Iterator[Engine]:
    """An engine for one task, whose failures come out as one line."""
    engine = open_engine(url)
    try:
        with explaining(url):
            yield engine
    finally:
        engine.dispose()


@contextmanager
def explaining(url: URL) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        fix = (
            "Check the file and its disk, or restore a backup"
            if sqlite_file(url)
            else "Check --database, and that PostgreSQL is running"
        )
        cause = cause_of(error)
        raise RefusedError(f"can't open the database {shown(url)}: {cause}. {fix}.") from None


def _sqlite_engine(url: URL) -> Engine:
    engine = create_engine(url, hide_parameters=True)

    @event.listens_for(engine, "connect")
    def configure(connection: Any, _: object) -> None:
        connection.isolation_level = None  # `begin`, below, starts transactions instead
        for pragma in ("synchronous=FULL", "foreign_keys=ON"):
            connection.execute(f"PRAGMA {pragma}")

    @event.listens_for(engine, "begin")
    def begin(connection: Connection) -> None:
        # A read that turns into a write fails at once, so a writer takes its lock up front.
        writes = connection.get_execution_options().get("writes")
        connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

    return engine
