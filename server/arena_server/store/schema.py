"""Brings a database's tables up to date.

Alembic is slow to import, so it is left alone while there is nothing to migrate.
"""

import logging
import sqlite3
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

from sqlalchemy import Connection, Engine, inspect, text

from arena.errors import RefusedError
from arena.files import create
from arena_server.store.engines import explaining, shown, sqlite_file

if TYPE_CHECKING:
    from alembic.config import Config

MIGRATIONS = Path(__file__).with_name("migrations")

logger = logging.getLogger(__name__)


def alembic_config(connection: Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    return config


def revisions() -> list[str]:
    """Those that this version of the arena knows, oldest first."""
    return sorted(path.stem.partition("_")[0] for path in MIGRATIONS.glob("versions/*.py"))


def revision_of(connection: Connection) -> str | None:
    """None if the database has none of the arena's tables. Refuses one from a newer version."""
    if not inspect(connection).has_table("alembic_version"):
        return None
    revision: str | None = connection.scalar(text("SELECT version_num FROM alembic_version"))
    if revision is not None and revision not in revisions():
        raise RefusedError(
            f"the database {shown(connection.engine.url)} is from a newer version of the arena, "
            "and was left as it is. Upgrade scopone-arena."
        )
    return revision


def migrate(engine: Engine) -> None:
    """Applies the migrations that the database lacks, all or none. SQLite is backed up first."""
    path = sqlite_file(engine.url)
    with explaining(engine.url):
        with engine.connect() as connection:
            current = revision_of(connection)
        if current != revisions()[-1]:
            if path and current:
                logger.info(
                    "Before its upgrade, the database was copied to %s", _back_up(path, current)
                )
            upgrade(engine)
        if path:
            with engine.connect() as connection:
                # On the driver's own cursor, as this can't be done within a transaction.
                connection.connection.cursor().execute("PRAGMA journal_mode=WAL").close()


def upgrade(engine: Engine, revision: str = "head") -> None:
    """Runs the migrations up to `revision`, in one transaction."""
    from alembic import command

    is_sqlite = sqlite_file(engine.url) is not None
    try:
        with engine.execution_options(writes=True).connect() as connection:
            if is_sqlite:
                # A batch migration remakes a table; with foreign keys on, that loses child rows.
                connection.connection.cursor().execute("PRAGMA foreign_keys=OFF")
            with connection.begin():
                command.upgrade(alembic_config(connection), revision)
    finally:
        if is_sqlite:
            engine.dispose()


def _back_up(path: Path, revision: str) -> Path:
    """Copies a SQLite database, with what is in its write-ahead log, to a file beside it."""
    backup = path.with_name(f"{path.name}.{revision}.bak")
    partial = path.with_name(f"{path.name}.part")
    try:
        partial.unlink(missing_ok=True)
        create(partial, private=True).close()
        with closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(partial)) as copy:
            source.backup(copy)
        return partial.replace(backup)
    except (OSError, sqlite3.Error) as error:
        raise RefusedError(
            f"{path} can't be backed up ({error}), so it was not upgraded. "
            "Make room beside it for a copy."
        ) from None
    finally:
        partial.unlink(missing_ok=True)
